#include "wisdom/protocol/settings.hpp"

namespace wisdom::protocol {

std::span<const Option> options() {
  static const std::vector<Option> table{
      {"model", &Settings::model, "MODEL", "A hub name, a folder, a weights file, or `demo`"},
      {"revision", &Settings::revision, "REV", "The branch, tag or commit of a hub model (default main)"},
      {"base-model", &Settings::base_model, "MODEL", "Where config and tokenizer come from, if the model has none"},
      {"tokenizer", &Settings::tokenizer, "MODEL", "Where the tokenizer alone comes from"},
      {"task",
       &Settings::task,
       "TASK",
       "What the model is to do (default: read from its files)",
       {"embedding", "classification", "fill-mask", "reverse-dictionary"}},

      {"sentences", &Settings::sentences, "FILE", "The inputs, one a line (default: a built-in set)"},
      {"text", &Settings::text, "STRING", "One input; may repeat"},
      {"candidates", &Settings::candidates, "FILE", "One a line; makes a masked language model a reverse dictionary"},
      {"slots", &Settings::slots, "K", "A reverse dictionary's mask slots, if its checkpoint doesn't say", {}, 100'000},

      {"backend", &Settings::backend, "NAME", "The engine (default libtorch)", {"libtorch"}},
      {"worker", &Settings::worker, "COMMAND", "Your own program in the engine's place"},
      {"threads", &Settings::threads, "N", "Threads for inference (default: the cores we may use)", {}, 1024},
      {"batch", &Settings::batch, "N", "Inputs in each call (default 1)", {}, 65'536},
      {"precision", &Settings::precision, "NAME", "To compute in (default fp32)", {"fp32", "bf16", "fp16", "int8"}},
      {"device", &Settings::device, "NAME", "To compute on (default cpu)", {"cpu", "cuda"}},
      {"cache", &Settings::cache, "MODE", "The model's files in the page cache (default warm)", {"warm", "cold"}},
      {"revalidate", &Settings::revalidate, "", "Time one hub request per file, as from_pretrained makes"},

      {"processes", &Settings::processes, "N", "Fresh processes (default 6)", {}, 10'000, Role::effort},
      {"repeats", &Settings::repeats, "N", "Timed passes in each (default: about 1.5 s)", {}, 1'000'000, Role::effort},
      {"timeout", &Settings::timeout, "DURATION", "For the whole case: 90s, 20m or seconds", {}, 0, Role::effort},
      {"budget",
       &Settings::budget,
       "FIGURE=LIMIT",
       "Exit with 1 if over it, as in load=800ms; may repeat",
       {},
       0,
       Role::effort},
  };
  return table;
}

}  // namespace wisdom::protocol

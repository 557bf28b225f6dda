#include "doubts.hpp"

#include <fmt/format.h>

namespace wisdom::server {
namespace {

/// They hold no figure of one call, so that all processes word them alike.
void add_once(std::vector<std::string>& texts, std::string text) {
  if (std::ranges::count(texts, text) == 0) texts.push_back(std::move(text));
}

void note_stream(const Reading& reading, protocol::ModelInfo& info) {
  const auto& tokens = reading.reply.tokens;
  if (!tokens) add_once(info.notes, "The server gives no count of its tokens, so there is no figure for each token.");
  if (reading.chunks == 0) add_once(info.warnings, "Some answers had no text, so they have no first token.");
  if (!reading.streamed) {
    add_once(info.notes, "The server sends no stream, so there is no time for the first or the later tokens.");
  } else if (reading.came_at_once) {
    add_once(info.warnings,
             "Some streams arrived all at once, so their first token is their last, and they have no time for the "
             "later ones. Turn off buffering in the server or its proxy.");
  } else if (reading.chunks > 1 && tokens > 2 * reading.chunks) {
    add_once(info.warnings,
             "The server sends several tokens in a chunk. Those of the first chunk count towards the first token, so "
             "the time for each later one is too short. Longer answers shrink that error.");
  }
}

void note_output_length(const Reading& reading, int asked, bool fixed, protocol::ModelInfo& info) {
  const auto& tokens = reading.reply.tokens;
  if (tokens > asked) {
    add_once(info.warnings, fmt::format("The server ignores the limit of {} tokens: answers were longer.", asked));
  } else if (fixed && tokens && *tokens < asked) {
    add_once(info.warnings,
             fmt::format("Answers of {} tokens were asked for, and some were shorter: the server doesn't "
                         "obey --min-new-tokens. Compare the time for each token, not the latency.",
                         asked));
  } else if (fixed && !tokens) {
    add_once(info.warnings, "Without a count of tokens, nothing shows that the server obeys --min-new-tokens.");
  }
}

int words_in(std::string_view text) {
  int words = 0;
  for (bool blank = true; const char letter : text) {
    const bool was_blank = std::exchange(blank, letter == ' ' || letter == '\n' || letter == '\t');
    words += was_blank && !blank ? 1 : 0;
  }
  return words;
}

}  // namespace

void note_doubts(const Reading& reading, const protocol::Input& asked, const Api& api, const Prompts& prompts,
                 const Settings& settings, protocol::ModelInfo& info) {
  if (api.most_tokens()) {
    note_stream(reading, info);
    note_output_length(reading, *api.most_tokens(), settings.min_new_tokens.has_value(), info);
  }
  const auto& length = reading.answers.front().prompt_tokens;
  if (!asked.tokens || !length || length == asked.tokens) return;
  if (!prompts.counts_whole_prompt() && length > asked.tokens) {
    add_once(info.notes, "--length is that of the text. The server's count, which is shown, adds its chat template.");
  } else {
    add_once(
        info.warnings,
        fmt::format("By the server's count, which is shown, some inputs did not have {} tokens. It cuts or adds to "
                    "them, or has another tokenizer.",
                    *asked.tokens));
  }
}

void note_cache_hits(const Reading& reading, const protocol::Input& asked, protocol::ModelInfo& info) {
  const auto& answer = reading.answers.front();
  // Some count the token that begins every prompt.
  if (info.prompt_cache == protocol::kCacheOn || answer.cached_tokens.value_or(0) <= 1) return;
  // A template's start comes before any prefix. Past that, each word of the text is a token at least.
  const int own = asked.tokens ? *asked.tokens / 4 : words_in(asked.text);
  if (asked.prefix && answer.prompt_tokens && *answer.prompt_tokens - *answer.cached_tokens > own) return;
  add_once(info.warnings,
           "The server says that its cache served some prompts, so their times are too short. Turn that cache off in "
           "the server, or add --prompt-cache if you mean to time it.");
}

}  // namespace wisdom::server

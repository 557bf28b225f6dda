#include "converter.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "entrant.hpp"
#include "ways.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/conversion.hpp"
#include "wisdom/backends/python_setup.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/models.hpp"

namespace wisdom::tune {
namespace {

constexpr std::string_view kFailureMark = "\nwisdom-bench: ";

fs::path python_folder() { return system::programs_folder() / "python"; }

/// Named by all that goes into an export: the model's files, the libraries and our own code.
fs::path export_folder(const record::Case& baseline) {
  std::vector<std::string> parts{baseline.settings.backend, *baseline.model.info.task};
  for (const auto& file : baseline.model.files) parts.push_back(file.name + file.identity);
  for (const auto& [library, version] : baseline.engine->versions) parts.push_back(library + version);
  for (const auto& entry : fs::recursive_directory_iterator(python_folder())) {
    if (entry.path().extension() == ".py") parts.push_back(read_file(entry.path(), Fault::input));
  }
  std::ranges::sort(parts);
  return fs::absolute(user_cache_folder()) / "wisdom-bench" / "exports" /
         fmt::format("{}-{}", record::folder_name(subject(baseline.settings)), digest(parts));
}

/// What the converter said of its failure.
Json failure_in(const system::Finished& finished) {
  const auto& output = finished.output;
  const auto mark = output.rfind(kFailureMark);
  if (auto said = mark == std::string::npos ? std::nullopt : as_json(output.substr(mark + kFailureMark.size())))
    return *said;
  const std::string all(trim(output));
  return {{"message", fmt::format("its process ended with code {} and no result: {}", finished.exit_code,
                                  all.substr(all.rfind('\n') + 1))}};
}

std::string thread_name(std::string_view form, int threads) {
  return fmt::format("{}, {}", form, counted(static_cast<std::size_t>(threads), "thread"));
}

}  // namespace

Converter::Converter(const record::Case& baseline, const inputs::Workload& workload, fs::path workshop,
                     const runner::Observer& observer)
    : baseline_(baseline),
      observer_(observer),
      request_(runner::load_request(baseline.settings, backends::resolve(baseline.settings, hub::Network::none).paths,
                                    workload)),
      workshop_(std::move(workshop)),
      export_(export_folder(baseline)) {
  request_.settings.task = baseline.model.info.task;
}

std::vector<Form> Converter::forms() const {
  const std::string library = request_.settings.task == "embedding" ? "sentence-transformers" : "transformers";
  std::vector<Form> forms{{"ONNX Runtime fp32", "onnxruntime", "fp32", "model.onnx"},
                          {"ONNX Runtime int8", "onnxruntime", "int8", "model.onnx"},
                          {"ONNX Runtime part int8", "onnxruntime", "mixed", "model.onnx"},
                          {"OpenVINO fp32", "openvino", "fp32", "model.xml"},
                          {"OpenVINO bf16", "openvino", "bf16", "model.xml"},
                          {library + " fp32", "library", "fp32"},
                          {library + " bf16", "library", "bf16"}};
  if (backends::is_savable_generator(baseline_)) {
    std::erase_if(forms, [](const Form& form) { return !form.model_file.empty(); });
    forms.push_back({library + " int8", "library", "int8"});
  }
  std::erase_if(forms, [](const Form& form) { return form.precision == "bf16" && !processor_has_bf16(); });
  return forms;
}

std::string Converter::name_of(const Form& form) const { return thread_name(form.name, *baseline_.settings.threads); }

Way Converter::make(const Form& form, Clock::time_point deadline) {
  if (!form.model_file.empty()) need_export(deadline);
  const auto folder = workshop_ / fmt::format("{}-{}", form.step, form.precision);
  observer_.activity("preparing " + form.name);
  const auto python = run(form, folder, deadline);
  Way way{name_of(form), {}, folder};
  for (const auto& option : settings::options()) {
    const bool of_source = option.has(settings::Trait::chooses_files) || option.name == "tokenizer-restore";
    if (of_source && option.name != "model" && is_set(baseline_.settings, option))
      way.vs.push_back(fmt::format("{}=", option.name));
  }
  way.vs.push_back("model=" + (form.model_file.empty() ? folder : folder / form.model_file).string());
  way.vs.push_back("script=" + (folder / "model.py").string());
  if (python) way.vs.push_back("python=" + *python);
  return way;
}

std::optional<fs::path> Converter::kept_export() const {
  std::error_code absent;
  return fs::exists(export_, absent) ? std::optional(export_) : std::nullopt;
}

void Converter::need_export(Clock::time_point deadline) {
  if (!kept_export() && !export_failure_) {
    observer_.activity("exporting to ONNX");
    const fs::path part = fmt::format("{}.{}.part", export_.string(), getpid());
    try {
      run({"export", "export", "fp32"}, part, deadline);
    } catch (const Error& error) {
      export_failure_ = in_one_line(error.what());
    }
    std::error_code another_run_made_it;
    fs::rename(part, export_, another_run_made_it);
    fs::remove_all(part, another_run_made_it);
  }
  if (export_failure_) throw Error(Fault::unsupported, "the export to ONNX failed", *export_failure_);
}

std::optional<std::string> Converter::run(const Form& form, const fs::path& folder, Clock::time_point deadline) const
    try {
  const auto& settings = baseline_.settings;
  const auto order = workshop_ / "order.json";
  write_file(order, dump_json({{"load", request_},
                               {"export", export_.string()},
                               {"folder", folder.string()},
                               {"precision", form.precision},
                               {"for_pairs", baseline_.model.info.takes == protocol::kPairs}}));
  const bool users_own = settings.given.contains("python");
  auto python = settings.python;
  for (;;) {
    make_folder(folder);
    system::Command command{
        {python.value_or("python3"), python_folder() / "convert.py", std::string(form.step), order}};
    command.environment["TMPDIR"] = workshop_;  // So that what a killed conversion leaves is removed.
    backends::add_variables(settings, command.environment);
    const Duration left = deadline - awake_now();
    const bool by_timeout = settings.timeout && *settings.timeout < left;
    const auto finished = system::run_limited(command, by_timeout ? *settings.timeout : left);
    if (finished.succeeded()) return users_own ? std::nullopt : python;
    if (finished.timed_out)
      throw Error(Fault::unsupported, "preparing it took too long", by_timeout ? "see --timeout" : "see --time-limit");
    const auto failure = failure_in(finished);
    const auto other = backends::setup_python();
    if (!failure.value("lacks", Json()).is_string() || users_own || !other || other == python)
      throw Error(Fault::unsupported, failure.value("message", ""), "");
    python = other;
  }
} catch (...) {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  throw;
}

std::string name_with_threads(const Way& way, int threads) {
  return thread_name(way.name.substr(0, way.name.rfind(',')), threads);
}

Way with_threads(const Way& way, int threads) {
  const auto& source = *way.folder;
  const fs::path folder = fmt::format("{}-{}", source.string(), threads);
  std::error_code no_links;
  fs::copy(source, folder, fs::copy_options::recursive | fs::copy_options::create_hard_links, no_links);
  if (no_links) fs::copy(source, folder, fs::copy_options::recursive | fs::copy_options::skip_existing);
  constexpr std::string_view kLine = "\nTHREADS = ";
  auto script = read_file(source / "model.py", Fault::input);
  const auto number = script.find(kLine) + kLine.size();
  write_file(folder / "model.py", script.replace(number, script.find('\n', number) - number, std::to_string(threads)));
  Way other{name_with_threads(way, threads), {}, folder};
  for (const auto& text : way.vs) other.vs.push_back(replace_all(text, source.string(), folder.string()));
  other.vs.push_back(fmt::format("threads={}", threads));
  return other;
}

}  // namespace wisdom::tune

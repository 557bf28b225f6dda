#include "wisdom/core/json.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include <fmt/format.h>

#include "wisdom/core/encoding.hpp"

void nlohmann::adl_serializer<wisdom::Duration>::to_json(json& value, wisdom::Duration duration) {
  value = duration.count();
}

void nlohmann::adl_serializer<wisdom::Duration>::from_json(const json& value, wisdom::Duration& duration) {
  if (const auto ns = value.get<double>(); ns < 0 || ns > static_cast<double>(wisdom::kLongestDuration.count())) {
    throw std::invalid_argument(wisdom::dump_json(value) + " is no duration in nanoseconds");
  }
  duration = wisdom::Duration(value.get<std::int64_t>());
}

namespace wisdom {
namespace {

/// People's JSON may have comments, and a key that it repeats is a slip.
enum class Author { program, person };

/// A text, and what a refusal of it says.
struct JsonSource {
  std::string_view text, name;
  Fault fault = Fault::input;

  [[nodiscard]] std::ptrdiff_t line_at(std::size_t offset) const {
    return std::ranges::count(text.substr(0, offset), '\n') + 1;
  }
  [[nodiscard]] Error refusal(std::string_view cause, std::string_view advice = "Mend it, or get a whole copy.") const {
    return {fault, fmt::format("cannot read {}", name), cause, advice};
  }
};

/// Tells how far the parser has read, which its events don't.
struct TrackingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at = nullptr;
  const char** reached = nullptr;

  reference operator*() const { return *at; }
  TrackingIterator& operator++() {
    *reached = ++at;
    return *this;
  }
  bool operator==(const TrackingIterator& other) const { return at == other.at; }
};

/// The offset of a comma that nothing follows in its list or object, if that is what the parser stopped at.
std::optional<std::size_t> trailing_comma(std::string_view text, std::size_t stop) {
  if (stop == 0 || (text[stop] != '}' && text[stop] != ']')) return std::nullopt;
  const auto before = text.find_last_not_of(" \t\r\n", stop - 1);
  return before != std::string_view::npos && text[before] == ',' ? std::optional(before) : std::nullopt;
}

/// Builds a value from the parser's SAX events, and refuses what `Json::parse` lets through: any depth, though copying
/// and printing a value recurse, and repeated keys. That function's callback for such checks takes quadratic time.
class JsonBuilder {
 public:
  JsonBuilder(const JsonSource& source, Author author) : source_(source), author_(author) {}

  Json build() {
    Json root;
    slot_ = &root;
    const auto* end = std::to_address(source_.text.end());
    if (author_ == Author::program) {
      Json::sax_parse(reached_, end, this);
    } else {
      Json::sax_parse(TrackingIterator{reached_, &reached_}, TrackingIterator{end}, this, Json::input_format_t::json,
                      true, true);
    }
    return root;
  }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*digits*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const Json::binary_t& value) { return add(value); }
  bool start_object(std::size_t /*size*/) { return start(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) { return start(Json::value_t::array); }
  bool end_object() { return finish(); }
  bool end_array() { return finish(); }

  bool key(const std::string& name) {
    const auto [member, added] = open_.back()->get_ptr<Json::object_t*>()->try_emplace(name);
    if (!added && author_ == Author::person) {
      const auto line = source_.line_at(static_cast<std::size_t>(reached_ - source_.text.data()));
      throw source_.refusal(fmt::format("line {} repeats the key {:.100}", line, dump_json(name)));
    }
    slot_ = &member->second;
    return true;
  }

  /// `byte` counts from 1.
  bool parse_error(std::size_t byte, const std::string& /*token*/, const Json::exception& error) const {
    const auto text = source_.text;
    if (text.empty()) throw source_.refusal("it is empty");
    if (byte > text.size()) throw source_.refusal(fmt::format("it is cut off after {} bytes of JSON", text.size()));
    if (const auto comma = byte > 0 ? trailing_comma(text, byte - 1) : std::nullopt) {
      throw source_.refusal(
          fmt::format("line {} has a comma after the last item, which JSON forbids", source_.line_at(*comma)),
          "Remove it.");
    }
    throw source_.refusal(fmt::format("it is not JSON in UTF-8: {:.300}", describe(error)));
  }

 private:
  Json& place(const auto& value) {
    auto* list = open_.empty() ? nullptr : open_.back()->get_ptr<Json::array_t*>();
    return list != nullptr ? list->emplace_back(value) : *slot_ = Json(value);
  }

  bool add(const auto& value) {
    place(value);
    return true;
  }

  bool start(Json::value_t kind) {
    if (open_.size() == kMaxJsonDepth)
      throw source_.refusal(fmt::format("its JSON nests more than {} levels deep", kMaxJsonDepth));
    open_.push_back(&place(kind));
    return true;
  }

  bool finish() {
    open_.pop_back();
    return true;
  }

  JsonSource source_;
  Author author_;
  const char* reached_ = source_.text.data();
  std::vector<Json*> open_;  ///< The lists and objects that have not ended, the outermost first.
  Json* slot_ = nullptr;     ///< Where a value goes that is in no list: the root, or the last key's member.
};

Json parse_saved(std::string bytes, std::string_view name, Fault fault, Author author) {
  const auto decoded = decode_text(std::move(bytes));
  const JsonSource source{decoded.text, name, fault};
  if (!decoded.whole)
    throw source.refusal(fmt::format("line {} is not {} text", source.line_at(decoded.text.size()), decoded.encoding));
  return JsonBuilder(source, author).build();
}

}  // namespace

Json parse_json(std::string_view text, std::string_view source, Fault fault) {
  return JsonBuilder({text, source, fault}, Author::program).build();
}

std::optional<Json> as_json(std::string_view text) {
  try {
    return parse_json(text, "", Fault::input);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Json parse_typed_json(std::string_view text, std::string_view source, Fault fault) {
  return parse_saved(std::string(text), source, fault, Author::person);
}

std::string with_nulls(std::string_view line) {
  std::string text;
  for (bool quoted = false; !line.empty();) {
    std::size_t size = 0;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (!quoted && line.starts_with(word)) size = word.size();
    }
    const auto letter = line.substr(0, line.front() == '\\' ? 2 : 1);
    quoted = quoted != (letter == "\"");
    text += size > 0 ? "null" : letter;
    line.remove_prefix(size > 0 ? size : letter.size());
  }
  return text;
}

Json read_config_json(const fs::path& path) {
  auto bytes = read_file(path, Fault::model_files, kMaxConfigBytes);
  // Looked for first, since most have neither word, and reading a config is timed.
  if (bytes.find("Infinity") != std::string::npos || bytes.find("NaN") != std::string::npos) bytes = with_nulls(bytes);
  return parse_saved(std::move(bytes), path.string(), Fault::model_files, Author::program);
}

Json read_json(const fs::path& path, Fault fault, std::size_t limit_bytes) {
  return parse_saved(read_file(path, fault, limit_bytes), path.string(), fault, Author::program);
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void to_json(Json& json, const JsonText& value) { json = parse_json(value.text, "a stored value", Fault::input); }

void from_json(const Json& json, JsonText& value) { value.text = dump_json(json); }

std::string describe(const std::exception& error) {
  const std::string_view message = error.what();
  return std::string(message.starts_with("[json.") ? message.substr(message.find("] ") + 2) : message);
}

}  // namespace wisdom

#include "sentencepiece_file.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>

#include "refusals.hpp"
#include "unicode.hpp"

namespace wisdom::text {
namespace {

using Kind = SentencePieceFile::Kind;
using Algorithm = SentencePieceFile::Algorithm;

// Protocol Buffers' wire types.
constexpr unsigned kVarint = 0;
constexpr unsigned kFixed64 = 1;
constexpr unsigned kBytes = 2;
constexpr unsigned kFixed32 = 5;

constexpr std::uint64_t tag(std::uint64_t number, unsigned type) { return (number << 3U) | type; }

Error malformed(const fs::path& file) { return damaged(file, "it is not a SentencePiece model, or is cut off"); }

struct Field {
  std::uint64_t tag = 0, value = 0;
  std::string_view bytes;
};

/// The fields of one message.
class Fields {
 public:
  Fields(std::string_view message, const fs::path& file) : rest_(message), file_(file) {}

  std::optional<Field> next() {
    if (rest_.empty()) return std::nullopt;
    Field field{.tag = varint()};
    const auto type = field.tag & 7U;
    if (type == kVarint) {
      field.value = varint();
    } else if (type == kBytes) {
      field.bytes = take(varint());
    } else if (type == kFixed32 || type == kFixed64) {
      field.bytes = take(type == kFixed32 ? 4 : 8);
    } else {
      throw malformed(file_);
    }
    return field;
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw malformed(file_);
    const auto bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = static_cast<unsigned char>(take(1).front());
      value |= (byte & 0x7FU) << shift;
      if (byte < 0x80) return value;
    }
    throw malformed(file_);
  }

  std::string_view rest_;
  const fs::path& file_;
};

template <class Enum>
Enum one_of(std::uint64_t value, Enum last, std::string_view name, const fs::path& file) {
  if (value >= 1 && value <= static_cast<std::uint64_t>(last)) return static_cast<Enum>(value);
  throw unsupported(file, fmt::format("the {} {}", name, value));
}

void read_entry(Fields fields, SentencePieceFile& model, const fs::path& file) {
  auto& entry = model.entries.emplace_back();
  while (const auto field = fields.next()) {
    if (field->tag == tag(1, kBytes)) entry.text = field->bytes;
    if (field->tag == tag(2, kFixed32)) std::memcpy(&entry.score, field->bytes.data(), sizeof entry.score);
    if (field->tag == tag(3, kVarint)) entry.kind = one_of(field->value, Kind::byte, "piece type", file);
  }
  if (entry.text.empty() || find_invalid_utf8(entry.text) || !std::isfinite(entry.score)) {
    throw damaged(file, fmt::format("piece {} is not UTF-8 text with a finite score", model.entries.size() - 1));
  }
  if (model.entries.size() > kMaxTokens) {
    throw damaged(file, fmt::format("it has over the limit of {} pieces", kMaxTokens));
  }
}

void read_trainer(Fields fields, SentencePieceFile& model, const fs::path& file) {
  while (const auto field = fields.next()) {
    if (field->tag == tag(3, kVarint)) model.algorithm = one_of(field->value, Algorithm::character, "model_type", file);
    if (field->tag == tag(24, kVarint)) model.space_as_suffix = field->value != 0;
    if (field->tag == tag(35, kVarint)) model.byte_fallback = field->value != 0;
  }
}

void read_normalizer(Fields fields, SentencePieceFile& model) {
  while (const auto field = fields.next()) {
    if (field->tag == tag(2, kBytes)) model.charsmap = field->bytes;
    if (field->tag == tag(3, kVarint)) model.dummy_space = field->value != 0;
    if (field->tag == tag(4, kVarint)) model.squeeze_spaces = field->value != 0;
    if (field->tag == tag(5, kVarint)) model.escape_spaces = field->value != 0;
  }
}

}  // namespace

SentencePieceFile parse_sentencepiece(std::string_view content, const fs::path& file) {
  SentencePieceFile model;
  bool has_normalizer = false;
  for (Fields fields(content, file); const auto field = fields.next();) {
    if (field->tag == tag(1, kBytes)) read_entry({field->bytes, file}, model, file);
    if (field->tag == tag(2, kBytes)) read_trainer({field->bytes, file}, model, file);
    if (field->tag == tag(3, kBytes)) {
      read_normalizer({field->bytes, file}, model);
      has_normalizer = true;
    }
  }
  // A file that was cut between two fields still parses, but the trainer always writes this one after the others.
  if (model.entries.empty() || !has_normalizer) throw malformed(file);
  return model;
}

}  // namespace wisdom::text

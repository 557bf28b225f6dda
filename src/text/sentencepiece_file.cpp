#include "sentencepiece_file.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>

#include "refusals.hpp"
#include "wisdom/core/protobuf.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::text {
namespace {

using protobuf::take_field;
using protobuf::Wire;
using Kind = SentencePieceFile::Kind;
using Algorithm = SentencePieceFile::Algorithm;

template <class Enum>
Enum one_of(std::uint64_t value, Enum last, std::string_view name, const fs::path& file) {
  if (value >= 1 && value <= static_cast<std::uint64_t>(last)) return static_cast<Enum>(value);
  throw unsupported(file, fmt::format("the {} {}", name, value));
}

void read_entry(std::string_view rest, SentencePieceFile& model, const fs::path& file) {
  auto& entry = model.entries.emplace_back();
  while (!rest.empty()) {
    const auto field = take_field(rest);
    if (field.is(1, Wire::bytes)) entry.text = field.bytes;
    if (field.is(2, Wire::fixed32)) std::memcpy(&entry.score, field.bytes.data(), sizeof entry.score);
    if (field.is(3, Wire::varint)) entry.kind = one_of(*field.value, Kind::byte, "piece type", file);
  }
  if (entry.text.empty() || find_invalid_utf8(entry.text) || !std::isfinite(entry.score)) {
    throw damaged(file, fmt::format("piece {} is not UTF-8 text with a finite score", model.entries.size() - 1));
  }
  if (model.entries.size() > kMaxTokens) {
    throw damaged(file, fmt::format("it has over the limit of {} pieces", kMaxTokens));
  }
}

void read_trainer(std::string_view rest, SentencePieceFile& model, const fs::path& file) {
  while (!rest.empty()) {
    const auto field = take_field(rest);
    if (field.is(3, Wire::varint)) model.algorithm = one_of(*field.value, Algorithm::character, "model_type", file);
    if (field.is(24, Wire::varint)) model.space_as_suffix = *field.value != 0;
    if (field.is(35, Wire::varint)) model.byte_fallback = *field.value != 0;
  }
}

void read_normalizer(std::string_view rest, SentencePieceFile& model) {
  while (!rest.empty()) {
    const auto field = take_field(rest);
    if (field.is(2, Wire::bytes)) model.charsmap = field.bytes;
    if (field.is(3, Wire::varint)) model.dummy_space = *field.value != 0;
    if (field.is(4, Wire::varint)) model.squeeze_spaces = *field.value != 0;
    if (field.is(5, Wire::varint)) model.escape_spaces = *field.value != 0;
  }
}

}  // namespace

SentencePieceFile parse_sentencepiece(std::string_view content, const fs::path& file) try {
  SentencePieceFile model;
  bool has_normalizer = false;
  while (!content.empty()) {
    const auto field = take_field(content);
    if (field.is(1, Wire::bytes)) read_entry(field.bytes, model, file);
    if (field.is(2, Wire::bytes)) read_trainer(field.bytes, model, file);
    if (field.is(3, Wire::bytes)) {
      read_normalizer(field.bytes, model);
      has_normalizer = true;
    }
  }
  // A file that was cut between two fields still parses, but the trainer always writes this one after the others.
  if (model.entries.empty() || !has_normalizer) throw protobuf::Malformed();
  return model;
} catch (const protobuf::Malformed&) {
  throw damaged(file, "it is not a SentencePiece model, or is cut off");
}

}  // namespace wisdom::text

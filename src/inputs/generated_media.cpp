#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <png.h>

#include "media.hpp"
#include "wisdom/core/files.hpp"

namespace wisdom::inputs {
namespace {

constexpr std::uint32_t kSampleRate = 16'000;

/// Rings, stripes and a slope, one in each colour.
std::string pattern_png(png_uint_32 width, png_uint_32 height) {
  std::vector<std::uint8_t> pixels;
  for (png_uint_32 row = 0; row < height; ++row) {
    for (png_uint_32 column = 0; column < width; ++column) {
      for (const auto value : {(row * row + column * column) * 8 / width, (row + 2 * column) * 2, row * 255 / height})
        pixels.push_back(static_cast<std::uint8_t>(value));
    }
  }
  png_image image{.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0) throw std::bad_alloc();
  bytes.resize(size);
  return bytes;
}

/// A rising scale of plucked notes, as 16-bit mono.
std::string tones_wav(std::uint32_t seconds) {
  std::string bytes;
  const auto put = [&](auto... numbers) {
    (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  };
  const std::uint32_t samples = seconds * kSampleRate;
  bytes += "RIFF";
  put(36 + 2 * samples);
  bytes += "WAVEfmt ";
  put(16U, std::uint16_t{1}, std::uint16_t{1}, kSampleRate, 2 * kSampleRate, std::uint16_t{2}, std::uint16_t{16});
  bytes += "data";
  put(2 * samples);
  for (std::uint32_t at = 0; at < samples; ++at) {
    double note = 0;
    const double time = std::modf(4.0 * at / kSampleRate, &note) / 4;
    const double phase = 2 * std::numbers::pi * 220 * std::exp2(std::fmod(note, 12) / 12) * time;
    put(static_cast<std::int16_t>(
        std::lround(8000 * std::exp(-12 * time) * (std::sin(phase) + std::sin(2 * phase) / 2))));
  }
  return bytes;
}

}  // namespace

Workload generated_media(const std::string& medium) {
  const auto folder = fs::absolute(user_cache_folder()) / "wisdom-bench" / "inputs-1";
  Workload workload{.medium = medium};
  const auto add = [&](const std::string& name, const auto& make) {
    make_folder(folder);
    if (!fs::exists(folder / name)) write_file(folder / name, make());
    workload.inputs.push_back({.text = name, .path = folder / name});
  };
  if (medium == protocol::kImage) {
    for (const auto& size : {std::pair{640U, 480U}, {224U, 224U}, {480U, 640U}, {1280U, 720U}})
      add(fmt::format("generated-{}x{}.png", size.first, size.second),
          [&] { return pattern_png(size.first, size.second); });
    workload.notes.emplace_back(
        "The images are generated patterns, so the answers mean nothing; --files gives your own.");
  } else {
    for (const auto seconds : {5U, 2U, 10U})
      add(fmt::format("generated-{}s.wav", seconds), [&] { return tones_wav(seconds); });
    workload.warnings.emplace_back(
        "The audio is generated tones, so the answers mean nothing, and a model that writes word by word, as Whisper "
        "does, takes another time on speech. Give recordings with --files.");
  }
  return workload;
}

}  // namespace wisdom::inputs

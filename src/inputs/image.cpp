#include <algorithm>
#include <memory>

#include <png.h>
#include <turbojpeg.h>

#include "tensor_formats.hpp"

namespace wisdom::inputs {
namespace {

using protocol::Tensor;

constexpr std::int64_t kMostPixels = 50'000'000;

Error undecodable(const fs::path& path, std::string_view cause) {
  return unusable(path, cause, "Save it again as an RGB or grey PNG or JPEG.");
}

Tensor blank_image(std::int64_t height, std::int64_t width, const fs::path& path) {
  if (height < 1 || width < 1) throw undecodable(path, "it holds no image");
  if (height * width > kMostPixels) {
    throw unusable(path, fmt::format("its {} × {} pixels are over the limit of {}", width, height, kMostPixels),
                   "Scale it down.");
  }
  return {.dtype = protocol::Dtype::uint8,
          .shape = {height, width, 3},
          .bytes = std::vector<std::byte>(static_cast<std::size_t>(height * width * 3)),
          .image = true};
}

}  // namespace

Tensor read_png(std::string_view content, const fs::path& path) {
  png_image png{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, decltype(&png_image_free)> owner(&png, png_image_free);
  if (png_image_begin_read_from_memory(&png, content.data(), content.size()) == 0) throw undecodable(path, png.message);
  auto image = blank_image(png.height, png.width, path);
  // Transparency is dropped, as Pillow drops it; asked for RGB, the library would blend it in.
  png.format = PNG_FORMAT_RGBA;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  const auto pixels = image.bytes.size() / 3;
  std::vector<std::byte> rgba(pixels * 4);
  if (png_image_finish_read(&png, nullptr, rgba.data(), 0, nullptr) == 0) throw undecodable(path, png.message);
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) std::copy_n(&rgba[pixel * 4], 3, &image.bytes[pixel * 3]);
  return image;
}

Tensor read_jpeg(std::string_view content, const fs::path& path) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> decoder(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  if (!decoder) throw std::bad_alloc();
  const auto check = [&](int status) {
    if (status != 0) throw undecodable(path, tj3GetErrorStr(decoder.get()));
  };
  const auto* bytes = reinterpret_cast<const unsigned char*>(content.data());
  check(tj3DecompressHeader(decoder.get(), bytes, content.size()));
  auto image = blank_image(tj3Get(decoder.get(), TJPARAM_JPEGHEIGHT), tj3Get(decoder.get(), TJPARAM_JPEGWIDTH), path);
  auto* pixels = reinterpret_cast<unsigned char*>(image.bytes.data());
  check(tj3Decompress8(decoder.get(), bytes, content.size(), pixels, 0, TJPF_RGB));
  return image;
}

}  // namespace wisdom::inputs

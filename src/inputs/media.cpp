#include "media.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "text_file.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::inputs {
namespace {

constexpr std::size_t kMostFiles = 10'000;
constexpr std::size_t kMostListed = 100'000;
constexpr std::uintmax_t kMostMediaBytes = 200'000'000;
constexpr std::string_view kMediaFormats =
    "Convert it. Images may be JPEG, PNG, WebP, BMP, GIF, TIFF or AVIF, and audio WAV, FLAC, MP3, Ogg or AIFF.";

std::optional<std::string_view> medium_of(const fs::path& path) {
  constexpr std::array kImages{".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".avif"};
  constexpr std::array kSounds{".wav", ".flac", ".mp3", ".ogg", ".opus", ".aiff", ".aif"};
  const auto extension = extension_of(path);
  if (std::ranges::count(kImages, extension) > 0) return protocol::kImage;
  if (std::ranges::count(kSounds, extension) > 0) return protocol::kAudio;
  return std::nullopt;
}

/// With the files of the folders inside it, but for what is hidden, as the copies that macOS leaves are.
std::vector<std::string> names_within(const fs::path& folder) {
  std::vector<std::string> names;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() || entry->is_symlink()) {
      names.push_back(entry->path().lexically_relative(folder));
    }
    if (names.size() > kMostListed)
      throw unusable(folder, fmt::format("it holds more than {} files", kMostListed), "Name a folder with a sample.");
  }
  std::ranges::sort(names);
  return names;
}

class MediaList {
 public:
  explicit MediaList(const Settings& settings) : scored_(has_references(settings)) {}

  void add_folder(const fs::path& folder) {
    auto names = names_within(folder);
    const auto others =
        std::ranges::stable_partition(names, [](const auto& name) { return medium_of(name).has_value(); });
    if (others.size() == names.size())
      throw unusable(folder, "it holds no image and no audio in a format that can be read", kMediaFormats);
    if (!others.empty()) {
      workload_.warnings.push_back(fmt::format("Left out what is no image or audio in {}: {}, the first being {}.",
                                               shown_name(folder), counted(others.size(), "file"),
                                               in_quotes(others.front())));
    }
    names.erase(others.begin(), others.end());
    if (scored_) warn_of_order(names);
    check_count(folder, names.size());
    for (const auto& name : names) add_file(folder / name, name);
  }

  void add_file(const fs::path& path, const std::string& name) {
    const auto medium = medium_of(path);
    if (!medium) throw unusable(path, "its format is none that can be read as an image or as audio", kMediaFormats);
    if (workload_.medium.value_or(std::string(*medium)) != *medium) {
      throw unusable(path,
                     fmt::format("it is {}, unlike {}", *medium == protocol::kImage ? "an image" : "audio",
                                 in_quotes(workload_.inputs.front().text)),
                     "Give images alone, or audio alone.");
    }
    if (find_invalid_utf8(fs::absolute(path).string())) throw unusable(path, "its name isn't UTF-8", "Rename it.");
    if (!fs::is_regular_file(path))
      throw unusable(path, "it is no regular file, or a link that leads nowhere", "Check the path.");
    if (fs::file_size(path) == 0) throw unusable(path, "it is empty", "Get a whole copy, or leave it out.");
    if (fs::file_size(path) > kMostMediaBytes)
      throw unusable(path, "it is over the limit of " + format_bytes(kMostMediaBytes), "Use a part of it.");
    check_count(path, 1);
    workload_.medium = *medium;
    workload_.inputs.push_back({.text = name,
                                .path = fs::absolute(path),
                                .digest = digest(std::array{read_file(path, Fault::input, kMostMediaBytes)})});
    throw_if_interrupted();
  }

  Workload finish() { return std::move(workload_); }

 private:
  void check_count(const fs::path& path, std::size_t more) const {
    if (workload_.inputs.size() + more <= kMostFiles) return;
    throw unusable(path, fmt::format("with it, --files is over the limit of {} files", kMostFiles),
                   "Use a sample of them.");
  }

  /// References go by position, and a file manager would list 2.wav before 10.wav.
  void warn_of_order(const std::vector<std::string>& names) {
    const auto odd = std::ranges::adjacent_find(names, [](const auto& one, const auto& next) {
      return strverscmp(lower(one).c_str(), lower(next).c_str()) > 0;
    });
    if (odd == names.end()) return;
    workload_.warnings.push_back(
        fmt::format("The references are matched with the files in the order of their names' bytes, in which {} comes "
                    "before {}. If yours are in another order, name each file with --files.",
                    in_quotes(*odd), in_quotes(*std::next(odd))));
  }

  bool scored_;
  Workload workload_;
};

}  // namespace

Workload read_media(const Settings& settings) try {
  MediaList list(settings);
  for (const fs::path path : settings.files) {
    if (!fs::exists(path)) throw unusable(path, "there is no such file or folder", "Check --files.");
    if (fs::is_directory(path)) {
      list.add_folder(path);
    } else {
      list.add_file(path, path.filename());
    }
  }
  return list.finish();
} catch (const fs::filesystem_error& error) {
  throw unusable(error.path1(), error.code().message(), "Check the path and its permissions.");
}

}  // namespace wisdom::inputs

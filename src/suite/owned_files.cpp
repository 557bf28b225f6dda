#include "wisdom/suite/owned_files.hpp"

#include <algorithm>

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/record/file.hpp"

namespace wisdom::suite {
namespace {

/// Its first line is the purpose, and each other a name.
constexpr const char* kListName = ".wisdom-bench-files";

fs::file_type type_of(const fs::path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type();
}

std::optional<std::string> read_list(const fs::path& folder) {
  return is_plain_file(folder, kListName) ? std::optional(read_file(folder / kListName, Fault::input)) : std::nullopt;
}

bool holds_a_run(const fs::path& folder) {
  return read_list(folder).value_or("").starts_with(fmt::format("{}\n", OwnedFiles::kRun));
}

Error in_the_way(const fs::path& path, std::string_view cause) {
  return {Fault::input, fmt::format("cannot write to {}", path.string()), cause, "Move it, or choose another --out."};
}

/// "run.json" for ".run.json.123.tmp", as `PendingFile` names it.
std::string target_of_temporary(const fs::path& name) {
  const auto pid = name.stem().extension().string();
  const bool numbered = pid.size() > 1 && pid.find_first_not_of("0123456789", 1) == std::string::npos;
  return numbered ? name.stem().stem().string().substr(1) : "";
}

}  // namespace

bool is_plain_file(const fs::path& folder, const fs::path& name) {
  for (auto above = name.parent_path(); !above.empty(); above = above.parent_path()) {
    if (type_of(folder / above) != fs::file_type::directory) return false;
  }
  return type_of(folder / name) == fs::file_type::regular;
}

std::vector<fs::path> names_like(const fs::path& folder, const char* pattern) {
  std::vector<fs::path> names;
  if (type_of(folder) != fs::file_type::directory) return names;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    if (fnmatch(pattern, entry.path().filename().c_str(), 0) == 0) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

OwnedFiles::OwnedFiles(fs::path folder, const record::Run* resident) : folder_(std::move(folder)) {
  if (const auto list = read_list(folder_)) {
    std::string_view rest = *list;
    purpose_ = take_line(rest);
    while (!rest.empty()) {
      if (const auto name = take_line(rest); stays_inside(name)) names_.emplace(name);
    }
  } else {
    std::ranges::copy(unlisted_files(folder_, resident), std::inserter(names_, names_.end()));
  }
  sweep_temporaries();
  // A link may have taken a file's place, or another run one of our folders.
  std::erase_if(names_, [&](const fs::path& name) {
    return !is_plain_file(folder_, name) || (name.has_parent_path() && holds_a_run(folder_ / name.parent_path()));
  });
}

void OwnedFiles::sweep_temporaries() const {
  std::set<fs::path> folders{""};
  for (const auto& name : names_) folders.insert(name.parent_path());
  for (const auto& folder : folders) {
    for (const auto& left : names_like(folder.empty() ? folder_ : folder_ / folder, ".*.tmp")) {
      const auto target = folder / target_of_temporary(left);
      const bool ours = has(target) || target == record::kFileName || target == kListName;
      if (ours && is_plain_file(folder_, folder / left)) unlink((folder_ / folder / left).c_str());
    }
  }
}

void OwnedFiles::set_purpose(std::string purpose) {
  if (std::exchange(purpose_, std::move(purpose)) != purpose_) save();
}

void OwnedFiles::check_folder(const fs::path& name) const {
  for (auto above = name; !above.empty(); above = above.parent_path()) {
    const auto path = folder_ / above;
    const auto type = type_of(path);
    if (type == fs::file_type::not_found) continue;
    if (type == fs::file_type::symlink) throw in_the_way(path, "it is a link, and we write through none");
    if (access((path / "").c_str(), W_OK | X_OK) != 0) throw in_the_way(path, errno_text());
  }
}

void OwnedFiles::check(const fs::path& name) const {
  check_folder(name.parent_path());
  const auto type = type_of(folder_ / name);
  if (type == fs::file_type::not_found || (type == fs::file_type::regular && has(name))) return;
  throw in_the_way(folder_ / name, type == fs::file_type::directory ? "it is a folder"
                                   : type == fs::file_type::symlink
                                       ? "it is a link, and we write through none"
                                       : "it is there, and is no file of this folder's run");
}

fs::path OwnedFiles::claim(const fs::path& name) {
  const std::scoped_lock lock(mutex_);
  check(name);
  if (!saved_) save();
  if (names_.insert(name).second) {
    const Descriptor list(open((folder_ / kListName).c_str(), O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC));
    if (!write_all(list.get(), name.string() + '\n')) save();
  }
  make_folder(folder_ / name.parent_path());
  return folder_ / name;
}

void OwnedFiles::remove(const Choice& chosen) {
  // Or a kill halfway would leave files that nothing marks as ours.
  if (!saved_) save();
  const auto removed = std::erase_if(names_, [&](const fs::path& name) {
    if (!chosen(name)) return false;
    if (!is_plain_file(folder_, name)) return true;
    fs::remove(folder_ / name);
    auto above = name.parent_path();
    // What `report` wrote in a model's folder is about the record that is now gone.
    if (!above.empty() && name.filename() == record::kFileName && read_list(folder_ / above)) {
      OwnedFiles(folder_ / above).remove([](const fs::path& /*name*/) { return true; });
      fs::remove(folder_ / above / kListName);
    }
    while (!above.empty() && rmdir((folder_ / above).c_str()) == 0) above = above.parent_path();
    return true;
  });
  if (removed > 0) save();
}

void OwnedFiles::save() {
  if (const auto type = type_of(folder_ / kListName); type != fs::file_type::regular) check(kListName);
  auto text = purpose_ + '\n';
  for (const auto& name : names_) text += name.string() + '\n';
  write_file(folder_ / kListName, text);
  saved_ = true;
}

}  // namespace wisdom::suite

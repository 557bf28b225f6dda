#pragma once

#include <string>
#include <string_view>

#include "wisdom/core/files.hpp"

namespace wisdom::checkpoint {

inline constexpr std::string_view kSaveStateDict =
    "Save the weights alone, with `model.save_pretrained(folder)` or `torch.save(model.state_dict(), file)`.";

[[nodiscard]] Error damaged(const fs::path& path, std::string_view cause,
                            std::string_view advice = "The file is damaged. Download or save it again.");
[[nodiscard]] Error cut_off(const fs::path& path, std::string_view detail);
[[nodiscard]] Error unsupported(const fs::path& path, std::string_view cause, std::string_view advice = kSaveStateDict);
[[nodiscard]] Error quantised(const fs::path& path, std::string_view tensor);

/// For a file in none of the formats that we read: says what it is instead, where its start shows that.
[[nodiscard]] Error foreign(const fs::path& path, std::string_view content);

/// A name from a file, made fit for a message: quoted, escaped and of bounded length.
[[nodiscard]] std::string quote(std::string_view name);

}  // namespace wisdom::checkpoint

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

/// Keeps secrets out of records, logs and the terminal. Tell it of them before any thread starts.
namespace wisdom::record {

void hide_credentials(const std::vector<std::string>& secrets);

/// Of a command or an address: a URL's password, and the value of each variable or flag that is named as a key, token,
/// secret or password.
void hide_secrets_in_command(std::string_view command);

/// Likewise of "NAME=VALUE", whose value is all the rest.
void hide_secrets_in_variable(std::string_view variable);

/// For logs alone, those of our own environment, which a worker or server inherits.
void hide_inherited_secrets();

/// With those secrets, and whatever looks like a hub token, replaced. A short one may be an ordinary word or number, so
/// it is replaced only behind its name.
[[nodiscard]] std::string without_credentials(std::string text);

/// For what another program wrote. A short secret is replaced wherever it stands as a word.
[[nodiscard]] std::string log_without_credentials(std::string text);

/// For a command whose secrets nobody has told of.
[[nodiscard]] std::string without_secrets_in_command(std::string command);

/// Cuts the start off a longer log, between words, since the rest of a token could not be recognised.
void keep_end(std::string& log, std::size_t bytes);

}  // namespace wisdom::record

// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Configuration files hold passwords beside the settings that Fairway reads. Text that is not
// understood is best not printed at all; what must be printed goes through here.

namespace fairway {

/// Stands in the place of text that is not shown.
inline constexpr std::string_view not_shown = "...";

/// Whether a setting of this name may hold one, as JobCompPass, CSKEY and api_token do. It errs
/// towards yes.
[[nodiscard]] bool names_a_credential(std::string_view name);

/// Where the first credential in `text` begins, or `npos`. One is the value after such a name, all
/// of a URL after its scheme, or what follows the user in `user:password@host`.
[[nodiscard]] std::size_t credential_start(std::string_view text);

/// `text` with `not_shown` for each of them. The other entries of a list between commas stay.
[[nodiscard]] std::string without_credentials(std::string_view text);

/// Whether a setting can be repeated without being understood: its name is harmless, and its value
/// is words, paths and numbers, as in "lua,matlab:4" or "300 sec". Arguments and URLs are not.
[[nodiscard]] bool is_plain_setting(std::string_view key, std::string_view value);

/// `without_credentials` for the value of `key`, all of which may be one.
[[nodiscard]] std::string without_credentials(std::string_view key, std::string_view value);

/// The start of `text` in quotes, short enough for a message, and up to any credential.
[[nodiscard]] std::string excerpt(std::string_view text);

}  // namespace fairway

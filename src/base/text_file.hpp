// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace fairway {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// What messages call `path`: itself, or "standard input" for "-".
[[nodiscard]] std::string input_name(const std::string& path);

/// The bytes of a file, or of standard input for "-". Throws `InputError` if it cannot be read or
/// holds more than `size_limit` bytes.
[[nodiscard]] std::string read_bytes(const std::string& path, std::size_t size_limit);

/// The one place where bytes become text, which is UTF-8. The result has no byte order mark or
/// zero-width space, ends its lines with LF, and has plain spaces for no-break ones. A stray byte
/// of another encoding passes unchanged, as it does in Slurm. Throws `InputError` for a NUL byte.
[[nodiscard]] std::string clean_text(std::string_view bytes, const std::string& file);

/// `clean_text` of `read_bytes`.
[[nodiscard]] std::string read_text_file(const std::string& path, std::size_t size_limit);

/// The same for a file that was looked for and not named by the user, so that it never waits:
/// nothing for a pipe, socket, device or folder.
[[nodiscard]] std::optional<std::string> read_regular_file(const std::string& path,
                                                           std::size_t size_limit);

}  // namespace fairway

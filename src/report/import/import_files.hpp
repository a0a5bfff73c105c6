// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

#include "report/import/import.hpp"

namespace fairway {

/// A comment for any of the files, without anything that could end a line or continue it.
[[nodiscard]] std::string comment_line(std::string_view text);

/// The text of fairway.conf.
[[nodiscard]] std::string policy_file_text(const Import& import);

/// The text of accounts.sh: a POSIX shell script that changes one cluster, and can be run again.
[[nodiscard]] std::string accounts_script_text(const Import& import);

/// Writes the three files into `folder`, which is made if need be, and returns their paths.
/// Unless `replace` is set, it throws before writing any if one exists with other contents. A
/// link is replaced, never followed.
std::vector<std::string> write_import(const Import& import, const std::string& folder,
                                      bool replace);

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

#include "formats/import/import.hpp"

namespace fairway {

/// A comment for any of the files, without anything that could end a line or continue it.
[[nodiscard]] std::string comment_line(std::string_view text);

/// The text of fairway.conf.
[[nodiscard]] std::string policy_file_text(const Import& import);

/// The text of slurm.conf.inc.
[[nodiscard]] std::string slurm_include_text(const Import& import);

/// The text of accounts.sh: a POSIX shell script that changes one cluster, and can be run again.
[[nodiscard]] std::string accounts_script_text(const Import& import);

}  // namespace fairway

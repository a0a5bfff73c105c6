// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "formats/import/import.hpp"

namespace fairway {

/// The text of fairway.conf.
[[nodiscard]] std::string policy_file_text(const Import& import);

/// The text of slurm.conf.inc.
[[nodiscard]] std::string slurm_include_text(const Import& import);

/// The text of accounts.sh: a POSIX shell script that can be run more than once.
[[nodiscard]] std::string accounts_script_text(const Import& import);

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "cli/command.hpp"

namespace fairway::cli {

/// Fills the members of `command` from the words after `argv[0]`. Returns false if it printed
/// `--help` instead. Throws `UsageError`.
[[nodiscard]] bool parse_arguments(const Subcommand& subcommand, Command& command, int argc,
                                   char** argv);

}  // namespace fairway::cli

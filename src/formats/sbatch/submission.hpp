// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "formats/sbatch/options.hpp"
#include "formats/sbatch/script.hpp"

namespace fairway::sbatch {

/// An option with its value.
struct Given {
    const Option* option = nullptr;
    Word value;
};

/// What would follow "sbatch".
struct CommandLine {
    std::vector<Given> options;
    /// The script's path and its own arguments, if there is one.
    std::vector<std::string> script;

    /// Whether it says more than the account.
    [[nodiscard]] bool describes_job() const;
};

/// Throws `UsageError`. `also_known` are the long options of the caller, to suggest for a slip.
[[nodiscard]] CommandLine parse_command_line(const std::vector<std::string>& words,
                                             const std::vector<std::string>& also_known);

/// The script's options, over them sbatch's variables if `with_environment`, and over all the
/// command line. Throws `InputError` for a fault in the script, else `UsageError`.
[[nodiscard]] Submission submission_of(const CommandLine& line, const Script& script,
                                       bool with_environment);

/// The same, with the script that `line` names.
[[nodiscard]] Submission read_submission(const CommandLine& line, bool with_environment);

}  // namespace fairway::sbatch

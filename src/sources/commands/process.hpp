// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/client/module.hpp"

namespace fairway::commands {

/// A command is missing, failed, took too long or printed nonsense. The message names it.
class CommandError : public ControllerError {
public:
    /// `failed` is any other exit status than 0.
    enum class Cause : std::uint8_t { other, failed, refused, crashed };

    explicit CommandError(const std::string& message, Cause why = Cause::other)
        : ControllerError(message), cause(why) {}

    Cause cause;
};

struct CommandLine {
    /// Such as "scontrol show node": the program, and what tells this call from others.
    std::string name;
    /// Those after the program.
    std::vector<std::string> arguments;
    /// `NAME=value`, in place of the caller's.
    std::vector<std::string> variables;
    /// Where the program is looked for after PATH, in PATH's form.
    std::string further_folders;
};

/// The standard output of a program on PATH, which is never Fairway under another name. It runs
/// with no shell, no input, and none of the caller's variables that change what Slurm's commands
/// print. Throws `CommandError`. Several threads may call it at once.
[[nodiscard]] std::string output_of(const CommandLine& command);

}  // namespace fairway::commands

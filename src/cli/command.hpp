// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/usage_error.hpp"

namespace CLI {
class App;
}

// A subcommand is one file that derives from `Command` and registers itself:
//
//     const Registration hello_registration{{.name = "hello",
//                                            .summary = "Greet a user",
//                                            .examples = "fairway hello ana\n",
//                                            .make = make_command<HelloCommand>}};

namespace fairway::cli {

inline constexpr int exit_fine = 0;
/// An exception ends the program with this, and a `UsageError` with `exit_usage`. Its message goes
/// to standard error, made safe for a terminal.
inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;

class Command {
public:
    virtual ~Command() = default;

    /// Ties the options to members, which are filled in before `run`.
    virtual void declare(CLI::App& app) = 0;

    /// For one that reads some of its words itself: it gets those that fit nothing declared, in
    /// their order, with the declared long options. False has them refused.
    virtual bool take_other_words(const std::vector<std::string>& /*words*/,
                                  const std::vector<std::string>& /*declared*/) {
        return false;
    }

    /// Returns the exit status.
    virtual int run() = 0;
};

template <typename Derived>
std::unique_ptr<Command> make_command() {
    return std::make_unique<Derived>();
}

struct Subcommand {
    std::string_view name;
    /// One line, with no full stop.
    std::string_view summary;
    /// Lines for the end of `--help`, not indented.
    std::string_view examples;
    /// Lines for `--help` on the options that `take_other_words` reads.
    std::string_view other_options;
    std::unique_ptr<Command> (*make)() = nullptr;
    /// Instead of `make`, for one that reads its own arguments. `argv[0]` is the word that chose
    /// it: its name, or the path under which the program was started.
    int (*run_raw)(int argc, char** argv) = nullptr;
    /// Started under this name, the program is this subcommand.
    std::string_view program_name;
};

struct Registration {
    explicit Registration(const Subcommand& subcommand) noexcept;
};

/// All that have registered, by name.
[[nodiscard]] const std::vector<Subcommand>& subcommands();

/// Fills the members of `command` from the words after `argv[0]`. Returns false if it printed
/// `--help` instead. Throws `UsageError`.
[[nodiscard]] bool parse_arguments(const Subcommand& subcommand, Command& command, int argc,
                                   char** argv);

/// Such as "0.1.0".
[[nodiscard]] std::string_view program_version();

}  // namespace fairway::cli

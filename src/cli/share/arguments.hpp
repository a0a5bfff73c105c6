// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/client/module.hpp"
#include "sources/source.hpp"

namespace fairway::cli::share {

enum class Separation : std::uint8_t { aligned, bar_after, bar_between };

/// The options that shape the table.
struct TableStyle {
    /// Every `-o`, each followed by a comma.
    std::string format;
    Separation separation = Separation::aligned;
    bool header = true;
    bool long_form = false;
    bool partitions = false;
    bool users_only = false;
    /// Whether the names in `format` may have spaces around them, which depends on the release.
    bool trims_names = false;
};

struct Arguments {
    /// What messages call the program.
    std::string program;
    /// Each `-A`, as typed.
    std::vector<std::string> account_lists;
    /// Names or user ids, as typed.
    std::vector<std::string> users;
    bool all_users = false;
    std::optional<std::string> pool;
    TableStyle style;
    Connection connection;
    /// Set by `--json` and `--yaml`.
    std::optional<Serialisation> serialisation;
    /// Only `from` and `config` are used.
    Source source;
    /// Set if the command line has had its answer already: help, a version or a complaint.
    std::optional<int> exit_status;
};

/// Reads the command line with getopt_long, so that it takes all that sshare takes.
[[nodiscard]] Arguments read_arguments(int argc, char** argv);

/// Adds the names of `-A` or `-o`, in lower case and with ranges spelt out. A name that comes again
/// moves to the end. A list with no name at all adds the empty one.
void add_names(std::vector<std::string>& names, std::string_view list, bool trim);

/// Adds the names of `-u`, as typed.
void add_users(std::vector<std::string>& names, std::string_view list);

}  // namespace fairway::cli::share

// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/command.hpp"

#include <algorithm>

namespace fairway::cli {
namespace {

std::vector<Subcommand>& registered_subcommands() {
    static std::vector<Subcommand> all;
    return all;
}

}  // namespace

Registration::Registration(const Subcommand& subcommand) noexcept {
    std::vector<Subcommand>& all = registered_subcommands();
    all.insert(std::find_if(all.begin(), all.end(),
                            [&](const Subcommand& other) { return other.name > subcommand.name; }),
               subcommand);
}

const std::vector<Subcommand>& subcommands() {
    return registered_subcommands();
}

std::string_view program_version() {
    return FAIRWAY_VERSION;
}

}  // namespace fairway::cli

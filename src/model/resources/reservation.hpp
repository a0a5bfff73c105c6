// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace fairway {

enum class Recurrence : std::uint8_t { none, hourly, daily, weekday, weekend, weekly };

struct Reservation {
    std::string name;
    /// Of its current or next occurrence.
    Time start = no_time;
    Time end = no_time;
    Recurrence repeats = Recurrence::none;
    /// A host list, such as "n[1-4]"; empty if it holds licences only.
    std::string nodes;
    /// False if it holds only some cores of its nodes.
    bool whole_nodes = true;
    /// What it holds; indexed like `Cluster::tres`, or empty.
    std::vector<std::uint64_t> tres;
    /// As Slurm spells them: "matlab:2,ansys".
    std::string licences;
    /// A position in `Cluster::partitions`, or `no_index`.
    Index partition = no_index;
    /// Who may use it. A name that begins with "-" is shut out instead.
    std::vector<std::string> users;
    std::vector<std::string> accounts;
    std::vector<std::string> groups;
    /// The flags MAINT, FLEX, MAGNETIC, ANY_NODES and TIME_FLOAT.
    bool maintenance = false;
    bool flexible = false;
    bool magnetic = false;
    bool any_nodes = false;
    bool floating = false;
    /// The flag OVERLAP: its jobs may use nodes that other reservations hold too.
    bool overlaps = false;
    /// Unless it holds whole nodes, how many cores it holds of each, by the node's name.
    std::map<std::string, std::uint32_t> cores;
};

}  // namespace fairway

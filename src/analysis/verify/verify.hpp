// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/snapshot.hpp"

namespace fairway::verify {

enum class Cause : std::uint8_t {
    // Stock's faults, which a switch ends.
    tied_accounts,
    stale_norm_shares,
    late_siblings,
    wrapped_size,
    // What a further cycle ends.
    age_since_cycle,
    usage_since_cycle,
    added_since_cycle,
    edited_since_cycle,
    cycle_while_reading,
};

[[nodiscard]] constexpr bool is_stocks_fault(Cause cause) {
    return cause < Cause::age_since_cycle;
}

struct CauseWords {
    /// Its name in JSON.
    std::string_view name;
    std::string_view text;
};

[[nodiscard]] CauseWords words_for(Cause cause);

struct Difference {
    Index association = no_index;
    /// Both null for a figure of an association.
    const JobRecord* job = nullptr;
    const Placement* placement = nullptr;
    /// A column of sshare or sprio, such as "FairShare" or "PRIORITY".
    std::string_view figure;
    double controller = 0;
    double fairway = 0;
    /// Empty if it is unexplained.
    std::optional<Cause> cause;
};

struct Tally {
    std::size_t compared = 0;
    /// How many were not, by the reason.
    std::map<std::string, std::size_t> left_out;
};

enum class Plugin : std::uint8_t { stock, fairway, other, unknown };

struct Running {
    Plugin plugin = Plugin::unknown;
    /// What runs, and how that is known.
    std::string sentence;
};

/// The place in the queue of a user's first job, before and after a switch.
struct Move {
    std::string user;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
};

/// It refers to the jobs of the snapshot.
struct Result {
    Running running;
    Tally associations;
    Tally jobs;
    std::vector<Difference> differences;
    /// The longest first.
    std::vector<Move> moves;
    /// What was taken on trust, as sentences.
    std::vector<std::string> notes;
    std::vector<std::string> verdict;

    [[nodiscard]] std::size_t unexplained() const;
    [[nodiscard]] bool compared_any() const { return associations.compared + jobs.compared > 0; }
    [[nodiscard]] bool passed() const { return compared_any() && unexplained() == 0; }
};

/// The parameters that Fairway would take from the snapshot's PriorityParameters.
[[nodiscard]] Parameters parameters_under_fairway(const Snapshot& snapshot);

/// Works out every figure and priority, and compares them with the controller's. Under stock,
/// `cluster.tables` may hold the fairway.conf that a switch would bring into force.
[[nodiscard]] Result compare_with_controller(const Snapshot& snapshot);

}  // namespace fairway::verify

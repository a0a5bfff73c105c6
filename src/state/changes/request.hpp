// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What a command may ask of the plugin, and the answer. `hand_in` carries them.

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "state/changes/change.hpp"

namespace fairway::state {

inline constexpr std::size_t largest_request = std::size_t{64} << 20;
inline constexpr std::size_t most_runs_in_request = 100'000;
/// In bytes; it holds for every text of a request.
inline constexpr std::size_t longest_reason = 1000;

/// No text of a request may have such a character. `hand_in` makes spaces of the reason's.
[[nodiscard]] constexpr bool is_control(char byte) {
    return static_cast<unsigned char>(byte) < ' ' || byte == '\x7f';
}

struct NamedId {
    std::uint32_t id = 0;
    std::string name;
};

/// All usage at one moment, with every job charged up to it, and what its ids stand for.
struct Reading {
    /// That of the request for it.
    std::uint64_t token = 0;
    /// On slurmctld's clock.
    Time at = no_time;
    /// The length of the record of changes at that moment.
    std::uint64_t entries = 0;
    /// Own usage: an account's is what it has inherited. Whoever has none has no row.
    PerTable<UsageTable> usage;
    /// Every association but the root.
    std::vector<Link> tree;
    /// With the ids of their associations; the root is among them.
    std::vector<NamedId> accounts;
    std::vector<NamedId> qos;
    /// Named as in "gres/gpu".
    std::vector<NamedId> tres;
    /// The latest run of each job that slurmctld knows. The start is that before any resize.
    std::vector<Mark> running;
    std::vector<Mark> ended;
};

/// Asks for a `Reading`, and changes nothing.
struct Read {};

/// Brings each run's refunded part up to `fraction`, so a repeat changes nothing.
struct Refund {
    /// Each with the price that the command assumes.
    std::vector<EndedRun> runs;
    /// Above 0, and at most 1.
    double fraction = 1;
};

/// Says what usage should have been at the moment of a reading. The plugin adds the difference, so
/// all that has been charged since stays as it is.
struct Recount {
    /// `Reading::token`. A restart, a reconfigure or another command's change makes it stale.
    std::uint64_t reading = 0;
    /// Own usage, less refunds. Whoever has no row gets none. A TRES with no column stays as it is.
    PerTable<UsageTable> usage;
    /// As in `RecountBasis`.
    Time since = no_time;
    bool keeps_resets = true;
};

/// Takes back a refund, or the latest recount. A repeat changes nothing.
struct Undo {
    std::uint32_t number = 0;
    /// Of a refund, only these jobs; all if it is empty.
    std::vector<std::uint32_t> jobs;
    /// The refund's runs at today's prices. They are used only if a recount has priced them since;
    /// for one that is missing, the refund's own price is assumed.
    std::vector<EndedRun> runs;
};

struct ChangeRequest {
    /// ClusterName.
    std::string cluster;
    std::string reason;
    /// Only the answer is worked out.
    bool dry_run = false;
    std::variant<Read, Refund, Recount, Undo> asks;

    // `hand_in` fills in the rest.
    std::string who;
    std::uint64_t token = 0;
    /// Only for a file system that has no locks to show that the command is still waiting.
    Time expires = no_time;
};

enum class Outcome : std::uint8_t {
    /// The change is on disk, or there was none to make.
    done,
    /// Nothing has changed, and nothing will.
    refused,
    /// slurmctld took the request and has not answered. The record will show what came of it.
    unknown,
};

struct Answer {
    Outcome outcome = Outcome::refused;
    /// Unless it is done: the cause and the cure.
    std::string problem;
    /// Its number is 0 if nothing was changed. It has every run that was asked about.
    Change change;
    /// Sentences to show with it.
    std::vector<std::string> notes;
    /// For a `Read`.
    Reading reading;
};

/// What is wrong with a request's values, whatever the cluster's state; empty if nothing is.
[[nodiscard]] std::string fault_of(const ChangeRequest& request);

}  // namespace fairway::state

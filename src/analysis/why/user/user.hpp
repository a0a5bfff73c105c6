// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/why/inquiry.hpp"
#include "analysis/why/user/path.hpp"

namespace fairway::why {

/// Why one of a person's associations stands where it does.
struct StandingAnswer : Answer {
    Index association = no_index;
    /// Empty under a policy that does not use Slurm's fair share, if that can be run here.
    Path path;
    /// The account whose usage counts against the user most, and who caused that usage.
    Index weighing_account = no_index;
    std::vector<Consumer> heaviest;
    /// Under such a policy instead: what a one-CPU job would get if it were submitted now.
    std::optional<Prospect> new_job;
    /// What a user who has not been ranked yet will get; empty unless the whole tree can be seen.
    std::optional<double> next_fair_share;
};

struct UserAnswer : Answer {
    /// Best first; never empty.
    std::vector<StandingAnswer> standings;
};

/// A person's associations, in the tree's order; only those in `typed_accounts`, if there are any.
/// Throws `std::runtime_error` if there is none, with a suggestion for an unknown name.
[[nodiscard]] std::vector<Index> find_associations(const Snapshot& snapshot, std::string_view typed,
                                                   const std::vector<std::string>& typed_accounts);

/// The accounts that the user typed. Throws `std::runtime_error`, with a suggestion, for an unknown
/// name.
[[nodiscard]] std::vector<Index> find_accounts(const Snapshot& snapshot,
                                               const std::vector<std::string>& typed);

/// Says so where fair share does not order the jobs as it seems to.
void add_policy_details(const Inquiry& inquiry, Answer& answer);

/// `associations` are one person's, and not empty.
[[nodiscard]] UserAnswer explain_user(const Inquiry& inquiry,
                                      const std::vector<Index>& associations);

/// Why one association stands above or below another.
struct VersusAnswer : Answer {
    /// On their paths, `decides` marks the level that decides between the two.
    StandingAnswer first;
    StandingAnswer second;
    std::optional<std::uint32_t> ranks_apart;
    /// What the gap is worth in a job's priority; empty if the weights are not known.
    std::optional<double> points;
    /// The wait that gains as many points; empty if none does.
    std::optional<Seconds> equal_wait;
};

[[nodiscard]] VersusAnswer compare_standings(const Inquiry& inquiry, StandingAnswer first,
                                             StandingAnswer second);

/// Compares the best association of each.
[[nodiscard]] VersusAnswer compare_people(const Inquiry& inquiry, const UserAnswer& first,
                                          const UserAnswer& second);

}  // namespace fairway::why

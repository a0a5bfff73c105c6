// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "records/associations.hpp"
#include "state/changes/change.hpp"
#include "usage/payers.hpp"

namespace fairway::plugin {

/// What others have done to the usage since a cycle.
struct Edits {
    /// Each association that has been deleted, with its nearest account that has not.
    std::vector<state::Link> heirs;
    /// Those whose own usage has been reset.
    state::PerTable<std::vector<std::uint32_t>> reset;
    /// For those of them that lost a charge made since the cycle: where the latest such one ended.
    state::PerTable<std::unordered_map<std::uint32_t, Time>> last_ends;
};

/// Finds whose usage an edit has reset or passed on, once `EditWatch` has seen that there was one.
/// Between cycles usage only grows, so whoever has less than expected has had RawUsage=0. All need
/// `write_usage`.
class ResetWatch {
public:
    /// Takes the present state as ours. Call it before `Associations::take_tree`.
    void accept(const Associations& associations);
    /// Takes a saved tree as the last one seen.
    void accept(const std::vector<state::Link>& tree);

    /// For usage that is charged between cycles: to the association, and to each QOS.
    void expect(const PayerRecords& payer, const state::Stretch& stretch, RunTime time);

    [[nodiscard]] Edits look() const;

private:
    struct Charge {
        std::uint32_t id = 0;
        Time end = no_time;
        double gauge = 0;
    };

    /// `left` has the gauge of each id that was reset, which is what it has been charged since.
    [[nodiscard]] static std::unordered_map<std::uint32_t, Time> last_ends_lost(
        std::span<const Charge> charges, std::unordered_map<std::uint32_t, double> left);

    std::vector<Associations::OwnUsage> associations_;
    /// By id: each QOS's `reset_gauge`, and what has been added to an association's.
    state::PerTable<std::unordered_map<std::uint32_t, double>> expected_;
    /// Since `accept`, in order.
    state::PerTable<std::vector<Charge>> charges_;
};

}  // namespace fairway::plugin

// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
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
    /// Those whose own usage has been reset. Each has the end of the latest charge since the cycle
    /// that it lost, or `no_time`.
    state::PerTable<std::map<std::uint32_t, Time>> reset;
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

    /// The `reset_gauge` of each id.
    using Gauges = std::unordered_map<std::uint32_t, double>;

    [[nodiscard]] static Gauges sums_of(std::span<const Charge> charges);
    /// `left` has the gauge of each id that was reset, which is what it has been charged since.
    [[nodiscard]] static std::map<std::uint32_t, Time> last_ends_lost(
        std::span<const Charge> charges, Gauges left);

    std::vector<Associations::OwnUsage> associations_;
    Gauges qos_;
    /// Since `accept`, in order.
    state::PerTable<std::vector<Charge>> charges_;
};

}  // namespace fairway::plugin

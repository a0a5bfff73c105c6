// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "records/associations.hpp"
#include "state/saved.hpp"
#include "usage/payers.hpp"

namespace fairway::plugin {

/// Notices what others do to the accounting cache, and mends what that breaks. Slurm tells a plugin
/// neither of RawUsage=0 nor of an edit of the tree. But a reset shows in the usage of the root or
/// of a QOS, and most edits in the count of associations; the next cycle's walk finds the others.
///
/// `sees_edit` and the totals need `read_usage`, and the rest `write_usage`.
class EditWatch {
public:
    /// Whether an edit can be seen without a walk of the associations. It reads every QOS.
    [[nodiscard]] bool sees_edit() const;

    /// Runs `charge`, whose changes to the usage of `payer` are no edit. An edit that came before
    /// stays visible.
    template <typename Charge>
    void allow(const PayerRecords& payer, Charge charge) {
        const bool root_was_edited = root_is_edited();
        for (const auto* const qos : {payer.qos, payer.partition_qos}) qos_.remove(qos);
        charge();
        for (const auto* const qos : {payer.qos, payer.partition_qos}) qos_.add(qos);
        if (!root_was_edited) root_ = RootSummary::take();
    }

    /// Puts right what slurmctld gets wrong when it swaps its cached associations for slurmdbd's,
    /// and clears figures that are not numbers.
    void mend() const;

    /// Takes the present state as ours. Says whether the tree has been edited since the last call,
    /// when all older usage has been multiplied by `kept`.
    bool accept(const Associations& associations, double kept);

    /// What the totals are without any edit since `accept`, and so what the journal adds up to.
    [[nodiscard]] state::Totals totals() const {
        return {root_.total, static_cast<Usage>(qos_.total)};
    }
    /// The same, but unknown if the associations have been edited.
    [[nodiscard]] state::Totals sure_totals() const {
        return root_is_edited() ? state::unknown_totals : totals();
    }

private:
    struct RootSummary {
        const void* root = nullptr;
        int associations = 0;
        /// Of all the root's figures.
        std::uint64_t digest = 0;
        Usage total = 0;

        [[nodiscard]] static RootSummary take();
    };

    /// Sums over the QOS, so that one can be taken out and put back without reading the others.
    struct QosSummary {
        /// Of each one's usage, UsageFactor and NoDecay.
        std::uint64_t digest = 0;
        long double total = 0;

        [[nodiscard]] static QosSummary take();
        // `qos` may be null.
        void add(const slurmdb_qos_rec_t* qos);
        void remove(const slurmdb_qos_rec_t* qos);
    };

    [[nodiscard]] bool root_is_edited() const;

    RootSummary root_;
    QosSummary qos_;
    std::uint64_t shape_ = 0;
    /// What each account holds of its deleted children.
    state::UsageTable inherited_;
};

}  // namespace fairway::plugin

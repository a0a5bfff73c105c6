// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "analysis/charges/assumptions.hpp"
#include "model/client/assembly.hpp"
#include "model/run_record.hpp"
#include "model/snapshot.hpp"
#include "state/changes/change_log.hpp"

namespace fairway::charges {

/// Running time at one price.
struct Piece {
    Time from = no_time;
    Time until = no_time;
    /// Before `usage_factor`.
    BillingRate rate = 0;
    double usage_factor = 1;
};

/// What a run cost, and who paid. The positions are in the snapshot's tables, or `no_index`.
struct Charge {
    /// Who has its usage now: its own association, or the account that inherited from that.
    Index association = no_index;
    Index partition = no_index;
    Index qos = no_index;
    /// `no_index` too if it is the job's own.
    Index partition_qos = no_index;
    /// What counts towards GrpTRESMins, which energy does not; indexed like `Cluster::tres`.
    std::vector<std::uint64_t> tres;
    /// In order, and at least one. A run that goes on is counted until the pricer's moment.
    std::vector<Piece> pieces;
    /// With UsageFactor; before decay, resets and refunds.
    Usage billed = 0;
    /// What decay and resets have left of that in the association's RawUsage; before refunds.
    Usage weight = 0;
    /// The same for its wall time. Times `tres`, it is the usage of each TRES.
    double seconds = 0;
    /// The part of it that was refunded: 0 to 1.
    double refunded = 0;
    Assumptions assumed;

    /// What it adds to RawUsage now.
    [[nodiscard]] Usage counts() const { return weight * (1 - refunded); }
};

/// Says what runs were billed, and what they still weigh at `Snapshot::taken`.
class Pricer {
public:
    /// `snapshot` must outlive this. `log` is the plugin's record, or null where it cannot be read.
    Pricer(const Snapshot& snapshot, ChargeHistory history,
           std::shared_ptr<const state::ChangeLog> log);

    /// At the price that was charged or, after a recount, that the recount gave it.
    [[nodiscard]] Charge charge(const RunRecord& run) const;
    /// At today's weights and UsageFactor. `timeline` says what running time still counts.
    [[nodiscard]] Charge charge_anew(const RunRecord& run, const state::Timeline& timeline) const;

    /// `Charge::seconds` for one of its QOS, which may have NoDecay, and the usage that goes with
    /// it.
    struct QosWeight {
        Usage weight = 0;
        double seconds = 0;
    };
    [[nodiscard]] QosWeight weight_for_qos(const Charge& charge, Index qos,
                                           const state::Timeline& timeline) const;

    /// A run that ended before this adds less than a millionth of its bill to any association.
    [[nodiscard]] Time horizon() const;
    /// When the present PriorityUsageResetPeriod began; `no_time` if there is none.
    [[nodiscard]] Time period_began() const { return period_began_; }

    /// What is assumed of every run, as sentences.
    [[nodiscard]] std::vector<std::string> caveats() const;

    [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
    [[nodiscard]] const state::Timeline& timeline() const { return timeline_; }
    /// Null if it could not be read.
    [[nodiscard]] const state::ChangeLog* log() const { return log_.get(); }
    /// The id by which the timeline knows an association, or a QOS.
    [[nodiscard]] std::uint32_t association_id(Index association) const;
    [[nodiscard]] std::uint32_t qos_id(Index qos) const { return qos_ids_[qos]; }
    /// How running time is charged and decays under the snapshot's settings.
    [[nodiscard]] state::Charging charging() const;

private:
    void index_tree();
    void complete_timeline();
    /// With its payers, its TRES, and one piece at today's price.
    [[nodiscard]] Charge begin_charge(const RunRecord& run) const;
    [[nodiscard]] Index holder_of(const RunRecord& run, Assumptions& assumed) const;
    [[nodiscard]] Index heir_of(const RunRecord& run) const;
    void split_by_factor(const std::string& qos, Charge& charge) const;
    void weigh(const RunRecord& run, const state::Timeline& timeline, Charge& charge) const;
    void find_refund(const RunRecord& run, Charge& charge) const;

    const Snapshot& snapshot_;
    ChargeHistory history_;
    std::shared_ptr<const state::ChangeLog> log_;
    state::Timeline timeline_;
    Time period_began_ = no_time;
    /// The record has every refund since then.
    Time recorded_since_ = Time::max();
    /// There is no record, or it began when all usage had been lost.
    bool follows_loss_ = false;
    NameIndex partitions_;
    NameIndex qos_;
    std::vector<std::uint32_t> qos_ids_;
    std::unordered_map<std::uint32_t, Index> by_id_;
    /// By account, user and partition.
    std::map<std::tuple<std::string, std::string, std::string>, Index> by_name_;
};

/// After so many, less than a millionth is left.
inline constexpr int half_lives_to_nothing = 20;

/// The time before which usage has decayed by that many half-lives; `no_time` without decay.
[[nodiscard]] Time half_lives_ago(int count, const Snapshot& snapshot);

}  // namespace fairway::charges

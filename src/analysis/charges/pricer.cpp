// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/charges/pricer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "base/text.hpp"
#include "core/billing.hpp"
#include "engine/cycle.hpp"
#include "rules/in_force.hpp"

namespace fairway::charges {
namespace {

using state::Table;

/// A job's record only names a partition that PrivateData hides.
bool weights_are_known(const Cluster& cluster, Index partition) {
    if (partition == no_index) return false;
    const Partition& known = cluster.partitions[partition];
    return known.rules || !known.tres.empty() || !known.billing_weights.empty();
}

/// Whether Slurm would record `rate` as `recorded`. It cuts the fraction off, and scontrol prints
/// weights as they were typed, so only the last bits can differ.
bool is_recorded_as(BillingRate rate, std::uint64_t recorded) {
    constexpr double slack = 1e-9;
    const auto whole = static_cast<double>(recorded);
    return rate * (1 + slack) >= whole && rate < whole + 1;
}

/// Makes a piece begin at `time`, if one holds it.
void cut_pieces_at(Time time, std::vector<Piece>& pieces) {
    const auto holds = [&](const Piece& piece) { return piece.from < time && time < piece.until; };
    auto piece = std::ranges::find_if(pieces, holds);
    if (piece == pieces.end()) return;
    piece = pieces.insert(piece, Piece{*piece});
    piece->until = std::next(piece)->from = time;
}

}  // namespace

Time half_lives_ago(int count, const Snapshot& snapshot) {
    const Seconds half_life = snapshot.cluster.settings.half_life;
    return half_life > Seconds{0} ? std::max(snapshot.taken - count * half_life, no_time) : no_time;
}

Pricer::Pricer(const Snapshot& snapshot, ChargeHistory history,
               std::shared_ptr<const state::ChangeLog> log)
    : snapshot_(snapshot),
      history_(std::move(history)),
      log_(std::move(log)),
      period_began_(reset_boundary(snapshot.cluster.settings.reset_period, snapshot.taken)),
      partitions_(snapshot.cluster.partitions),
      qos_(snapshot.cluster.qos) {
    for (const Qos& qos : snapshot.cluster.qos) {
        // Slurm's ids have 16 bits, so these stand for no other QOS.
        const auto made_up = static_cast<std::uint32_t>(0x10000 + qos_ids_.size());
        const auto known = history_.qos_ids.find(qos.name);
        qos_ids_.push_back(known != history_.qos_ids.end() ? known->second : made_up);
    }
    index_tree();
    complete_timeline();
}

void Pricer::index_tree() {
    const std::vector<AssociationName>& names = snapshot_.cluster.names;
    for (Index at = 0; at < names.size(); ++at) {
        if (std::ranges::binary_search(snapshot_.implied, at)) continue;
        if (names[at].id != 0) by_id_[names[at].id] = at;
        by_name_[{names[at].account, names[at].user, names[at].partition}] = at;
    }
}

state::Charging Pricer::charging() const {
    const Cluster& cluster = snapshot_.cluster;
    state::Charging today{.decay = {cluster.settings.half_life},
                          .counts_tres = enforcement_in_force(snapshot_) != Enforcement::none};
    for (Index at = 0; at < cluster.qos.size(); ++at) {
        if (cluster.qos[at].no_decay) today.decay.exempt_qos.push_back(qos_ids_[at]);
    }
    std::ranges::sort(today.decay.exempt_qos);
    return today;
}

void Pricer::complete_timeline() {
    bool knows_the_reset = period_began_ == no_time;
    Time first_loss = Time::max();
    static const state::ChangeLog no_log;
    for (const state::Entry& entry : (log_ ? *log_ : no_log).entries()) {
        if (const auto* const terms = std::get_if<state::Charging>(&entry)) {
            recorded_since_ = std::min(recorded_since_, terms->from);
        }
        const auto* const reset = std::get_if<state::Reset>(&entry);
        if (reset == nullptr) continue;
        if (reset->cause == state::ResetCause::loss) first_loss = std::min(first_loss, reset->at);
        // The controller's midnight counts, and this process may be in another time zone.
        if (reset->cause == state::ResetCause::period && !knows_the_reset &&
            std::chrono::abs(reset->boundary - period_began_) <= std::chrono::hours{12}) {
            period_began_ = reset->boundary;
            knows_the_reset = true;
        }
    }
    follows_loss_ = first_loss - std::chrono::minutes{1} <= recorded_since_;
    if (log_) timeline_ = log_->timeline();

    // The record hears of nothing while the stock plugin runs.
    state::Charging today = charging();
    if (recorded_since_ != Time::max()) today.from = snapshot_.taken;
    if (today.from == no_time || timeline_.charging_at(today.from).decay != today.decay) {
        timeline_.add(today);
    }
    if (knows_the_reset) return;
    for (const Table table : {Table::associations, Table::qos}) {
        timeline_.add(state::Reset{.table = table, .boundary = period_began_, .at = period_began_});
    }
}

std::uint32_t Pricer::association_id(Index association) const {
    return association == no_index ? 0 : snapshot_.cluster.names[association].id;
}

Time Pricer::horizon() const {
    Time horizon = half_lives_ago(half_lives_to_nothing, snapshot_);
    if (log_) {
        // Usage may have decayed more slowly before the half-life was changed.
        const auto still_counts = [&](Time end) {
            return timeline_.counted(Table::associations, 0, end - Seconds{1}, end,
                                     snapshot_.taken) > 0x1p-19;
        };
        while (horizon > no_time && still_counts(horizon)) {
            horizon = std::max(horizon - (snapshot_.taken - horizon), no_time);
        }
    }
    return std::max(horizon, period_began_);
}

std::vector<std::string> Pricer::caveats() const {
    if (recorded_since_ != Time::max()) return {};
    return {
        "Today's half-life is assumed for all of the past, and that nobody has set a RawUsage "
        "to 0."};
}

Index Pricer::heir_of(const RunRecord& run) const {
    std::string account = lower_case(run.account);
    // The count only guards against links that go round in a circle.
    constexpr int deepest = 100;
    for (int depth = 0; depth < deepest && !account.empty(); ++depth) {
        const auto found = by_name_.find({account, "", ""});
        if (found != by_name_.end()) return found->second;
        if (!snapshot_.whole_tree) return no_index;
        account = history_.former_parent ? history_.former_parent(account) : "";
    }
    return snapshot_.cluster.tree.empty() ? no_index : 0;
}

Index Pricer::holder_of(const RunRecord& run, Assumptions& assumed) const {
    if (run.association == 0U) return no_index;
    if (run.association && !by_id_.empty()) {
        const Time end = run.is_open() ? snapshot_.taken : run.end;
        const std::uint32_t holder = timeline_.holder(*run.association, end);
        if (const auto found = by_id_.find(holder); found != by_id_.end()) {
            if (holder != run.association) assumed.add(Assumption::association_gone);
            return found->second;
        }
    } else if (!run.user.empty()) {
        for (const std::string& partition : {run.partition, std::string{}}) {
            const auto found = by_name_.find({lower_case(run.account), run.user, partition});
            if (found != by_name_.end()) return found->second;
        }
    }
    const Index heir = heir_of(run);
    if (heir != no_index && snapshot_.whole_tree) assumed.add(Assumption::association_gone);
    return heir;
}

Charge Pricer::begin_charge(const RunRecord& run) const {
    const Cluster& cluster = snapshot_.cluster;
    Charge charge{.partition = partitions_(run.partition),
                  .qos = qos_(run.qos),
                  .tres = tres_counts(run.tres, cluster.tres)};
    charge.association = holder_of(run, charge.assumed);
    charge.tres[tres_index::energy] = 0;
    // Slurm marks a GRES that has no_consume with a count just below 2^64.
    std::ranges::replace_if(
        charge.tres, [](std::uint64_t count) { return count >> 63 != 0; }, 0);

    const Time end = run.is_open() ? snapshot_.taken : std::min(run.end, snapshot_.taken);
    Piece piece{.from = run.start,
                .until = std::max(end, run.start),
                .rate = static_cast<double>(charge.tres[tres_index::billing])};
    if (weights_are_known(cluster, charge.partition)) {
        piece.rate = billing_rate(cluster, charge.partition, charge.tres);
        const Index of_partition = cluster.partitions[charge.partition].qos;
        if (of_partition != charge.qos) charge.partition_qos = of_partition;
    } else {
        charge.assumed.add(Assumption::partition_unknown);
    }
    if (charge.qos != no_index && cluster.qos[charge.qos].defined) {
        piece.usage_factor = cluster.qos[charge.qos].usage_factor;
    } else if (!run.qos.empty()) {
        charge.assumed.add(Assumption::qos_unknown);
        if (history_.factors && history_.factors->contains(run.qos)) {
            piece.usage_factor = history_.factors->at(run.qos).back().factor;
        }
    }
    charge.pieces = {piece};
    return charge;
}

void Pricer::split_by_factor(const std::string& qos, Charge& charge) const {
    if (qos.empty()) return;
    const double today = charge.pieces.front().usage_factor;
    // slurmdbd makes the QOS "normal" itself, with no transaction.
    std::vector<FactorChange> changes;
    if (qos == "normal") changes.push_back({.factor = 1, .is_first = true});
    if (history_.factors && history_.factors->contains(qos)) {
        const std::vector<FactorChange>& known = history_.factors->at(qos);
        changes.insert(changes.end(), known.begin(), known.end());
    }
    // A transaction has six decimals.
    if (!history_.factors || changes.empty() || std::abs(changes.back().factor - today) > 1e-6) {
        if (!charge.assumed.has(Assumption::qos_unknown)) {
            charge.assumed.add(Assumption::factor_unknown);
        }
        return;
    }
    changes.back().factor = today;
    for (const FactorChange& change : changes) cut_pieces_at(change.at, charge.pieces);
    for (Piece& piece : charge.pieces) {
        const Time priced = std::max(piece.from, timeline_.recounted_at());
        const auto next = std::ranges::upper_bound(changes, priced, {}, &FactorChange::at);
        if (next == changes.begin() && !next->is_first)
            charge.assumed.add(Assumption::factor_unknown);
        piece.usage_factor = (next == changes.begin() ? next : std::prev(next))->factor;
    }
}

void Pricer::find_refund(const RunRecord& run, Charge& charge) const {
    if (run.is_open()) return;
    if (log_ && log_->refunds().knows(run.job, run.start, run.end)) {
        charge.refunded = log_->refunds().refunded(run.job, run.start, run.end);
    } else if (run.noted_refund) {
        charge.refunded = *run.noted_refund;
    } else if (run.end < recorded_since_ && follows_loss_) {
        const EndStates& automatic = snapshot_.cluster.settings.parameters.refund_states;
        const auto state = automatic.empty() ? std::nullopt : end_state_named(run.state);
        if (!state || !automatic.contains(*state)) return;
        charge.refunded = 1;
        charge.assumed.add(Assumption::automatic_refund);
    }
}

void Pricer::weigh(const RunRecord& run, const state::Timeline& timeline, Charge& charge) const {
    // The timeline follows a deleted association's usage to its heir, if it saw it go.
    const std::uint32_t holder = association_id(charge.association);
    const bool is_followed =
        run.association && timeline.holder(*run.association, charge.pieces.back().until) == holder;
    const std::uint32_t id = is_followed ? run.association.value_or(0) : holder;
    for (const Piece& piece : charge.pieces) {
        const double seconds =
            piece.usage_factor *
            timeline.counted(Table::associations, id, piece.from, piece.until, snapshot_.taken);
        charge.billed += piece.rate * piece.usage_factor * in_seconds(piece.until - piece.from);
        charge.weight += piece.rate * seconds;
        charge.seconds += seconds;
    }
    find_refund(run, charge);
}

Charge Pricer::charge(const RunRecord& run) const {
    Charge charge = begin_charge(run);
    const BillingRate today = charge.pieces.front().rate;
    const std::uint64_t recorded = charge.tres[tres_index::billing];
    const Time recounted = timeline_.recounted_at();
    cut_pieces_at(recounted, charge.pieces);
    for (Piece& piece : charge.pieces) {
        if (is_recorded_as(today, recorded)) break;
        if (piece.from < recounted) {
            charge.assumed.add(Assumption::recounted);
        } else {
            piece.rate = static_cast<double>(recorded);
            charge.assumed.add(Assumption::weights_changed);
        }
    }
    charge.tres[tres_index::billing] = static_cast<std::uint64_t>(charge.pieces.back().rate);
    split_by_factor(run.qos, charge);
    weigh(run, timeline_, charge);
    return charge;
}

Charge Pricer::charge_anew(const RunRecord& run, const state::Timeline& timeline) const {
    Charge charge = begin_charge(run);
    charge.tres[tres_index::billing] = static_cast<std::uint64_t>(charge.pieces.front().rate);
    weigh(run, timeline, charge);
    return charge;
}

Pricer::QosWeight Pricer::weight_for_qos(const Charge& charge, Index qos,
                                         const state::Timeline& timeline) const {
    QosWeight sum;
    for (const Piece& piece : charge.pieces) {
        const double seconds =
            piece.usage_factor *
            timeline.counted(Table::qos, qos_ids_[qos], piece.from, piece.until, snapshot_.taken);
        sum.weight += piece.rate * seconds;
        sum.seconds += seconds;
    }
    return sum;
}

}  // namespace fairway::charges

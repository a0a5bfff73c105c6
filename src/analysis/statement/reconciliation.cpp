// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/statement/reconciliation.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/budget/words.hpp"
#include "analysis/why/obstacles/limit.hpp"
#include "analysis/why/user/path.hpp"
#include "base/text.hpp"
#include "core/decay.hpp"
#include "rules/in_force.hpp"

namespace fairway::statement {

double Measure::rate_of(const charges::Charge& charge, const charges::Piece& piece) const {
    return piece.usage_factor * (tres ? amount_of({.tres = *tres}, charge.tres) / 60 : piece.rate);
}

double Measure::counts_of(const charges::Charge& charge) const {
    if (!tres) return charge.counts();
    return amount_of({.tres = *tres}, charge.tres) * charge.seconds / 60 * (1 - charge.refunded);
}

std::string Measure::unit(const Cluster& cluster) const {
    return tres ? budget::minute_of(cluster, *tres) : "billing-second";
}

// A cycle takes time too, and a busy controller is slow to give its usage and then its clock.
Reconciler::Reconciler(const charges::Pricer& pricer, Measure measure)
    : pricer_(pricer),
      snapshot_(pricer.snapshot()),
      measure_(measure),
      age_(snapshot_.cluster.settings.period() * 21 / 20 + Seconds{10}) {}

void Reconciler::add(const RunRecord& run, const charges::Charge& charge) {
    Recorded& recorded = recorded_[charge.association];
    recorded.counts += measure_.counts_of(charge);
    if (!equal_ignoring_case(run.user, snapshot_.caller)) {
        open_accounts_.insert(snapshot_.cluster.names[charge.association].account);
    }
    // Where limits are enforced, a job is charged in full as it ends.
    const charges::Piece& last = charge.pieces.back();
    if (last.until < snapshot_.taken - Seconds{3} &&
        enforcement_in_force(snapshot_) != Enforcement::none) {
        return;
    }
    const Seconds lately = last.until - std::max(run.start, snapshot_.taken - age_);
    recorded.lately += measure_.rate_of(charge, last) * std::max(in_seconds(lately), 0.0);
}

std::optional<double> Reconciler::usage_of(Index association) const {
    // priority/basic keeps no usage that decays or is reset.
    if (!why::usage_known(snapshot_, association) || runs_basic(snapshot_)) return std::nullopt;
    if (!measure_.tres) return snapshot_.cluster.tree[association].usage;
    const LimitUsage& use = why::usage_of(snapshot_, {false, association});
    if (!snapshot_.has_all_limits) return std::nullopt;
    if (measure_.tres == no_index) return in_seconds(use.wall) / 60;
    if (enforcement_in_force(snapshot_) == Enforcement::none) return std::nullopt;
    return amount_of({.tres = *measure_.tres}, use.tres_mins);
}

Difference Reconciler::compare(Index association, double usage, double rounding,
                               const RecordGaps& gaps) const {
    const auto found = recorded_.find(association);
    const Recorded recorded = found == recorded_.end() ? Recorded{} : found->second;
    // A cycle's decay may be missing, or under stock have been applied to new usage too. Stock also
    // takes 0.693 for ln 2.
    const Seconds half_life = snapshot_.cluster.settings.half_life;
    const double kept = half_life > Seconds{0} ? 0.999 * remaining_after(age_, {half_life}) : 1;
    const double least = (recorded.counts - recorded.lately) * kept - rounding;
    const double most = recorded.counts / std::max(kept, 0.001) + rounding;
    const double beyond = usage - std::clamp(usage, least, most);
    // Beside a true difference, rounding is not worth taking off.
    const double rest = beyond == 0 ? 0 : beyond + std::copysign(rounding, beyond);

    const AssociationName& name = snapshot_.cluster.names[association];
    const bool is_hidden = gaps.hides_jobs && rest > 0 && !open_accounts_.contains(name.account) &&
                           !equal_ignoring_case(name.user, snapshot_.caller);
    return {.timing = usage - recorded.counts - rest,
            .hidden = is_hidden ? rest : 0,
            .unexplained = is_hidden ? 0 : rest};
}

std::vector<std::string> Reconciler::causes_of_more(bool in_account, const RecordGaps& gaps) const {
    std::vector<std::string> causes;
    if (pricer_.period_began() > snapshot_.taken - age_) {
        causes.emplace_back("a reset is due, and takes effect at the next cycle");
    }
    if (gaps.purged_before > pricer_.horizon()) {
        causes.emplace_back("PurgeJobAfter has removed the records of jobs that still count");
    }
    if (gaps.has_runaways) causes.emplace_back("runaway jobs were charged, and are left out here");
    if (in_account) causes.emplace_back("an account keeps the usage of deleted sub-accounts");
    causes.emplace_back("the usage is older than the records, or was charged at other prices");
    causes.emplace_back("the record of a job of the last few seconds has not reached slurmdbd");
    return causes;
}

std::vector<std::string> Reconciler::causes_of_less() const {
    std::vector<std::string> causes;
    const bool is_stock = !runs_fairway(snapshot_, StandIn::unknown);
    if (is_stock && enforcement_in_force(snapshot_) == Enforcement::none) {
        causes.emplace_back(
            "without AccountingStorageEnforce=limits, the stock plugin never charges a job's last "
            "minutes");
    }
    if (pricer_.log() == nullptr || is_stock) {
        causes.emplace_back("an administrator has set RawUsage to 0");
        causes.emplace_back("slurmctld has lost usage in a crash, or started without its state");
    } else {
        causes.emplace_back("usage was reset or lost while the stock plugin ran");
    }
    if (pricer_.log() == nullptr && !is_stock) {
        causes.emplace_back("a refund or a recount has left no note in slurmdbd");
    }
    causes.emplace_back("the half-life was shorter, or prices were lower, than is assumed");
    return causes;
}

Reconciliation Reconciler::finish(std::span<const Index> associations,
                                  const RecordGaps& gaps) const {
    const ShareTree& tree = snapshot_.cluster.tree;
    // By association, what is not its children's, and how many rounded figures went into that.
    std::map<Index, std::pair<double, double>> own;
    Reconciliation result;
    for (const Index at : associations) {
        const std::optional<double> usage = usage_of(at);
        if (!usage) continue;
        own[at] = {*usage, 1};
        if (const auto above = own.find(tree[at].parent); above != own.end()) {
            above->second.first -= *usage;
            ++above->second.second;
        } else if (usage_of(associations.front())) {
            result.usage = result.usage.value_or(0) + *usage;
        }
    }
    bool is_more = false;
    bool is_less = false;
    bool in_account = false;
    for (const auto& [at, figure] : own) {
        // Part of sshare's output may lack some of an account's members. A coordinator sees all.
        if (!tree[at].is_user && !snapshot_.whole_tree && snapshot_.caller.empty()) continue;
        const double rounding = figure.second + 1e-6 * usage_of(at).value_or(0);
        const Difference difference = compare(at, figure.first, rounding, gaps);
        result.difference.add(difference);
        if (difference.hidden == 0 && difference.unexplained == 0) continue;
        result.by_association[at] = difference;
        is_more = is_more || difference.unexplained > 0;
        is_less = is_less || difference.unexplained < 0;
        in_account = in_account || (difference.unexplained > 0 && !tree[at].is_user);
    }
    if (is_more) result.causes = causes_of_more(in_account, gaps);
    if (is_less) {
        for (std::string& cause : causes_of_less()) result.causes.push_back(std::move(cause));
    }
    return result;
}

}  // namespace fairway::statement

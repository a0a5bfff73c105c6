// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "analysis/lint/lint.hpp"
#include "base/duration.hpp"
#include "core/levels.hpp"
#include "model/limits.hpp"
#include "rules/limits.hpp"

namespace fairway::lint {
namespace {

/// Every cluster starts with one share for root. It matters where the others were chosen as
/// percentages, or are unequal and few.
void check_root_user(Review& review, const Levels& levels) {
    const Cluster& cluster = review.cluster;
    Index root_user = no_index;
    std::vector<Index> others;
    for (const Index member : levels.members(0)) {
        const Association& row = cluster.tree[member];
        if (row.uses_parent() || row.shares == 0) continue;
        if (row.is_user && cluster.names[member].user == "root") {
            root_user = member;
        } else {
            others.push_back(member);
        }
    }
    if (root_user == no_index || others.size() < 2) return;
    const auto shares = [&](Index at) { return static_cast<double>(cluster.tree[at].shares); };
    std::ranges::stable_sort(others, std::greater{}, shares);
    const auto all = static_cast<double>(levels.shares(0));
    const double theirs = all - shares(root_user);
    const bool percentages = theirs == 100 || theirs == 1000;
    const bool unequal = shares(others.front()) != shares(others.back());
    if (!percentages && !(unequal && theirs <= 100 * shares(root_user))) return;
    review.report("root-shares", review.at_association(root_user),
                  "the root user holds {:.0f} of {:.0f} shares, so {} gets {:.1f}% and not "
                  "{:.1f}%, and {} gets {:.1f}%; run 'sacctmgr modify user root set Fairshare=0'",
                  shares(root_user), all, review.name_of_association(others[0]),
                  100 * shares(others[0]) / all, 100 * shares(others[0]) / theirs,
                  review.name_of_association(others[1]), 100 * shares(others[1]) / all);
}

void check_parent_users(Review& review, const Levels& levels) {
    const Cluster& cluster = review.cluster;
    for (Index account = 0; account < cluster.tree.size(); ++account) {
        std::vector<Index> parent_users;
        bool has_ordinary = false;
        for (const Index member : levels.members(account)) {
            const Association& row = cluster.tree[member];
            if (row.is_user && row.uses_parent()) parent_users.push_back(member);
            has_ordinary =
                has_ordinary || (!row.uses_parent() && cluster.names[member].user != "root");
        }
        if (parent_users.empty() || !has_ordinary) continue;
        review.report("parent-shares", review.at_association(parent_users.front()),
                      "user '{}'{} Fairshare=parent, and so always rank{} first in {}{}, however "
                      "heavy their usage; give them shares, or make all its members parent",
                      cluster.names[parent_users.front()].user,
                      parent_users.size() > 1
                          ? fmt::format(" and {} more have", parent_users.size() - 1)
                          : std::string{" has"},
                      parent_users.size() > 1 ? "" : "s", review.name_of_association(account),
                      review.knows("PriorityFlags") ? "" : " if the site uses Fair Tree");
    }
}

void check_budgets(Review& review) {
    const bool known = review.knows("PriorityDecayHalfLife");
    // Without decay, fair share would weigh old jobs like new ones.
    const bool needs_decay = review.may_weigh_fair_share() || usage_counts(review.site);
    if (review.settings.half_life == Seconds{0}) return;
    review.for_each_limits([&](const Limits& limits, const std::string& owner, const Origin& origin,
                               const Qos* qos) {
        const std::string_view budget = decaying_budget(limits, qos);
        if (budget.empty()) return;
        Finding& finding = review.report(
            "budget-refills", origin,
            "the {} of {} is no budget{}: what was used decays{}, so it refills; unless that is "
            "meant, {}{}",
            budget, owner, known ? "" : " unless the half-life is 0",
            known ? " by half every " + in_words(review.settings.half_life) : "",
            qos != nullptr ? "give the QOS Flags=NoDecay" : "move it to a QOS with Flags=NoDecay",
            needs_decay ? "" : ", or set PriorityDecayHalfLife=0 with a PriorityUsageResetPeriod");
        if (!known) finding.severity = Severity::note;
    });
}

void check_enforcement(Review& review) {
    if (!review.knows("AccountingStorageEnforce") ||
        enforcement_of(review.value("AccountingStorageEnforce")) != Enforcement::none) {
        return;
    }
    bool reported = false;
    review.for_each_limits(
        [&](const Limits& limits, const std::string& owner, const Origin&, const Qos*) {
            if (reported || !limits_anything(limits)) return;
            reported = true;
            review.report("limits-unenforced", review.at("AccountingStorageEnforce"),
                          "{} has limits, but Slurm enforces none; add 'limits' to "
                          "AccountingStorageEnforce, once every user has an association",
                          owner);
        });
}

}  // namespace

std::string_view decaying_budget(const Limits& limits, const Qos* qos) {
    if (qos != nullptr && qos->no_decay) return {};
    // A limit of 0 shuts a resource off, and nothing refills it.
    if (std::ranges::any_of(limits.grp_tres_mins, [](const auto& one) { return one.second > 0; })) {
        return "GrpTRESMins";
    }
    return limits.grp_wall.value_or(Seconds{0}) > Seconds{0} ? "GrpWall" : "";
}

void check_accounts(Review& review) {
    const Snapshot& snapshot = review.site.snapshot;
    check_budgets(review);
    check_enforcement(review);
    if (review.cluster.tree.empty() || !snapshot.has_shares ||
        !report_traits(review.settings).adds_factors || !review.may_weigh_fair_share()) {
        return;
    }
    const Levels levels{review.cluster.tree};
    if (snapshot.whole_tree) check_root_user(review, levels);
    if (review.settings.flags.algorithm == Algorithm::fair_tree && snapshot.implied.empty()) {
        check_parent_users(review, levels);
    }
}

}  // namespace fairway::lint

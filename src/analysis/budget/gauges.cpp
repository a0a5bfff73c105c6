// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/budget/gauges.hpp"

#include <limits>

#include "analysis/budget/budget.hpp"
#include "analysis/why/obstacles/limit.hpp"

namespace fairway::budget {

void measure_budgets(const Snapshot& snapshot, Gauges& gauges) {
    const Cluster& cluster = snapshot.cluster;
    const Time now = moment_of(snapshot);
    for (const auto& [key, budget] : budgets_of(snapshot)) {
        const auto [is_qos, at] = budget.owner;
        // Under any PrivateData, Slurm shows every QOS and its usage to all who have an account.
        if (!is_qos &&
            (gauges.hidden.hides_accounts() || (cluster.tree[at].is_user && !gauges.names_users))) {
            continue;
        }
        GaugeLabels labels = labels_of(is_qos ? AssociationName{} : cluster.names[at]);
        labels.emplace_back("qos", is_qos ? cluster.qos[at].name : "");
        labels.emplace_back("tres", budget.tres == no_index ? "wall" : cluster.tres[budget.tres]);
        gauges.select(std::move(labels));
        gauges.add("budget_limit_seconds", 60 * budget.limit, "GrpTRESMins or GrpWall.");
        gauges.add("budget_spent_seconds", 60 * budget.spent, "The usage that counts against it.");
        gauges.add("budget_held_seconds", 60 * budget.held, "What running jobs may yet use of it.");
        gauges.add("budget_left_seconds", 60 * why::left_of(budget), "Neither spent nor held.");
        if (const auto refills = budget.refill.does) {
            gauges.add("budget_refills", *refills ? 1 : 0, "Whether decay or a reset refills it.");
        }
        if (!budget.enforced || !snapshot.has_usage) continue;
        gauges.add("budget_lasts_seconds",
                   budget.runs_out ? in_seconds(*budget.runs_out - now)
                                   : std::numeric_limits<double>::infinity(),
                   "Until it is spent at the present rate; only for a budget that is enforced.");
    }
}

}  // namespace fairway::budget

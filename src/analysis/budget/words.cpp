// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/budget/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/when/words.hpp"
#include "analysis/why/obstacles/limit.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"
#include "config/slurm_settings.hpp"
#include "rules/in_force.hpp"

namespace fairway::budget {
namespace {

std::string amount_in_minutes(const Cluster& cluster, const Budget& budget, double amount) {
    return counted(amount, minute_of(cluster, budget.tres)) +
           (budget.tres == no_index ? " of run time" : "");
}

/// Follows a clause that says that it is spent.
std::string return_clause(const Budget& budget, Time now) {
    const Refill& refill = budget.refill;
    if (budget.limit == 0 || !refill.does) return {};
    if (!*refill.does) return ", and it never refills";
    if (refill.decays()) {
        // slurmctld counts whole minutes, so less than one more must decay.
        const double halvings = std::log2((budget.spent + 1) / budget.limit);
        const Time under = now + Seconds{std::llround(halvings * in_seconds(refill.half_life))};
        if (budget.next_reset == no_time || under < budget.next_reset) {
            return fmt::format("; if nothing runs, decay brings it under the limit by {}",
                               when::clock_time(under));
        }
    }
    return ", until the reset at " + when::clock_time(budget.next_reset);
}

std::string replacement_sentence(const Cluster& cluster, const Budget& budget) {
    constexpr std::size_t most_named = 3;
    std::vector<std::string> names;
    for (const Index qos : budget.replaced_by) {
        if (names.size() < most_named) names.push_back(cluster.qos[qos].name);
    }
    if (const std::size_t more = budget.replaced_by.size() - names.size(); more > 0) {
        names.push_back(fmt::format("{} more", more));
    }
    return fmt::format(
        "Jobs under QOS {} add to the {} but are not held to it, since the QOS's own decides{}.",
        listed(names), why::heading_of(cluster, {budget.owner, budget.kind, budget.tres}),
        budget.enforced ? "" : "; no other job is open here, so it is not enforced");
}

std::string qos_sentence(const Cluster& cluster, Index qos) {
    std::vector<std::string> partitions;
    for (const Partition& partition : cluster.partitions) {
        if (partition.qos == qos) partitions.push_back(partition.name);
    }
    const Qos& own = cluster.qos[qos];
    std::vector<std::string> clauses;
    if (!partitions.empty()) {
        clauses.push_back("counts everybody's jobs in partition " + listed(partitions));
    }
    if (own.usage_factor != 1) {
        clauses.push_back(fmt::format("has UsageFactor={:g}, which multiplies its jobs' minutes",
                                      own.usage_factor));
    }
    return clauses.empty() ? "" : fmt::format("QOS {} {}.", own.name, listed(clauses));
}

}  // namespace

std::string minute_of(const Cluster& cluster, Index tres) {
    if (tres == no_index) return "minute";
    if (tres == tres_index::cpu) return "CPU-minute";
    if (tres == tres_index::memory) return "MB-minute";
    const std::string& name = cluster.tres[tres];
    return (name == "gres/gpu" ? "GPU" : name) + "-minute";
}

std::string refill_predicate(const Refill& refill) {
    if (!refill.does) {
        return refill.no_decay ? "does not decay (NoDecay); whether it is reset cannot be seen"
                               : "may refill: its decay cannot be seen";
    }
    if (!*refill.does) {
        return refill.no_decay ? "never refills (NoDecay)"
                               : "never refills (PriorityDecayHalfLife=0, with no reset)";
    }
    std::string reset = fmt::format("is reset {}", name_of(refill.reset_period));
    if (!refill.decays()) return reset;
    return fmt::format("refills by half of what is spent in {}{}", in_words(refill.half_life),
                       refill.is_reset() ? ", and " + reset : "");
}

std::string state_clause(const Snapshot& snapshot, const Budget& budget) {
    const Cluster& cluster = snapshot.cluster;
    const std::string owner = why::owner_of(cluster, budget.owner);
    const std::string limit = amount_in_minutes(cluster, budget, budget.limit);
    if (std::isnan(budget.spent)) {
        return fmt::format("{} has {}, and the source does not show what is spent", owner, limit);
    }
    if (budget.spent >= budget.limit) {
        return fmt::format("{} has spent {} of {}{}", owner, grouped(budget.spent), limit,
                           return_clause(budget, moment_of(snapshot)));
    }
    std::string text =
        fmt::format("{} has {} of {} left", owner, grouped(why::left_of(budget)), limit);
    if (budget.held > 0)
        text += fmt::format(" after {} held by running jobs", grouped(budget.held));
    if (budget.runs_out) {
        return text + "; at the present rate it runs out at " + when::clock_time(*budget.runs_out);
    }
    return text + (budget.rate > 0 ? "; at the present rate it never runs out"
                                   : "; nothing draws on it at present");
}

std::vector<const Budget*> tightest_first(std::span<const Budget> budgets) {
    std::vector<const Budget*> order;
    for (const Budget& budget : budgets) {
        if (budget.enforced) order.push_back(&budget);
    }
    // A limit of 0 shuts a resource off, and is no news.
    std::ranges::stable_sort(order, {}, [](const Budget* budget) {
        const double part = why::left_of(*budget) / budget->limit;
        return std::tuple{budget->limit == 0, !budget->blocks,
                          budget->runs_out.value_or(Time::max()), std::isnan(part) ? 1 : part};
    });
    return order;
}

std::vector<std::string> summary_of(const Snapshot& snapshot, std::span<const Budget> budgets) {
    constexpr std::size_t most = 3;
    const std::vector<const Budget*> order = tightest_first(budgets);
    std::vector<std::string> sentences;
    for (const Budget* budget : order) {
        if (sentences.size() == most) {
            sentences.push_back(
                fmt::format("'fairway budget' shows {} more.", order.size() - most));
            break;
        }
        sentences.push_back("Budget: " + state_clause(snapshot, *budget) + ".");
    }
    return sentences;
}

std::string draw_sentence(const Cluster& cluster, const Draw& draw) {
    const Budget& budget = draw.budget;
    const double left = why::left_of(budget);
    const bool is_known = !std::isnan(left);
    return fmt::format("It takes {} of the {} that {} has{}{}.", grouped(draw.amount),
                       amount_in_minutes(cluster, budget, is_known ? left : budget.limit),
                       why::owner_of(cluster, budget.owner), is_known ? " left" : "",
                       draw.waits           ? ", so it cannot start now"
                       : draw.amount > left ? ", so it can start but may not get to finish"
                                            : "");
}

std::string_view enforcement_sentence(const Snapshot& snapshot) {
    if (!knows_enforcement(snapshot)) {
        return "They hold only under AccountingStorageEnforce=limits, which was not seen.";
    }
    switch (enforcement_in_force(snapshot)) {
        case Enforcement::none: return "None is enforced: AccountingStorageEnforce lacks `limits`.";
        case Enforcement::limits:
            return "Jobs start until a budget is spent, and then its running jobs are stopped.";
        case Enforcement::safe: break;
    }
    return "A job starts only if what is left of a budget lasts to its time limit.";
}

std::vector<std::string> notes_on(const Snapshot& snapshot, std::span<const Budget> budgets) {
    const Cluster& cluster = snapshot.cluster;
    const bool is_enforcing = enforcement_in_force(snapshot) != Enforcement::none;
    std::vector<std::string> notes;
    if (!budgets.empty()) {
        notes.emplace_back(enforcement_sentence(snapshot));
        if (!is_enforcing) notes.emplace_back("Without it, Slurm counts no minutes of any TRES.");
    }
    constexpr std::size_t most_notes = 12;
    std::set<Index> told;
    for (const Budget& budget : budgets) {
        if (!is_enforcing || notes.size() >= most_notes) break;
        if (!budget.replaced_by.empty()) notes.push_back(replacement_sentence(cluster, budget));
        if (!budget.owner.is_qos || !told.insert(budget.owner.position).second) continue;
        if (std::string text = qos_sentence(cluster, budget.owner.position); !text.empty()) {
            notes.push_back(std::move(text));
        }
    }
    if (!snapshot.has_all_limits) notes.emplace_back("The source may lack some budgets.");
    if (!snapshot.whole_tree) {
        notes.emplace_back(
            "An account that cannot be seen may have a budget that also holds jobs.");
    }
    return notes;
}

}  // namespace fairway::budget

// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <set>

#include "analysis/verify/figures.hpp"
#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "base/wording.hpp"
#include "core/decay.hpp"
#include "engine/pools.hpp"
#include "report/policy_run.hpp"
#include "rules/queue_order.hpp"

namespace fairway::verify {
namespace {

using Sentences = std::vector<std::string>;

/// "a, b, c and 4 more".
std::string first_few(std::vector<std::string> items) {
    constexpr std::size_t most = 6;
    if (const std::size_t count = items.size(); count > most) {
        items.resize(most - 1);
        items.push_back(grouped(static_cast<double>(count - items.size())) + " more");
    }
    return listed(items);
}

std::string count_of(std::size_t count, std::string_view noun) {
    return count == 0 ? "no " + std::string{noun} : counted(static_cast<double>(count), noun);
}

std::map<std::string, std::uint32_t> first_places(const Snapshot& snapshot) {
    std::map<std::string, std::uint32_t> places;
    const QueueOrder order{snapshot};
    for (const QueueEntry& entry : order.entries().first(order.length()))
        places.try_emplace(entry.job->user, entry.position);
    return places;
}

/// Gives each job that a cycle rewrites the priority of `priority_of`, and compares the queues.
std::vector<Move> moves_under(const Snapshot& snapshot, const auto& priority_of) {
    Snapshot after = snapshot;
    for (std::size_t at = 0; at < after.jobs.size(); ++at) {
        const JobRecord& job = snapshot.jobs[at];
        if (job.priority == 0 || job.fixed_priority) continue;
        for (std::size_t each = 0; each < job.placements.size(); ++each) {
            after.jobs[at].priority = after.jobs[at].placements[each].priority =
                priority_of(job, job.placements[each]);
        }
    }
    std::vector<Move> moves;
    auto places = first_places(after);
    for (const auto& [user, from] : first_places(snapshot)) {
        if (places[user] != from) moves.push_back({user, from, places[user]});
    }
    std::ranges::stable_sort(moves, std::greater{}, [](const Move& move) {
        return std::max(move.from, move.to) - std::min(move.from, move.to);
    });
    return moves;
}

void tell_moves(const std::vector<Move>& moves, Sentences& verdict) {
    std::vector<std::string> items;
    items.reserve(moves.size());
    for (const Move& move : moves)
        items.push_back(fmt::format("{} from {} to {}", move.user, move.from, move.to));
    verdict.push_back(moves.empty()
                          ? "Each user's first job would keep its place in today's queue."
                          : fmt::format("In today's queue, the first job of {} would "
                                        "move: {}.",
                                        count_of(moves.size(), "user"), first_few(items)));
}

/// Tells of what stock's faults change. Returns whether there is any.
bool tell_faults(const Evidence& evidence, Result& result) {
    struct Touched {
        std::set<Index> associations;
        std::set<const JobRecord*> jobs;
        std::map<Index, std::string> users;
    };
    std::map<Cause, Touched> faults;
    for (const Difference& each : result.differences) {
        if (!each.cause || !is_stocks_fault(*each.cause)) continue;
        Touched& touched = faults[*each.cause];
        if (each.job != nullptr) {
            touched.jobs.insert(each.job);
        } else {
            touched.associations.insert(each.association);
        }
        if (each.association == no_index || !evidence.tree[each.association].is_user) continue;
        const std::string label = association_label(evidence.cluster, each.association);
        touched.users.try_emplace(each.association, label);
        if (each.job == nullptr && each.figure == "FairShare") {
            touched.users[each.association] = fmt::format("{} (FairShare {:.6f} to {:.6f})", label,
                                                          each.controller, each.fairway);
        }
    }
    for (const auto& [cause, touched] : faults) {
        std::vector<std::string> users;
        users.reserve(touched.users.size());
        for (const auto& [at, text] : touched.users) users.push_back(text);
        result.verdict.push_back(fmt::format(
            "A switch would change the figures of {} and the priority of {}, because {}.{}",
            count_of(touched.associations.size(), "association"),
            count_of(touched.jobs.size(), "pending job"), words_for(cause).text,
            users.empty() ? "" : " That concerns " + first_few(users) + "."));
    }
    return !faults.empty();
}

void preview_faults(const Evidence& evidence, Result& result) {
    std::map<const Placement*, double> changed;
    for (const Difference& each : result.differences) {
        if (each.job != nullptr && each.cause && is_stocks_fault(*each.cause))
            changed[each.placement] = each.fairway;
    }
    if (changed.empty()) return;
    result.moves = moves_under(evidence.snapshot, [&](const JobRecord&, const Placement& place) {
        const auto found = changed.find(&place);
        return found != changed.end() ? as_priority(found->second) : place.priority;
    });
    tell_moves(result.moves, result.verdict);
}

std::vector<UsagePool> pools_after_switch(const Snapshot& snapshot, const Parameters& parameters) {
    Cluster site{.settings = {.parameters = parameters}, .tres = snapshot.cluster.tres};
    put_pools_in_force(site);
    return std::move(site.pools);
}

void preview_policy(const Evidence& evidence, const Parameters& parameters, Result& result) {
    const Snapshot& snapshot = evidence.snapshot;
    Sentences& verdict = result.verdict;
    const bool is_default = parameters.policy == default_policy;
    std::vector<std::string> changes;
    if (!is_default) changes.push_back("policy=" + parameters.policy);
    if (parameters.interleave) changes.emplace_back("interleave");
    for (const UsagePool& pool : pools_after_switch(snapshot, parameters)) {
        if (pool.name != default_pool_name) changes.push_back("pool " + pool.name);
    }
    verdict.push_back(fmt::format(
        "A switch would bring {} into force, which PriorityParameters sets and stock ignores. That "
        "can change the priority of every pending job.",
        first_few(changes)));
    if (!snapshot.has_jobs || !snapshot.whole_queue || !snapshot.whole_tree) {
        verdict.emplace_back("Who would move cannot be told without all jobs and associations.");
        return;
    }
    if (!is_default && snapshot.cluster.tables.records.empty()) {
        verdict.emplace_back("Who would move cannot be told without its fairway.conf.");
        return;
    }
    Snapshot switched = snapshot;
    switched.cluster.settings = evidence.settings;
    switched.cluster.settings.parameters = parameters;
    switched.reported.reset();
    try {
        put_pools_in_force(switched.cluster);
        const PolicyRun run{switched};
        result.moves = moves_under(snapshot, [&](const JobRecord& job, const Placement& place) {
            return run.score(job.view(place), snapshot.taken).priority;
        });
        tell_moves(result.moves, verdict);
    } catch (const InputError& failure) {
        verdict.push_back(fmt::format("Fairway would refuse its rules: {}", failure.what()));
    }
}

/// What changes how usage grows from now on, and so is in no figure yet.
void tell_charging(const Evidence& evidence, const Parameters& parameters, Sentences& verdict) {
    const Snapshot& snapshot = evidence.snapshot;
    if (!snapshot.has_settings || !has_database(snapshot)) return;
    const Seconds period = evidence.settings.calc_period;
    if (parameters.calc_period && *parameters.calc_period != period) {
        verdict.push_back(fmt::format("The time between cycles would be {}, not {}.",
                                      in_words(*parameters.calc_period), in_words(period)));
    }
    const HalfLife half_life{evidence.settings.half_life};
    const double stocks = in_seconds(period) * remaining_after(period, half_life);
    constexpr double noticeable = 0.001;
    if (const double more = fraction(accrued(1, period, half_life), stocks) - 1;
        more > noticeable) {
        verdict.push_back(fmt::format(
            "Running jobs would be charged {} more, as stock decays new usage too much (fault 2).",
            percent(more)));
    }
    if (knows_enforcement(snapshot) && enforcement_in_force(snapshot) == Enforcement::none) {
        verdict.emplace_back(
            "Short jobs, and each job's last minutes, would be charged, which stock does only with "
            "AccountingStorageEnforce=limits (fault 10).");
    }
}

void tell_switch(const Evidence& evidence, Result& result) {
    const Parameters parameters = parameters_under_fairway(evidence.snapshot);
    const Parameters& in_force = evidence.settings.parameters;
    const bool has_faults = tell_faults(evidence, result);
    if (parameters.policy != in_force.policy || parameters.interleave != in_force.interleave ||
        (evidence.cluster.pools.empty() &&
         !pools_after_switch(evidence.snapshot, parameters).empty())) {
        preview_policy(evidence, parameters, result);
    } else if (has_faults) {
        preview_faults(evidence, result);
    } else if (result.passed()) {
        result.verdict.push_back(fmt::format(
            "{} would change no figure and no priority that was compared.",
            result.running.plugin == Plugin::stock ? "A switch" : "If stock runs, a switch"));
    }
    tell_charging(evidence, parameters, result.verdict);
}

}  // namespace

void give_verdict(const Evidence& evidence, Result& result) {
    Sentences& verdict = result.verdict;
    const std::size_t unexplained = result.unexplained();
    if (result.running.plugin == Plugin::other) {
        verdict.push_back(fmt::format(
            "Nothing was compared, as Fairway does not follow {}. A switch would give every "
            "pending job a new priority; 'fairway simulate' shows to what effect.",
            evidence.snapshot.plugin));
        return;
    }
    const bool is_before_switch =
        result.running.plugin == Plugin::stock || (result.running.plugin == Plugin::unknown &&
                                                   evidence.snapshot.plugin != "priority/fairway");
    if (!result.compared_any()) {
        verdict.emplace_back("Nothing could be compared, so nothing is verified.");
    } else if (unexplained > 0) {
        verdict.push_back(fmt::format(
            "{} {} unexplained. An edit since the last cycle can leave such, so verify again after "
            "the next, within {}.{}",
            count_of(unexplained, "difference"), unexplained == 1 ? "is" : "are",
            in_words(evidence.period),
            is_before_switch ? " Do not switch while any remains." : ""));
    } else {
        verdict.emplace_back("Nothing is unexplained.");
    }
    if (is_before_switch) {
        tell_switch(evidence, result);
    } else if (result.passed()) {
        verdict.emplace_back(
            "The figures and priorities that were compared are Fairway's, and no switch is left to "
            "change them.");
    }
}

}  // namespace fairway::verify

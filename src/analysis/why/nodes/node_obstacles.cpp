// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/nodes/node_obstacles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "analysis/why/nodes/parts.hpp"
#include "base/wording.hpp"
#include "rules/queue_order.hpp"

namespace fairway::why {
namespace nodes {
namespace {

/// Such as `drained ("new disk")`.
std::string state_in_words(const Node& node) {
    const bool has_jobs = amount_in(node.allocated, tres_index::cpu) > 0;
    std::string_view state = "not responding";
    if (node.activity == NodeActivity::rebooting) state = "rebooting";
    if (node.activity == NodeActivity::powering_down) state = "powering down";
    if (node.state == NodeState::drained) state = has_jobs ? "draining" : "drained";
    if (node.state == NodeState::failing) state = "failing";
    if (node.state == NodeState::down) state = "down";
    if (node.state == NodeState::future) state = "not yet in service (FUTURE)";
    return node.reason.empty() ? std::string{state}
                               : fmt::format("{} (\"{}\")", state, node.reason);
}

/// `node c1 is drained ("new disk") and nodes c2 and c3 are down`.
std::string states_in_words(const std::vector<const Node*>& all) {
    constexpr std::size_t most_states = 3;
    std::vector<std::pair<std::string, std::vector<std::string>>> by_state;
    std::size_t others = 0;
    for (const Node* node : all) {
        const std::string state = state_in_words(*node);
        const auto found =
            std::ranges::find(by_state, state, &decltype(by_state)::value_type::first);
        if (found != by_state.end()) {
            found->second.push_back(node->name);
        } else if (by_state.size() < most_states) {
            by_state.push_back({state, {node->name}});
        } else {
            ++others;
        }
    }
    std::vector<std::string> clauses;
    clauses.reserve(by_state.size() + 1);
    for (const auto& [state, names] : by_state) {
        clauses.push_back(
            fmt::format("{} {} {}", named("node", names), names.size() == 1 ? "is" : "are", state));
    }
    if (others > 0) clauses.push_back(fmt::format("{} more take no jobs", others));
    return listed(clauses);
}

Obstacle out_of_service(const Attempt& attempt) {
    const Fit& fit = attempt.fit;
    const std::vector<const Node*> lost = nodes_lost(attempt, fit.candidates, fit.in_service);
    Obstacle obstacle{.kind = ObstacleKind::node_state};
    for (const Node* node : lost) obstacle.nodes.push_back(node->name);
    const std::uint32_t fitting = size_of(fit.candidates);
    const std::uint32_t left = size_of(fit.in_service);
    if (fit.shortage && fit.shortage->required) {
        obstacle.text = "it asks for nodes by name, and " + states_in_words(lost);
        if (lost.size() == 1) {
            obstacle.text = fmt::format("it asks for node {}, which is {}", lost.front()->name,
                                        state_in_words(*lost.front()));
        }
    } else if (fitting == 1) {
        obstacle.text = fmt::format("the only node that fits it, {}, is {}", lost.front()->name,
                                    state_in_words(*lost.front()));
    } else {
        obstacle.text = fmt::format("of the {} that fit it, {}{}", counted(fitting, "node"),
                                    states_in_words(lost),
                                    left > 0 && fit.shortage ? ", which leaves too few" : "");
    }
    obstacle.figures = {{"fitting", fitting}, {"in_service", left}};
    if (!attempt.job.required_nodes.empty()) {
        obstacle.changes.push_back({.drop_required_nodes = true});
    }
    if (left > 0 && left < fit.demand.min_nodes) obstacle.changes.push_back({.nodes = left});
    if (fit.reservation != nullptr) obstacle.changes.push_back({.drop_reservation = true});
    return obstacle;
}

/// The nodes that it may use are busy. Idle ones that it may not use are worth knowing of.
Obstacle busy_beside_idle(const Attempt& attempt, const Shortage& shortage) {
    const Fit& fit = attempt.fit;
    Obstacle obstacle = busy_nodes(attempt, fit.open, shortage);
    if (!fit.windows.empty() && !attempt.fitter.shortage_now(fit, fit.in_service)) {
        Obstacle reserved = window(attempt);
        obstacle.text += ". There would be room, but " + reserved.text;
        if (obstacle.reservation.empty()) obstacle.reservation = reserved.reservation;
        std::ranges::copy_if(reserved.changes,
                             std::inserter(obstacle.changes, obstacle.changes.begin()),
                             [](const JobChange& change) { return change.time_limit.has_value(); });
    } else if (size_of(fit.in_service) < size_of(fit.candidates)) {
        obstacle.details.push_back(
            fmt::format("Of the nodes that fit it, {}.",
                        states_in_words(nodes_lost(attempt, fit.candidates, fit.in_service))));
    }
    return obstacle;
}

Obstacle unchecked(std::string_view what) {
    return {.kind = ObstacleKind::unknown, .text = fmt::format("Fairway cannot check {}", what)};
}

void add_for_nodes(const Attempt& attempt, std::vector<Obstacle>& found) {
    const Fit& fit = attempt.fit;
    switch (fit.verdict) {
        case FitVerdict::partition_too_small:
        case FitVerdict::too_many_excluded:
        case FitVerdict::features_too_rare: return found.push_back(too_small(attempt));
        case FitVerdict::reservation_denied:
        case FitVerdict::reservation_ended:
        case FitVerdict::reservation_too_small:
        case FitVerdict::reservation_not_begun: return found.push_back(own_reservation(attempt));
        case FitVerdict::node_state: return found.push_back(out_of_service(attempt));
        case FitVerdict::unknown:
            if (attempt.snapshot.nodes) found.push_back(unchecked(fit.unchecked));
            return;
        case FitVerdict::window:
            found.push_back(window(attempt));
            if (const auto shortage = attempt.fitter.shortage_now(fit, fit.in_service)) {
                found.push_back(busy_nodes(attempt, fit.in_service, *shortage));
            }
            return;
        case FitVerdict::fits: break;
    }
    if (const auto shortage = attempt.fitter.shortage_now(fit, fit.open)) {
        found.push_back(fit.sees_all_nodes || shortage->required
                            ? busy_beside_idle(attempt, *shortage)
                            : unchecked("the nodes that Slurm hides"));
    } else if (!fit.unchecked.empty()) {
        found.push_back(unchecked(fit.unchecked));
    } else if (fit.demand.shares_cpus) {
        Fit alone = fit;
        alone.demand.shares_cpus = false;
        if (attempt.fitter.shortage_now(alone, fit.open)) {
            found.push_back(unchecked("how many jobs already share the busy CPUs"));
        }
    }
}

}  // namespace
}  // namespace nodes

NodeObstacles::NodeObstacles(const Snapshot& snapshot)
    : snapshot_(snapshot), fitter_(snapshot), victims_(preemption_victims(snapshot)) {
    for (const JobRecord& job : snapshot.jobs) {
        if (!job.licences.empty() && !job.pending()) licensed_.push_back(&job);
    }
}

std::vector<Obstacle> NodeObstacles::operator()(const JobRecord& job, const Placement& placement,
                                                Seconds time_limit) const {
    const nodes::Attempt attempt{snapshot_,
                                 fitter_,
                                 victims_,
                                 job,
                                 placement,
                                 time_limit,
                                 fitter_.fit(job, placement, time_limit)};
    std::vector<Obstacle> found;
    nodes::add_for_nodes(attempt, found);
    for (const LicenceShortage& shortage :
         licence_shortages(snapshot_, job, fitter_.span(job, time_limit))) {
        found.push_back(nodes::licence(attempt, shortage, licensed_));
    }
    std::ranges::stable_sort(found, {}, [](const Obstacle& each) {
        return std::pair{!each.never, each.kind};
    });
    return found;
}

bool NodeObstacles::is_stuck(const JobRecord& job, const Placement& placement,
                             Seconds time_limit) const {
    return fitter_.fit(job, placement, time_limit).is_stuck() ||
           !licence_shortages(snapshot_, job, fitter_.span(job, time_limit)).empty();
}

}  // namespace fairway::why

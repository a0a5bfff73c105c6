// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "analysis/why/nodes/parts.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"

namespace fairway::why::nodes {
namespace {

std::string title_of(const Reservation& reservation) {
    return fmt::format("{}reservation {}", reservation.maintenance ? "maintenance " : "",
                       reservation.name);
}

void add_times(const Reservation& reservation, Obstacle& obstacle) {
    obstacle.reservation = reservation.name;
    obstacle.figures.emplace_back("start", to_epoch(reservation.start));
    obstacle.figures.emplace_back("end", to_epoch(reservation.end));
}

/// The latest reservation before which the job could end, if its time limit allowed: one that
/// leaves it free nodes, if there is such, else one that leaves it any.
const Reservation* last_to_end_before(const Attempt& attempt) {
    const Time start = attempt.fitter.span(attempt.job, attempt.time_limit).start;
    const Reservation* with_busy_nodes = nullptr;
    const auto& all = attempt.fit.windows;
    for (std::size_t at = all.size(); at-- > 0;) {
        const Reservation* const each = all[at];
        if (each == nullptr || each->start <= start) break;
        const Fit& shorter =
            attempt.fitter.fit(attempt.job, attempt.placement, each->start - start);
        if (shorter.verdict != FitVerdict::fits) continue;
        if (!attempt.fitter.shortage_now(shorter, shorter.open)) return each;
        if (with_busy_nodes == nullptr) with_busy_nodes = each;
    }
    return with_busy_nodes;
}

std::string length_in_words(const Attempt& attempt) {
    const Seconds length = attempt.fitter.span(attempt.job, attempt.time_limit).length;
    if (length < attempt.time_limit && length == attempt.job.least_time) {
        return "even its --time-min of " + in_words(length);
    }
    if (attempt.time_limit >= unlimited_time) return "with no time limit, it";
    return "its time limit of " + in_words(attempt.time_limit);
}

/// Null if `reservation` holds nothing of the node.
const ReservedPart* part_held(const Attempt& attempt, Index node, const Reservation* reservation) {
    for (const ReservedPart& part : attempt.fitter.nodes().reservations_on(node)) {
        if (&(*attempt.snapshot.reservations)[part.reservation] == reservation) return &part;
    }
    return nullptr;
}

/// The nodes that the job could use and that `reservation` holds; for null, those that a hidden one
/// does.
std::vector<std::string> held_by(const Attempt& attempt, const Reservation* reservation) {
    const Fit& fit = attempt.fit;
    NodePool held;
    std::ranges::copy_if(fit.in_service, std::back_inserter(held), [&](const NodeRun& run) {
        return reservation != nullptr ? part_held(attempt, run.first, reservation) != nullptr
                                      : !overlap({run}, fit.open);
    });
    std::vector<std::string> names;
    for (const Node* node : nodes_lost(attempt, held, {})) names.push_back(node->name);
    return names;
}

bool holds_whole_nodes(const Attempt& attempt, const Reservation& reservation) {
    return std::ranges::any_of(attempt.fit.in_service, [&](const NodeRun& run) {
        const ReservedPart* const part = part_held(attempt, run.first, &reservation);
        return part != nullptr && part->cpus == any_number;
    });
}

/// The first that holds a node that the job must have, else the first of all.
const Reservation* first_in_the_way(const Attempt& attempt) {
    const Fit& fit = attempt.fit;
    if (!fit.shortage || !fit.shortage->required) return fit.windows.front();
    const auto found = std::ranges::find_if(fit.windows, [&](const Reservation* window) {
        return part_held(attempt, fit.shortage->node, window) != nullptr;
    });
    return found != fit.windows.end() ? *found : fit.windows.front();
}

void note_when_it_passes(const Attempt& attempt, const Reservation& reservation,
                         Obstacle& obstacle) {
    static constexpr std::array repeats{"", "hour", "day", "weekday", "day of the weekend", "week"};
    if (obstacle.never) {
        obstacle.details.push_back(fmt::format(
            "The reservation comes back every {}, and leaves no gap that is long enough.",
            repeats.at(static_cast<std::size_t>(reservation.repeats))));
    } else if (reservation.floating) {
        obstacle.details.emplace_back(
            "The reservation floats: its start stays as far ahead until an administrator ends it.");
    } else {
        obstacle.details.push_back(fmt::format("The reservation ends {}.",
                                               moment(reservation.end, attempt.snapshot.taken)));
    }
}

}  // namespace

Obstacle own_reservation(const Attempt& attempt) {
    const Fit& fit = attempt.fit;
    const Reservation& own = *fit.reservation;
    const Time now = attempt.snapshot.taken;
    Obstacle obstacle =
        fit.verdict == FitVerdict::reservation_too_small ? too_small(attempt) : Obstacle{};
    obstacle.kind = ObstacleKind::reservation;
    obstacle.never = fit.never;
    add_times(own, obstacle);
    obstacle.changes.push_back({.drop_reservation = true});
    if (fit.verdict == FitVerdict::reservation_denied) {
        obstacle.text = fmt::format("its reservation {} does not admit user {} in account {}",
                                    own.name, attempt.job.user, attempt.job.account);
    } else if (fit.verdict == FitVerdict::reservation_ended) {
        obstacle.text =
            fmt::format("its reservation {} {} {}{}", own.name, own.end < now ? "ended" : "ends",
                        moment(own.end, now), own.end < now ? "" : ", before the job's begin time");
    } else if (fit.verdict == FitVerdict::reservation_not_begun) {
        obstacle.text =
            fmt::format("its reservation {} {}", own.name,
                        own.start > now ? "begins " + moment(own.start, now) : "has no nodes");
    }
    return obstacle;
}

Obstacle window(const Attempt& attempt) {
    const Time now = attempt.snapshot.taken;
    const Reservation* const to_end_before = last_to_end_before(attempt);
    const Reservation* const reservation =
        to_end_before != nullptr ? to_end_before : first_in_the_way(attempt);
    Obstacle obstacle{.kind = ObstacleKind::window, .never = attempt.fit.never};
    obstacle.nodes = held_by(attempt, reservation);
    const std::string nodes = named("node", obstacle.nodes);
    if (reservation == nullptr) {
        obstacle.text = fmt::format("a reservation that PrivateData hides holds {}", nodes);
    } else {
        const std::string held =
            holds_whole_nodes(attempt, *reservation) ? nodes : "cores of " + nodes;
        obstacle.text =
            reservation->start <= now
                ? fmt::format("{} holds {} until it ends {}", title_of(*reservation), held,
                              moment(reservation->end, now))
                : fmt::format("{} would run into {}, which takes {} {}", length_in_words(attempt),
                              title_of(*reservation), held, moment(reservation->start, now));
        add_times(*reservation, obstacle);
        if (reservation->start > now || obstacle.never) {
            note_when_it_passes(attempt, *reservation, obstacle);
        }
    }
    if (to_end_before != nullptr) offer_time_limit(attempt, to_end_before->start, obstacle);
    if (!attempt.job.required_nodes.empty()) {
        obstacle.changes.push_back({.drop_required_nodes = true});
    }
    return obstacle;
}

Obstacle licence(const Attempt& attempt, const LicenceShortage& shortage,
                 std::span<const JobRecord* const> licensed) {
    const Snapshot& snapshot = attempt.snapshot;
    const Licence& counts = *shortage.licence;
    Obstacle obstacle{
        .kind = ObstacleKind::licence, .never = shortage.never(), .licence = counts.name};
    obstacle.figures = {{"needed", shortage.needed},
                        {"available", shortage.free()},
                        {"total", counts.total},
                        {"used", counts.used},
                        {"reserved", shortage.reserved}};
    obstacle.text = fmt::format("it needs {} of licence {}, and ", shortage.needed, counts.name);
    if (obstacle.never) {
        obstacle.text += fmt::format("the cluster has {}", counts.total);
        return obstacle;
    }
    obstacle.text += fmt::format("{} of {} {} free", shortage.free(), counts.total,
                                 shortage.free() == 1 ? "is" : "are");
    std::vector<const JobRecord*> holders;
    for (const JobRecord* job : licensed) {
        if (licences_in(job->licences, counts.name) > 0) holders.push_back(job);
    }
    if (counts.used > 0) name_holders(snapshot, std::move(holders), obstacle);
    if (shortage.reserved == 0) return obstacle;
    if (shortage.reservations.empty()) {
        obstacle.text +=
            fmt::format("; a reservation that PrivateData hides keeps {}", shortage.reserved);
        return obstacle;
    }
    const Reservation& first =
        **std::ranges::min_element(shortage.reservations, {}, &Reservation::start);
    const bool is_ahead = first.start > snapshot.taken;
    obstacle.text += fmt::format("; {} {} {} {}", title_of(first), is_ahead ? "takes" : "keeps",
                                 licences_in(first.licences, counts.name),
                                 (is_ahead ? "" : "until it ends ") +
                                     moment(is_ahead ? first.start : first.end, snapshot.taken));
    add_times(first, obstacle);
    if (is_ahead && shortage.needed + counts.used <= counts.total) {
        offer_time_limit(attempt, first.start, obstacle);
    }
    return obstacle;
}

}  // namespace fairway::why::nodes

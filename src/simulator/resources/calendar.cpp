// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/resources/calendar.hpp"

#include <algorithm>

#include "rules/defaults.hpp"
#include "rules/nodes/node_table.hpp"
#include "rules/nodes/reservations.hpp"

namespace fairway::simulator {

Calendar::Calendar(const Scenario& scenario, Time origin, const Tick& now)
    : origin_(origin), now_(now) {
    const Snapshot& site = scenario.site;
    for (Index at = 0; site.reservations && at < site.reservations->size(); ++at) {
        const Reservation& each = (*site.reservations)[at];
        occurrences_.push_back({.reservation = &each,
                                .family = position_named(*site.reservations, each.name),
                                .licences = licences_named(site, each.licences)});
        // A floating one stays as far ahead as it was in the snapshot.
        const Seconds shift = each.floating ? origin - site.taken : Seconds{0};
        times_.emplace_back(each.start + shift, each.end + shift);
        bring_up_to_date(at);
    }
    if (!empty()) find_nodes(scenario);
    if (!site.whole_reservations) find_hidden_nodes(scenario);
    std::vector<std::string_view> unused;
    advance(unused);
}

void Calendar::find_nodes(const Scenario& scenario) {
    const NodeTable table{scenario.site};
    for (Index node = 0; node < scenario.nodes.size(); ++node) {
        const auto rows = table.positions(scenario.described(node).name);
        if (!rows || rows->empty()) continue;
        for (const ReservedPart& part : table.reservations_on(rows->front())) {
            occurrences_[part.reservation].nodes.push_back(node);
            if (part.cpus == any_number) continue;
            occurrences_[part.reservation].whole_nodes = false;
            cores_.resize(scenario.nodes.size());
            cores_[node].push_back({part.reservation, part.cpus});
        }
    }
    // Where the source gives only their sum, each node is taken to give an equal part.
    for (std::vector<Cores>& parts : cores_) {
        for (Cores& part : parts) {
            const Occurrence& whole = occurrences_[part.reservation];
            const std::uint64_t cpus = amount_in(whole.reservation->tres, tres_index::cpu);
            const std::size_t nodes = whole.nodes.size();
            if (part.cpus == 0) part.cpus = static_cast<std::uint32_t>((cpus + nodes - 1) / nodes);
        }
    }
}

void Calendar::find_hidden_nodes(const Scenario& scenario) {
    for (Index node = 0; node < scenario.nodes.size(); ++node) {
        const auto explains = [&](const Occurrence& each) {
            return each.meets(0, 1) && std::ranges::binary_search(each.nodes, node);
        };
        const Node& known = scenario.described(node);
        if ((known.reserved || known.in_maintenance) &&
            std::ranges::none_of(occurrences_, explains)) {
            hidden_nodes_.push_back(node);
        }
    }
}

Tick Calendar::tick_of(Time time) const {
    return ticks(std::clamp(time - origin_, Seconds{-1}, longest_replay));
}

void Calendar::bring_up_to_date(Index at) {
    Occurrence& each = occurrences_[at];
    auto [start, end] = times_[at];
    const Time now = origin_ + Seconds{now_};
    if (each.reservation->floating) {
        start += Seconds{now_};
        end += Seconds{now_};
    } else if (each.reservation->repeats != Recurrence::none) {
        // Slurm keeps none for longer than a replay can last, so this bounds a damaged time.
        while (end <= now && now - end < longest_replay) {
            const Time next = next_occurrence(each.reservation->repeats, start);
            end += next - start;
            start = next;
        }
        times_[at] = {start, end};
    }
    each.start = end <= now ? never : tick_of(start);
    each.end = end <= now ? never : tick_of(end);
}

void Calendar::advance(std::vector<std::string_view>& changed) {
    next_change_ = never;
    for (Index at = 0; at < occurrences_.size(); ++at) {
        const Occurrence& each = occurrences_[at];
        if (each.reservation->floating) {
            bring_up_to_date(at);
            continue;
        }
        if (each.end <= now_ || (advanced_to_ < each.start && each.start <= now_)) {
            changed.emplace_back(each.reservation->name);
            bring_up_to_date(at);
        }
        const Tick next = each.start > now_ ? each.start : each.end;
        if (next < ticks(longest_replay)) next_change_ = std::min(next_change_, next);
    }
    advanced_to_ = now_;
}

bool Calendar::has_just_begun() const {
    return std::ranges::count(occurrences_, now_, &Occurrence::start) > 0;
}

Index Calendar::current(Index reservation) const {
    Index first = reservation;
    for (Index at = 0; at < occurrences_.size(); ++at) {
        if (are_one(at, reservation) && occurrences_[at].start < occurrences_[first].start)
            first = at;
    }
    return first;
}

Tick Calendar::last_end(Index reservation) const {
    const Occurrence* last = &occurrences_[reservation];
    for (;;) {
        const auto next = std::ranges::find_if(occurrences_, [&](const Occurrence& each) {
            return each.family == last->family && each.start <= last->end && each.end > last->end;
        });
        if (next == occurrences_.end()) return last->end;
        last = &*next;
    }
}

bool Calendar::is_open(Index reservation) const {
    const Occurrence& own = occurrences_[reservation];
    return own.reservation->flexible ||
           (own.meets(now_, 1) && (!own.nodes.empty() || !own.confines()));
}

Tick Calendar::next_end(Tick time) const {
    Tick next = never;
    for (const Occurrence& each : occurrences_) {
        if (each.end > time) next = std::min(next, each.end);
    }
    return next;
}

void Calendar::delay(std::span<Tick> ready, Index own, bool whole_nodes, Tick from,
                     Tick length) const {
    const Occurrence* const mine = own != no_index ? &occurrences_[own] : nullptr;
    if (mine != nullptr && mine->confines()) {
        auto next = mine->nodes.begin();
        for (Index node = 0; node < ready.size(); ++node) {
            const bool is_mine = next != mine->nodes.end() && *next == node;
            if (is_mine) ++next;
            if (!is_mine || from >= mine->end) ready[node] = never;
        }
    }
    for (const Occurrence& other : occurrences_) {
        if (!other.meets(from, length) || (!other.whole_nodes && !whole_nodes) ||
            (mine != nullptr && (mine->family == other.family ||
                                 !keeps_out(*mine->reservation, *other.reservation)))) {
            continue;
        }
        for (const Index node : other.nodes) ready[node] = std::max(ready[node], other.end);
    }
}

std::uint64_t Calendar::licences_kept(Index licence, Index own, Tick from, Tick length) const {
    std::uint64_t kept = 0;
    for (Index at = 0; at < occurrences_.size(); ++at) {
        if (are_one(at, own) || !occurrences_[at].meets(from, length)) continue;
        for (const LicenceCount& each : occurrences_[at].licences) {
            kept += each.licence == licence ? each.count : 0;
        }
    }
    return kept;
}

Tick Calendar::next_start(Index own, std::span<const Index> nodes,
                          std::span<const LicenceCount> licences) const {
    Tick next = never;
    for (Index at = 0; at < occurrences_.size(); ++at) {
        const Occurrence& other = occurrences_[at];
        const auto is_held = [&](Index node) {
            return std::ranges::binary_search(other.nodes, node);
        };
        const auto is_kept = [&](const LicenceCount& each) {
            return std::ranges::count(other.licences, each.licence, &LicenceCount::licence) > 0;
        };
        if (!are_one(at, own) && other.start > now_ &&
            (std::ranges::any_of(nodes, is_held) || std::ranges::any_of(licences, is_kept))) {
            next = std::min(next, other.start);
        }
    }
    return next;
}

}  // namespace fairway::simulator

// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/site_calendar.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <stdexcept>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "formats/sacctmgr/events.hpp"
#include "formats/sacctmgr/table.hpp"
#include "formats/snapshot/json.hpp"
#include "model/resources/hostlist.hpp"
#include "model/trace.hpp"
#include "sources/files.hpp"

namespace fairway {
namespace {

template <typename Item>
void move_onto(std::vector<Item>& more, std::vector<Item>& all) {
    std::ranges::move(more, std::back_inserter(all));
}

class NodeLookup {
public:
    explicit NodeLookup(const Snapshot& site) {
        if (!site.nodes) return;
        for (const Node& node : *site.nodes) nodes_[node.name] = &node;
    }

    std::vector<const Node*> find_all(std::string_view list) {
        std::vector<const Node*> nodes;
        try {
            for (const std::string& name : expand_hostlist(list, most_nodes)) {
                const auto found = nodes_.find(name);
                if (found == nodes_.end()) {
                    unknown.insert(name);
                } else {
                    nodes.push_back(found->second);
                }
            }
        } catch (const std::invalid_argument&) {
            unknown.emplace(list);
        }
        return nodes;
    }

    std::set<std::string> unknown;

private:
    std::unordered_map<std::string_view, const Node*> nodes_;
};

/// sacctmgr tells only the sum of a reservation's CPUs, so each node gives an equal part of it.
void hold_cores(std::uint64_t cpus, const std::vector<const Node*>& nodes,
                Reservation& reservation) {
    std::uint64_t all = 0;
    for (const Node* node : nodes) all += node->tres[tres_index::cpu];
    if (cpus == 0 || cpus >= all) return;
    reservation.whole_nodes = false;
    for (const Node* node : nodes) {
        const std::uint64_t cores = std::uint64_t{node->sockets} * node->cores_per_socket;
        const std::uint64_t whole = cores > 0 ? cores : node->tres[tres_index::cpu];
        reservation.cores[node->name] = static_cast<std::uint32_t>((whole * cpus + all - 1) / all);
    }
}

}  // namespace

void SiteCalendar::read_events(const std::string& path, std::span<const std::string> clusters) {
    sacctmgr::Events events = sacctmgr::parse_events(
        read_text_file(path, sacctmgr::table_size_limit), input_name(path), clusters);
    move_onto(events.outages, outages);
    move_onto(events.notes, notes);
}

void SiteCalendar::read_reservations(const std::string& path,
                                     std::span<const std::string> clusters) {
    const std::string text = read_text_file(path, snapshot_size_limit);
    if (looks_like_snapshot(text)) {
        const Snapshot snapshot = snapshot_of_json(text, input_name(path));
        if (snapshot.reservations) return add_reservations_of(snapshot);
        throw InputError(input_name(path), 0,
                         "this snapshot does not tell the reservations; take one of the cluster");
    }
    ReservationList list = parse_reservations(text, input_name(path), clusters);
    move_onto(list.reservations, reservations);
    move_onto(list.left_out, left_out);
}

void SiteCalendar::add_reservations_of(const Snapshot& snapshot) {
    if (!snapshot.reservations) return;
    for (const Reservation& reservation : *snapshot.reservations) {
        ListedReservation& listed = reservations.emplace_back(ListedReservation{reservation});
        listed.reservation.tres.clear();
        const Index partition = std::exchange(listed.reservation.partition, no_index);
        if (partition != no_index) listed.partition = snapshot.cluster.partitions[partition].name;
    }
}

void SiteCalendar::drop_repeats() {
    // Only sacctmgr's have `cpus`, and they lack the users.
    std::stable_partition(reservations.begin(), reservations.end(),
                          [](const auto& one) { return one.cpus == 0; });
    std::set<std::pair<std::string, Time>> seen;
    std::erase_if(reservations, [&](const ListedReservation& one) {
        return !seen.emplace(one.reservation.name, one.reservation.end).second;
    });
    // An event that was open in one export has its end in the next.
    const auto key = [](const Outage& one) { return std::tie(one.start, one.node); };
    std::ranges::sort(outages, [&](const Outage& left, const Outage& right) {
        return key(left) != key(right) ? key(left) < key(right) : left.end > right.end;
    });
    const auto is_same = [&](const Outage& one, const Outage& other) {
        return key(one) == key(other);
    };
    outages.erase(std::unique(outages.begin(), outages.end(), is_same), outages.end());
}

void apply_calendar(const SiteCalendar& calendar, Snapshot& site, std::vector<std::string>& notes) {
    if (site.reservations) site.reservations->clear();
    if (calendar.reservations.empty()) return;
    NodeLookup lookup{site};
    std::vector<Reservation>& all = site.reservations.emplace();
    for (const ListedReservation& listed : calendar.reservations) {
        Reservation& reservation = all.emplace_back(listed.reservation);
        const auto& partitions = site.cluster.partitions;
        const auto partition = std::ranges::find(partitions, listed.partition, &Partition::name);
        if (partition != partitions.end()) {
            reservation.partition = static_cast<Index>(partition - partitions.begin());
        }
        hold_cores(listed.cpus, lookup.find_all(reservation.nodes), reservation);
    }
    if (lookup.unknown.empty()) return;
    notes.push_back(
        "Reserved nodes that are not configured were left out: " + first_few(lookup.unknown) + '.');
}

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/reservations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "base/input_error.hpp"
#include "config/slurm_values.hpp"
#include "formats/sacctmgr/table.hpp"
#include "formats/slurm_conf/site.hpp"
#include "formats/trace/sacct_amounts.hpp"
#include "model/client/assembly.hpp"
#include "model/credentials.hpp"
#include "model/resources/hostlist.hpp"

namespace fairway {
namespace {

using command_output::Fields;
using command_output::Unreadable;

constexpr std::size_t most_reservations = 100'000;

void set_reservation_flags(std::string_view flags, Reservation& reservation) {
    const auto has = [&](std::string_view flag) { return list_has(flags, flag); };
    reservation.repeats = has("HOURLY")    ? Recurrence::hourly
                          : has("DAILY")   ? Recurrence::daily
                          : has("WEEKDAY") ? Recurrence::weekday
                          : has("WEEKEND") ? Recurrence::weekend
                          : has("WEEKLY")  ? Recurrence::weekly
                                           : Recurrence::none;
    reservation.maintenance = has("MAINT");
    reservation.flexible = has("FLEX");
    reservation.magnetic = has("MAGNETIC");
    reservation.any_nodes = has("ANY_NODES");
    reservation.floating = has("TIME_FLOAT");
    reservation.overlaps = has("OVERLAP");
}

/// Its members throw `Unreadable`.
class ReservationCollector {
public:
    void add_record(std::string_view record) {
        // What follows is free text.
        const Fields fields{record.substr(0, record.find(" Comment="))};
        Reservation reservation = reservation_in(fields);
        reservation.start = time_of(fields, "StartTime");
        reservation.end = time_of(fields, "EndTime");
        if (!fields.find("MaxStartDelay").value_or("").empty())
            leave_out(reservation, "MaxStartDelay");
        add({std::move(reservation), std::string{fields["PartitionName"]}}, fields["Flags"]);
    }

    void add_row(sacctmgr::Table& table) {
        const auto optional = [&](std::string_view heading) {
            return table.has(heading) ? table.whole(heading) : "";
        };
        const auto held = trace::parse_allocation(optional("TRES")).value_or(Resources{.cpus = 0});
        Reservation reservation{.name = std::string{table.whole("Name")},
                                .start = table.time("TimeStart"),
                                .end = table.time("TimeEnd"),
                                .nodes = std::string{table.whole("NodeName")},
                                .licences = trace::licences_of(held)};
        set_reservation_flags(optional("Flags"), reservation);
        reservation.repeats = Recurrence::none;
        // With no list of users it would draw everybody's jobs.
        if (std::exchange(reservation.magnetic, false)) leave_out(reservation, "Flags=MAGNETIC");
        add({.reservation = std::move(reservation), .cpus = held.cpus}, optional("Flags"));
    }

    ReservationList finish() && { return {std::move(all_), {left_out_.begin(), left_out_.end()}}; }

private:
    Time time_of(const Fields& fields, std::string_view key) {
        if (const auto time = clock_.time_of(fields[key])) return *time;
        throw Unreadable(fmt::format("{} is {}, and should be like 2024-03-01T08:00:00", key,
                                     excerpt(fields[key])));
    }

    void leave_out(const Reservation& reservation, std::string_view what) {
        left_out_.insert(fmt::format("Reservation {} {}", reservation.name, what));
    }

    void add(ListedReservation listed, std::string_view flags) {
        const Reservation& reservation = listed.reservation;
        if (reservation.start == no_time || reservation.end == no_time) {
            throw Unreadable("a reservation lacks its start or its end");
        }
        try {
            mentions_ += expand_hostlist(reservation.nodes, most_nodes).size();
        } catch (const std::invalid_argument& flaw) {
            throw Unreadable(flaw.what());
        }
        if (all_.size() == most_reservations || mentions_ > most_node_mentions) {
            throw Unreadable(
                "past the limit of 100,000 reservations, with 10,000,000 nodes in all");
        }
        for (const char* const flag : {"PURGE_COMP", "REPLACE", "REPLACE_DOWN", "TIME_FLOAT"}) {
            if (list_has(flags, flag)) leave_out(reservation, fmt::format("Flags={}", flag));
        }
        // How far ahead one floats turns on when the list was made, which it does not say.
        if (reservation.end > reservation.start && !reservation.floating) {
            all_.push_back(std::move(listed));
        }
    }

    trace::LocalClock clock_;
    std::vector<ListedReservation> all_;
    std::set<std::string> left_out_;
    std::size_t mentions_ = 0;
};

/// A record runs from its first key to the next record or prompt.
void add_records(std::string_view text, const std::string& file, ReservationCollector& collector) {
    std::string record;
    std::size_t first = 0;
    const auto add = [&] {
        try {
            if (!record.empty()) collector.add_record(std::exchange(record, {}));
        } catch (const Unreadable& flaw) {
            throw InputError(file, first,
                             fmt::format("{}; save all of SLURM_TIME_FORMAT=%s scontrol show "
                                         "reservation",
                                         flaw.what()));
        }
    };
    std::size_t number = 0;
    for (std::string_view line : split(text, '\n')) {
        ++number;
        line = trimmed(line);
        if (line.starts_with("ReservationName=")) {
            add();
            first = number;
        }
        if (first == number || !record.empty()) record.append(line) += " \n ";
    }
    add();
}

}  // namespace

Reservation reservation_in(const Fields& fields) {
    Reservation reservation{.name = std::string{fields["ReservationName"]},
                            .nodes = std::string{fields["Nodes"]},
                            .licences = std::string{fields["Licenses"]},
                            .users = names_in(fields["Users"]),
                            .accounts = names_in(fields["Accounts"]),
                            .groups = names_in(fields.find("Groups").value_or(""))};
    set_reservation_flags(fields["Flags"], reservation);
    std::string node;
    for (const auto& [key, value] : fields.all()) {
        if (key == "NodeName") node = value;
        if (key == "CoreIDs") {
            reservation.cores[node] += count_in_ranges(command_output::text_in(value));
        }
    }
    reservation.whole_nodes = reservation.cores.empty();
    return reservation;
}

ReservationList parse_reservations(std::string_view text, const std::string& file,
                                   std::span<const std::string> clusters) {
    ReservationCollector collector;
    const auto has = [&](std::string_view words) { return text.find(words) < text.size(); };
    if (has("ReservationName=") || has("No reservations in the system")) {
        add_records(text, file, collector);
        return std::move(collector).finish();
    }
    sacctmgr::Table table{text, file,
                          "sacctmgr -P show reservations start=DATE "
                          "format=Cluster,Name,Start,End,NodeName,Flags,TRES",
                          clusters};
    while (table.next()) {
        try {
            collector.add_row(table);
        } catch (const Unreadable& flaw) {
            table.fail(fmt::format("{}; correct or remove the line", flaw.what()));
        }
    }
    return std::move(collector).finish();
}

}  // namespace fairway

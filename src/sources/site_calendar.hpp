// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/reservations.hpp"
#include "model/resources/outage.hpp"
#include "model/snapshot.hpp"

namespace fairway {

/// When nodes were or will be out of general use. It goes by names, so it fits any configuration.
struct SiteCalendar {
    std::vector<ListedReservation> reservations;
    std::vector<Outage> outages;
    /// Each `Key=Value` of a reservation that a replay ignores.
    std::vector<std::string> left_out;
    std::vector<std::string> notes;

    /// These two read a file, and throw `InputError`. Of a list of several clusters, the rows of
    /// `clusters` count. A file of reservations may be a snapshot.
    void read_events(const std::string& path, std::span<const std::string> clusters);
    void read_reservations(const std::string& path, std::span<const std::string> clusters);

    void add_reservations_of(const Snapshot& snapshot);

    /// Of those that several sources have, it keeps the one that tells most.
    void drop_repeats();
};

/// Gives `site` the calendar's reservations in place of its own, and adds a sentence to `notes` for
/// their nodes that `site` lacks.
void apply_calendar(const SiteCalendar& calendar, Snapshot& site, std::vector<std::string>& notes);

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/command_output/fields.hpp"
#include "model/resources/reservation.hpp"

// Reservations as scontrol and sacctmgr print them.

namespace fairway {

/// One of `scontrol show reservation`, but for its times, TRES and partition. Throws `Unreadable`.
[[nodiscard]] Reservation reservation_in(const command_output::Fields& fields);

/// A reservation that is not yet part of a cluster, so it has no `tres` and no `partition`.
struct ListedReservation {
    Reservation reservation;
    std::string partition;
    /// 0 if unknown.
    std::uint64_t cpus = 0;
};

struct ReservationList {
    std::vector<ListedReservation> reservations;
    /// What they have and a `Reservation` does not hold, such as "Reservation x Flags=REPLACE".
    std::vector<std::string> left_out;
};

/// Reads the clean text of `scontrol show reservation` or `sacctmgr show reservations`. The latter
/// has a row for each time that one recurred, and does not name who may use it. Throws
/// `InputError`.
[[nodiscard]] ReservationList parse_reservations(std::string_view text, const std::string& file,
                                                 std::span<const std::string> clusters);

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/reservations.hpp"

#include "target.hpp"

FUZZ_TARGET(reservations) {
    const std::vector<std::string> clusters{"orion"};
    const ReservationList list = parse_reservations(text_of(bytes), "input", clusters);
    for (const ListedReservation& listed : list.reservations) {
        require(listed.reservation.end > listed.reservation.start, "an end after the start");
    }
}

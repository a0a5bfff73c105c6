// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/inputs.hpp"

namespace fairway::waits::input {

bool lengthens_waits(std::size_t which) {
    if (which >= groups) {
        const std::size_t figure = (which - groups) % of_group::count;
        return figure != of_group::running_share && figure != of_group::since_last_start;
    }
    constexpr std::array either_way{gpus,     hour_of_day, hour_of_week,
                                    capacity, behind,      since_no_smaller_started};
    return std::ranges::find(either_way, which) == either_way.end();
}

}  // namespace fairway::waits::input

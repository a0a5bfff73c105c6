// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/reset.hpp"

namespace fairway {

std::optional<std::chrono::local_days> period_start(ResetPeriod period,
                                                    std::chrono::local_days date) {
    namespace chrono = std::chrono;
    const chrono::year_month_day civil{date};
    const auto first_of = [&](unsigned months) {
        const unsigned month = (static_cast<unsigned>(civil.month()) - 1) / months * months + 1;
        return chrono::local_days{civil.year() / chrono::month{month} / 1};
    };
    switch (period) {
        case ResetPeriod::daily: return date;
        case ResetPeriod::weekly: return date - (chrono::weekday{date} - chrono::Sunday);
        case ResetPeriod::monthly: return first_of(1);
        case ResetPeriod::quarterly: return first_of(3);
        case ResetPeriod::yearly: return first_of(12);
        case ResetPeriod::none:
        case ResetPeriod::now: break;
    }
    return std::nullopt;
}

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/duration.hpp"

#include <array>
#include <cstdlib>

#include "base/text.hpp"

namespace fairway {
namespace {

struct TimeUnit {
    std::int64_t seconds;
    const char* name;
};
constexpr std::array<TimeUnit, 4> time_units{
    {{86400, "day"}, {3600, "hour"}, {60, "minute"}, {1, "second"}}};

std::string count_of(std::int64_t count, const TimeUnit& unit) {
    return std::to_string(count) + ' ' + unit.name + (count == 1 ? "" : "s");
}

}  // namespace

std::string in_words(Seconds span) {
    const std::int64_t total = std::abs(span.count());
    std::size_t unit = 0;
    while (unit + 1 < time_units.size() && total < time_units[unit].seconds) ++unit;
    std::string words = count_of(total / time_units[unit].seconds, time_units[unit]);
    if (unit + 1 < time_units.size()) {
        const std::int64_t rest = total % time_units[unit].seconds / time_units[unit + 1].seconds;
        if (rest > 0) words += ' ' + count_of(rest, time_units[unit + 1]);
    }
    return words;
}

std::optional<Seconds> parse_slurm_time(std::string_view text) {
    if (text == "-1" || equal_ignoring_case(text, "unlimited") ||
        equal_ignoring_case(text, "infinite")) {
        return unlimited_time;
    }
    const auto dash = text.find('-');
    const bool has_days = dash != std::string_view::npos;
    auto fields = split(has_days ? text.substr(dash + 1) : text, ':');
    if (fields.size() > 3) return std::nullopt;
    std::size_t unit = fields.size() == 3 ? 1 : 2;
    if (has_days) {
        fields.insert(fields.begin(), text.substr(0, dash));
        unit = 0;
    }
    Seconds total{0};
    for (const std::string_view field : fields) {
        const auto count = parse_number<std::uint32_t>(field);
        if (!count) return std::nullopt;
        total += Seconds{*count * time_units[unit++].seconds};
    }
    if (total > unlimited_time) return std::nullopt;
    return total;
}

}  // namespace fairway

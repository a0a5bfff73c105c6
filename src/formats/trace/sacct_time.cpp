// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/sacct_time.hpp"

#include <array>
#include <chrono>
#include <ctime>

#include "base/text.hpp"
#include "formats/trace/trace_builder.hpp"

namespace fairway::trace {
namespace {

/// What SLURM_TIME_FORMAT is commonly set to, and what spreadsheets save. sacct's own is first.
constexpr std::array time_formats{
    "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d-%H:%M",       "%Y-%m-%d_%H:%M",
    "%Y/%m/%d %H:%M", "%Y/%m/%d-%H:%M", "%d.%m.%Y %H:%M",       "%d %b %Y %H:%M",
    "%d-%b-%Y %H:%M", "%b %d %Y %H:%M", "%a %b %d %H:%M:%S %Y", "%Y%m%dT%H%M%S",
};

/// `rest` follows the minutes: any of seconds, their fraction, and a zone.
std::optional<WrittenTime> with_seconds_and_zone(std::tm clock, const char* rest) {
    using namespace std::chrono;
    if (*rest == ':') rest = strptime(rest, ":%S", &clock);
    if (rest == nullptr) return std::nullopt;
    if (*rest == '.') {
        for (++rest; *rest >= '0' && *rest <= '9';) ++rest;
    }
    const std::string_view zone = trimmed(rest);
    if (!zone.empty() && zone != "UTC" && zone != "GMT") {
        rest = strptime(rest, " %z", &clock);
        if (rest == nullptr || *rest != '\0') return std::nullopt;
    }
    const year_month_day date = year{clock.tm_year + 1900} / (clock.tm_mon + 1) / clock.tm_mday;
    if (!date.ok() || date.year() < year{1970}) return std::nullopt;
    const Seconds since_1970 = sys_days{date}.time_since_epoch() + hours{clock.tm_hour} +
                               minutes{clock.tm_min} + Seconds{clock.tm_sec - clock.tm_gmtoff};
    return WrittenTime{since_1970.count(), zone.empty()};
}

}  // namespace

std::optional<WrittenTime> parse_written_time(std::string_view text) {
    if (const auto epoch = parse_number<std::uint32_t>(text)) return WrittenTime{*epoch};
    constexpr std::size_t shortest = 13;
    std::array<char, 48> terminated{};
    if (text.size() < shortest || text.size() >= terminated.size()) return std::nullopt;
    text.copy(terminated.data(), text.size());
    for (const char* const format : time_formats) {
        std::tm clock{};
        const char* const rest = strptime(terminated.data(), format, &clock);
        if (rest != nullptr) return with_seconds_and_zone(clock, rest);
    }
    return std::nullopt;
}

bool is_unset(std::string_view text) {
    return text.empty() || equal_ignoring_case(text, "Unknown") ||
           equal_ignoring_case(text, "None");
}

std::optional<Time> LocalClock::time_of(std::string_view text) {
    const auto written = parse_written_time(text);
    if (!written) return std::nullopt;
    std::int64_t epoch = written->seconds;
    if (written->is_local) {
        constexpr std::int64_t hour = 3600;
        const auto [start, is_new] = hour_starts_.try_emplace(epoch / hour);
        if (is_new) {
            const std::time_t on_the_hour = epoch / hour * hour;
            std::tm clock{};
            gmtime_r(&on_the_hour, &clock);
            clock.tm_isdst = -1;
            start->second = std::mktime(&clock);
        }
        epoch = start->second + epoch % hour;
    }
    if (epoch < 0 || epoch > latest_epoch) return std::nullopt;
    return from_epoch(epoch);
}

}  // namespace fairway::trace

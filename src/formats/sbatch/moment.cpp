// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/sbatch/moment.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <ctime>
#include <initializer_list>
#include <string>
#include <utility>

#include "base/text.hpp"

namespace fairway::sbatch {
namespace {

using NamedNumber = std::pair<std::string_view, int>;

/// What follows "now", such as "+90minutes".
std::optional<Seconds> offset_of(std::string_view text) {
    if (text.empty()) return Seconds{0};
    if (text.front() != '+' && text.front() != '-') return std::nullopt;
    constexpr std::array<NamedNumber, 6> units{
        {{"", 1}, {"second", 1}, {"minute", 60}, {"hour", 3600}, {"day", 86400}, {"week", 604800}}};
    const std::size_t end = std::min(text.find_first_not_of("0123456789 ", 1), text.size());
    const auto count = parse_number<std::uint32_t>(trimmed(text.substr(1, end - 1)));
    std::string_view name = text.substr(end);
    if (name.size() > 1 && name.ends_with('s')) name.remove_suffix(1);
    const auto unit = std::ranges::find(units, name, &NamedNumber::first);
    if (!count || unit == units.end()) return std::nullopt;
    return Seconds{*count} * unit->second * (text.front() == '-' ? -1 : 1);
}

/// Reads a day and a time of day, in either order.
class MomentReader {
public:
    MomentReader(const char* text, Time now) : rest_(text), now_(to_epoch(now)) {
        localtime_r(&now_, &clock_);
        clock_.tm_hour = clock_.tm_min = clock_.tm_sec = 0;
    }

    std::optional<Time> read(Tense tense) && {
        const int this_month = clock_.tm_mon;
        while (*rest_ != '\0') {
            if (!read_word() && !read_numbers() && !skip(" ") && !skip("t") && !skip("-"))
                return std::nullopt;
        }
        if (!has_time_ && !has_day_) return std::nullopt;
        if (has_year_) return from_epoch(epoch());
        if (tense == Tense::past && clock_.tm_mon > this_month) --clock_.tm_year;
        if (tense == Tense::future && epoch() <= now_)
            ++(has_day_ ? clock_.tm_year : clock_.tm_mday);
        return from_epoch(epoch());
    }

private:
    bool skip(std::string_view word) {
        if (!std::string_view{rest_}.starts_with(word)) return false;
        rest_ += word.size();
        return true;
    }

    bool read_word() {
        constexpr std::array<NamedNumber, 5> hours{
            {{"midnight", 0}, {"elevenses", 11}, {"noon", 12}, {"fika", 15}, {"teatime", 16}}};
        for (const auto& [name, hour] : hours) {
            if (!skip(name)) continue;
            clock_.tm_hour = hour;
            return has_time_ = true;
        }
        const bool is_tomorrow = skip("tomorrow");
        if (!is_tomorrow && !skip("today")) return false;
        clock_.tm_mday += is_tomorrow ? 1 : 0;
        return has_day_ = has_year_ = true;
    }

    bool read_any(std::initializer_list<const char*> forms) {
        return std::ranges::any_of(forms, [&](const char* form) {
            std::tm read = clock_;
            const char* const end = strptime(rest_, form, &read);
            if (end == nullptr) return false;
            clock_ = read;
            rest_ = end;
            return true;
        });
    }

    bool read_numbers() {
        if (!has_time_ && read_any({"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"}))
            return has_time_ = true;
        if (has_day_) return false;
        // strptime takes one digit for two, and so would find a date in any number.
        const std::size_t digits = std::string_view{rest_}.find_first_not_of("0123456789");
        const std::size_t run = std::min(digits, std::string_view{rest_}.size());
        has_year_ =
            read_any({"%Y-%m-%d", "%m/%d/%y", "%m.%d.%y"}) || (run == 6 && read_any({"%m%d%y"}));
        return has_day_ =
                   has_year_ || read_any({"%m/%d", "%m.%d"}) || (run == 4 && read_any({"%m%d"}));
    }

    [[nodiscard]] std::time_t epoch() const {
        std::tm local = clock_;
        local.tm_isdst = -1;
        return std::mktime(&local);
    }

    const char* rest_;
    std::time_t now_;
    std::tm clock_{};
    bool has_time_ = false;
    bool has_day_ = false;
    bool has_year_ = false;
};

}  // namespace

std::optional<Time> parse_moment(std::string_view text, Time now, Tense tense) {
    constexpr std::size_t longest = 100;
    if (text.size() > longest) return std::nullopt;
    const std::string lower = lower_case(trimmed(text));
    if (lower.starts_with("uts")) {
        const auto epoch = parse_number<std::uint32_t>(std::string_view{lower}.substr(3));
        return epoch ? std::optional{from_epoch(*epoch)} : std::nullopt;
    }
    if (!lower.starts_with("now")) return MomentReader{lower.c_str(), now}.read(tense);
    const auto offset = offset_of(trimmed(std::string_view{lower}.substr(3)));
    return offset ? std::optional{now + *offset} : std::nullopt;
}

}  // namespace fairway::sbatch

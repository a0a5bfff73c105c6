// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/import/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"

namespace fairway::maui {

std::optional<Leading<std::int64_t>> leading_integer(std::string_view text) {
    constexpr std::uint64_t largest = 999'999'999'999'999'999;
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    int base = text.starts_with('0') ? 8 : 10;
    if (text.starts_with("0x") || text.starts_with("0X")) {
        base = 16;
        text.remove_prefix(2);
    }
    std::uint64_t size = 0;
    const char* const last = text.data() + text.size();
    const auto [end, failure] = std::from_chars(text.data(), last, size, base);
    if (failure != std::errc{} || size > largest) return std::nullopt;
    return {{static_cast<std::int64_t>(size) * (negative ? -1 : 1), {end, last}}};
}

std::optional<Leading<double>> leading_decimal(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const char* const last = text.data() + text.size();
    const auto [end, failure] = std::from_chars(text.data(), last, value);
    if (failure != std::errc{} || !std::isfinite(value)) return std::nullopt;
    return {{value, {end, last}}};
}

std::optional<Seconds> time_span(std::string_view text) {
    if (text == "INFINITY") return longest_time;
    const std::vector<std::string_view> fields = split(text, ':');
    if (fields.size() == 1) {
        const auto seconds = leading_integer(text);
        if (!seconds || seconds->value < 0) return std::nullopt;
        return std::min(Seconds{seconds->value}, longest_time);
    }
    constexpr std::array<std::int64_t, 4> units{86400, 3600, 60, 1};
    if (fields.size() > units.size()) return std::nullopt;
    std::size_t unit = fields.size() == units.size() ? 0 : 1;
    Seconds total{0};
    for (const std::string_view field : fields) {
        const auto count = parse_number<std::uint32_t>(field);
        if (!count) return std::nullopt;
        total += Seconds{*count * units[unit++]};
    }
    return std::min(total, longest_time);
}

bool is_true(std::string_view text) {
    const std::string word = lower_case(text);
    return word == "1" || word == "true" || word == "on" || word == "yes";
}

QosList qos_list(std::string_view text) {
    QosList list;
    if (text.find('^') != std::string_view::npos) list.mark = "^";
    if (text.find('&') != std::string_view::npos) list.mark = "&";
    std::string names{text};
    std::erase_if(names, [](char letter) { return letter == '&' || letter == '^'; });

    for (const std::string_view name : words_of(names, ":,")) {
        // QOS may be numbered, from 0 to 31, and listed as a range.
        constexpr unsigned highest = 31;
        const std::vector<std::string_view> ends = split(name, '-');
        const auto first = parse_number<unsigned>(ends.front());
        const auto last = parse_number<unsigned>(ends.back());
        if (ends.size() == 2 && first && last) {
            for (unsigned number = *first; number <= std::min(*last, highest); ++number) {
                list.names.push_back(std::to_string(number));
            }
        } else {
            list.names.emplace_back(name);
        }
    }
    return list;
}

std::string slurm_time(Seconds span) {
    const std::int64_t total = span.count();
    const std::string clock =
        fmt::format("{:02}:{:02}:{:02}", total / 3600 % 24, total / 60 % 60, total % 60);
    return total < 86400 ? clock : fmt::format("{}-{}", total / 86400, clock);
}

}  // namespace fairway::maui

// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/resources/hostlist.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <stdexcept>

#include "base/text.hpp"
#include "model/credentials.hpp"

namespace fairway {
namespace {

constexpr std::size_t longest_host_name = 255;

[[noreturn]] void refuse_hosts(std::string_view text, const std::string& cause) {
    throw std::invalid_argument("the host list " + excerpt(text) + " " + cause);
}

void check_host_count(std::string_view text, std::uint64_t count, std::size_t limit) {
    if (count > limit) refuse_hosts(text, "goes past the limit on nodes; check its ranges");
}

void check_host_length(std::string_view text, std::size_t length) {
    if (length > longest_host_name) refuse_hosts(text, "has a name of more than 255 characters");
}

/// The numbers of "01-04,9", with their leading zeros.
std::vector<std::string> host_numbers(std::string_view ranges, std::size_t limit) {
    std::vector<std::string> numbers;
    for (const std::string_view range : split(ranges, ',')) {
        const auto dash = range.find('-');
        const std::string_view low = range.substr(0, dash);
        const auto first = parse_number<std::uint32_t>(low);
        const auto last = parse_number<std::uint32_t>(range.substr(dash + 1));
        if (!first || !last || *last < *first) {
            refuse_hosts(ranges, "has a bad range; write it as in n[01-16,20]");
        }
        check_host_count(ranges, numbers.size() + std::uint64_t{*last} - *first + 1, limit);
        check_host_length(ranges, low.size());
        for (std::uint64_t number = *first; number <= *last; ++number) {
            const std::string digits = std::to_string(number);
            numbers.push_back(std::string(low.size() - std::min(low.size(), digits.size()), '0') +
                              digits);
        }
    }
    return numbers;
}

std::vector<std::string> hosts_of_pattern(std::string_view pattern, std::size_t limit) {
    std::vector<std::string> names{""};
    for (std::string_view rest = pattern; !rest.empty();) {
        const std::string_view fixed = rest.substr(0, rest.find('['));
        rest.remove_prefix(fixed.size());
        std::vector<std::string> numbers{""};
        if (!rest.empty()) {
            const auto close = rest.find(']');
            if (close == std::string_view::npos) refuse_hosts(pattern, "lacks a closing ]");
            numbers = host_numbers(rest.substr(1, close - 1), limit);
            rest.remove_prefix(close + 1);
        }
        check_host_count(pattern, names.size() * numbers.size(), limit);
        std::vector<std::string> longer;
        for (const std::string& name : names) {
            for (const std::string& number : numbers) {
                check_host_length(pattern, name.size() + fixed.size() + number.size());
                longer.push_back(std::string{name}.append(fixed).append(number));
            }
        }
        names = std::move(longer);
    }
    return names;
}

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list, std::size_t limit) {
    std::vector<std::string> names;
    std::size_t start = 0;
    bool in_brackets = false;
    for (std::size_t at = 0; at <= list.size(); ++at) {
        if (at < list.size()) {
            if (list[at] == '[' || list[at] == ']') in_brackets = list[at] == '[';
            if (in_brackets || (list[at] != ',' && list[at] != ' ')) continue;
        }
        if (at > start) {
            auto more = hosts_of_pattern(list.substr(start, at - start), limit - names.size());
            std::move(more.begin(), more.end(), std::back_inserter(names));
        }
        start = at + 1;
    }
    return names;
}

}  // namespace fairway

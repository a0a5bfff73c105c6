// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/sacct_values.hpp"

#include <ctime>

#include "base/size.hpp"
#include "base/text.hpp"
#include "formats/trace/trace_builder.hpp"

namespace fairway::trace {
namespace {

/// `parse_size`, small enough that sums and products of it cannot overflow.
std::optional<std::uint64_t> bounded_size(std::string_view text, SizeUnit base) {
    constexpr std::uint64_t largest = 1'000'000'000'000'000;
    const auto size = parse_size(text, base);
    return size <= largest ? size : std::nullopt;
}

}  // namespace

std::optional<Time> TimeParser::operator()(std::string_view text) {
    using namespace std::chrono;
    if (const auto epoch = parse_number<std::uint32_t>(text)) return from_epoch(*epoch);
    constexpr std::string_view pattern = "0000-00-00T00:00:00";
    if (text.size() != pattern.size()) return std::nullopt;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const bool fits = pattern[at] == '0'
                              ? text[at] >= '0' && text[at] <= '9'
                              : text[at] == pattern[at] || (pattern[at] == 'T' && text[at] == ' ');
        if (!fits) return std::nullopt;
    }
    const auto pair = [&](std::size_t at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
    std::tm local{.tm_hour = pair(11),
                  .tm_mday = pair(8),
                  .tm_mon = pair(5) - 1,
                  .tm_year = pair(0) * 100 + pair(2) - 1900,
                  .tm_isdst = -1};
    const year_month_day date = year{local.tm_year + 1900} / pair(5) / pair(8);
    if (!date.ok() || local.tm_hour > 23 || pair(14) > 59 || pair(17) > 60) return std::nullopt;

    const auto [hour, is_new] =
        hours_.try_emplace(sys_days{date}.time_since_epoch().count() * 24 + local.tm_hour);
    if (is_new) hour->second = std::mktime(&local);
    const std::int64_t epoch = hour->second + pair(14) * 60 + pair(17);
    if (hour->second < 0 || epoch > latest_epoch) return std::nullopt;
    return from_epoch(epoch);
}

std::optional<std::uint32_t> parse_count(std::string_view text) {
    const auto count = bounded_size(text, SizeUnit::one);
    if (!count || *count > most_units) return std::nullopt;
    return static_cast<std::uint32_t>(*count);
}

std::optional<std::uint64_t> parse_megabytes(std::string_view text) {
    return bounded_size(text, SizeUnit::megabyte);
}

std::optional<Resources> parse_allocation(std::string_view text) {
    Resources resources{.cpus = 0};
    std::uint64_t typed_gpus = 0;
    for (const std::string_view entry : split(text, ',')) {
        const std::size_t equals = entry.rfind('=');
        if (equals == std::string_view::npos) return std::nullopt;
        const std::string name = lower_case(trimmed(entry.substr(0, equals)));
        // Slurm works these two out; a job does not ask for them.
        if (name == "billing" || name == "energy") continue;
        const std::string_view value = trimmed(entry.substr(equals + 1));
        const auto amount = bounded_size(value, tres_base_unit(name));
        if (!amount) return std::nullopt;
        std::uint32_t* const count = name == "cpu"        ? &resources.cpus
                                     : name == "node"     ? &resources.nodes
                                     : name == "gres/gpu" ? &resources.gpus
                                                          : nullptr;
        if (count != nullptr) {
            if (*amount > most_units) return std::nullopt;
            *count = static_cast<std::uint32_t>(*amount);
        } else if (name == "mem") {
            resources.memory_mb = *amount;
        } else {
            resources.others[name] = *amount;
            if (name.starts_with("gres/gpu:")) typed_gpus += *amount;
            if (typed_gpus > most_units) return std::nullopt;
        }
    }
    if (resources.gpus == 0) resources.gpus = static_cast<std::uint32_t>(typed_gpus);
    return resources;
}

}  // namespace fairway::trace

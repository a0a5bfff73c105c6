// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/sacct_amounts.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "formats/trace/trace_builder.hpp"

namespace fairway::trace {

std::optional<std::uint64_t> bounded_size(std::string_view text, SizeUnit base) {
    constexpr std::uint64_t largest = 1'000'000'000'000'000;
    const auto size = parse_size(text, base);
    return size <= largest ? size : std::nullopt;
}

std::optional<std::uint32_t> parse_count(std::string_view text) {
    const auto count = bounded_size(text, SizeUnit::one);
    if (!count || *count > most_units) return std::nullopt;
    return static_cast<std::uint32_t>(*count);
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

std::string licences_of(const Resources& held) {
    constexpr std::string_view kind = "license/";
    std::string list;
    for (const auto& [name, count] : held.others) {
        if (!name.starts_with(kind) || count == 0) continue;
        list += fmt::format("{}{}:{}", list.empty() ? "" : ",", name.substr(kind.size()), count);
    }
    return list;
}

}  // namespace fairway::trace

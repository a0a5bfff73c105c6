// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/queue/job_names.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace fairway {
namespace {

/// Whether a list such as "1,4-20:2%5" holds `task`. Slurm cuts a long list short with "...".
bool lists_task(std::string_view tasks, std::uint32_t task) {
    std::uint32_t last_listed = 0;
    for (const std::string_view range : split(tasks.substr(0, tasks.find('%')), ',')) {
        if (range.ends_with("...")) return task > last_listed;
        const auto parts = split(range, ':');
        const auto ends = split(parts.front(), '-');
        const auto first = parse_number<std::uint32_t>(ends.front());
        const auto last = parse_number<std::uint32_t>(ends.back());
        const std::uint32_t step =
            parts.size() > 1 ? parse_number<std::uint32_t>(parts[1]).value_or(0) : 1;
        if (!first || !last || step == 0) continue;
        if (task >= *first && task <= *last && (task - *first) % step == 0) return true;
        last_listed = *last;
    }
    return false;
}

}  // namespace

std::string job_label(const JobRecord& job) {
    if (job.het_id != 0) return fmt::format("{}+{}", job.het_id, job.het_offset);
    if (job.array_id == 0) return fmt::to_string(job.job.id);
    if (single_task(job)) return fmt::format("{}_{}", job.array_id, job.array_tasks);
    return fmt::format("{}_[{}]", job.array_id, job.array_tasks);
}

std::optional<JobName> JobName::parse(std::string_view text) {
    text = trimmed(text);
    const std::size_t mark = text.find_first_of("_+");
    const auto id = parse_number<std::uint32_t>(text.substr(0, mark));
    if (!id || *id == 0) return std::nullopt;
    JobName name{.id = *id};
    if (mark == std::string_view::npos) return name;
    const std::string_view rest = text.substr(mark + 1);
    name.rest_of_array = text[mark] == '_' && rest.starts_with('[');
    if (name.rest_of_array) return name;
    const auto number = parse_number<std::uint32_t>(rest);
    if (!number) return std::nullopt;
    (text[mark] == '_' ? name.task : name.het_offset) = number;
    return name;
}

bool JobName::matches(const JobRecord& job) const {
    if (het_offset) return job.het_id == id && job.het_offset == *het_offset;
    if (task) return job.array_id == id && lists_task(job.array_tasks, *task);
    if (rest_of_array) return job.array_id == id && job.job.id == id;
    return job.job.id == id || job.array_id == id || job.het_id == id;
}

std::string_view partition_name(const Cluster& cluster, Index partition) {
    return partition == no_index ? std::string_view{} : cluster.partitions[partition].name;
}

std::string_view qos_name(const Cluster& cluster, Index qos) {
    return qos == no_index ? std::string_view{} : cluster.qos[qos].name;
}

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/job_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace fairway {
namespace {

/// The largest MaxArraySize.
constexpr std::uint32_t most_array_tasks = 4'000'001;

/// Slurm cuts a long list of tasks short with "...".
bool lists_task(const JobRecord& job, std::uint32_t task) {
    const std::vector<TaskRange> ranges = task_ranges(job);
    const bool is_listed = std::ranges::any_of(ranges, [&](const TaskRange& range) {
        return task >= range.first && task <= range.last && (task - range.first) % range.step == 0;
    });
    return is_listed || (is_cut_short(job) && (ranges.empty() || task > ranges.back().last));
}

}  // namespace

bool is_cut_short(const JobRecord& job) {
    return job.array_tasks.find("...") != std::string::npos;
}

std::vector<TaskRange> task_ranges(const JobRecord& job) {
    const std::string_view tasks = job.array_tasks;
    std::vector<TaskRange> ranges;
    for (const std::string_view range : split(tasks.substr(0, tasks.find('%')), ',')) {
        const auto parts = split(range, ':');
        const auto ends = split(parts.front(), '-');
        const auto first = parse_number<std::uint32_t>(ends.front());
        const auto last = parse_number<std::uint32_t>(ends.back());
        const std::uint32_t step =
            parts.size() > 1 ? parse_number<std::uint32_t>(parts[1]).value_or(0) : 1;
        if (first && last && *first <= *last && step > 0) ranges.push_back({*first, *last, step});
    }
    return ranges;
}

std::uint32_t task_count(const JobRecord& job) {
    if (job.array_id == 0) return 1;
    std::uint32_t count = 0;
    for (const TaskRange& range : task_ranges(job))
        count += (range.last - range.first) / range.step + 1;
    // `Job::tasks` is exact, except that a throttle lowers it.
    return std::clamp(std::max(count, job.job.tasks), 1U, most_array_tasks);
}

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
    if (task) return job.array_id == id && lists_task(job, *task);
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

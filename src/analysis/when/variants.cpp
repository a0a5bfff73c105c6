// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/when/variants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "analysis/why/suggestions/moves.hpp"
#include "analysis/why/suggestions/update.hpp"
#include "rules/time_limit.hpp"

namespace fairway::when {
namespace {

Ladder shorter_limits(const why::Inquiry& inquiry, const Submission& submission,
                      const JobRecord& record) {
    constexpr int hour = 60;
    constexpr int day = 24 * hour;
    constexpr std::array round_minutes{
        5,        10,        15,       30,       45,       hour,      90,        2 * hour,
        3 * hour, 4 * hour,  5 * hour, 6 * hour, 8 * hour, 10 * hour, 12 * hour, 18 * hour,
        day,      36 * hour, 2 * day,  3 * day,  4 * day,  5 * day,   7 * day,   14 * day};
    const Seconds asked = bounded_or(record.job.time_limit, unlimited_time);
    const Seconds least = std::max(asked < unlimited_time ? asked / 12 : std::chrono::hours{1},
                                   submission.least_time);
    std::set<Seconds, std::greater<>> limits;
    for (const int minutes : round_minutes) {
        if (const Seconds limit = std::chrono::minutes{minutes}; limit >= least)
            limits.insert(limit);
    }
    // The longest that ends before a reservation, or that the partition allows.
    for (const why::Obstacle& obstacle :
         inquiry.finder.obstacles(record, record.placements.front())) {
        for (const why::JobChange& change : obstacle.changes) {
            if (!change.time_limit || *change.time_limit < submission.least_time) continue;
            const Seconds longest = *change.time_limit;
            // One that only just fits would no longer do so by the time that it is submitted.
            std::erase_if(limits, [&](Seconds limit) {
                return limit > longest && limit <= longest + std::chrono::minutes{6};
            });
            limits.insert(longest);
        }
    }
    Ladder ladder;
    for (const Seconds limit : limits) {
        if (limit >= asked) continue;
        ladder.push_back({submission, {"--time=" + why::time_for_scontrol(limit)}});
        ladder.back().submission.time_limit = limit;
    }
    return ladder;
}

/// `change` makes a variant ask for the amount that it is given.
Ladder smaller(const Submission& submission, std::uint64_t asked,
               const std::function<void(Variant&, std::uint32_t)>& change) {
    Ladder ladder;
    std::uint64_t previous = asked;
    for (const std::uint64_t eighths : {6U, 4U, 2U, 1U}) {
        const std::uint64_t amount = std::max<std::uint64_t>(asked * eighths / 8, 1);
        if (amount >= previous || amount > any_number) continue;
        previous = amount;
        change(ladder.emplace_back(Variant{submission}), static_cast<std::uint32_t>(amount));
    }
    return ladder;
}

void set_count(Variant& variant, std::uint32_t Submission::*member, std::string_view option,
               std::uint32_t count) {
    variant.submission.*member = count;
    variant.options.push_back(fmt::format("--{}={}", option, count));
}

void set_nodes(Variant& variant, std::uint32_t nodes) {
    Submission& job = variant.submission;
    const std::uint64_t before = job.min_nodes;
    set_count(variant, &Submission::min_nodes, "nodes", nodes);
    job.max_nodes = nodes;
    // Its tasks would otherwise crowd onto the nodes that are left.
    if (job.tasks == 0) return;
    const auto tasks = static_cast<std::uint32_t>(std::uint64_t{job.tasks} * nodes / before);
    set_count(variant, &Submission::tasks, "ntasks", std::max(tasks, nodes));
}

void set_gres_count(Variant& variant, std::uint32_t count) {
    GresRequest& gres = variant.submission.gres.front();
    gres.count = count;
    // In the order of `GresPer`. sbatch has no option for a GRES that is not a GPU but the first.
    constexpr std::array options{"--gres=", "--gpus=", "--gpus-per-socket=", "--gpus-per-task="};
    variant.options.push_back(fmt::format("{}{}{}{}",
                                          options.at(static_cast<std::size_t>(gres.per)),
                                          gres.per == GresPer::node ? gres.name + ":" : "",
                                          gres.type.empty() ? "" : gres.type + ":", count));
}

void set_memory(Variant& variant, std::uint32_t mb) {
    std::optional<MemoryRequest>& memory = variant.submission.memory;
    if (!memory) return;
    memory->mb = mb;
    // In the order of `MemoryPer`.
    constexpr std::array options{"--mem", "--mem-per-cpu", "--mem-per-gpu"};
    const bool is_whole = mb % 1024 == 0;
    variant.options.push_back(fmt::format("{}={}{}",
                                          options.at(static_cast<std::size_t>(memory->per)),
                                          is_whole ? mb / 1024 : mb, is_whole ? 'G' : 'M'));
}

void add_amounts(const Submission& job, std::vector<Ladder>& ladders) {
    const auto add_count = [&](std::uint32_t Submission::*member, std::string_view option) {
        ladders.push_back(smaller(job, job.*member, [&](Variant& variant, std::uint32_t count) {
            set_count(variant, member, option, count);
        }));
    };
    if (job.required_nodes.empty()) ladders.push_back(smaller(job, job.min_nodes, set_nodes));
    if (job.gres.size() == 1 &&
        (job.gres.front().name == "gpu" || job.gres.front().per == GresPer::node)) {
        ladders.push_back(smaller(job, job.gres.front().count, set_gres_count));
    }
    add_count(&Submission::cpus_per_task, "cpus-per-task");
    if (job.tasks_per_node == 0 && job.min_nodes <= 1) add_count(&Submission::tasks, "ntasks");
    if (job.tasks == 0) add_count(&Submission::tasks_per_node, "ntasks-per-node");
    if (job.memory) ladders.push_back(smaller(job, job.memory->mb, set_memory));
}

void add_moves(const Cluster& cluster, const Submission& job, const JobRecord& record,
               std::vector<Ladder>& ladders) {
    const auto add = [&](std::vector<std::string> Submission::*member, const std::string& option,
                         const std::string& name) {
        Variant variant{job, {option + name}};
        variant.submission.*member = {name};
        ladders.push_back({std::move(variant)});
    };
    for (Index at = 0; at < cluster.partitions.size(); ++at) {
        const Partition& partition = cluster.partitions[at];
        if (std::ranges::count(record.placements, at, &Placement::partition) == 0 &&
            why::takes_owner(cluster, partition, record)) {
            add(&Submission::partitions, "--partition=", partition.name);
        }
    }
    for (Index at = 0; at < cluster.qos.size(); ++at) {
        if (std::ranges::count(record.placements, at, &Placement::qos) == 0 &&
            why::may_use_qos(cluster, record.job.association, at)) {
            add(&Submission::qos, "--qos=", cluster.qos[at].name);
        }
    }
}

}  // namespace

std::vector<Ladder> variants_of(const why::Inquiry& inquiry, const Submission& submission,
                                const JobRecord& record) {
    std::vector<Ladder> ladders{shorter_limits(inquiry, submission, record)};
    add_amounts(submission, ladders);
    add_moves(inquiry.cluster, submission, record, ladders);
    std::erase_if(ladders, [](const Ladder& ladder) { return ladder.empty(); });
    return ladders;
}

}  // namespace fairway::when

// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/forecast/bill.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "core/billing.hpp"
#include "rules/defaults.hpp"
#include "rules/in_force.hpp"
#include "rules/limits.hpp"
#include "rules/time_limit.hpp"

namespace fairway::forecast {
namespace {

template <typename Named>
Index position_required(const std::vector<Named>& all, const std::string& name, const char* kind) {
    if (const Index at = position_named(all, name); at != no_index) return at;
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const Named& one : all) names.push_back(one.name);
    throw std::runtime_error(
        fmt::format("no {} '{}'{}", kind, name,
                    all.empty() ? ": the source has none; use the live cluster or a snapshot of it"
                                : did_you_mean(name, names)));
}

std::uint64_t default_memory(const Snapshot& snapshot, const JobRequest& request,
                             std::uint64_t cpus) {
    const auto megabytes = [&](std::string_view key) -> std::uint64_t {
        return parse_number<std::uint32_t>(snapshot.setting(key)).value_or(0);
    };
    return megabytes("DefMemPerCPU") * cpus + megabytes("DefMemPerNode") * request.nodes;
}

/// A GRES with a type counts under that type and under its bare name. False if neither is tracked.
bool add_gres(const Cluster& cluster, std::string_view entry, std::uint32_t nodes,
              std::vector<std::uint64_t>& tres) {
    std::vector<std::string_view> parts = split(entry, ':');
    const auto count = parts.size() > 1 ? parse_number<std::uint32_t>(parts.back()) : std::nullopt;
    if (count) parts.pop_back();
    if (parts.size() > 2 || parts.front().empty() || parts.back().empty()) {
        throw std::runtime_error(
            fmt::format("--gres takes NAME[:TYPE][:COUNT], such as gpu:2, not '{}'", entry));
    }
    const std::string bare = fmt::format("gres/{}", parts.front());
    const std::string typed = parts.size() > 1 ? fmt::format("{}:{}", bare, parts.back()) : bare;
    bool tracked = false;
    for (std::size_t at = 0; at < tres.size(); ++at) {
        const std::string& name = cluster.tres[at];
        if (!equal_ignoring_case(name, bare) && !equal_ignoring_case(name, typed)) continue;
        tres[at] += std::uint64_t{count.value_or(1)} * nodes;
        tracked = true;
    }
    return tracked;
}

Bill priced(const Snapshot& snapshot, const Job& job, Bill bill) {
    const Cluster& cluster = snapshot.cluster;
    if (job.partition != no_index) bill.partition = cluster.partitions[job.partition].name;
    if (job.qos != no_index) {
        bill.qos = cluster.qos[job.qos].name;
        bill.usage_factor = cluster.qos[job.qos].usage_factor;
    }
    for (std::size_t at = 0; at < job.tres.size(); ++at) {
        if (job.tres[at] == 0 || at == tres_index::billing) continue;
        bill.tres += fmt::format("{}{}={}{}", bill.tres.empty() ? "" : ",", cluster.tres[at],
                                 job.tres[at], at == tres_index::memory ? "M" : "");
    }
    LimitBook limits{snapshot, enforcement_in_force(snapshot)};
    const Seconds limit = limits.request_of(job, {}, {}).time_limit;
    bill.time = bounded_or(limit, std::chrono::days{1});
    if (bill.time != limit)
        bill.notes.emplace_back("The job has no time limit, and is taken to run for a day.");
    bill.rate = billing_rate(cluster, job.partition, job.qos, job.tres);
    return bill;
}

}  // namespace

Index partition_for(const Cluster& cluster, const JobRequest& request) {
    const auto& all = cluster.partitions;
    if (!request.partition.empty()) return position_required(all, request.partition, "partition");
    if (const Index usual = default_partition(cluster); usual != no_index || all.empty())
        return usual;
    if (all.size() > 1) throw std::runtime_error("no partition is the default; give --partition");
    return 0;
}

Bill bill_for(const Snapshot& snapshot, const JobRequest& request, Index association) {
    const Cluster& cluster = snapshot.cluster;
    Bill bill;
    Job job{.association = association,
            .partition = partition_for(cluster, request),
            .time_limit = request.time.value_or(Seconds{0})};
    job.qos = request.qos.empty() ? position_named(cluster.qos, usual_qos)
                                  : position_required(cluster.qos, request.qos, "QOS");
    if (job.partition == no_index) {
        bill.notes.emplace_back(
            "The source has no partitions, so the job is billed by its CPUs; --config gives "
            "TRESBillingWeights.");
    }

    std::vector<std::uint64_t> tres(cluster.tres.size());
    tres[tres_index::node] = request.nodes;
    tres[tres_index::cpu] = request.cpus.value_or(request.nodes);
    tres[tres_index::memory] = request.memory_mb
                                   ? *request.memory_mb * request.nodes
                                   : default_memory(snapshot, request, tres[tres_index::cpu]);
    for (const std::string& entry : request.gres) {
        if (add_gres(cluster, entry, request.nodes, tres)) continue;
        bill.notes.push_back(
            fmt::format("The source has no TRES for '{}', so it adds nothing to the bill.", entry));
    }
    job.tres = tres;
    return priced(snapshot, job, std::move(bill));
}

Bill bill_for(const Snapshot& snapshot, const JobRecord& record) {
    return priced(snapshot, record.view(), {});
}

}  // namespace fairway::forecast

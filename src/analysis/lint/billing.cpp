// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "analysis/lint/lint.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "config/slurm_values.hpp"
#include "rules/in_force.hpp"

namespace fairway::lint {
namespace {

constexpr std::string_view any_gpu = "gres/gpu";

/// By TRES name: `any_gpu` for those without a type that can be seen, else as "gres/gpu:a100".
using GpuCounts = std::map<std::string, std::uint64_t>;

/// The controller counts only the types that it tracks.
GpuCounts tracked_gpus(const Cluster& cluster, const Partition& partition) {
    GpuCounts counts;
    std::uint64_t all = 0;
    std::uint64_t typed = 0;
    for (std::size_t at = 0; at < std::min(cluster.tres.size(), partition.tres.size()); ++at) {
        const std::string& name = cluster.tres[at];
        if (name == any_gpu) all = partition.tres[at];
        if (name.starts_with("gres/gpu:")) typed += counts[name] = partition.tres[at];
    }
    counts[std::string{any_gpu}] = all - std::min(all, typed);
    return counts;
}

/// Indexed like the partitions.
std::vector<GpuCounts> gpus_by_partition(const Review& review) {
    const Cluster& cluster = review.cluster;
    std::vector<GpuCounts> all(cluster.partitions.size());
    if (!review.site.snapshot.nodes) {
        std::ranges::transform(cluster.partitions, all.begin(),
                               [&](const Partition& one) { return tracked_gpus(cluster, one); });
        return all;
    }
    const auto gpu =
        static_cast<std::size_t>(std::ranges::find(cluster.tres, any_gpu) - cluster.tres.begin());
    for (const Node& node : *review.site.snapshot.nodes) {
        // The TRES leave out what is no_consume.
        if (gpu >= node.tres.size() || node.tres[gpu] == 0) continue;
        for (const Gres& gres : node.gres) {
            if (gres.name != "gpu") continue;
            const std::string name = "gres/gpu" + (gres.type.empty() ? "" : ':' + gres.type);
            for (const Index partition : node.partitions) all[partition][name] += gres.count;
        }
    }
    return all;
}

/// A weight of 0 that is spelt out is meant.
bool has_price(const Review& review, const Partition& partition, std::string_view tres) {
    const std::vector<std::string>& names = review.cluster.tres;
    const auto at = static_cast<std::size_t>(std::ranges::find(names, tres) - names.begin());
    const Written* const weights = review.written(partition, "TRESBillingWeights");
    return (at < partition.billing_weights.size() && partition.billing_weights[at] != 0) ||
           (weights != nullptr && list_has(weights->value, tres));
}

/// Such as "gres/gpu:a and gres/gpu:b", if they are known to be untracked.
std::string untracked_among(const Review& review, std::vector<std::string> names) {
    if (!review.knows("AccountingStorageTRES")) return {};
    std::erase_if(names, [&](const std::string& name) {
        return list_has(review.value("AccountingStorageTRES"), name);
    });
    return listed(names);
}

void check_gpus(Review& review, const Partition& partition, GpuCounts gpus) {
    const bool has_weights = !partition.billing_weights.empty();
    // The price of a whole node covers its GPUs.
    if (has_price(review, partition, any_gpu) || has_price(review, partition, "node") ||
        (has_weights && partition.exclusive)) {
        return;
    }
    // A value that could not be read has left no weights.
    if (!has_weights && review.written(partition, "TRESBillingWeights") != nullptr) return;
    std::erase_if(gpus, [](const auto& one) { return one.second == 0; });
    const bool by_type = std::erase_if(gpus, [&](const auto& one) {
                             return has_price(review, partition, one.first);
                         }) > 0;
    if (gpus.empty()) return;

    double count = 0;
    std::vector<std::string> names;
    std::vector<std::string> types;
    for (const auto& [name, number] : gpus) {
        count += static_cast<double>(number);
        names.push_back(name);
        types.push_back(name == any_gpu ? "no tracked type"
                                        : "type " + excerpt(name.substr(any_gpu.size() + 1)));
    }
    if (!by_type) names = {std::string{any_gpu}};
    const std::string untracked = untracked_among(review, names);
    // A weight for all GPUs would come on top of those of the types.
    const std::string cure =
        !has_weights ? "set a weight, as in TRESBillingWeights=\"CPU=1,GRES/gpu=16\""
        : !by_type   ? "add a weight such as GRES/gpu=16 to its TRESBillingWeights"
        : gpus.contains(std::string{any_gpu})
            ? "give each a type that Slurm tracks, and that type a weight in TRESBillingWeights"
            : "add a weight for " + listed(names) + " to its TRESBillingWeights";
    review.report("free-gpus", review.at(partition, "TRESBillingWeights"),
                  "the {} of partition '{}'{} {} free: a job's usage does not count {}; {}{}",
                  counted(count, "GPU"), partition.name, by_type ? " with " + listed(types) : "",
                  count == 1 ? "is" : "are", count == 1 ? "it" : "them", cure,
                  untracked.empty() ? "" : ", and add " + untracked + " to AccountingStorageTRES");
}

/// The controller tells of no GPU that it does not track.
void check_untracked_gpus(Review& review) {
    if (review.site.has_node_lines || !review.knows("AccountingStorageTRES") ||
        !list_has(review.value("GresTypes"), "gpu") ||
        lower_case(review.value("AccountingStorageTRES")).find(any_gpu) != std::string::npos ||
        std::ranges::count(review.cluster.tres, any_gpu) > 0) {
        return;
    }
    review.report("free-gpus", review.at("GresTypes"),
                  "GPUs are free: a job's usage does not count them; add gres/gpu to "
                  "AccountingStorageTRES, and weigh it in the partitions' TRESBillingWeights");
}

void check_memory_weight(Review& review, const Partition& partition) {
    const std::vector<double>& weights = partition.billing_weights;
    if (weights.size() <= tres_index::memory || !(weights[tres_index::cpu] > 0)) return;
    const double cpus = weights[tres_index::memory] * 1024 / weights[tres_index::cpu];
    if (cpus < 100) return;
    // A unit that is spelt out is meant.
    if (const Written* const written = review.written(partition, "TRESBillingWeights")) {
        const std::string text = lower_case(written->value);
        for (const std::string_view entry : list_entries(text)) {
            if (entry.starts_with("mem=") && entry.find_first_of("kmgtp", 4) < entry.size()) return;
        }
    }
    review.report("memory-per-megabyte", review.at(partition, "TRESBillingWeights"),
                  "Mem={0:g} is per megabyte, so a gigabyte is billed like {1} CPUs; write "
                  "Mem={0:g}G",
                  weights[tres_index::memory], in_figures(cpus));
}

}  // namespace

void check_billing(Review& review) {
    const bool bills = report_traits(review.settings).adds_factors && has_database(review.site);
    if (bills && review.may_weigh_fair_share()) check_untracked_gpus(review);
    const std::vector<GpuCounts> gpus = gpus_by_partition(review);
    for (std::size_t at = 0; at < gpus.size(); ++at) {
        const Partition& partition = review.cluster.partitions[at];
        // A site with neither fair share nor weights puts no price on anything.
        if (bills && (usage_counts(review.site) || !partition.billing_weights.empty())) {
            check_gpus(review, partition, gpus[at]);
        }
        check_memory_weight(review, partition);
    }
}

}  // namespace fairway::lint

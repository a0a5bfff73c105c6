// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>

#include "analysis/page/page.hpp"
#include "base/duration.hpp"
#include "base/size.hpp"
#include "base/wording.hpp"

namespace fairway::page {
namespace {

void append_item(std::string& list, const std::string& item) {
    list += (list.empty() ? "" : ", ") + item;
}

std::string billing_of(const Partition& partition, const Cluster& cluster) {
    if (partition.billing_weights.empty()) return "1 per CPU";
    std::string list;
    for (std::size_t at = 0; at < partition.billing_weights.size(); ++at) {
        const double weight = partition.billing_weights[at];
        const std::string& name = cluster.tres[at];
        if (weight == 0) continue;
        if (at == tres_index::cpu) {
            append_item(list, in_figures(weight) + " per CPU");
        } else if (tres_base_unit(name) == SizeUnit::megabyte) {
            append_item(list, in_figures(weight * 1024) + " per GB of " +
                                  (at == tres_index::memory ? "memory" : literal(name)));
        } else {
            append_item(list, in_figures(weight) + " per " + literal(name));
        }
    }
    return list.empty() ? "Nothing" : list;
}

void list_qos(PageWriter& out) {
    const std::vector<Qos>& all = out.cluster.qos;
    if (!out.site.has_qos || all.size() < 2) return;

    const bool priced = usage_counts(out.site) && std::ranges::any_of(all, [](const Qos& qos) {
                            return qos.usage_factor != 1;
                        });
    std::vector<Index> order;
    for (Index at = 0; at < all.size(); ++at) order.push_back(at);
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return all[a].priority > all[b].priority; });
    std::vector<PageRow> rows;
    for (const Index at : order) {
        const Qos& qos = all[at];
        std::string preempts;
        for (const std::string& other : qos.preempts) append_item(preempts, literal(other));
        rows.push_back({literal(qos.name),
                        out.qos_points.empty() ? "" : in_figures(out.qos_points[at]),
                        priced ? in_figures(qos.usage_factor) : "",
                        qos.limits.max_wall ? in_words(*qos.limits.max_wall) : "", preempts});
    }
    out.section("Qualities of service (QOS)");
    out.table({"QOS", "Points", "Usage factor", "Time limit", "May preempt"}, rows);
    if (priced) out.say("What a job is billed is multiplied by the usage factor of its QOS.");
}

void describe_billing(PageWriter& out) {
    const BillingRule rule = out.settings.flags.billing;
    out.say(
        "A job adds to your usage, each second that it runs, for what it holds, used or not. {}",
        rule == BillingRule::sum ? "The amounts in the table add up."
        : rule == BillingRule::max_tres
            ? "Of its CPUs, memory, nodes and GPUs, only the dearest is billed."
            : "Of its CPUs, memory and nodes, only the dearest is billed; GPUs are added.");
}

void list_partitions(PageWriter& out) {
    const std::vector<Partition>& all = out.cluster.partitions;
    if (all.empty()) return;

    const bool tiered = has_tiers(out.cluster);
    std::vector<PageRow> rows;
    for (std::size_t at = 0; at < all.size(); ++at) {
        const Partition& partition = all[at];
        rows.push_back({literal(partition.name) + (partition.is_default ? " (default)" : ""),
                        tiered ? std::to_string(partition.tier) : "",
                        out.partition_points.empty() ? "" : in_figures(out.partition_points[at]),
                        partition.max_time < unlimited_time ? in_words(partition.max_time) : "None",
                        usage_counts(out.site) ? billing_of(partition, out.cluster) : ""});
    }
    out.section("Partitions");
    out.table({"Partition", "Tier", "Points", "Time limit", "Billed each second"}, rows);
    if (tiered) {
        out.say(
            "Where partitions share nodes, a job in the higher tier goes first, whatever its "
            "priority.");
    }
    if (usage_counts(out.site)) describe_billing(out);
}

}  // namespace

bool has_tiers(const Cluster& cluster) {
    const std::vector<Partition>& all = cluster.partitions;
    return std::ranges::adjacent_find(all, std::not_equal_to{}, &Partition::tier) != all.end();
}

void describe_resources(PageWriter& out) {
    list_qos(out);
    list_partitions(out);
}

}  // namespace fairway::page

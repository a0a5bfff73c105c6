// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/requests/left_out.hpp"

#include "model/trace.hpp"

namespace fairway::simulator {
namespace {

std::string consequence_of(Omission kind) {
    switch (kind) {
        case Omission::oversubscribe:
            return "Jobs neither shared CPUs nor took turns on them, though OverSubscribe lets "
                   "them in";
        case Omission::exclusive_user: return "ExclusiveUser kept no users apart in";
        case Omission::max_cpus_per_node: return "MaxCPUsPerNode kept no job waiting in";
        case Omission::allow_groups:
            return "AllowGroups kept no job that has a choice of partitions out of";
        case Omission::unknown_outage: return "Outages of nodes that are not in use were ignored";
        case Omission::unknown_feature: return "Constraints that no node meets were ignored";
        case Omission::counted_feature:
            return "Constraints that count nodes, or are malformed, were ignored";
        case Omission::matching_feature:
            return "A job's nodes did not have to share the same feature of";
        case Omission::unknown_node:
            return "Jobs that named nodes which are not in use ran on others";
        case Omission::unknown_gpu_type: return "Any GPU stood in for types that no node has";
        case Omission::unknown_reservation:
            return "Jobs of reservations that are not known ran outside them";
        case Omission::unknown_licence: return "Licences that are not known kept no job waiting";
        case Omission::licence_choice: return "Jobs with a choice of licences took the first";
        case Omission::option: break;
    }
    return "Some jobs were placed without regard to";
}

}  // namespace

LeftOut::LeftOut(const Scenario& scenario) {
    const Snapshot& site = scenario.site;
    for (const Partition& partition : site.cluster.partitions) {
        if (!partition.rules) continue;
        if (partition.rules->jobs_per_cpu > 1) add(Omission::oversubscribe, partition.name);
        if (partition.rules->exclusive_user) add(Omission::exclusive_user, partition.name);
        if (partition.rules->max_cpus_per_node) add(Omission::max_cpus_per_node, partition.name);
    }
    if (!scenario.outages.empty()) {
        const NodeNames nodes{scenario};
        for (const Outage& outage : scenario.outages) {
            if (nodes.find(outage.node) == no_index) add(Omission::unknown_outage, outage.node);
        }
    }
    if (!site.whole_reservations) {
        of_site_.emplace_back(
            "PrivateData hides reservations: nodes that are in one took no job, and those that "
            "have not begun were left out.");
    } else if (site.has_jobs && !site.reservations) {
        of_site_.emplace_back("The source shows no reservations, so none kept a job waiting.");
    }
    if (site.queue_rules.preemption != Preemption::none && !site.has_preempt_modes) {
        of_site_.emplace_back(
            "The source may lack the PreemptMode and GraceTime of partitions and QOS, so the "
            "cluster's mode stood in for them.");
    }
    if (site.queue_rules.het_priority != HetPriority::own) {
        of_site_.emplace_back(
            "bf_hetjob_prio was ignored: a heterogeneous job went by its best component.");
    }
}

std::vector<std::string> LeftOut::sentences() const {
    std::vector<std::string> all = of_site_;
    for (const auto& [kind, names] : names_) {
        all.push_back(consequence_of(kind) + ": " + first_few(names) + ".");
    }
    return all;
}

}  // namespace fairway::simulator

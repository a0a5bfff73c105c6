// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/page/page.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "analysis/page/limits.hpp"
#include "base/duration.hpp"
#include "base/size.hpp"
#include "base/wording.hpp"
#include "config/parameters.hpp"
#include "rules/in_force.hpp"

namespace fairway::page {
namespace {

/// As if the source had not shown it. The names in fairway.conf are for each policy to leave out.
SiteView without_private_data(SiteView site, const PrivateData& hidden) {
    Cluster& cluster = site.snapshot.cluster;
    if (hidden.hides_accounts()) {
        cluster.tree.clear();
        cluster.names.clear();
        cluster.limits.clear();
        site.snapshot.whole_tree = false;
    }
    if (hidden.nodes) cluster.capacity = {};
    if (hidden.partitions) cluster.partitions.clear();
    return site;
}

/// Whether the partitions differ in PriorityTier.
bool has_tiers(const Cluster& cluster) {
    const std::vector<Partition>& all = cluster.partitions;
    return std::ranges::adjacent_find(all, std::not_equal_to{}, &Partition::tier) != all.end();
}

void describe_order(PageWriter& out) {
    const std::string_view scheduler = out.site.snapshot.setting("SchedulerType");
    out.say("{}. A job in a reservation, or one that may preempt another, is looked at first{}.{}",
            runs_basic(out.site)
                ? "Waiting jobs start in the order in which they were submitted"
                : "Waiting jobs start in the order of their priority, highest first",
            has_tiers(out.cluster) ? ", and so is a job in a partition of a higher tier" : "",
            (scheduler.empty() && out.site.snapshot.knows("SchedulerType")) ||
                    scheduler.ends_with("backfill")
                ? " A job further back may start early if that delays none ahead of it, so an "
                  "honest time limit helps."
                : "");
    const bool knows_period =
        out.settings.parameters.calc_period || out.site.snapshot.knows("PriorityCalcPeriod");
    if (runs_basic(out.site) || !knows_period) return;

    out.say("Priorities are worked out every {}{}.", in_words(out.settings.period()),
            report_traits(out.settings).ranks_by_position
                ? ", and within seconds of a job's submission or end"
                : "");
}

std::string billing_of(const Partition& partition, const Cluster& cluster) {
    if (partition.billing_weights.empty()) return "1 per CPU";
    std::vector<std::string> prices;
    for (std::size_t at = 0; at < partition.billing_weights.size(); ++at) {
        const double weight = partition.billing_weights[at];
        if (weight == 0) continue;
        const bool is_size = tres_base_unit(cluster.tres[at]) == SizeUnit::megabyte;
        const std::string name = at == tres_index::memory ? "memory" : literal(cluster.tres[at]);
        prices.push_back(at == tres_index::cpu ? in_figures(weight) + " per CPU"
                         : is_size             ? in_figures(weight * 1024) + " per GB of " + name
                                               : in_figures(weight) + " per " + name);
    }
    return prices.empty() ? "Nothing" : fmt::to_string(fmt::join(prices, ", "));
}

void list_qos(PageWriter& out) {
    const std::vector<Qos>& all = out.cluster.qos;
    if (!out.site.has_qos || all.size() < 2) return;

    const bool priced = usage_counts(out.site) && std::ranges::any_of(all, [](const Qos& qos) {
                            return qos.usage_factor != 1;
                        });
    std::vector<Index> order(all.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](Index at) { return all[at].priority; });
    std::vector<PageRow> rows;
    for (const Index at : order) {
        const Qos& qos = all[at];
        if (!qos.defined) continue;
        std::string preempts;
        for (const std::string& other : qos.preempts)
            preempts += (preempts.empty() ? "" : ", ") + literal(other);
        rows.push_back({literal(qos.name),
                        out.qos_points.empty() ? "" : in_figures(out.qos_points[at]),
                        priced ? in_figures(qos.usage_factor) : "",
                        qos.limits.max_wall ? in_words(*qos.limits.max_wall) : "", preempts});
    }
    out.section("Qualities of service (QOS)");
    out.table({"QOS", "Points", "Usage factor", "Time limit", "May preempt"}, rows);
    if (priced) out.say("What a job is billed is multiplied by the usage factor of its QOS.");
}

std::string size_limits_of(const Partition& partition) {
    if (!partition.rules) return "";
    const PartitionRules& rules = *partition.rules;
    std::vector<std::string> all;
    if (rules.min_nodes > 1) all.push_back(fmt::format("`MinNodes={}`", rules.min_nodes));
    if (rules.max_nodes) all.push_back(fmt::format("`MaxNodes={}`", *rules.max_nodes));
    if (rules.max_cpus_per_node) {
        all.push_back(fmt::format("`MaxCPUsPerNode={}`", *rules.max_cpus_per_node));
    }
    if (const auto& memory = rules.max_memory) {
        const bool per_cpu = memory->per == MemoryPer::cpu;
        all.push_back(fmt::format("`MaxMemPer{}={}`", per_cpu ? "CPU" : "Node", memory->mb));
    }
    return fmt::to_string(fmt::join(all, ", "));
}

void list_partitions(PageWriter& out) {
    const std::vector<Partition>& all = out.cluster.partitions;
    if (all.empty()) return;

    const bool tiered = has_tiers(out.cluster);
    std::vector<PageRow> rows;
    for (std::size_t at = 0; at < all.size(); ++at) {
        const Partition& partition = all[at];
        rows.push_back(
            {literal(partition.name) + (partition.is_default ? " (default)" : ""),
             tiered ? std::to_string(partition.tier) : "",
             out.partition_points.empty() ? "" : in_figures(out.partition_points[at]),
             partition.max_time < unlimited_time ? in_words(partition.max_time) : "None",
             size_limits_of(partition),
             partition.qos == no_index ? "" : literal(out.cluster.qos[partition.qos].name),
             usage_counts(out.site) ? billing_of(partition, out.cluster) : ""});
    }
    out.section("Partitions");
    out.table({"Partition", "Tier", "Points", "Time limit", "Other limits", "Limits of QOS",
               "Billed each second"},
              rows);
    if (tiered) {
        out.say(
            "Where partitions share nodes, a job in the higher tier goes first, whatever its "
            "priority.");
    }
    if (!usage_counts(out.site)) return;
    const BillingRule rule = out.settings.flags.billing;
    out.say(
        "A job adds to your usage, each second that it runs, for what it holds, used or not. {}",
        !out.site.snapshot.knows("PriorityFlags")
            ? "Whether all is billed, or only the dearest, was not seen."
        : rule == BillingRule::sum ? "The amounts in the table add up."
        : rule == BillingRule::max_tres
            ? "Of its CPUs, memory, nodes and GPUs, only the dearest is billed."
            : "Of its CPUs, memory and nodes, only the dearest is billed; GPUs are added.");
}

void describe_refunds(PageWriter& out) {
    std::vector<std::string> states = names_of(out.settings.parameters.refund_states);
    if (states.empty()) return;
    for (std::string& name : states) name = literal(name);
    out.section("Refunds");
    out.say("A job's usage is given back if it ends in {} {}.",
            states.size() > 1 ? "one of the states" : "the state", listed(states));
}

void note_gaps(PageWriter& out) {
    const Snapshot& snapshot = out.site.snapshot;
    std::vector<std::string>& unseen = out.page.unseen;
    unseen = snapshot.unseen;
    if (!snapshot.has_settings) {
        unseen.emplace_back("slurm.conf was not seen; its settings have Slurm's defaults here.");
    } else if (!snapshot.whole_config) {
        unseen.emplace_back(
            "Only part of slurm.conf was read; the rest has Slurm's defaults here.");
    }
    for (std::string& gap : out.hidden.sentences()) unseen.push_back(std::move(gap));
    if (out.cluster.partitions.empty() && !out.hidden.partitions) {
        unseen.emplace_back("The partitions were not seen.");
    }
    if (!out.site.has_qos && has_database(out.site)) {
        unseen.emplace_back(out.cluster.tree.empty() ? "The accounts and QOS were not seen."
                                                     : "The QOS were not seen.");
    }
    for (const Qos& qos : out.cluster.qos) {
        if (qos.defined || !out.site.has_qos) continue;
        unseen.push_back("The priority and limits of QOS " + qos.name + " were not seen.");
    }
    if (!out.site.has_limits && !out.cluster.tree.empty()) {
        unseen.emplace_back("The limits of accounts and users were not seen.");
    }
    if (!snapshot.has_pool_shares) unseen.emplace_back("The shares in pools were not seen.");
    if (!snapshot.has_tables) unseen.emplace_back("The rules in fairway.conf were not seen.");
}

/// Plain text, which may quote a file, with nothing left in it that Markdown would act on.
std::string as_prose(std::string_view text) {
    const bool plain = std::ranges::none_of(text, [](char letter) {
        return static_cast<unsigned char>(letter) < ' ' ||
               std::string_view{"`*_[]<>|\\&{}#~$@/"}.find(letter) != std::string_view::npos;
    });
    return plain ? std::string{text} : literal(text);
}

}  // namespace

Page describe_policy(const SiteView& site, const PrivateData& hidden) {
    const SiteView shown = without_private_data(site, hidden);
    PageWriter out{shown, hidden};
    const ReportTraits traits = report_traits(out.settings);
    out.page.title =
        "Job priority" + (out.cluster.name.empty() ? "" : " on " + literal(out.cluster.name));
    out.page.policy = runs_basic(site) ? "basic" : out.settings.parameters.policy;
    out.section("");
    describe_order(out);
    if (!runs_basic(site)) report_of(out.settings).describe(out);
    list_qos(out);
    list_partitions(out);
    describe_refunds(out);
    list_limits(out);
    out.section("Your own jobs");
    out.say(
        "`fairway queue` lists the waiting jobs in order, and `fairway why JOB` says why one "
        "stands where it does.{}",
        traits.groups != nullptr ? " `fairway groups` shows quotas and user priorities."
        : traits.adds_factors && usage_counts(site)
            ? " `fairway why --user NAME` explains your fair share, and `fairway forecast` "
              "shows when it recovers."
            : "");
    note_gaps(out);
    return std::move(out.page);
}

std::string as_markdown(const Page& page) {
    std::string text = "# " + page.title + "\n";
    for (const PageSection& section : page.sections) {
        if (!section.heading.empty()) text += "\n## " + section.heading + "\n";
        for (const std::string& block : section.blocks) text += "\n" + block + "\n";
    }
    if (!page.unseen.empty()) text += "\n## What this page leaves out\n\n";
    for (const std::string& sentence : page.unseen) text += "- " + as_prose(sentence) + "\n";
    return text;
}

}  // namespace fairway::page

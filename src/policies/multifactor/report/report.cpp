// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/multifactor/report/report.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "base/text.hpp"
#include "core/levels.hpp"
#include "engine/pools.hpp"

namespace fairway::multifactor {
namespace {

void add_weights(const Snapshot& snapshot, Gauges& gauges) {
    const Cluster& cluster = snapshot.cluster;
    const Weights& weights = cluster.settings.weights;
    const auto add = [&](const std::string& factor, const std::string& key, double weight) {
        if (!snapshot.knows("PriorityWeight" + key)) return;
        gauges.select({{"factor", factor}});
        gauges.add("weight", weight, "The PriorityWeight settings.");
    };
    add("age", "Age", weights.age);
    add("association", "Assoc", weights.association);
    add("fair_share", "Fairshare", weights.fair_share);
    add("size", "JobSize", weights.size);
    add("partition", "Partition", weights.partition);
    add("qos", "QOS", weights.qos);
    for (std::size_t at = 0; at < weights.tres.size(); ++at) {
        if (weights.tres[at] != 0) add("tres/" + cluster.tres[at], "TRES", weights.tres[at]);
    }
}

/// Under interleave, FairShare no longer tells what an association's jobs get.
void add_interleave(const Snapshot& snapshot, Gauges& gauges) {
    const PolicyRun run{snapshot};
    const Cluster& cluster = snapshot.cluster;
    std::map<std::pair<Index, Index>, std::pair<double, double>> ranges;
    for (const Job& job : jobs_to_rank(snapshot)) {
        if (job.state != JobState::eligible || job.association == no_index) continue;
        const double factor = fraction(run.score(job, snapshot.taken).terms.fair_share,
                                       snapshot.cluster.settings.weights.fair_share);
        auto& [worst, best] =
            ranges.try_emplace({job.association, cluster.pool_of(job.partition)}, factor, factor)
                .first->second;
        worst = std::min(worst, factor);
        best = std::max(best, factor);
    }
    for (const auto& [key, range] : ranges) {
        GaugeLabels labels = labels_of(cluster.names[key.first]);
        if (!cluster.pools.empty()) labels.emplace_back("pool", cluster.pools[key.second].name);
        gauges.select(std::move(labels));
        gauges.add("interleave_best_factor", range.second,
                   "The fair-share factor of the association's first eligible job.");
        gauges.add("interleave_worst_factor", range.first,
                   "The fair-share factor of the association's last eligible job.");
    }
}

ReportTraits traits(const Parameters& parameters) {
    static constexpr auto rules = std::to_array<LintRule>({
        {"first-come", Severity::note, "No weight at all: first come, first served"},
        {"fair-share-weight-zero", Severity::warning, "Fair share has no weight"},
        {"age-weight-zero", Severity::warning, "Waiting has no weight"},
        {"qos-weight-zero", Severity::warning, "QOS priorities with no weight"},
        {"partition-weight-zero", Severity::warning, "Partition priorities with no weight"},
        {"association-weight-zero", Severity::warning, "Association priorities with no weight"},
        {"size-weight-zero", Severity::warning, "PriorityFavorSmall with no weight"},
        {"weight-too-small", Severity::warning, "A weight that cannot tell its levels apart"},
        {"age-negligible", Severity::warning, "The longest wait is worth less than one rank"},
        {"fair-share-coarse", Severity::warning, "Far more ranks than fair share has points"},
        {"weights-overflow", Severity::warning, "Weights that add up past 2^32"},
    });

    return {.adds_factors = true,
            .reads_usage = true,
            .ranks_by_position = parameters.interleave,
            .lint_rules = rules};
}

std::optional<Prospect> predict(const PolicyRun& /*run*/, const Job& /*job*/) {
    return std::nullopt;
}

void measure(const Snapshot& snapshot, Gauges& gauges) {
    add_weights(snapshot, gauges);
    if (snapshot.cluster.settings.parameters.interleave && gauges.names_users &&
        snapshot.whole_tree && snapshot.whole_queue && shows_pools(snapshot) &&
        !gauges.hidden.jobs && !gauges.hidden.hides_accounts()) {
        add_interleave(snapshot, gauges);
    }
}

/// It reads only the lines of pools, so it cannot tell which words of the others are names.
std::optional<std::string> rename(PolicyTables& tables, std::string_view /*saved*/,
                                  SiteAliases& aliases) {
    if (std::ranges::none_of(tables.records, is_pool_line)) return std::nullopt;
    std::erase_if(tables.records, std::not_fn(is_pool_line));
    Cluster site{.tables = tables};
    site.settings.parameters.pools.emplace_back();
    check_pool_lines(site);
    for (Record& record : tables.records) {
        for (Assignment& given : record) {
            if (equal_ignoring_case(given.key, "Pool")) aliases.pools.replace(given.value);
            if (equal_ignoring_case(given.key, "Account")) aliases.accounts.replace(given.value);
            if (equal_ignoring_case(given.key, "User")) aliases.users.replace(given.value);
        }
    }
    return "";
}

}  // namespace

extern const PolicyReport report{traits, break_down, predict, describe, lint, measure, rename};

}  // namespace fairway::multifactor

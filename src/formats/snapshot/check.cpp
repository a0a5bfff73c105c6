// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "config/parameters.hpp"
#include "formats/snapshot/json.hpp"

namespace fairway {
namespace {

/// Far above any real usage or weight, and low enough that sums and products stay finite.
constexpr double largest_amount = 1e30;

class SnapshotChecker {
public:
    explicit SnapshotChecker(const Snapshot& snapshot)
        : snapshot_(snapshot), cluster_(snapshot.cluster) {}

    std::optional<std::string> run() {
        settings();
        pools();
        each("partitions", cluster_.partitions);
        each("qos", cluster_.qos);
        if (snapshot_.nodes) each("nodes", *snapshot_.nodes);
        if (snapshot_.reservations) each("reservations", *snapshot_.reservations);
        each("associations", cluster_.tree);
        each("jobs", snapshot_.jobs);
        return fault_;
    }

private:
    void each(std::string_view table, const auto& rows) {
        for (Index at = 0; at < rows.size() && !fault_; ++at) {
            check(rows[at], at);
            if (fault_) fault_ = fmt::format("{}[{}].{}", table, at, *fault_);
        }
    }

    void require(bool holds, std::string_view key, std::string_view rule) {
        if (!holds && !fault_) fault_ = fmt::format("{} {}", key, rule);
    }

    void position(Index at, std::size_t rows, std::string_view key) {
        require(at == no_index || at < rows, key, "is a position outside its table");
    }

    static bool inside(const std::vector<Index>& all, std::size_t rows) {
        return std::ranges::all_of(all, [&](Index at) { return at < rows; });
    }

    void amount(double number, std::string_view key) {
        require(number >= 0 && number <= largest_amount, key, "must be from 0 to 1e30");
    }

    template <typename Number>
    void by_tres(const std::vector<Number>& numbers, std::string_view key) {
        require(numbers.empty() || numbers.size() == cluster_.tres.size(), key,
                "must have one number for each name in 'tres'");
        if constexpr (std::is_floating_point_v<Number>) {
            for (const double number : numbers) amount(std::abs(number), key);
        }
    }

    void use(const LimitUsage& used) {
        by_tres(used.tres, "used.tres");
        by_tres(used.tres_mins, "used.tres_mins");
        by_tres(used.tres_run_mins, "used.tres_run_mins");
    }

    void settings() {
        require(cluster_.tres.size() > tres_index::billing, "tres", "must have at least 5 names");
        by_tres(cluster_.settings.weights.tres, "settings.weights.tres");
        for (const Record& record : cluster_.tables.records) {
            require(!record.empty(), "fairway_conf.records", "must not hold an empty record");
        }
        require(!snapshot_.reported || snapshot_.reported->rows.size() == cluster_.tree.size(),
                "reported", "must be given for all associations or for none");
        require(inside(snapshot_.implied, cluster_.tree.size()) &&
                    std::ranges::is_sorted(snapshot_.implied),
                "implied", "must hold positions in 'associations', in rising order");
        const QueueRules& rules = snapshot_.queue_rules;
        const std::size_t partitions = cluster_.partitions.size();
        require(inside(rules.preempt_within, cluster_.qos.size()), "queue_rules.preempt_within",
                "must hold positions in 'qos'");
        for (const std::vector<Index>& others : rules.shared_nodes) {
            require(rules.shared_nodes.size() == partitions && inside(others, partitions),
                    "queue_rules.shared_nodes", "must have positions in 'partitions' for each");
        }
        for (const auto& [at, used] : snapshot_.qos_use) {
            require(at < cluster_.qos.size(), "qos_use", "must have positions in 'qos' for keys");
            use(used);
        }
    }

    void pools() {
        const Parameters& parameters = cluster_.settings.parameters;
        std::string entries = "policy=" + parameters.policy;
        for (const PoolSetting& pool : parameters.pools) entries += ',' + written_pool(pool);
        const std::array<std::string_view, 1> policy{parameters.policy};
        require(parameters.pools.empty() ||
                    parse_parameters(entries, policy).parameters.pools == parameters.pools,
                "settings.parameters.pools", "must be pools that PriorityParameters can set");
        amount(cluster_.pool_usage.resolution, "pool_usage.resolution");
        for (const auto& [name, usage] : cluster_.pool_usage.by_pool) {
            require(usage.size() <= cluster_.tree.size(), "pool_usage.by_pool",
                    "must have at most one number for each association");
            for (const Usage each : usage) amount(each, "pool_usage.by_pool");
        }
    }

    void check(const Partition& row, Index /*at*/) {
        position(row.qos, cluster_.qos.size(), "qos");
        by_tres(row.tres, "tres");
        by_tres(row.billing_weights, "billing_weights");
    }

    void check(const Qos& row, Index /*at*/) {
        amount(row.usage_factor, "usage_factor");
        amount(row.usage_threshold.value_or(0), "usage_threshold");
        amount(row.limit_factor.value_or(0), "limit_factor");
    }

    void check(const Node& row, Index /*at*/) {
        by_tres(row.tres, "tres");
        by_tres(row.allocated, "allocated");
        require(inside(row.partitions, cluster_.partitions.size()) &&
                    std::ranges::is_sorted(row.partitions),
                "partitions", "must hold positions in 'partitions', in rising order");
    }

    void check(const Reservation& row, Index /*at*/) {
        by_tres(row.tres, "tres");
        position(row.partition, cluster_.partitions.size(), "partition");
    }

    void check(const Association& row, Index at) {
        if (at == 0) {
            require(row.parent == no_index && !row.is_user, "parent", "must be absent: it is root");
        } else {
            require(row.parent < at && !cluster_.tree[row.parent].is_user, "parent",
                    "must be the position of an earlier account");
        }
        amount(row.usage, "usage");
        if (snapshot_.association_use.contains(at)) use(snapshot_.association_use.at(at));
        if (!snapshot_.reported) return;
        const Standing& figures = snapshot_.reported->rows[at];
        require(!(figures.fair_share < 0 || figures.fair_share > 1 || figures.job_factor < 0 ||
                  figures.job_factor > 1),
                "reported", "must have factors from 0 to 1");
    }

    void check(const JobRecord& row, Index /*at*/) {
        position(row.job.association, cluster_.tree.size(), "association");
        position(row.job.partition, cluster_.partitions.size(), "partition");
        position(row.job.qos, cluster_.qos.size(), "qos");
        amount(std::abs(row.job.billing), "billing");
        by_tres(row.tres, "tres");
        require(!row.shape || row.shape->cpus_per_task > 0, "shape.cpus_per_task",
                "must be at least 1");
        require(row.pending() != row.placements.empty(), "placements",
                "must be given for a pending job, and for no other");
        for (const Placement& placement : row.placements) {
            position(placement.partition, cluster_.partitions.size(), "placements.partition");
            position(placement.qos, cluster_.qos.size(), "placements.qos");
            if (!placement.terms) continue;
            const ReportedTerms& terms = *placement.terms;
            for (const double points : {terms.age, terms.association, terms.fair_share, terms.size,
                                        terms.partition, terms.qos}) {
                amount(points, "placements.terms");
            }
            by_tres(terms.tres, "placements.terms.tres");
        }
    }

    const Snapshot& snapshot_;
    const Cluster& cluster_;
    std::optional<std::string> fault_;
};

}  // namespace

std::optional<std::string> snapshot_fault(const Snapshot& snapshot) {
    return SnapshotChecker{snapshot}.run();
}

}  // namespace fairway

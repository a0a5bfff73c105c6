// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/toy/rank/toy.hpp"

#include "engine/field.hpp"
#include "engine/policy.hpp"

namespace fairway::toy {
namespace {

class ToyRanking final : public Ranking {
public:
    explicit ToyRanking(ToyRules rules) : rules_(rules) {}

    [[nodiscard]] Score score(const Job& job, const JobContext&, Time) const override {
        return {.priority = as_priority(1 + rules_.points_per_cpu * job.cpus)};
    }

    [[nodiscard]] Explanation explain(const Cluster&, const Job& job, const JobContext& context,
                                      Time now) const override {
        const double points = rules_.points_per_cpu * job.cpus;
        return {.priority = score(job, context, now).priority,
                .figure = 1 + points,
                .terms = {{"base", 1, 1, 1, "every job has it"},
                          {"cpus", rules_.points_per_cpu, 1.0 * job.cpus, points,
                           "wide jobs gain more"}}};
    }

private:
    ToyRules rules_;
};

class ToyPolicy final : public Policy {
public:
    explicit ToyPolicy(ToyRules rules) : rules_(rules) {}

    [[nodiscard]] Traits traits() const override { return {}; }

    [[nodiscard]] std::shared_ptr<const Ranking> rank(const RankInput&) const override {
        return std::make_shared<ToyRanking>(rules_);
    }

private:
    ToyRules rules_;
};

}  // namespace

ToyRules parse_rules(const PolicyTables& tables) {
    ToyRules rules;
    for (const Record& record : tables.records) {
        for (const Assignment& given : record) {
            const Field field{tables.file, given};
            if (!field.is("PointsPerCPU")) field.refuse("policy=toy takes only PointsPerCPU");
            rules = {field.number(1e6), field.line()};
        }
    }
    return rules;
}

std::unique_ptr<Policy> make_policy(const Cluster& cluster) {
    return std::make_unique<ToyPolicy>(parse_rules(cluster.tables));
}

}  // namespace fairway::toy

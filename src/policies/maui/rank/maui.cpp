// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/rank/ranking.hpp"
#include "policies/maui/rank/windows.hpp"

namespace fairway::maui {
namespace {

class MauiPolicy final : public Policy {
public:
    explicit MauiPolicy(Rules rules)
        : rules_(std::make_shared<const Rules>(std::move(rules))),
          history_(rules_->windows),
          charged_(rules_->windows) {
        history_.add(rules_->history);
    }

    [[nodiscard]] Traits traits() const override {
        // A group's name is known only once a cycle has seen one of its jobs.
        const bool reads_groups = rules_->credentials[Kind::group].entries().size() > 1;
        return {.reads_queue = true,
                .follows_queue = reads_groups || rules_->weight(Factor::bypass) != 0 ||
                                 rules_->weight(Factor::user_processors) != 0 ||
                                 rules_->weight(Factor::user_jobs) != 0,
                .keeps_usage = rules_->windows.metric != Metric::none,
                .reads_group_names = true};
    }

    [[nodiscard]] std::shared_ptr<const Ranking> rank(const RankInput& input) const override {
        charged_.set_present(input.now);
        const UsedShares shares{charged_.sums(input.now), history_.sums(input.now)};
        auto ranking = std::make_shared<const FormulaRanking>(rules_, shares, bypasses_, input);
        bypasses_ = ranking->bypasses();
        return ranking;
    }

    void charge(const Cluster& cluster, const Job& job, Time from, Time until) override {
        if (rules_->windows.metric == Metric::none) return;
        charged_.charge(payers_of(cluster, job), rate_of(cluster, job), from, until);
    }

    void refund(const Cluster& cluster, const Job& job, Time from, Time until,
                double fraction) override {
        charged_.refund(payers_of(cluster, job), rate_of(cluster, job) * fraction, from, until);
    }

    [[nodiscard]] std::string save() const override { return save_windows(charged_.contents()); }

    void restore(std::string_view saved) override {
        Windows restored{rules_->windows};
        restored.add(parse_saved_windows(saved));
        charged_ = std::move(restored);
    }

private:
    [[nodiscard]] ByKind<std::string> payers_of(const Cluster& cluster, const Job& job) const {
        ByKind<std::string> names = names_of(cluster, job);
        JobEntries entries{};
        for (const KindName& kind : kinds) {
            entries[kind.id] = &rules_->credentials[kind.id].find(names[kind.id]);
        }
        const Index qos = resolve_qos(*rules_, entries, requested_qos(*rules_, names[Kind::qos]));
        names[Kind::qos] = rules_->credentials[Kind::qos][qos].name;
        return names;
    }

    [[nodiscard]] double rate_of(const Cluster& cluster, const Job& job) const {
        return rules_->windows.metric == Metric::equivalent_seconds
                   ? processor_equivalents(job, cluster.capacity)
                   : job.cpus;
    }

    std::shared_ptr<const Rules> rules_;
    /// From fairway.conf. It is never saved, so it cannot be counted twice.
    Windows history_;
    /// Only `rank` is told the time and shown the queue, which these two must follow.
    mutable Windows charged_;
    mutable Bypasses bypasses_;
};

}  // namespace

std::unique_ptr<Policy> make_policy(const Cluster& cluster) {
    return std::make_unique<MauiPolicy>(parse_rules(cluster.tables));
}

}  // namespace fairway::maui

// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/policy.hpp"
#include "policies/htcondor/rank/negotiation.hpp"

namespace fairway::htcondor {
namespace {

/// By `Tier`.
constexpr std::array tier_meanings{
    "within its group's allocation",
    "regrouped, where user priority alone counts",
    "beyond its group's allocation, on surplus",
    "beyond a quota or a ceiling, behind all other jobs",
};

std::string group_note(const Group& group, const GroupFigures& figures) {
    return fmt::format(
        "{} {:.0f} CPUs, of an allocation of {:.1f} and a quota of {:.1f}, with a demand of "
        "{:.0f}{}.",
        group.parent == no_index ? "It is in no group, and such jobs hold"
                                 : fmt::format("Its group {} holds", group.name),
        figures.in_use, figures.allocation, figures.quota, figures.demand,
        group.accepts_surplus || group.autoregroup ? "" : "; the group accepts no surplus");
}

std::string submitter_note(const Submitter& submitter) {
    return fmt::format(
        "Its user holds {:.0f} CPUs{}{}, and has effective priority {:.2f}: real priority {:.2f} "
        "times factor {}. Lower is better.",
        submitter.in_use,
        submitter.floor > 0 ? fmt::format(", with a floor of {}", submitter.floor) : "",
        std::isfinite(submitter.ceiling) ? fmt::format(", with a ceiling of {}", submitter.ceiling)
                                         : "",
        submitter.effective_priority(), submitter.real_priority, submitter.factor);
}

class NegotiatedOrder final : public Ranking {
public:
    NegotiatedOrder(std::shared_ptr<const Config> config, const RankInput& input)
        : config_(std::move(config)) {
        dry_run::Backlogs backlogs = backlogs_of(input.jobs, dry_run::Blocked::left_out);
        pool_ = survey(*config_, input.cluster, backlogs);
        tier_ends_ = negotiate(*config_, pool_, backlogs);
        order_ = backlogs.order([&] {
            dry_run::Backlogs all = backlogs_of(input.jobs, dry_run::Blocked::included);
            negotiate(*config_, survey(*config_, input.cluster, all), all);
            return all;
        });
        for (Index group = 0; group < pool_.groups.size(); ++group) {
            entrances_.push_back(entrance(group));
        }
        for (Index at = 0; at < pool_.submitters.size(); ++at) {
            submitter_places_.set(pool_.submitters[at].association, at);
        }
    }

    [[nodiscard]] Score score(const Job& job, const JobContext& /*context*/,
                              Time /*now*/) const override {
        return {.priority = top_priority - std::min(position_of(job), top_priority - 1)};
    }

    [[nodiscard]] Explanation explain(const Cluster& cluster, const Job& job,
                                      const JobContext& context, Time now) const override {
        const Index position = position_of(job);
        const double ahead = position;
        Explanation result{.priority = score(job, context, now).priority,
                           .figure = top_priority - ahead};
        result.terms = {{"top", top_priority, 1, top_priority, "the priority of the first job",
                         TermKind::offset},
                        {"position", -1, ahead, 0 - ahead, position_cause(job, position)}};
        if (const char* const note = order_.why_aside(job)) result.notes.emplace_back(note);

        const Index place =
            job.association == no_index ? no_index : submitter_places_.find(job.association);
        const Submitter submitter =
            place != no_index
                ? pool_.submitters[place]
                : submitter_in(*config_, cluster, job.association, pool_.group_of(job.association));
        result.notes.push_back(
            group_note(config_->groups[submitter.group], pool_.groups[submitter.group]));
        result.notes.push_back(submitter_note(submitter));
        if (job.nice != 0) {
            result.notes.emplace_back("Its nice value orders it among its user's own jobs only.");
        }
        return result;
    }

private:
    /// The bottom of the tier that the group's next job would be in.
    [[nodiscard]] Index entrance(Index at) const {
        const Group& group = config_->groups[at];
        const GroupFigures& figures = pool_.groups[at];
        Tier tier = group.autoregroup ? Tier::regroup : Tier::overflow;
        if (figures.in_use < whole_cpus(figures.quota) && !(at == 0 && group.autoregroup)) {
            tier = Tier::allocation;
        } else if (!group.autoregroup && !group.accepts_surplus) {
            return order_.count;
        }
        const Index end = tier_ends_[static_cast<std::size_t>(tier)];
        return end == 0 ? 0 : order_.position_of_eligible(end - 1);
    }

    /// Slurm starts the older of two jobs with one priority, so a newcomer can share a position.
    [[nodiscard]] Index position_of(const Job& job) const {
        const Index position = order_.position(job);
        if (position < order_.count || job.state != JobState::eligible) return position;
        return entrances_[pool_.group_of(job.association)];
    }

    [[nodiscard]] std::string position_cause(const Job& job, Index position) const {
        std::string cause = fmt::format("{} of {} jobs rank ahead of it", position, order_.count);
        if (order_.why_aside(job) != nullptr) return cause;
        const auto end = std::ranges::upper_bound(tier_ends_, order_.eligible_ahead(position));
        const auto tier = static_cast<std::size_t>(end - tier_ends_.begin());
        return fmt::format("{}; it is in tier {}, {}", cause, tier + 1, tier_meanings[tier]);
    }

    std::shared_ptr<const Config> config_;
    Pool pool_;
    dry_run::IndexMap submitter_places_;
    TierEnds tier_ends_{};
    dry_run::Positions order_;
    /// By group, the position of a job whose user had none at the ranking.
    std::vector<Index> entrances_;
};

class NegotiatorPolicy final : public Policy {
public:
    explicit NegotiatorPolicy(Config config)
        : config_(std::make_shared<const Config>(std::move(config))) {}

    [[nodiscard]] Traits traits() const override {
        return {.reads_queue = true, .follows_queue = true};
    }

    [[nodiscard]] std::shared_ptr<const Ranking> rank(const RankInput& input) const override {
        return std::make_shared<NegotiatedOrder>(config_, input);
    }

private:
    std::shared_ptr<const Config> config_;
};

}  // namespace

std::unique_ptr<Policy> make_policy(const Cluster& cluster) {
    return std::make_unique<NegotiatorPolicy>(parse_config(cluster.tables));
}

}  // namespace fairway::htcondor

// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/multifactor/rank/multifactor.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/duration.hpp"
#include "engine/pools.hpp"

namespace fairway::multifactor {
namespace {

class MultifactorPolicy final : public Policy {
public:
    explicit MultifactorPolicy(bool interleave) : interleave_(interleave) {}

    [[nodiscard]] Traits traits() const override {
        return {.adds_factors = true, .reads_queue = interleave_, .follows_queue = interleave_};
    }

    [[nodiscard]] std::shared_ptr<const Ranking> rank(const RankInput& input) const override {
        if (interleave_) return interleaved(input);
        return std::make_shared<FactorSum>(input.cluster.settings);
    }

private:
    bool interleave_;
};

std::string age_cause(const Job& job, const Settings& settings, Time now) {
    if (job.accrue == no_time || job.accrue > now) return "it is not gaining age";
    return fmt::format("it has waited {}; age counts up to {}", in_words(now - job.accrue),
                       in_words(settings.max_age));
}

std::string size_cause(const Job& job, const JobContext& context, const Settings& settings) {
    return fmt::format("{} of {} nodes and {} of {} CPUs{}; {} jobs gain more", job.nodes,
                       context.cluster_nodes, job.cpus, context.cluster_cpus,
                       settings.flags.small_relative_to_time ? ", over its time limit" : "",
                       settings.favor_small ? "smaller" : "larger");
}

std::string rating_cause(std::string_view subject, Rating rating, bool normalise) {
    if (!normalise || rating.raw == 0)
        return fmt::format("{} has priority {}", subject, rating.raw);
    return fmt::format("{} has priority {}, and the highest is {:.0f}", subject, rating.raw,
                       rating.raw / rating.normalised);
}

}  // namespace

FactorSum::FactorSum(Settings settings) : settings_(std::move(settings)) {
    std::vector<double>& weights = settings_.weights.tres;
    while (!weights.empty() && weights.back() == 0) weights.pop_back();
}

Score FactorSum::score(const Job& job, const JobContext& context, Time now) const {
    Score result{.terms = weighted_terms(job, context, settings_, now)};
    result.priority = as_priority(result.terms.sum());
    return result;
}

std::uint32_t FactorSum::rescore(const Score& own, const Job& job, const JobContext& context,
                                 Time /*now*/) const {
    Terms terms = own.terms;
    terms.fair_share = settings_.weights.fair_share * context.fair_share;
    weigh_choice(terms, job, context, settings_);
    return as_priority(terms.sum());
}

Explanation FactorSum::explain(const Cluster& cluster, const Job& job, const JobContext& context,
                               Time now) const {
    const auto [priority, terms] = FactorSum::score(job, context, now);
    Explanation result{.priority = priority, .figure = terms.sum()};
    const auto add = [&](TermKind kind, std::string name, double weight, double points,
                         std::string cause) {
        if (weight == 0) return;
        result.terms.push_back(
            {std::move(name), weight, points / weight, points, std::move(cause), kind});
    };
    const Weights& weights = settings_.weights;
    const PriorityFlags& flags = settings_.flags;

    add(TermKind::age, "age", weights.age, terms.age, age_cause(job, settings_, now));
    add(TermKind::association, "association", weights.association, terms.association,
        rating_cause("its association", context.association, flags.normalise_association));
    add(TermKind::fair_share, "fair share", weights.fair_share, terms.fair_share,
        fmt::format("its association has FairShare {:.6f}{}", context.fair_share,
                    in_pool(cluster, context.pool)));
    add(TermKind::size, "size", weights.size, terms.size, size_cause(job, context, settings_));
    add(TermKind::partition, "partition", weights.partition, terms.partition,
        rating_cause("its partition", context.partition, flags.normalise_partition));
    add(TermKind::qos, "qos", weights.qos, terms.qos,
        rating_cause("its QOS", context.qos, flags.normalise_qos));
    for (std::size_t at = 0; at < weights.tres.size() && at < job.tres.size(); ++at) {
        const bool compared = flags.normalise_tres && at < context.partition_tres.size();
        add(TermKind::tres, "tres " + cluster.tres[at], weights.tres[at],
            weights.tres[at] * tres_factor(job, context, settings_, at),
            compared ? fmt::format("it asks for {} of its partition's {}", job.tres[at],
                                   context.partition_tres[at])
                     : fmt::format("it asks for {}", job.tres[at]));
    }
    if (job.site != 0) add(TermKind::other, "site", 1, terms.site, "set by the site");
    if (job.nice != 0)
        add(TermKind::other, "nice", -1, -terms.nice,
            fmt::format("its nice value is {}", job.nice));

    if (result.figure < lowest_priority || result.figure > highest_priority) {
        result.notes.push_back(
            fmt::format("The terms add up to {:.0f}, but a priority stays within {} and {}.",
                        result.figure, lowest_priority, highest_priority));
    }
    return result;
}

std::unique_ptr<Policy> make_policy(const Cluster& cluster) {
    check_pool_lines(cluster);
    return std::make_unique<MultifactorPolicy>(cluster.settings.parameters.interleave);
}

}  // namespace fairway::multifactor

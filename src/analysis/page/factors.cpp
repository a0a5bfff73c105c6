// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <limits>

#include "analysis/page/writer.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"
#include "core/factors.hpp"
#include "report/factor_ranges.hpp"
#include "rules/in_force.hpp"

namespace fairway::page {
namespace {

constexpr std::string_view tres_prefix = "tres ";

std::string title_of(const FactorRange& range) {
    if (range.name == "qos") return "QOS";
    if (range.name.starts_with(tres_prefix)) {
        return "Resource " + literal(range.name.substr(tres_prefix.size()));
    }
    return static_cast<char>(range.name.front() - 'a' + 'A') + range.name.substr(1);
}

std::string reward_of(const FactorRange& range, const Settings& settings) {
    const PriorityFlags& flags = settings.flags;
    if (range.name == "fair share") {
        return settings.parameters.interleave ? "An early turn, by shares, usage and work queued"
                                              : "Having used little of your share lately";
    }
    if (range.name == "age") {
        return fmt::format("Waiting, for up to {}; time {}", in_words(settings.max_age),
                           flags.accrue_always ? "held or on a dependency counts too"
                                               : "held or on a dependency does not count");
    }
    if (range.name == "size") {
        return fmt::format("{} nodes and CPUs{}", settings.favor_small ? "Fewer" : "More",
                           flags.small_relative_to_time ? " for each minute of time limit" : "");
    }
    if (range.name.starts_with(tres_prefix)) {
        return flags.normalise_tres ? "The part of the partition's total that the job asks for"
                                    : in_figures(range.weight) + " points for each one asked for";
    }
    if (range.name == "association") return "The priority given to your account, or to you in it";
    return fmt::format("The priority of the job's {}", range.name == "qos" ? "QOS" : "partition");
}

/// The least difference between two unequal values; 0 if there are no two.
double least_step(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    double step = values.size() < 2 ? 0 : std::numeric_limits<double>::infinity();
    for (std::size_t at = 1; at < values.size(); ++at) {
        step = std::min(step, values[at] - values[at - 1]);
    }
    return step;
}

/// `points` is what each QOS or each partition gives; empty if they were not seen.
void describe_tier(Writer& out, const FactorRange& range, const std::vector<double>& points) {
    const std::string_view kind = range.name == "qos" ? "QOS" : "partition";
    const double others = total_points(out.page.factors) - range.points;
    if (points.empty() && range.points > others && others > 0) {
        out.say(
            "The {0} can be a strict tier: all other factors together give at most {1} points, "
            "so a job goes first whenever the priority of its {0} leads by more than {2} of "
            "the highest.",
            kind, in_figures(others), percent(others / range.points));
    }
    const double step = least_step(points);
    if (step <= others) return;
    out.page.strict_tiers.push_back(range.name);
    out.say(
        "The {0} is a strict tier. One step gives at least {1} points and all other factors "
        "together at most {2}, so a job in a higher {0} always goes ahead of one in a lower. "
        "The other factors order the jobs within each, and only a nice value can cross over.",
        kind, in_figures(step), in_figures(others));
}

/// Prices points in waiting and in fair share.
class Exchange {
public:
    explicit Exchange(Writer& out)
        : out_(&out),
          weights_(weights_in_force(out.site)),
          by_rank_(out.settings.flags.algorithm == Algorithm::fair_tree &&
                   !out.settings.parameters.interleave),
          users_(by_rank_ ? ranked_users(out.site) : 0) {}

    void price_waiting() const {
        const Settings& settings = out_->settings;
        if (weights_.age == 0 || settings.max_age <= Seconds{0}) return;
        const Seconds day = std::chrono::days{1};
        if (settings.max_age > day)
            price("day of waiting", "A day of waiting", points_after(day), false);
        price("longest wait", "The longest wait that counts, " + in_words(settings.max_age) + ",",
              weights_.age, false);
        if (weights_.fair_share == 0) return;
        if (users_ > 0) {
            price("rank", "One rank of fair share",
                  static_cast<double>(weights_.fair_share) / users_, true, false);
        } else {
            price("tenth of fair share", "A tenth of the range of fair share",
                  weights_.fair_share / 10.0, true, false);
        }
    }

    /// `subject` starts the sentence.
    void price(const std::string& of, const std::string& subject, double points,
               bool in_waiting = true, bool in_share = true) const {
        if (!(points > 0)) return;
        const auto add = [&](std::string in, double value, const std::string& worth) {
            out_->page.rates.push_back(
                {of, std::move(in), value,
                 fmt::format("{} is worth {} ({} points).", subject, worth, in_figures(points))});
        };
        if (in_share && weights_.fair_share > 0) {
            const double part = points / weights_.fair_share;
            add(users_ > 0 ? "ranks" : "fair share", users_ > 0 ? part * users_ : part,
                share_worth(part));
        }
        if (in_waiting && weights_.age > 0) {
            const double seconds = points / weights_.age * in_seconds(out_->settings.max_age);
            add("seconds of waiting", seconds,
                points > weights_.age ? "more than any wait"
                                      : span_in_words(seconds) + " of waiting");
        }
    }

private:
    [[nodiscard]] double points_after(Seconds wait) const {
        const Time start = from_epoch(1);
        return weights_.age * age_factor({.accrue = start}, out_->settings, start + wait);
    }

    [[nodiscard]] std::string share_worth(double part) const {
        if (part > 1) return "more than any difference in fair share";
        if (users_ > 0) {
            const std::string ranks = in_figures(part * users_);
            return ranks + (ranks == "1" ? " rank" : " ranks");
        }
        if (out_->settings.parameters.interleave) {
            return "moving up past " + percent(part) + " of the waiting jobs";
        }
        return by_rank_ ? "moving up past " + percent(part) + " of the users"
                        : in_figures(part) + " of FairShare";
    }

    Writer* out_;
    Weights weights_;
    bool by_rank_;
    std::uint32_t users_;
};

void price_factors(Writer& out, const Points& points) {
    const Exchange exchange{out};
    exchange.price_waiting();
    const auto price_step = [&](const std::string& kind, const std::vector<double>& values) {
        exchange.price(kind + " step", "The least step from one " + kind + " to a higher",
                       least_step(values));
    };
    if (out.site.has_qos) price_step("QOS", points.qos);
    price_step("partition", points.partitions);

    const Capacity& capacity = out.cluster.capacity;
    if (capacity.nodes > 0 && !out.settings.flags.small_relative_to_time) {
        const JobContext whole{.cluster_nodes = capacity.nodes, .cluster_cpus = capacity.cpus};
        Settings favouring_large = out.settings;
        favouring_large.favor_small = false;
        const double node = size_factor({.cpus = capacity.cpus / capacity.nodes, .nodes = 1}, whole,
                                        favouring_large);
        exchange.price("node",
                       out.settings.favor_small ? "One whole node less" : "One whole node more",
                       node * out.settings.weights.size);
    }
    out.list_rates();
}

}  // namespace

Points points_of(const Cluster& cluster) {
    const Standings none;
    const JobContexts contexts{cluster, none};
    const auto terms = [&](const Job& job) {
        return weighted_terms(job, contexts(job), cluster.settings, no_time);
    };
    Points points;
    for (Index at = 0; at < cluster.qos.size(); ++at) points.qos.push_back(terms({.qos = at}).qos);
    for (Index at = 0; at < cluster.partitions.size(); ++at) {
        points.partitions.push_back(terms({.partition = at}).partition);
    }
    return points;
}

void describe_factors(Writer& out) {
    std::vector<FactorRange>& factors = out.page.factors;
    factors = factor_ranges(out.site);
    std::stable_sort(factors.begin(), factors.end(), [](const auto& left, const auto& right) {
        return left.points > right.points;
    });
    out.section("What makes up a priority");
    if (factors.empty()) {
        out.say("No factor counts here, so jobs start in the order in which they were submitted.");
        return;
    }
    out.say("A priority is the sum of these points, less the job's `--nice` value.{}",
            out.settings.flags.increase_only ? " It never falls while the job waits." : "");
    std::vector<Row> rows;
    rows.reserve(factors.size());
    for (const FactorRange& range : factors) {
        rows.push_back({title_of(range), in_figures(range.points),
                        percent(range.points / total_points(factors)),
                        reward_of(range, out.settings)});
    }
    out.table({"Factor", "Most points", "Part", "What earns them"}, rows);
    const Weights weights = weights_in_force(out.site);
    if (weights.age == 0) out.say("Waiting does not raise a job's priority.");
    if (weights.fair_share == 0) out.say("Past usage does not change a job's priority.");

    const Points points = points_of(out.cluster);
    for (const FactorRange& range : factors) {
        if (range.name == "partition") describe_tier(out, range, points.partitions);
        if (range.name != "qos") continue;
        describe_tier(out, range, out.site.has_qos ? points.qos : std::vector<double>{});
    }
    price_factors(out, points);
}

}  // namespace fairway::page

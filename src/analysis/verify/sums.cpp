// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/verify/sums.hpp"

#include "core/fair_share.hpp"

namespace fairway::verify {
namespace {

void add_once(std::vector<std::uint32_t>& counts, std::uint64_t count) {
    if (count > 0 && std::ranges::find(counts, count) == counts.end())
        counts.push_back(static_cast<std::uint32_t>(count));
}

bool is_whole(double term) {
    return term == std::round(term);
}

bool has_whole_terms(const JobRecord& job) {
    return std::ranges::all_of(job.placements, [&](const Placement& placement) {
        const ReportedTerms none;
        const ReportedTerms& terms = placement.terms ? *placement.terms : none;
        return std::ranges::all_of(
            std::initializer_list<double>{terms.age, terms.association, terms.fair_share,
                                          terms.size, terms.partition, terms.qos},
            is_whole);
    });
}

Range scaled(Range range, double weight) {
    return {range.low * weight, range.high * weight};
}

}  // namespace

SumFinder::SumFinder(const Evidence& evidence, const Figures& figures, const Ranker& ranker)
    : evidence_(&evidence),
      figures_(&figures),
      ranker_(&ranker),
      is_printed_(evidence.is_rounded || !evidence.snapshot.reported),
      is_in_points_(is_printed_ && std::ranges::all_of(evidence.snapshot.jobs, has_whole_terms)) {
    const Snapshot& snapshot = evidence.snapshot;
    if (!snapshot.nodes) return;
    for (const Node& node : *snapshot.nodes) {
        add_once(core_sizes_, node.threads_per_core);
        add_once(node_sizes_, node.tres[tres_index::cpu]);
    }
}

double SumFinder::term_error(double weight) const {
    if (!is_printed_) return term_tolerance;
    // sprio prints a factor with seven decimals, and the terms are then fitted to their sum.
    return std::max(std::min(weight * 1e-7, 1.0), is_in_points_ ? 0.5 : 0) + 2e-4;
}

double SumFinder::sum_error() const {
    const std::size_t terms = 6 + evidence_->settings.weights.tres.size();
    return term_error(0) * static_cast<double>(terms);
}

bool SumFinder::shows(double term, Range value, double weight) const {
    return Range::around(term, term_error(weight) + std::abs(term) * 1e-11).meets(value);
}

/// Once the scheduler has tried a job, its size counts the CPUs that it would have got. Both
/// plugins read that count, and no reply shows it.
std::vector<Factor> SumFinder::size_terms(const JobRecord& record,
                                          const ReportedTerms* shown) const {
    const Settings& settings = evidence_->settings;
    if (settings.weights.size == 0) return {{{0, 0}}};
    Job job = record.view();
    std::vector<std::uint32_t> counts{job.cpus};
    add_once(counts, std::max(job.cpus, job.nodes));
    if (record.shape) add_once(counts, record.shape->cpus);
    if (!record.tres.empty()) add_once(counts, record.tres[tres_index::cpu]);
    const auto& partitions = evidence_->cluster.partitions;
    const bool takes_nodes = evidence_->snapshot.setting("SelectType").ends_with("linear") ||
                             (record.shape && record.shape->sharing != Sharing::usual) ||
                             (job.partition != no_index && partitions[job.partition].exclusive);
    for (const std::uint64_t size : core_sizes_) {
        add_once(counts, (job.cpus + size - 1) / size * size);
        add_once(counts, job.cpus * size);
    }
    for (const std::uint64_t size : node_sizes_) {
        if (takes_nodes) add_once(counts, job.nodes * size);
    }

    // A job without a time limit has that of whichever of its partitions was tried last.
    std::vector<Seconds> limits{job.time_limit};
    for (const Placement& placement : record.placements) {
        if (placement.partition != no_index)
            limits.push_back(partitions[placement.partition].max_time);
    }
    if (!settings.flags.small_relative_to_time ||
        (job.time_limit > Seconds{0} && std::ranges::count(limits, job.time_limit) == 1)) {
        limits.resize(1);
    }

    const JobContext context = ranker_->context(job);
    const auto term = [&](std::uint32_t cpus) {
        job.cpus = cpus;
        return settings.weights.size * size_factor(job, context, settings);
    };
    if (shown != nullptr && !is_in_points_) {
        // An exact term tells the count.
        std::uint32_t low = counts[0];
        for (std::uint32_t high = context.cluster_cpus; low < high;) {
            const std::uint32_t middle = low + (high - low) / 2;
            const double beyond = (term(middle) - shown->size) * (settings.favor_small ? -1 : 1);
            if (beyond < -term_error(settings.weights.size)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        add_once(counts, low);
    }
    std::vector<Factor> terms;
    for (const Seconds limit : limits) {
        job.time_limit = limit;
        for (const std::uint32_t cpus : counts) terms.push_back({Range::around(term(cpus), 0)});
    }
    if (evidence_->may_be_stock && settings.favor_small && !settings.flags.small_relative_to_time &&
        (counts[0] > context.cluster_cpus || job.nodes > context.cluster_nodes)) {
        terms.push_back({Range::around(settings.weights.size, 0), Cause::wrapped_size});
    }
    return terms;
}

/// A listed QOS of priority 0 has the term of whichever was tried last.
std::vector<double> SumFinder::qos_terms(const JobRecord& record,
                                         const Placement& placement) const {
    const auto term = [&](const Placement& choice) {
        return ranker_->score(record.view(choice), no_time).terms.qos;
    };
    std::vector<double> terms{term(placement)};
    for (const Placement& other : record.placements) {
        if (terms[0] == 0 && other.qos != placement.qos) terms.push_back(term(other));
    }
    return terms;
}

std::optional<Difference> SumFinder::odd_plain_term(const Job& job,
                                                    const ReportedTerms& shown) const {
    const Terms ours = ranker_->score(job, no_time).terms;
    std::optional<Difference> odd;
    const auto check = [&](std::string_view name, double term, double value, double weight) {
        if (!odd && !shows(term, {value, value}, weight))
            odd = Difference{.figure = name, .controller = term, .fairway = value};
    };
    const Settings& settings = evidence_->settings;
    check("ASSOC", shown.association, ours.association, settings.weights.association);
    check("PARTITION", shown.partition, ours.partition, settings.weights.partition);
    for (std::size_t at = 0; at < std::min(shown.tres.size(), settings.weights.tres.size()); ++at) {
        check("TRES", shown.tres[at],
              settings.weights.tres[at] * tres_factor(job, ranker_->context(job), settings, at), 0);
    }
    return odd;
}

std::vector<Sum> SumFinder::sums(const JobRecord& job, const Placement& placement,
                                 const ReportedTerms* shown,
                                 std::span<const Factor> factors) const {
    Terms plain = ranker_->score(job.view(placement), no_time).terms;
    plain.age = plain.fair_share = plain.size = plain.qos = 0;
    const bool shows_plain = shown == nullptr || !odd_plain_term(job.view(placement), *shown);
    const std::vector<Factor> sizes = size_terms(job, shown);
    const Settings& settings = evidence_->settings;
    const Weights& weights = settings.weights;
    // Stock reaches these two kinds of size by other steps, which can differ in the last bit.
    const bool is_plain_whole = is_whole(plain.association) && is_whole(plain.partition) &&
                                plain.tres == 0 &&
                                (settings.weights.size == 0 ||
                                 !(settings.favor_small || settings.flags.small_relative_to_time));
    std::vector<Sum> result;
    for (const double qos : qos_terms(job, placement)) {
        for (const Factor& size : sizes) {
            for (const Factor& factor : factors) {
                Range fair_share = scaled(factor.value, settings.weights.fair_share);
                Sum sum{.cause = size.cause ? size.cause : factor.cause};
                if (shown != nullptr) {
                    sum.is_shown = shows_plain && shows(shown->qos, {qos, qos}, weights.qos) &&
                                   shows(shown->size, size.value, weights.size) &&
                                   shows(shown->fair_share, fair_share, weights.fair_share);
                    fair_share = fair_share.within(
                        Range::around(shown->fair_share, term_error(weights.fair_share)));
                }
                const double rest = plain.sum() + qos + size.value.low;
                sum.points = {rest + fair_share.low, rest + fair_share.high};
                sum.is_whole = is_plain_whole && is_whole(qos) && is_whole(size.value.low) &&
                               is_whole(fair_share.low) && fair_share.low == fair_share.high;
                result.push_back(sum);
            }
        }
    }
    return result;
}

std::optional<Difference> SumFinder::odd_term(const JobRecord& job, const Placement& placement,
                                              std::span<const Factor> factors) const {
    const ReportedTerms& shown = *placement.terms;
    const Terms ours = ranker_->score(job.view(placement), no_time).terms;
    const auto lacks = [&](double term, std::span<const Factor> values, double scale,
                           double weight) {
        return std::ranges::none_of(values, [&](const Factor& each) {
            return shows(term, scaled(each.value, scale), weight);
        });
    };
    const Weights& weights = evidence_->settings.weights;
    if (lacks(shown.fair_share, factors, weights.fair_share, weights.fair_share)) {
        return Difference{
            .figure = "FAIRSHARE", .controller = shown.fair_share, .fairway = ours.fair_share};
    }
    if (lacks(shown.size, size_terms(job, &shown), 1, weights.size))
        return Difference{.figure = "JOBSIZE", .controller = shown.size, .fairway = ours.size};
    if (std::ranges::none_of(qos_terms(job, placement), [&](double term) {
            return shows(shown.qos, {term, term}, weights.qos);
        })) {
        return Difference{.figure = "QOS", .controller = shown.qos, .fairway = ours.qos};
    }
    return odd_plain_term(job.view(placement), shown);
}

std::span<const Factor> SumFinder::factors_of_other_cycle(Index association) {
    // Each costs two passes over the tree.
    constexpr std::size_t most_associations = 200;
    constexpr double most_ranks = 200;
    const Evidence& evidence = *evidence_;
    const bool is_busy = figures_->has_drifted || evidence.being_charged[0] > 0;
    if (const auto found = other_cycle_.find(association); found != other_cycle_.end())
        return found->second;
    if (!is_busy || association == no_index || !evidence.snapshot.whole_tree ||
        other_cycle_.size() == most_associations) {
        return {};
    }
    Range range{HUGE_VAL, 0};
    const auto cover = [&](Range value) {
        range = {std::min(range.low, value.low), std::max(range.high, value.high)};
    };
    for (const Factor& factor : figures_->factors[association]) cover(factor.value);
    const Usage charged = std::min(evidence.most_charged, 1e30);
    for (const Usage change : {charged, -std::min(charged, evidence.tree[association].usage)}) {
        ShareTree tree = evidence.tree;
        add_usage(tree, association, change);
        cover(Range::around(fair_share(tree, evidence.settings).rows[association].job_factor, 0));
    }
    std::vector<Factor>& factors = other_cycle_[association];
    if (evidence.settings.flags.algorithm != Algorithm::fair_tree) {
        return factors = {{range, Cause::cycle_while_reading}};
    }
    const double users = figures_->standings.users;
    const double best = std::round(range.high * users);
    for (int below = 0; below < most_ranks && best - below >= std::round(range.low * users);
         ++below)
        factors.push_back({Range::around((best - below) / users, 0), Cause::cycle_while_reading});
    return factors;
}

}  // namespace fairway::verify

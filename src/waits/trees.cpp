// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/trees.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <random>

#include "waits/binned.hpp"

namespace fairway::waits {
namespace {

constexpr std::size_t trees_per_style = 45;
constexpr double learning_rate = 0.14;
constexpr std::size_t most_drawn = 3500;
constexpr std::int64_t fewest_in_leaf = 25;
/// Each tree may use one input in so many, and each fork one threshold in so many.
constexpr unsigned input_odds = 4;
constexpr std::size_t threshold_odds = 4;
/// A lesson weighs more by this power of its predicted value. Errors are felt in hours, and on a
/// logarithm alone a minute's error in a short wait would count like a day's in a long one.
constexpr float weight_power = 0.2F;

/// One way to boost. A history has only a few hundred jams and bursts, and any one way learns their
/// accidents. Different ways learn different ones, so a forest is the mean of three.
struct Style {
    /// It starts from the first guess times this. The mean over a forest's styles is 1.
    float lean = 0;
    /// No fork may shorten the wait for more of an input that lengthens waits.
    bool is_monotone = false;
    /// A leaf follows the mean pull of its lessons, and not the quantile of their errors. That
    /// quantile hardly moves where most jobs start at once, but it suits the thin tail of a bound.
    bool follows_pull = false;
};

constexpr std::array median_styles{Style{.lean = 1.5F, .follows_pull = true},
                                   Style{.is_monotone = true, .follows_pull = true},
                                   Style{.lean = 1.5F}};
constexpr std::array tail_styles{Style{.lean = 1.5F}, Style{.is_monotone = true},
                                 Style{.lean = 1.5F}};

/// How many lessons there are, in the low bits, and the sum of their pulls: one addition does both.
using Tally = std::int64_t;
constexpr int count_bits = 20;
constexpr Tally unit_of_pull = Tally{1} << count_bits;
constexpr double full_pull = 1024;

std::int64_t lessons_in(Tally tally) {
    return tally & (unit_of_pull - 1);
}

double total_pull(Tally tally) {
    return static_cast<double>(tally >> count_bits) / full_pull;
}

/// As if there were some more lessons that do not pull, which tempers a small leaf.
double mean_pull(Tally tally) {
    constexpr std::int64_t ballast = 20;
    return total_pull(tally) / static_cast<double>(lessons_in(tally) + ballast);
}

double gain_of(Tally tally) {
    return total_pull(tally) * mean_pull(tally);
}

class Booster {
public:
    Booster(std::span<const Lesson> lessons, const Binned& binned, double quantile, Style style,
            std::minstd_rand& random)
        : lessons_(lessons),
          binned_(binned),
          quantile_(quantile),
          style_(style),
          random_(random),
          tallies_(lessons.size()) {
        for (const Lesson& lesson : lessons) guesses_.push_back(style.lean * lesson.first_guess);
    }

    void grow(Forest& forest) && {
        for (std::size_t grown = 0; grown < trees_per_style; ++grown) {
            if (grown % 10 == 0) weigh();
            draw();
            // The first tree has no forks, and moves all guesses to the right level.
            is_first_ = grown == 0;
            choose_inputs();
            tree_ = {};
            tree_.thresholds.fill(std::numeric_limits<float>::max());
            cuts_.fill(Binned::bins);
            count(0, drawn_);
            divide(0, drawn_);
            apply();
            forest.push_back(tree_);
        }
    }

private:
    using Rows = std::span<std::uint32_t>;
    /// For one input.
    using Bins = std::array<Tally, Binned::bins>;

    void weigh() {
        weight_sums_.clear();
        double sum = 0;
        for (std::size_t at = 0; at < lessons_.size(); ++at) {
            sum += lessons_[at].weight * std::exp(weight_power * guesses_[at]);
            weight_sums_.push_back(sum);
        }
    }

    /// The slope of the pinball loss, rounded off near 0 so that the many jobs that start at once
    /// do not pull for the sake of seconds. For those, a guess below 0 is as good as 0.
    [[nodiscard]] Tally tally_of(std::uint32_t row) const {
        const float near = style_.follows_pull ? 0.2F : 0.05F;
        const float target = lessons_[row].target;
        const float error =
            target - (target < near / 2 ? std::max(guesses_[row], 0.0F) : guesses_[row]);
        const double slope = error > 0 ? quantile_ : 1 - quantile_;
        const double pull = slope * std::clamp(error / near, -1.0F, 1.0F);
        return static_cast<Tally>(pull * full_pull) * unit_of_pull + 1;
    }

    /// Lessons are drawn by weight, one from each equal stretch, and then count alike.
    void draw() {
        drawn_.resize(std::min(most_drawn, (lessons_.size() + 1) / 2));
        const double stretch = weight_sums_.back() / static_cast<double>(drawn_.size());
        std::uint32_t row = 0;
        for (std::size_t at = 0; at < drawn_.size(); ++at) {
            const double within = static_cast<double>(random_()) / std::minstd_rand::modulus;
            const double point = (static_cast<double>(at) + within) * stretch;
            while (row + 1 < weight_sums_.size() && weight_sums_[row] < point) ++row;
            drawn_[at] = row;
            tallies_[row] = tally_of(row);
        }
    }

    void choose_inputs() {
        chosen_.clear();
        for (std::uint8_t which = 0; !is_first_ && which < input::count; ++which) {
            const bool varies = !binned_.thresholds[which].empty();
            if (random_() % input_odds == 0 && varies) chosen_.push_back(which);
        }
    }

    void count(std::size_t fork, Rows rows) {
        histograms_[fork].assign(chosen_.size(), {});
        for (const std::uint32_t row : rows) {
            const Tally tally = tallies_[row];
            const std::uint8_t* const ranks = binned_.rows[row].data();
            Bins* bins = histograms_[fork].data();
            for (const std::uint8_t which : chosen_) (*bins++)[ranks[which]] += tally;
        }
    }

    /// The larger child has what its parent has and its sibling lacks.
    void count_children(std::size_t fork, Rows left, Rows right) {
        const bool is_left_smaller = left.size() < right.size();
        const std::size_t smaller = 2 * fork + (is_left_smaller ? 1 : 2);
        count(smaller, is_left_smaller ? left : right);
        std::vector<Bins>& rest = histograms_[2 * fork + (is_left_smaller ? 2 : 1)];
        rest.swap(histograms_[fork]);
        for (std::size_t at = 0; at < rest.size(); ++at) {
            std::ranges::transform(rest[at], histograms_[smaller][at], rest[at].begin(),
                                   std::minus{});
        }
    }

    /// Leaves the fork as it is, with all to its left, if no threshold parts the rows.
    void choose_fork(std::size_t fork) {
        const std::vector<Bins>& histogram = histograms_[fork];
        if (histogram.empty()) return;
        const Tally whole = std::accumulate(histogram[0].begin(), histogram[0].end(), Tally{0});
        if (lessons_in(whole) < 2 * fewest_in_leaf) return;
        double best = gain_of(whole) + 1e-9;
        for (std::size_t at = 0; at < chosen_.size(); ++at) {
            const std::vector<float>& thresholds = binned_.thresholds[chosen_[at]];
            const bool must_rise = style_.is_monotone && input::lengthens_waits(chosen_[at]);
            Bins up_to;
            std::partial_sum(histogram[at].begin(), histogram[at].end(), up_to.begin());
            for (std::size_t bin = random_() % std::min(threshold_odds, thresholds.size());
                 bin < thresholds.size(); bin += threshold_odds) {
                const Tally left = up_to[bin];
                const Tally right = whole - left;
                if (std::min(lessons_in(left), lessons_in(right)) < fewest_in_leaf) continue;
                const double gain = gain_of(left) + gain_of(right);
                if (gain <= best || (must_rise && mean_pull(left) > mean_pull(right))) continue;
                best = gain;
                tree_.inputs[fork] = chosen_[at];
                tree_.thresholds[fork] = thresholds[bin];
                cuts_[fork] = static_cast<std::uint8_t>(bin);
            }
        }
    }

    [[nodiscard]] bool goes_right(std::size_t fork, std::size_t row) const {
        return binned_.rows[row][tree_.inputs[fork]] > cuts_[fork];
    }

    [[nodiscard]] double leaf_for(Rows rows) {
        if (style_.follows_pull && !is_first_) {
            // About the distance to the median for a pull of 1, as errors are usually spread.
            constexpr double reach = 4;
            Tally all = 0;
            for (const std::uint32_t row : rows) all += tallies_[row];
            return learning_rate * reach * mean_pull(all);
        }
        const auto rank = static_cast<std::size_t>(quantile_ * static_cast<double>(rows.size()));
        errors_.clear();
        for (const std::uint32_t row : rows)
            errors_.push_back(lessons_[row].target - guesses_[row]);
        std::ranges::nth_element(errors_, errors_.begin() + static_cast<std::ptrdiff_t>(rank));
        return (is_first_ ? 1 : learning_rate) * errors_[rank];
    }

    void divide(std::size_t node, Rows rows) {
        if (rows.empty()) return;
        if (node >= Tree::forks) {
            tree_.leaves[node - Tree::forks] = static_cast<float>(leaf_for(rows));
            return;
        }
        choose_fork(node);
        // Unlike std::partition, this has no branch to be missed half the time.
        std::size_t lefts = 0;
        for (std::uint32_t& row : rows) {
            const bool right = goes_right(node, row);
            std::swap(row, rows[lefts]);
            lefts += right ? 0U : 1U;
        }
        if (2 * node + 1 < Tree::forks)
            count_children(node, rows.first(lefts), rows.subspan(lefts));
        divide(2 * node + 1, rows.first(lefts));
        divide(2 * node + 2, rows.subspan(lefts));
    }

    void apply() {
        for (std::size_t row = 0; row < guesses_.size(); ++row) {
            std::size_t node = 0;
            for (std::size_t level = 0; level < Tree::depth; ++level) {
                node = 2 * node + 1 + static_cast<std::size_t>(goes_right(node, row));
            }
            guesses_[row] += tree_.leaves[node - Tree::forks];
        }
    }

    std::span<const Lesson> lessons_;
    const Binned& binned_;
    double quantile_;
    Style style_;
    std::minstd_rand& random_;
    /// These three are indexed like `lessons_`. Only the tallies of `drawn_` are up to date.
    std::vector<Tally> tallies_;
    std::vector<float> guesses_;
    std::vector<double> weight_sums_;

    /// The tree that is growing, with the last bin that goes left at each fork.
    Tree tree_;
    bool is_first_ = true;
    std::array<std::uint8_t, Tree::forks> cuts_{};
    std::vector<std::uint32_t> drawn_;
    std::vector<std::uint8_t> chosen_;
    /// By fork, and then like `chosen_`.
    std::array<std::vector<Bins>, Tree::forks> histograms_;
    std::vector<float> errors_;
};

}  // namespace

double sum_of(const Forest& forest, const Inputs& inputs) {
    double sum = 0;
    for (const Tree& tree : forest) {
        std::size_t node = 0;
        for (std::size_t level = 0; level < Tree::depth; ++level) {
            const bool right = inputs[tree.inputs[node]] > tree.thresholds[node];
            node = 2 * node + 1 + static_cast<std::size_t>(right);
        }
        sum += tree.leaves[node - Tree::forks];
    }
    return sum;
}

std::vector<Forest> grow_forests(std::span<const Lesson> lessons,
                                 std::span<const double> quantiles) {
    if (lessons.empty()) return std::vector<Forest>(quantiles.size());
    const Binned binned{lessons};
    // The same history must give the same model.
    std::minstd_rand random{static_cast<std::uint32_t>(lessons.size())};
    std::vector<Forest> forests;
    for (const double quantile : quantiles) {
        Forest& forest = forests.emplace_back();
        const auto& styles = quantile > 0.5 ? tail_styles : median_styles;
        for (const Style style : styles) {
            Booster{lessons, binned, quantile, style, random}.grow(forest);
        }
        for (Tree& tree : forest) {
            for (float& leaf : tree.leaves) leaf /= static_cast<float>(styles.size());
        }
    }
    return forests;
}

}  // namespace fairway::waits

// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/trees.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace fairway::waits {
namespace {

constexpr std::size_t trees_per_forest = 120;
constexpr double learning_rate = 0.1;
constexpr std::size_t most_drawn = 5000;
constexpr std::uint32_t fewest_in_leaf = 25;
constexpr std::size_t bins = 32;
/// Each tree may use one input in so many.
constexpr unsigned input_odds = 3;
/// A lesson weighs more by this power of its predicted value. Errors are felt in hours, and on a
/// logarithm alone a minute's error in a short wait would count like a day's in a long one.
constexpr float weight_power = 0.25F;

/// The lessons with each input replaced by its rank among a few thresholds.
struct Binned {
    std::array<std::vector<float>, input::count> thresholds;
    std::vector<std::array<std::uint8_t, input::count>> rows;

    explicit Binned(std::span<const Lesson> lessons) : rows(lessons.size()) {
        const std::size_t stride = 1 + lessons.size() / 2000;
        for (std::size_t which = 0; which < input::count; ++which) {
            std::vector<float> values;
            for (std::size_t at = 0; at < lessons.size(); at += stride) {
                values.push_back((*lessons[at].inputs)[which]);
            }
            std::ranges::sort(values);
            for (std::size_t bin = 1; bin < bins; ++bin) {
                // Closer together at the top, where the long waits are.
                const double rest = 1 - static_cast<double>(bin) / bins;
                const double rank =
                    (1 - rest * std::sqrt(rest)) * static_cast<double>(values.size());
                const float value = values[static_cast<std::size_t>(rank)];
                std::vector<float>& cuts = thresholds[which];
                if (cuts.empty() && values.front() < value) cuts.push_back(values.front());
                if (value == values.back() || cuts.size() + 1 == bins) break;
                if (cuts.empty() || value > cuts.back()) cuts.push_back(value);
            }
        }
        for (std::size_t at = 0; at < lessons.size(); ++at) {
            for (std::size_t which = 0; which < input::count; ++which) {
                const float value = (*lessons[at].inputs)[which];
                const std::vector<float>& cuts = thresholds[which];
                rows[at][which] =
                    static_cast<std::uint8_t>(std::ranges::lower_bound(cuts, value) - cuts.begin());
            }
        }
    }
};

/// Pinball loss has two gradients, so a set of lessons is two counts.
struct Tally {
    std::uint32_t all = 0;
    std::uint32_t too_low = 0;

    [[nodiscard]] double purity() const { return 1.0 * too_low * too_low / all; }
};

class Booster {
public:
    Booster(std::span<const Lesson> lessons, const Binned& binned, double quantile)
        : lessons_(lessons), binned_(binned), quantile_(quantile) {
        for (const Lesson& lesson : lessons) guesses_.push_back(lesson.first_guess);
    }

    Forest grow() && {
        Forest forest;
        for (std::size_t count = 0; count < trees_per_forest; ++count) {
            if (count % 10 == 0) weigh();
            draw();
            // The first tree has no forks, and moves all guesses to the right level.
            choose_inputs(count > 0);
            tree_ = {};
            tree_.thresholds.fill(std::numeric_limits<float>::max());
            cuts_.fill(bins);
            divide(0, drawn_, count > 0 ? learning_rate : 1);
            apply();
            forest.push_back(tree_);
        }
        return forest;
    }

private:
    using Rows = std::span<std::uint32_t>;
    /// For one input, by bin: the guesses that are high enough, and those that are too low.
    using Counts = std::array<std::array<std::uint16_t, bins>, 2>;

    void weigh() {
        weight_sums_.clear();
        double sum = 0;
        for (std::size_t at = 0; at < lessons_.size(); ++at) {
            sum += lessons_[at].weight * std::exp(weight_power * guesses_[at]);
            weight_sums_.push_back(sum);
        }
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
        }
    }

    void choose_inputs(bool any) {
        chosen_.clear();
        for (std::uint8_t which = 0; any && which < input::count; ++which) {
            const bool varies = !binned_.thresholds[which].empty();
            if (random_() % input_odds == 0 && varies) chosen_.push_back(which);
        }
    }

    [[nodiscard]] float error_of(std::uint32_t row) const {
        return lessons_[row].target - guesses_[row];
    }

    /// Leaves the fork as it is, with all to its left, if no threshold parts the rows.
    void choose_fork(std::size_t fork, Rows rows) {
        if (rows.size() < 2 * fewest_in_leaf) return;
        counts_.assign(chosen_.size(), {});
        Tally whole;
        for (const std::uint32_t row : rows) {
            const std::uint32_t too_low = error_of(row) > 0 ? 1 : 0;
            whole = {whole.all + 1, whole.too_low + too_low};
            const std::uint8_t* const ranks = binned_.rows[row].data();
            Counts* counts = counts_.data();
            for (const std::uint8_t which : chosen_) ++(*counts++)[too_low][ranks[which]];
        }
        double best = whole.purity() + 1e-6;
        for (std::size_t at = 0; at < chosen_.size(); ++at) {
            const std::vector<float>& thresholds = binned_.thresholds[chosen_[at]];
            Tally left;
            for (std::size_t bin = 0; bin < thresholds.size(); ++bin) {
                const auto& [high, low] = counts_[at];
                left = {left.all + high[bin] + low[bin], left.too_low + low[bin]};
                const Tally right{whole.all - left.all, whole.too_low - left.too_low};
                if (right.all < fewest_in_leaf) break;
                if (left.all < fewest_in_leaf || left.purity() + right.purity() <= best) continue;
                best = left.purity() + right.purity();
                tree_.inputs[fork] = chosen_[at];
                tree_.thresholds[fork] = thresholds[bin];
                cuts_[fork] = static_cast<std::uint8_t>(bin);
            }
        }
    }

    [[nodiscard]] bool goes_right(std::size_t fork, std::size_t row) const {
        return binned_.rows[row][tree_.inputs[fork]] > cuts_[fork];
    }

    void divide(std::size_t node, Rows rows, double rate) {
        if (rows.empty()) return;
        if (node >= Tree::forks) {
            const auto rank =
                static_cast<std::size_t>(quantile_ * static_cast<double>(rows.size()));
            errors_.clear();
            for (const std::uint32_t row : rows) errors_.push_back(error_of(row));
            std::ranges::nth_element(errors_, errors_.begin() + static_cast<std::ptrdiff_t>(rank));
            tree_.leaves[node - Tree::forks] = static_cast<float>(rate * errors_[rank]);
            return;
        }
        choose_fork(node, rows);
        const auto goes_left = [&](std::uint32_t row) { return !goes_right(node, row); };
        const auto middle = std::partition(rows.begin(), rows.end(), goes_left);
        divide(2 * node + 1, {rows.begin(), middle}, rate);
        divide(2 * node + 2, {middle, rows.end()}, rate);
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
    // The same history must give the same model.
    std::minstd_rand random_;
    std::vector<float> guesses_;
    std::vector<double> weight_sums_;

    /// The tree that is growing, with the last bin that goes left at each fork.
    Tree tree_;
    std::array<std::uint8_t, Tree::forks> cuts_{};
    std::vector<std::uint32_t> drawn_;
    std::vector<std::uint8_t> chosen_;
    std::vector<Counts> counts_;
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
    std::vector<Forest> forests;
    for (const double quantile : quantiles) {
        forests.push_back(Booster{lessons, binned, quantile}.grow());
    }
    return forests;
}

}  // namespace fairway::waits

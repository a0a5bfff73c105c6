// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/decay.hpp"
#include "model/share_tree.hpp"

namespace fairway {

/// Seconds of running time: what decay has left of them, and all, for a QOS with NoDecay.
struct RunTime {
    double decayed = 0;
    double plain = 0;
};

/// The time that one cycle accounts for. Usage has been decayed up to `from`.
class CycleSpan {
public:
    /// Usage from before `reset_at` is dropped; it is `no_time` if the cycle resets nothing.
    CycleSpan(Time from, Time until, Time reset_at, HalfLife half_life);

    [[nodiscard]] Time until() const { return until_; }
    [[nodiscard]] Time reset_at() const { return reset_at_; }
    [[nodiscard]] bool resets() const { return reset_at_ != no_time; }

    /// What is left of older usage: 0 to 1.
    [[nodiscard]] double kept() const { return kept_; }

    /// What counts at the end of the span of a job's running from `from` until `until`.
    [[nodiscard]] RunTime counted(Time from, Time until) const {
        return from == from_ && until == until_ ? whole_ : integrate(from, until);
    }

    /// The same for a run that was charged when it ended, less what `kept` leaves of that charge.
    [[nodiscard]] RunTime still_owed(Time from, Time until) const;

private:
    [[nodiscard]] RunTime integrate(Time from, Time until) const;

    Time from_;
    Time until_;
    Time reset_at_;
    HalfLife half_life_;
    double kept_;
    /// Most jobs run through all of a span.
    RunTime whole_;
};

/// What a second of a job's running time costs.
struct Tariff {
    BillingRate rate = 0;
    /// Its QOS's UsageFactor, unless `rate` has it.
    double usage_factor = 1;
    std::span<const std::uint64_t> tres;
};

/// New usage, in a row for each payer: billed usage, wall time, and the usage of each TRES.
class UsageBook {
public:
    static constexpr std::size_t usage_column = 0;
    static constexpr std::size_t wall_column = 1;
    static constexpr std::size_t first_tres_column = 2;

    explicit UsageBook(std::size_t rows, std::size_t tres = 0)
        : columns_(first_tres_column + tres), figures_(rows * columns_) {}

    void reserve(std::size_t rows) { figures_.reserve(rows * columns_); }
    void resize(std::size_t rows) { figures_.resize(rows * columns_); }

    [[nodiscard]] std::span<const double> row(Index payer) const {
        return {figures_.data() + payer * columns_, columns_};
    }

    /// TRES beyond those of the book are left out.
    void charge(Index payer, const Tariff& tariff, double seconds) {
        double* const figures = figures_.data() + payer * columns_;
        seconds *= tariff.usage_factor;
        figures[usage_column] += seconds * tariff.rate;
        figures[wall_column] += seconds;
        const std::size_t count = std::min(tariff.tres.size(), columns_ - first_tres_column);
        for (std::size_t at = 0; at < count; ++at) {
            figures[first_tres_column + at] += seconds * static_cast<double>(tariff.tres[at]);
        }
    }

    /// Adds a row of this book, or of one as wide.
    void add(Index payer, std::span<const double> figures) {
        for (std::size_t at = 0; at < columns_; ++at)
            figures_[payer * columns_ + at] += figures[at];
    }

    /// For a book whose payers are the associations of `tree`: decays their usage over `span`,
    /// adds each row to its association and all above it, and empties the book.
    void settle(ShareTree& tree, const CycleSpan& span);

private:
    std::size_t columns_;
    std::vector<double> figures_;
};

}  // namespace fairway

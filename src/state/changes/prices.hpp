// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "state/changes/change.hpp"

namespace fairway::state {

/// The prices that some runs were really charged. Each stretch that has ended gives the price of
/// its run from the start, or from the end of the stretch before, up to its mark.
class PriceBook {
public:
    /// In any order, and any number of times.
    void add(const Stretch& ended);

    /// Gives a run the prices at which it stands in the usage, as far as they are known. Up to
    /// `recounted_at` that is the one which it has.
    PriceSource reprice(EndedRun& run, Time recounted_at) const;

    /// The run that ends with `last`, which must have been added: a row for each of its sizes.
    [[nodiscard]] std::vector<EndedRun> rows_ending_with(const Stretch& last) const;

private:
    [[nodiscard]] std::vector<EndedRun> rows_of(std::uint32_t job) const;
    /// Its end, or the earlier time up to which it had paid when slurmctld forgot it.
    [[nodiscard]] Time paid_until(const EndedRun& run) const;

    /// By job, in order of time.
    std::unordered_map<std::uint32_t, std::vector<Stretch>> stretches_;
};

/// The latest stretches that have ended, in two files of limited size. They are not synced: a run
/// that is missing only has its price assumed.
class PriceFile {
public:
    explicit PriceFile(std::string folder) : folder_(std::move(folder)) {}

    /// Throws `std::system_error`.
    void append(std::span<const Stretch> ended);
    /// Whatever cannot be read is left out.
    [[nodiscard]] PriceBook read(const std::unordered_set<std::uint32_t>& jobs) const;

private:
    [[nodiscard]] std::string path() const { return folder_ + "/priority_fairway_prices"; }

    std::string folder_;
    /// The good length of the newer file, once that is known.
    std::optional<std::size_t> size_;
};

}  // namespace fairway::state

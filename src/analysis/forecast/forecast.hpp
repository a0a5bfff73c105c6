// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/forecast/bill.hpp"
#include "analysis/forecast/future_usage.hpp"
#include "model/snapshot.hpp"

namespace fairway::forecast {

/// A course has one point more than this.
inline constexpr int steps = 28;

struct Question {
    /// A user's.
    Index association = no_index;
    Time now;
    Seconds span{0};
    /// `average`, `running` or `stop`; unset for the best that the source allows.
    std::optional<Conduct> others;
    std::optional<Bill> job;
    /// New RawShares for the user and for the account.
    std::optional<std::uint32_t> shares;
    std::optional<std::uint32_t> account_shares;
};

/// A figure that the source does not allow is NaN.
struct Point {
    Seconds after{0};
    Usage usage = 0;
    double fair_share = 0;
    /// 1 more than the number of user associations with a higher FairShare.
    std::optional<std::uint32_t> rank;
    /// Fair Tree only.
    double level_fs = 0;
    double account_level_fs = 0;
};

/// What follows from one choice of the user's.
struct Course {
    /// "stop", "keep going", "run the job" or "more shares".
    std::string name;
    /// What the user is taken to do, as a clause.
    std::string meaning;
    std::vector<Point> points;
    /// The first point at which FairShare is higher than now.
    std::optional<Seconds> first_gain;
};

struct Forecast {
    Point now;
    /// The number of user associations; 0 if some are out of sight.
    std::uint32_t users = 0;
    Conduct others = Conduct::average;
    /// "stop" is first.
    std::vector<Course> courses;
    /// When the user recovers by stopping, in a sentence or two.
    std::string verdict;
    std::vector<std::string> assumptions;
};

/// How far a forecast can look, and how far it looks unless told.
[[nodiscard]] Seconds longest_span(const Settings& settings);
[[nodiscard]] Seconds usual_span(const Settings& settings);

/// The snapshot must have usage.
[[nodiscard]] Forecast look_ahead(const Snapshot& snapshot, const Question& question);

}  // namespace fairway::forecast

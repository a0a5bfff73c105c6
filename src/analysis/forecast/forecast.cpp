// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/forecast/forecast.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/forecast/words.hpp"
#include "core/fair_share.hpp"
#include "core/levels.hpp"
#include "core/stand_ins.hpp"
#include "core/standings.hpp"

namespace fairway::forecast {
namespace {

/// Whether one FairShare is above another by more than rounding.
bool is_higher(double factor, double than) {
    return factor > than * (1 + 1e-9);
}

/// Which figures of a `Point` can be believed.
struct Sight {
    bool fair_share = false;
    bool level = false;
    bool account_level = false;
};

class Forecaster {
public:
    Forecaster(const Snapshot& snapshot, const Question& question)
        : snapshot_(snapshot),
          question_(question),
          present_(best_standings(snapshot)),
          tree_(snapshot.whole_tree ? snapshot.cluster.tree : with_stand_ins(snapshot, present_)),
          user_(question.association),
          account_(Levels{tree_}.owner(user_)),
          future_(snapshot, tree_, question.now),
          sight_(sight()) {}

    Forecast run() {
        Forecast result{.now = point_of(tree_, Seconds{0}),
                        .users = snapshot_.whole_tree ? present_.users : 0};
        result.others =
            question_.others.value_or(future_.has_average() ? Conduct::average : Conduct::running);
        std::vector<BilledTime> others;
        for (Index at = 0; at < tree_.size(); ++at) {
            if (tree_[at].is_user && at != user_) future_.add_runs(at, result.others, others);
        }
        std::vector<BilledTime> stopping = others;
        std::vector<BilledTime> going = std::move(others);
        future_.add_runs(user_, Conduct::finish, stopping);
        future_.add_runs(user_, Conduct::keep_going, going);

        const auto add = [&](const char* name, std::string meaning, std::vector<Point> points) {
            Course& course = result.courses.emplace_back(Course{name, std::move(meaning), {}, {}});
            const auto gain = std::ranges::find_if(points, [&](const Point& point) {
                return is_higher(point.fair_share, result.now.fair_share);
            });
            if (gain != points.end()) course.first_gain = gain->after;
            course.points = std::move(points);
        };
        add("stop", stopping_in_words(future_.running_rate(user_)), follow(stopping, false));
        add("keep going", going_in_words(future_.running_rate(user_), future_.average_rate(user_)),
            follow(going, false));
        if (const auto& job = question_.job) {
            stopping.push_back(
                {user_, job->price.rate * job->tasks, question_.now, question_.now + job->time});
            add("run the job",
                job->tasks > 1
                    ? "all its tasks start now and run to their time limit; no other starts"
                    : "the job starts now and runs to its time limit; no other starts",
                follow(stopping, false));
        }
        if (question_.shares || question_.account_shares) {
            add("more shares", shares_in_words(snapshot_, question_), follow(going, true));
        }
        result.verdict = verdict_in_words(question_, result);
        result.assumptions = assumptions_in_words(snapshot_, question_, future_, result);
        return result;
    }

private:
    /// In a partial tree, a figure is forecast only if the stand-ins give its present value.
    [[nodiscard]] Sight sight() const {
        const Settings& settings = snapshot_.cluster.settings;
        const bool fair_tree = settings.flags.algorithm == Algorithm::fair_tree;
        if (!snapshot_.viewed_pool.empty() && !snapshot_.has_pool_shares) return {};
        if (snapshot_.whole_tree) return {true, fair_tree, fair_tree && account_ > 0};

        const Standings padded = fair_share(tree_, settings);
        const auto agrees = [&](Index at, double Standing::*figure) {
            const double ours = padded.rows[at].*figure;
            const double theirs = present_.rows[at].*figure;
            return ours == theirs || std::abs(ours - theirs) < 0.01 * ours + printed_rounding;
        };
        if (!fair_tree) {
            return {.fair_share =
                        snapshot_.implied.empty() && agrees(user_, &Standing::fair_share)};
        }
        const auto level_agrees = [&](Index at) {
            const Index above = tree_[at].parent;
            return is_listed(snapshot_, at) && agrees(at, &Standing::level_fs) &&
                   (is_listed(snapshot_, above) || tree_[above].usage > 0);
        };
        return {.level = level_agrees(user_),
                .account_level = account_ > 0 && level_agrees(account_)};
    }

    [[nodiscard]] std::vector<Point> follow(std::span<const BilledTime> runs,
                                            bool new_shares) const {
        std::vector<Point> points;
        for (int step = 0; step <= steps; ++step) {
            const Seconds after = question_.span * step / steps;
            ShareTree tree = future_.at(question_.now + after, runs);
            if (new_shares) {
                std::uint32_t& of_account = tree[tree[user_].parent].shares;
                of_account = question_.account_shares.value_or(of_account);
                tree[user_].shares = question_.shares.value_or(tree[user_].shares);
            }
            points.push_back(point_of(tree, after));
        }
        return points;
    }

    [[nodiscard]] Point point_of(const ShareTree& tree, Seconds after) const {
        const Standings standings = fair_share(tree, snapshot_.cluster.settings);
        const Standing& own = standings.rows[user_];
        const auto if_seen = [](bool seen, double figure) {
            return seen ? figure : std::numeric_limits<double>::quiet_NaN();
        };
        Point point{
            .after = after,
            .usage = tree[user_].usage,
            .fair_share = if_seen(sight_.fair_share, own.fair_share),
            .level_fs = if_seen(sight_.level, own.level_fs),
            .account_level_fs = if_seen(sight_.account_level, standings.rows[account_].level_fs)};
        if (!snapshot_.whole_tree) return point;
        std::uint32_t rank = 1;
        for (Index at = 0; at < tree.size(); ++at) {
            if (tree[at].is_user && is_higher(standings.rows[at].fair_share, own.fair_share))
                ++rank;
        }
        point.rank = rank;
        return point;
    }

    const Snapshot& snapshot_;
    const Question& question_;
    Standings present_;
    ShareTree tree_;
    Index user_;
    /// The one at whose level the user competes.
    Index account_;
    FutureUsage future_;
    Sight sight_;
};

}  // namespace

Seconds longest_span(const Settings& settings) {
    constexpr Seconds ten_years = std::chrono::days{3650};
    // Beyond 900 half-lives, old usage is too small for a double.
    return settings.half_life > Seconds{0} ? std::min(ten_years, settings.half_life * 900)
                                           : ten_years;
}

Seconds usual_span(const Settings& settings) {
    if (settings.half_life == Seconds{0}) return std::chrono::days{14};
    return std::min(settings.half_life * 2, longest_span(settings));
}

Forecast look_ahead(const Snapshot& snapshot, const Question& question) {
    return Forecaster{snapshot, question}.run();
}

}  // namespace fairway::forecast

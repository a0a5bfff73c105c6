// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/fairness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <set>

#include "core/levels.hpp"
#include "simulator/results/contested_time.hpp"

namespace fairway::simulator {
namespace {

/// Moments spread evenly over the time in which any job waits. A quiet year round a busy day then
/// takes none of them.
class Moments {
public:
    static constexpr std::size_t count = 3840;

    explicit Moments(std::span<const FinishedJob> runs)
        : waited_{runs}, interval_{static_cast<double>(waited_.seconds_before(never)) / count} {}

    /// The seconds that each stands for.
    [[nodiscard]] double interval() const { return interval_; }

    [[nodiscard]] std::size_t before(Tick time) const {
        return static_cast<std::size_t>(
            std::round(fraction(waited_.seconds_before(time), interval_)));
    }

private:
    ContestedTime waited_;
    double interval_;
};

/// The billing of some jobs. It is exactly 0 when the last one has gone.
struct BilledJobs {
    BillingRate rate = 0;
    int jobs = 0;

    void add(BillingRate billing, int count) {
        jobs += count;
        rate = jobs == 0 ? 0 : rate + billing * count;
    }
};

/// A job begins (1) or ceases (-1) to wait or to run.
struct DemandChange {
    BillingRate billing;
    Index association;
    std::int8_t waiting;
    std::int8_t running;
};

/// By the first moment at which they show.
std::vector<std::vector<DemandChange>> changes_by_moment(std::span<const FinishedJob> runs,
                                                         const Moments& moments) {
    std::vector<std::vector<DemandChange>> changes(Moments::count + 1);
    for (const FinishedJob& run : runs) {
        if (!(run.billing > 0)) continue;
        const std::size_t start = moments.before(run.start);
        if (const std::size_t arrival = moments.before(run.arrival); arrival < start) {
            changes[arrival].push_back({run.billing, run.association, 1, 0});
            changes[start].push_back({run.billing, run.association, -1, 0});
        }
        if (const std::size_t end = moments.before(run.end); start < end) {
            changes[start].push_back({run.billing, run.association, 0, 1});
            changes[end].push_back({run.billing, run.association, 0, -1});
        }
    }
    return changes;
}

/// What the users' jobs hold and ask for at one moment.
class Demands {
public:
    explicit Demands(const ShareTree& tree) : levels_{tree}, members_(tree.size()) {
        std::vector<double> sharers(tree.size());
        for (Index at = 1; at < tree.size(); ++at) {
            if (tree[at].is_user && tree[at].uses_parent()) ++sharers[levels_.owner(at)];
        }
        // Whoever has no shares is still owed what nobody else asks for.
        constexpr double no_shares = 1e-9;
        for (Index at = 1; at < tree.size(); ++at) {
            const Index owner = levels_.owner(at);
            const double level = std::max(static_cast<double>(levels_.shares(owner)), 1.0);
            members_[at].shares = std::max<double>(
                tree[at].uses_parent() ? fraction(level, sharers[owner]) : tree[at].shares,
                no_shares);
        }
    }

    void apply(const DemandChange& change) {
        Member& user = members_[change.association];
        user.waiting.add(change.billing, change.waiting);
        user.running.add(change.billing, change.running);
        all_.add(change.billing, change.running);
        jobs_waiting_ += change.waiting;
        if (user.waiting.jobs + user.running.jobs > 0) {
            users_.insert(change.association);
        } else {
            users_.erase(change.association);
        }
        divided_ = false;
    }

    [[nodiscard]] BillingRate usage() const { return all_.rate; }
    [[nodiscard]] bool competing() const { return jobs_waiting_ > 0 && users_.size() > 1; }
    /// Those who have jobs.
    [[nodiscard]] const std::set<Index>& users() const { return users_; }

    [[nodiscard]] Claim claim_of(Index user) {
        if (!divided_) divide();
        return {members_[user].running.rate, members_[user].owed};
    }

private:
    struct Member {
        double shares = 1;
        BilledJobs waiting;
        BilledJobs running;
        BillingRate asked = 0;
        BillingRate owed = 0;
        /// Those at its level who have jobs.
        std::vector<Index> level;
    };

    void divide() {
        for (const Index user : users_) {
            const BillingRate asked = members_[user].waiting.rate + members_[user].running.rate;
            for (Index at = user; at != 0; at = levels_.owner(at)) {
                if (members_[at].asked == 0) members_[levels_.owner(at)].level.push_back(at);
                members_[at].asked += asked;
            }
        }
        members_[0].owed = all_.rate;
        for (std::vector<Index> accounts{0}; !accounts.empty();) {
            Member& account = members_[accounts.back()];
            accounts.pop_back();
            divide_level(account.owed, account.level);
            for (const Index at : account.level) {
                members_[at].asked = 0;
                if (!members_[at].level.empty()) accounts.push_back(at);
            }
            account.level.clear();
        }
        divided_ = true;
    }

    /// Serves first whoever asks least for each share, so that the others get what that one leaves.
    void divide_level(BillingRate left, std::vector<Index>& level) {
        std::sort(level.begin(), level.end(), [&](Index one, Index other) {
            return members_[one].asked / members_[one].shares >
                   members_[other].asked / members_[other].shares;
        });
        shares_up_to_.assign(1, 0);
        for (const Index at : level) {
            shares_up_to_.push_back(shares_up_to_.back() + members_[at].shares);
        }
        for (std::size_t count = level.size(); count > 0; --count) {
            Member& member = members_[level[count - 1]];
            member.owed = std::min(member.asked, left * (member.shares / shares_up_to_[count]));
            left -= member.owed;
        }
    }

    Levels levels_;
    std::vector<Member> members_;
    std::set<Index> users_;
    BilledJobs all_;
    int jobs_waiting_ = 0;
    bool divided_ = false;
    std::vector<double> shares_up_to_;
};

double fairness_of(std::span<const Claim> claims, const ShareTree& tree) {
    const Levels levels{tree};
    std::vector<Claim> pooled(tree.size());
    for (Index at = 1; at < tree.size(); ++at) {
        pooled[tree[at].uses_parent() ? levels.owner(at) : at] += claims[at];
    }
    double fairness = 1;
    for (const Claim& claim : pooled) fairness -= std::max(claim.owed - claim.received, 0.0);
    return std::max(fairness, 0.0);
}

}  // namespace

Competition competition_of(std::span<const FinishedJob> runs, const ShareTree& tree,
                           const Timeline& timeline, std::span<const Index> line_of) {
    const std::vector<double> zeros(timeline.usage.size());
    Competition result{std::vector<Claim>(tree.size()), std::vector(timeline.shares.size(), zeros)};
    const Moments moments{runs};
    const auto changes = changes_by_moment(runs, moments);
    Demands demands{tree};
    double competed = 0;
    std::size_t step = 0;
    for (std::size_t moment = 0; moment < moments.before(never); ++moment) {
        for (const DemandChange& change : changes[moment]) demands.apply(change);
        while (moments.before(static_cast<Tick>(step + 1) * ticks(timeline.step)) <= moment) ++step;
        if (!demands.competing()) continue;
        competed += demands.usage();
        for (const Index user : demands.users()) {
            const Claim claim = demands.claim_of(user);
            result.claims[user] += claim;
            if (line_of[user] == no_index) continue;
            result.shortfalls[line_of[user]][step] +=
                (claim.owed - claim.received) * moments.interval();
        }
    }
    for (Claim& claim : result.claims) {
        claim = {fraction(claim.received, competed), fraction(claim.owed, competed)};
    }
    for (std::vector<double>& line : result.shortfalls) {
        std::transform(line.begin(), line.end(), timeline.usage.begin(), line.begin(), fraction);
    }
    const double all = std::accumulate(timeline.usage.begin(), timeline.usage.end(), 0.0);
    result.usage = std::min(fraction(competed * moments.interval(), all), 1.0);
    result.fairness = fairness_of(result.claims, tree);
    return result;
}

void Competition::add(const Competition& other) {
    usage += other.usage;
    const double part = fraction(other.usage, usage);
    fairness = std::lerp(fairness, other.fairness, part);
    for (std::size_t at = 0; at < claims.size(); ++at) {
        claims[at] = {std::lerp(claims[at].received, other.claims[at].received, part),
                      std::lerp(claims[at].owed, other.claims[at].owed, part)};
    }
    for (std::size_t line = 0; line < shortfalls.size(); ++line) {
        std::ranges::transform(shortfalls[line], other.shortfalls[line], shortfalls[line].begin(),
                               std::plus{});
    }
}

}  // namespace fairway::simulator

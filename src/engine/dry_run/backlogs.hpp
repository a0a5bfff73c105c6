// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/dry_run/positions.hpp"
#include "model/job.hpp"

namespace fairway::dry_run {

/// What a policy makes of a job.
struct Appraisal {
    /// Of one task, in the policy's unit.
    double cost = 0;
    /// Among the jobs of one owner the higher goes first, and then the lower id.
    double precedence = 0;
    /// An owner's lanes take turns.
    Index lane = 0;
};

/// An association that has running or eligible jobs. Jobs with no association go by user.
struct Owner {
    Index association = no_index;
    std::uint32_t user_id = 0;
    /// The cost of its running jobs, and that of its eligible tasks.
    double running = 0;
    double waiting = 0;
    /// Its eligible jobs, and the lowest of their ids.
    Index jobs = 0;
    std::uint32_t oldest_job = no_index;
};

/// Whether blocked jobs are left out, or count as eligible.
enum class Blocked : std::uint8_t { left_out, included };

/// The eligible jobs by owner, for a policy to deal out one task at a time.
class Backlogs {
public:
    /// `appraise` turns a `Job` into an `Appraisal`.
    template <typename Appraise>
    Backlogs(std::span<const Job> jobs, Blocked blocked, Appraise appraise) : blocked_(blocked) {
        std::vector<Index> owner_of;
        owner_of.reserve(jobs.size());
        for (const Job& job : jobs) owner_of.push_back(enrol(job));
        make_room();
        for (std::size_t at = 0; at < jobs.size(); ++at) {
            if (owner_of[at] != no_index) add(owner_of[at], jobs[at], appraise(jobs[at]));
        }
        arrange();
    }

    /// In no particular order. The other members take a position in this.
    [[nodiscard]] const std::vector<Owner>& owners() const { return owners_; }

    [[nodiscard]] bool empty(Index owner) const {
        return cursors_[owner].next == cursors_[owner].end;
    }

    /// Of the next task, unless `empty`.
    [[nodiscard]] double next_cost(Index owner) const { return cursors_[owner].cost; }

    /// Deals the next task and returns its cost. An array stands where its first task is dealt.
    /// Far down the queue all its tasks go at once, so that time follows the number of jobs.
    double deal(Index owner);

    /// Passes over the next job, until `rewind`.
    void skip(Index owner);
    void rewind(Index owner);

    /// The jobs that have a position so far.
    [[nodiscard]] Index ranked() const { return ranked_; }
    [[nodiscard]] bool all_ranked() const { return ranked_ == entries_.size(); }

    /// Once `all_ranked`. If blocked jobs were left out, `deal_all` is called to give the same
    /// jobs' `Backlogs` with them included, all ranked.
    template <typename DealAll>
    [[nodiscard]] Positions order(DealAll deal_all) const {
        Positions result{IndexMap{entries_.size() + left_out_}, IndexMap{owners_.size()},
                         ranked_ + left_out_, ranked_};
        std::vector<Index> places;
        if (left_out_ > 0) places = deal_all().place_blocked(result);
        place_eligible(result, places);
        return result;
    }

private:
    struct Entry {
        double cost = 0;
        double precedence = 0;
        std::uint32_t id = 0;
        std::uint32_t tasks = 0;
        Index lane = 0;
        Index position = no_index;
        bool blocked = false;
    };

    struct Cursor {
        Index next = 0;
        Index end = 0;
        double cost = 0;
    };

    Index enrol(const Job& job);
    void make_room();
    void add(Index owner, const Job& job, const Appraisal& appraisal);
    static void sort_backlog(std::span<Entry> backlog);
    void arrange();
    void settle(Cursor& cursor);
    /// Returns the positions that are left for eligible jobs, in order.
    std::vector<Index> place_blocked(Positions& order) const;
    void place_eligible(Positions& order, std::span<const Index> places) const;

    Blocked blocked_;
    Index left_out_ = 0;
    std::vector<Owner> owners_;
    IndexMap by_association_;
    IndexMap by_user_;
    /// Each owner's jobs in one piece, in the order in which they are dealt.
    std::vector<Entry> entries_;
    std::vector<Cursor> cursors_;
    Index ranked_ = 0;
    /// How many more of arrays' later tasks are dealt singly.
    std::uint32_t single_tasks_ = 20'000;
};

}  // namespace fairway::dry_run

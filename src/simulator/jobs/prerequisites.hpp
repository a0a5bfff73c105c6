// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <queue>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "model/trace.hpp"
#include "rules/dependencies.hpp"

namespace fairway::simulator {

/// How a job's dependencies stand.
struct Ruling {
    enum class State : std::uint8_t {
        open,
        met,
        /// A job ended the wrong way.
        failed,
        /// A job will never run.
        stuck,
    };
    State state = State::met;
    /// The row whose start or end decided it; may be `no_index`.
    Index by = no_index;
};

/// The dependencies among the rows of a trace. Each start and end costs only what it decides.
class Prerequisites {
public:
    /// `trace` must outlive it. Its carried jobs that run count as started.
    explicit Prerequisites(const Trace& trace);

    [[nodiscard]] bool concerns(Index row) const {
        return !gate_of_.empty() && gate_of_[row] != no_index;
    }
    [[nodiscard]] Ruling ruling(Index row) const {
        return concerns(row) ? gates_[gate_of_[row]].ruling : Ruling{};
    }
    /// Whether it names a job that the trace lacks. Such a dependency counts as met.
    [[nodiscard]] bool names_unseen(Index row) const {
        return concerns(row) && gates_[gate_of_[row]].names_unseen;
    }

    /// These three are about one task of the row.
    void note_start(Index row, Time now);
    void note_requeue(Index row);
    void note_end(Index row, bool failed);
    /// So many of its tasks leave the queue without having run.
    void note_cancellation(Index row, std::uint32_t tasks, Time now);
    /// It stays in the queue for ever.
    void note_stuck(Index row);

    /// When the next delay of `after:ID+MINUTES` is over; `Time::max()` if there is none.
    [[nodiscard]] Time next_delay() const {
        return delays_.empty() ? Time::max() : std::get<Time>(delays_.top());
    }
    void end_delays(Time now);

    /// The rows whose ruling is no longer open, for the caller to take away.
    std::deque<Index> decided;

private:
    class Builder;

    /// The dependencies that some rows have in common.
    struct Gate {
        Ruling ruling{Ruling::State::open};
        bool any = false;
        bool names_unseen = false;
        std::size_t open = 0;
        std::vector<Index> rows;
    };

    struct Term {
        /// `no_index` once it is decided.
        Index gate = no_index;
        DependencyType type = DependencyType::after_any;
        Seconds delay{0};
        Index target = no_index;
    };

    /// The tasks that a dependency names: a job, a task or an array.
    struct Target {
        std::uint64_t unstarted = 0;
        std::uint64_t unfinished = 0;
        bool failed = false;
        bool stuck = false;
        Time last_start = no_time;
        std::vector<Index> terms;
    };

    /// One user's jobs of one name. A singleton waits for those before it, and for all that run.
    struct Namesakes {
        /// The rows that are not over, in rising order, with how many tasks each has left.
        std::deque<std::pair<Index, std::uint32_t>> unfinished;
        std::size_t running = 0;
        /// The rows that wait, in rising order, with their terms.
        std::deque<std::pair<Index, Index>> waiting;
    };

    void decide(Index term, Ruling ruling);
    void review_start(const Target& target, Index row);
    void review_end(const Target& target, Index row);
    void review_singletons(Namesakes& namesakes, Index row);
    void count_out(Namesakes& namesakes, Index row, std::uint32_t tasks);
    [[nodiscard]] const std::vector<Index>& targets_with(Index row) const;
    [[nodiscard]] Namesakes* namesakes_of(Index row);

    const Trace& trace_;
    /// By row; empty if no row has a dependency.
    std::vector<Index> gate_of_;
    std::vector<Gate> gates_;
    std::vector<Term> terms_;
    std::vector<Target> targets_;
    std::vector<Namesakes> namesakes_;
    /// Both are by row.
    std::unordered_map<Index, std::vector<Index>> targets_with_;
    std::unordered_map<Index, Index> namesakes_at_;
    /// Its end, the term, and the row that started.
    using Delay = std::tuple<Time, Index, Index>;
    std::priority_queue<Delay, std::vector<Delay>, std::greater<>> delays_;
};

}  // namespace fairway::simulator

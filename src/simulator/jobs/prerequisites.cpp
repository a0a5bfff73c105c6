// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/jobs/prerequisites.hpp"

#include <algorithm>
#include <utility>

namespace fairway::simulator {

void Prerequisites::decide(Index term, Ruling ruling) {
    const Index at = std::exchange(terms_[term].gate, no_index);
    if (at == no_index) return;
    Gate& gate = gates_[at];
    if (gate.ruling.state != Ruling::State::open) return;
    const bool is_enough = gate.any == (ruling.state == Ruling::State::met);
    if (--gate.open > 0 && !is_enough) return;
    gate.ruling = ruling;
    decided.insert(decided.end(), gate.rows.begin(), gate.rows.end());
}

void Prerequisites::review_start(const Target& target, Index row) {
    if (target.unstarted > 0) return;
    for (const Index at : target.terms) {
        const Term& term = terms_[at];
        if (term.type != DependencyType::after) continue;
        if (term.delay == Seconds{0}) {
            decide(at, {Ruling::State::met, row});
        } else {
            delays_.emplace(target.last_start + term.delay, at, row);
        }
    }
}

void Prerequisites::review_end(const Target& target, Index row) {
    if (target.unfinished > 0) return;
    for (const Index at : target.terms) {
        const DependencyType type = terms_[at].type;
        if (type == DependencyType::after) continue;
        const bool is_met = type == DependencyType::after_any ||
                            target.failed == (type == DependencyType::after_not_ok);
        decide(at, {is_met ? Ruling::State::met : Ruling::State::failed, row});
    }
}

void Prerequisites::review_singletons(Namesakes& namesakes, Index row) {
    auto& [unfinished, running, waiting] = namesakes;
    while (!unfinished.empty() && unfinished.front().second == 0) unfinished.pop_front();
    while (running == 0 && !waiting.empty() &&
           (unfinished.empty() || waiting.front().first <= unfinished.front().first)) {
        decide(waiting.front().second, {Ruling::State::met, row});
        waiting.pop_front();
    }
}

void Prerequisites::count_out(Namesakes& namesakes, Index row, std::uint32_t tasks) {
    const auto entry = std::ranges::lower_bound(namesakes.unfinished, std::pair{row, 0U});
    if (entry != namesakes.unfinished.end() && entry->first == row)
        entry->second -= std::min(entry->second, tasks);
    review_singletons(namesakes, row);
}

const std::vector<Index>& Prerequisites::targets_with(Index row) const {
    static const std::vector<Index> none;
    const auto found = targets_with_.find(row);
    return found == targets_with_.end() ? none : found->second;
}

Prerequisites::Namesakes* Prerequisites::namesakes_of(Index row) {
    const auto found = namesakes_at_.find(row);
    return found == namesakes_at_.end() ? nullptr : &namesakes_[found->second];
}

void Prerequisites::note_start(Index row, Time now) {
    if (gates_.empty()) return;
    for (const Index at : targets_with(row)) {
        --targets_[at].unstarted;
        targets_[at].last_start = now;
        review_start(targets_[at], row);
    }
    if (Namesakes* const namesakes = namesakes_of(row)) ++namesakes->running;
}

void Prerequisites::note_requeue(Index row) {
    for (const Index at : targets_with(row)) ++targets_[at].unstarted;
    if (Namesakes* const namesakes = namesakes_of(row)) {
        --namesakes->running;
        review_singletons(*namesakes, row);
    }
}

void Prerequisites::note_end(Index row, bool failed) {
    if (gates_.empty()) return;
    for (const Index at : targets_with(row)) {
        --targets_[at].unfinished;
        targets_[at].failed |= failed;
        review_end(targets_[at], row);
    }
    if (Namesakes* const namesakes = namesakes_of(row)) {
        --namesakes->running;
        count_out(*namesakes, row, 1);
    }
}

void Prerequisites::note_cancellation(Index row, std::uint32_t tasks, Time now) {
    for (const Index at : targets_with(row)) {
        Target& target = targets_[at];
        target.unstarted -= tasks;
        target.unfinished -= tasks;
        target.failed = true;
        target.last_start = now;
        review_start(target, row);
        review_end(target, row);
    }
    if (Namesakes* const namesakes = namesakes_of(row)) count_out(*namesakes, row, tasks);
}

void Prerequisites::note_stuck(Index row) {
    for (const Index at : targets_with(row)) {
        if (std::exchange(targets_[at].stuck, true)) continue;
        for (const Index term : targets_[at].terms) decide(term, {Ruling::State::stuck, row});
    }
    Namesakes* const namesakes = namesakes_of(row);
    if (namesakes == nullptr) return;
    // A recorded job that cannot run here would have been refused, and so is nobody's namesake.
    if (trace_.jobs[row].carried == no_index) return count_out(*namesakes, row, 1);
    for (auto& waiting = namesakes->waiting; !waiting.empty() && waiting.back().first > row;
         waiting.pop_back()) {
        decide(waiting.back().second, {Ruling::State::stuck, row});
    }
}

void Prerequisites::end_delays(Time now) {
    for (; next_delay() <= now; delays_.pop()) {
        const auto [end, term, row] = delays_.top();
        // If the job has been requeued, the delay begins again with its next start.
        const Target& target = targets_[terms_[term].target];
        if (target.unstarted == 0 && target.last_start + terms_[term].delay <= now)
            decide(term, {Ruling::State::met, row});
    }
}

}  // namespace fairway::simulator

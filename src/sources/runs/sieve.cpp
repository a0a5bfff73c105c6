// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/runs/sieve.hpp"

#include <fmt/format.h>

#include <set>

#include "formats/runs/refund_note.hpp"

namespace fairway {

void RefundNotes::take(const std::vector<RunRecord>& records) {
    for (const RunRecord& record : records) {
        if (record.comment.empty()) continue;
        const Time age = record.is_open() ? Time::max() : record.end;
        for (const auto& [start, part] : runs::refund_note_in(record.comment)) {
            auto& known = notes_[{record.job, start}];
            if (age >= known.first) known = {age, part};
        }
    }
}

void RefundNotes::complete(RunRecord& run) const {
    const auto found = notes_.find(run.key());
    if (found != notes_.end()) run.noted_refund = found->second.second;
}

void RunSieve::add(std::vector<RunRecord> records) {
    notes_.take(records);
    for (RunRecord& run : records) {
        if (!run.has_started()) continue;
        jobs_.tick_off(run);
        if (!query_.matches(run)) continue;
        if (run.is_open() || run.may_go_on() || jobs_.is_sketch(run)) {
            waiting_.push_back(std::move(run));
        } else {
            pass_on(run);
        }
    }
}

void RunSieve::add_late(std::vector<RunRecord> records) {
    std::erase_if(records, [&](const RunRecord& run) { return !jobs_.is_awaited(run); });
    add(std::move(records));
}

std::vector<std::uint32_t> RunSieve::to_look_up() const {
    const bool saw_the_latest = !query_.until && query_.states.empty();
    std::set<std::uint32_t> ids;
    for (const RunRecord& run : waiting_) {
        if (run.is_open() ? !jobs_.runs_on(run) : !saw_the_latest || jobs_.may_wait(run.job)) {
            ids.insert(run.job);
        }
    }
    return {ids.begin(), ids.end()};
}

std::vector<std::uint32_t> RunSieve::sketches() const {
    std::vector<std::uint32_t> ids;
    for (const RunRecord& run : waiting_) {
        if (jobs_.is_sketch(run)) ids.push_back(run.job);
    }
    return ids;
}

void RunSieve::take_looked_up(const std::vector<RunRecord>& records) {
    notes_.take(records);
    std::map<RunKey, const RunRecord*> fuller;
    for (const RunRecord& record : records) fuller[record.key()] = &record;
    for (RunRecord& run : waiting_) {
        if (const auto found = fuller.find(run.key()); found != fuller.end()) run = *found->second;
    }
}

void RunSieve::finish(Time now, RunCoverage& coverage) {
    for (RunRecord& run : waiting_) {
        if (run.is_open() && run.start < now && !jobs_.settle(run, now)) {
            coverage.runaways.push_back(std::move(run));
        } else if (query_.matches(run)) {
            pass_on(run);
        }
    }
    if (coverage.runaways.empty()) return;
    coverage.unseen.push_back(fmt::format(
        "Runaway jobs, which have no end in the records though slurmctld has forgotten them, "
        "are left out: {}.",
        first_labels(coverage.runaways)));
}

void RunSieve::pass_on(RunRecord& run) {
    notes_.complete(run);
    use_(run);
}

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#include "changes/desk.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <system_error>
#include <unordered_set>
#include <vector>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "log.hpp"
#include "records/locks.hpp"
#include "usage/payers.hpp"

namespace fairway::plugin {
namespace {

constexpr std::size_t most_readings = 4;
/// No more bad files than this are logged in that time.
constexpr unsigned most_bad_files_logged = 10;
constexpr std::chrono::minutes bad_file_period{5};

std::string cluster_name() {
    const ControllerLock config{read_config};
    return std::string{text_of(slurm_conf.cluster_name)};
}

std::string jobs_in_words(const state::Change& change) {
    constexpr std::size_t most_named = 20;
    std::vector<std::uint32_t> jobs;
    for (const state::RunChange& part : change.runs) {
        if (part.fraction != 0) jobs.push_back(part.run.job);
    }
    if (jobs.empty()) return {};
    const std::size_t runs = jobs.size();
    jobs.resize(std::min(runs, most_named));
    return fmt::format(" of {} (JobId={}{})", counted(static_cast<double>(runs), "run"),
                       fmt::join(jobs, ","), runs > most_named ? ",..." : "");
}

void log_change(const state::Change& change) {
    using Kind = state::ChangeKind;
    const std::string kind = change.kind == Kind::undo
                                 ? fmt::format("undo of change {}", change.undoes)
                             : change.kind == Kind::recount ? "recount"
                                                            : "refund";
    log_info(fmt::format("change {}: {}{} by {} moves RawUsage by {:+.0f}; reason: {}",
                         change.number, kind, jobs_in_words(change), change.who,
                         added_usage(change),
                         change.reason.empty() ? "none given" : change.reason));
}

/// Fills in what a command would have had from sacct.
void describe_automatic_refund(state::Change& change, const std::vector<state::Stretch>& ends) {
    std::vector<std::string> states;
    for (const state::Stretch& last : ends) {
        if (std::ranges::count(states, last.refund_state) == 0) states.push_back(last.refund_state);
    }
    change.who = "slurmctld";
    change.reason = fmt::format("ended as {}", fmt::join(states, " or "));
    const AccountsLock accounts{read_usage};
    for (state::RunChange& part : change.runs) {
        if (const slurmdb_assoc_rec_t* const owner = find_association(part.run.payer.association)) {
            part.run.user = text_of(owner->user);
            part.run.account = text_of(owner->acct);
        }
    }
}

}  // namespace

void Desk::answer_requests() {
    for (const state::Taken& taken : inbox_.take(keeper_.folder(), wall_time())) {
        const state::Answer reply = answer(taken);
        try {
            inbox_.close(taken, reply);
        } catch (const std::system_error& failure) {
            if (taken.request)
                log_error(fmt::format("cannot answer a request: {}", failure.what()));
        }
    }
}

state::Answer Desk::answer(const state::Taken& taken) {
    // A file that is put back, or that a crash has left behind, gets the answer that it had.
    if (const state::Change* const made = keeper_.log().find_request(taken.token)) {
        return {.outcome = state::Outcome::done, .change = *made};
    }
    if (!taken.request) {
        log_bad_file(taken);
        return {.problem = fmt::format(
                    "slurmctld passed over the request, as {}; nothing was changed", taken.fault)};
    }
    try {
        return serve(*taken.request);
    } catch (const state::Refusal& refusal) {
        log_info(fmt::format("refused a request of {}: {}", taken.request->who, refusal.what()));
        return {.problem = fmt::format("{}; nothing was changed", refusal.what())};
    }
}

void Desk::log_bad_file(const state::Taken& taken) {
    if (bad_files_ == 0 || uptime() - bad_files_since_ >= bad_file_period) {
        bad_files_since_ = uptime();
        bad_files_ = 0;
    }
    if (++bad_files_ > most_bad_files_logged) return;
    log_error(fmt::format("ignoring {}: {}{}",
                          mail_path(keeper_.folder(), state::Stage::request, taken.token),
                          taken.fault,
                          bad_files_ == most_bad_files_logged
                              ? "; more such files will not be logged for some minutes"
                              : ""));
}

state::Answer Desk::serve(const state::ChangeRequest& request) {
    if (const std::string name = cluster_name(); !equal_ignoring_case(request.cluster, name)) {
        throw state::Refusal{fmt::format(
            "the request is for cluster {}, but this is the state of {}", request.cluster, name)};
    }
    if (!slurm_with_slurmdbd()) throw state::Refusal{"without slurmdbd there is no usage"};
    if (!keeper_.fault().empty()) throw state::Refusal{keeper_.fault()};
    if (std::holds_alternative<state::Read>(request.asks)) return serve_reading(request.token);

    state::PlannedChange planned = plan(request);
    planned.change.who = request.who;
    planned.change.reason = request.reason;
    planned.change.token = request.token;
    planned.change.at = wall_time();
    if (planned.has_effect && !request.dry_run) make(planned);
    return {.outcome = state::Outcome::done,
            .change = std::move(planned.change),
            .notes = std::move(planned.notes)};
}

state::Answer Desk::serve_reading(std::uint64_t token) {
    state::Reading reading = host_.read();
    // The command goes on to read the record, which must be as long as the reading says.
    require_disk();
    reading.token = token;
    if (readings_.size() == most_readings) readings_.pop_front();
    return {.outcome = state::Outcome::done, .reading = readings_.emplace_back(std::move(reading))};
}

state::PlannedChange Desk::plan(const state::ChangeRequest& request) {
    const state::ChangeLog& log = keeper_.log();
    if (const auto* const recount = std::get_if<state::Recount>(&request.asks)) {
        const auto then = std::ranges::find(readings_, recount->reading, &state::Reading::token);
        if (then == readings_.end()) {
            throw state::Refusal{
                "slurmctld was restarted, reconfigured or asked for other changes while the jobs "
                "were being counted; run the recount again"};
        }
        return plan_recount(*recount, *then, log);
    }
    const state::Reading reading = host_.read();
    if (const auto* const undo = std::get_if<state::Undo>(&request.asks)) {
        return plan_undo(*undo, {log, reading, keeper_.prices(jobs_behind(*undo, log))});
    }
    const auto& refund = std::get<state::Refund>(request.asks);
    std::unordered_set<std::uint32_t> jobs;
    for (const state::EndedRun& run : refund.runs) jobs.insert(run.job);
    return plan_refund(refund, {log, reading, keeper_.prices(jobs)});
}

void Desk::require_disk() const {
    const std::string failure = host_.failure();
    if (failure.empty()) return;
    throw state::Refusal{
        fmt::format("slurmctld cannot save its state ({}); mend that first", failure)};
}

void Desk::make(state::PlannedChange& planned) {
    // A start makes the change again on the saved usage, which must have all that it rests on.
    require_disk();
    state::Correction correction;
    try {
        correction = keeper_.commit(planned.change);
    } catch (const std::system_error& failure) {
        throw state::Refusal{fmt::format("slurmctld cannot record the change ({}); mend that first",
                                         failure.what())};
    }
    log_change(planned.change);
    host_.correct(std::move(correction));
    if (const std::string failure = host_.failure(); !failure.empty()) {
        planned.notes.push_back(fmt::format(
            "The change is recorded, but slurmctld cannot save the rest of its state ({}). Mend "
            "that before a swap to the stock plugin.",
            failure));
    }
}

void Desk::refund_due_runs() {
    // Its cycle brings the latest ends.
    const state::Reading reading = host_.read();
    const std::vector<state::Stretch> ends = keeper_.refunds_due();
    std::unordered_set<std::uint32_t> jobs;
    for (const state::Stretch& last : ends) jobs.insert(last.mark.job);
    state::PriceBook prices = keeper_.prices(jobs);
    for (const state::Stretch& last : ends) prices.add(last);

    state::PlannedChange planned = plan_automatic_refund(ends, {keeper_.log(), reading, prices});
    describe_automatic_refund(planned.change, ends);
    try {
        if (planned.has_effect) make(planned);
        keeper_.settle_refunds_due(ends.size());
        refunds_wait_ = false;
    } catch (const state::Refusal& refusal) {
        if (std::exchange(refunds_wait_, true)) return;
        log_error(fmt::format("automatic refunds have to wait: {}", refusal.what()));
    }
}

}  // namespace fairway::plugin

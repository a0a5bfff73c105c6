// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "log.hpp"
#include "priorities/scoring.hpp"
#include "records/cluster_reader.hpp"
#include "records/job_walk.hpp"
#include "slurm/compat/presence.hpp"
#include "slurm/compat/settings.hpp"
#include "usage/figures.hpp"

namespace fairway::plugin {
namespace {

/// How often the thread looks for what slurmctld does not announce.
constexpr std::chrono::milliseconds poll_interval{200};

/// A cycle ahead of time waits at least this long after the last, and this many times its duration.
constexpr Seconds shortest_gap{2};
constexpr int gap_per_duration = 10;

/// Saving edits and surveying jobs cannot wait as long. Each only pauses for this many times the
/// processor time that it took, which bounds its cost while it is called for again and again.
constexpr int pause_per_edit_time = 20;
constexpr int pause_per_survey_time = 50;
/// With limits slurmctld announces each end, and a survey only saves the prices of new jobs.
constexpr int pause_per_survey_time_with_limits = 2000;

std::string policy_file_path() {
    char name[] = "fairway.conf";  // Old releases take a char*.
    return slurm::Owned<char>{get_extra_conf_path(name)}.get();
}

std::string state_folder() {
    const ControllerLock config{read_config};
    return slurm_conf.state_save_location;
}

}  // namespace

std::shared_ptr<Controller> Controller::open(Placer& placer) {
    state::Store store{slurm_conf.state_save_location};
    state::Found found = store.read();
    StateKeeper keeper{std::move(store), found.stamp.value_or(state::DecayStamp{})};
    auto last_good = found.checkpoint ? found.checkpoint->policy : state::GoodPolicy{};
    // Before 23.02 a call that comes after fini starts the plugin again, under any lock.
    const bool may_lock = !shutting_down();
    const Settings settings = slurm::priority_settings(slurm_conf);
    const Time now = wall_time();
    state::Present present{{settings.half_life}, reset_boundary(settings.reset_period, now)};
    if (may_lock) {
        const AccountsLock accounts{read_qos};
        present.decay = decay_terms(settings.half_life);
    }
    state::ChangeFile record{slurm_conf.state_save_location};
    state::ChangeLog log = record.read(found.problems);
    state::Resumption start = state::resume(std::move(found), log, present, now);
    for (const std::string& message : start.recovery.errors) log_error(message);
    for (const std::string& message : start.recovery.notes) log_info(message);
    ChangeKeeper changes{std::move(record), std::move(log), std::exchange(start.ended, {}),
                         std::exchange(start.refunds_due, {})};
    auto controller = std::make_shared<Controller>(placer, std::move(keeper), std::move(changes),
                                                   std::move(last_good), std::move(start));
    if (may_lock) controller->ledger_.restore_early();
    return controller;
}

Controller::Controller(Placer& placer, StateKeeper keeper, ChangeKeeper changes,
                       state::GoodPolicy last_good, state::Resumption start)
    : placer_(placer),
      policy_(std::move(last_good)),
      keeper_(std::move(keeper)),
      changes_(std::move(changes)),
      ledger_(std::move(start.recovery), std::move(start.correction)),
      desk_(changes_, {.read = [this] { return read_usage_now(); },
                       .correct =
                           [this](state::Correction correction) {
                               ledger_.correct(std::move(correction));
                               cycle();
                           },
                       .failure = [this] { return keeper_.failure(); }}),
      wake_descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      tres_count_(slurm::tres_count()) {
    policy_.configure(read_settings(), policy_file_path());
    ledger_.expect_refunds(policy_.settings().parameters.refund_states);
    publish(policy_.first_basis());
}

Controller::~Controller() {
    close(wake_descriptor_);
}

void Controller::start() {
    if (!thread_.joinable()) thread_ = std::thread{[this] { run(); }};
}

void Controller::stop() {
    stopping_ = true;
    wake();
    if (thread_.joinable()) thread_.join();
}

void Controller::publish(PriorityBasis basis) {
    placer_.publish(std::make_shared<PriorityBasis>(std::move(basis)));
}

void Controller::job_ended(job_record_t& job) {
    if (placer_.basis() == nullptr) return;
    ledger_.job_ended(job);
    placer_.queue_changed = true;
    wake();
}

void Controller::reconfigure(bool file_was_read) {
    slurm::reconfigure_site_factor();
    if (file_was_read) file_was_read_ = true;
    settings_changed_ = true;
    wake();
}

void Controller::wake() const {
    eventfd_write(wake_descriptor_, 1);
}

void Controller::sleep() const {
    // A relative wait, which no step of the clock can stretch.
    const Uptime now = uptime();
    auto wait = poll_interval;
    for (const Uptime due : {next_cycle_, next_look_}) {
        if (due > now) wait = std::min(wait, std::chrono::ceil<decltype(wait)>(due - now));
    }
    pollfd wanted{.fd = wake_descriptor_, .events = POLLIN};
    eventfd_t count = 0;
    if (poll(&wanted, 1, static_cast<int>(wait.count())) > 0)
        eventfd_read(wake_descriptor_, &count);
}

void Controller::run() noexcept {
    prctl(PR_SET_NAME, "decay");
    while (!stopping_) {
        // Before 23.11 a reconfigure that is refused clears it, and does not tell the plugin.
        slurm::announce_presence();
        slurm::announce_pool_shares(policy_.has_pool_shares());
        if (!shutting_down()) contain("a cycle", [&] { attend(); });
        if (!stopping_) sleep();
    }
    if (has_cycled_) contain("the last save", [&] { finish(); });
}

void Controller::attend() {
    if (slurm_with_slurmdbd() && assoc_mgr_root_assoc == nullptr) {
        if (!std::exchange(warned_of_no_associations_, true)) {
            log_error("there are no associations yet; cycles wait until slurmdbd answers");
        }
        return;
    }
    // What has been charged goes to disk before any wait for a lock.
    keeper_.save_journal(ledger_.take_journal());
    if (has_cycled_) survey();

    // Each job's end wakes the thread, and must not bring on a look at every QOS.
    const Uptime now = uptime();
    const bool looks = now >= next_look_;
    if (looks) next_look_ = now + poll_interval;
    cycle_if_due(looks);
    if (looks && has_cycled_ && !shutting_down()) serve();
}

void Controller::serve() {
    const Uptime began = uptime();
    if (began >= next_refund_ && (ledger_.has_refund_due() || !changes_.refunds_due().empty())) {
        next_refund_ = began + shortest_gap;
        desk_.refund_due_runs();
        // Runs that end meanwhile go into the next change together.
        const Uptime done = uptime();
        next_refund_ = std::max(next_refund_, done + (done - began) * gap_per_duration);
    }
    desk_.answer_requests();
}

void Controller::cycle_if_due(bool looks) {
    const Uptime now = uptime();
    const bool is_regular = now >= next_cycle_;
    const bool is_reloading = settings_changed_.exchange(false);
    const Urgency urgency = looks ? ledger_.urgency() : Urgency::none;
    const bool saves_edit = urgency == Urgency::unsaved && now >= next_unsaved_cycle_;
    const bool is_called_for = urgency != Urgency::none || owes_ranking_ ||
                               (policy_.traits().follows_queue && placer_.queue_changed);
    if (!is_regular && !is_reloading && !saves_edit &&
        !(is_called_for && now >= next_early_cycle_)) {
        return;
    }

    if (is_reloading || tres_count_ != slurm::tres_count()) reload();
    const Seconds period = std::max(policy_.settings().period(), Seconds{1});
    if (is_regular || is_reloading) {
        next_cycle_ =
            is_reloading || now - next_cycle_ >= period ? now + period : next_cycle_ + period;
    }
    next_early_cycle_ = now + shortest_gap;
    if (saves_edit) next_unsaved_cycle_ = next_early_cycle_;
    const auto used_before = thread_time();
    cycle();
    const Uptime done = uptime();
    next_early_cycle_ = std::max(next_early_cycle_, done + (done - now) * gap_per_duration);
    const auto used = thread_time() - used_before;
    if (saves_edit) next_unsaved_cycle_ = done + used * pause_per_edit_time;
}

void Controller::survey() {
    const bool hears_of_ends = slurm::enforces_limits();
    const bool is_due = uptime() >= next_survey_;
    if (is_due) {
        const auto used_before = thread_time();
        if (ledger_.survey()) placer_.queue_changed = true;
        const auto used = thread_time() - used_before;
        // A requeue wipes the record of a run at once, and a job's whole record goes after
        // MinJobAge.
        const Uptime longest_pause = Seconds{std::max(slurm_conf.min_job_age / 2, 1U)};
        next_survey_ =
            uptime() + (hears_of_ends ? used * pause_per_survey_time_with_limits
                                      : std::min(used * pause_per_survey_time, longest_pause));
    }
    const auto heartbeat = is_due || hears_of_ends ? ledger_.take_heartbeat() : std::nullopt;
    keeper_.save_journal(ledger_.take_journal());
    if (heartbeat) keeper_.save_heartbeat(*heartbeat);
}

void Controller::reload() {
    Settings settings;
    {
        const ControllerLock config{read_config};
        tres_count_ = slurm::tres_count();
        settings = read_settings();
    }
    policy_.configure(std::move(settings), policy_file_path());
    keeper_.ask_for_checkpoint();
    desk_.forget_readings();
}

UsageResult Controller::account(Yield yield) {
    // Before 23.11 a reconfigure can change it, and slurmctld's own saves follow at once.
    const std::string folder = state_folder();
    keeper_.move_to(folder);
    changes_.move_to(folder);
    const Settings& settings = policy_.settings();
    const PoolsInForce& pools = policy_.pools();
    slurm::announce_pool_shares(pools.has_shares());
    const bool file_was_read = file_was_read_.exchange(false);
    UsageResult usage = ledger_.advance(
        {.settings = settings,
         .pools = pools.carriers,
         .reset_now = file_was_read && settings.reset_period == ResetPeriod::now,
         .wants_checkpoint = yield == Yield::checkpoint || keeper_.checkpoint_is_due(),
         .wants_reading = yield == Yield::reading,
         .wants_names = policy_.traits().reads_queue || pools.has_shares(),
         .wants_charges = policy_.traits().keeps_usage});
    keeper_.record_cycle(usage);
    changes_.note_cycle(usage);
    return usage;
}

void Controller::save(UsageResult& usage, bool at_shutdown) {
    keeper_.save_checkpoint(usage, policy_, at_shutdown);
    keeper_.save_stamp();
    if (!keeper_.lacks_edit()) changes_.save();
}

state::Reading Controller::read_usage_now() {
    UsageResult usage = account(Yield::reading);
    if (policy_.traits().keeps_usage)
        contain("ranking", [&] { static_cast<void>(policy_.rank(usage)); });
    save(usage, /*at_shutdown=*/false);
    if (usage.was_edited || usage.was_corrected || usage.cycle.reset_at != no_time)
        owes_ranking_ = true;
    return std::move(usage.reading).value();
}

void Controller::write_ranking(UsageResult& usage) {
    {
        const ControllerLock lock{write_jobs};
        site_factor_g_update();
        // Backfill makes no pass unless something has changed.
        if (usage.was_corrected) last_job_update = time(nullptr);
    }
    auto [next, plan] = policy_.rank(usage);
    publish(next);
    // A job that was placed before this basis was published has marked the queue.
    if (usage.may_have_pending || placer_.queue_changed || next.settings.flags.calculate_running) {
        write_priorities(next, std::move(plan));
    }
    // A job that a spent budget has held need not wait for the scheduler's next round.
    if (usage.was_corrected) queue_job_scheduler();
}

void Controller::cycle() {
    const Uptime began = uptime();
    placer_.queue_changed = false;
    owes_ranking_ = false;
    UsageResult usage = account(Yield::usage);
    has_cycled_ = true;
    const Uptime accounted = uptime();
    // Only a policy's own usage has to wait for the ranking, which can be long.
    if (!policy_.traits().keeps_usage)
        keeper_.save_checkpoint(usage, policy_, /*at_shutdown=*/false);
    const Uptime checkpointed = uptime();

    // A policy that fails must not keep the usage from being saved.
    contain("ranking", [&] { write_ranking(usage); });
    const Uptime ranked = uptime();
    save(usage, /*at_shutdown=*/false);

    if (!debugging()) return;
    const auto ms = [](Uptime span) {
        return std::chrono::duration<double, std::milli>{span}.count();
    };
    const Uptime saved = uptime();
    log_info(
        fmt::format("cycle took {:.1f} ms (usage {:.1f}, priorities {:.1f}, state {:.1f}): "
                    "{} jobs, {} running, {} associations",
                    ms(saved - began), ms(accounted - began), ms(ranked - checkpointed),
                    ms(checkpointed - accounted + saved - ranked), usage.jobs, usage.running,
                    usage.standings.rows.size()));
}

void Controller::finish() {
    UsageResult usage = account(Yield::checkpoint);
    if (policy_.traits().keeps_usage) static_cast<void>(policy_.rank(usage));
    // slurmctld saved its usage before it called fini. Stock goes on from that file and the time
    // in its own, so the two must agree.
    if (assoc_mgr_root_assoc != nullptr) dump_assoc_mgr_state();
    save(usage, /*at_shutdown=*/true);
}

}  // namespace fairway::plugin

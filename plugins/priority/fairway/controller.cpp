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
    state::Recovery plan = state::plan_recovery(std::move(found), present, now);
    for (const std::string& message : plan.errors) log_error(message);
    for (const std::string& message : plan.notes) log_info(message);
    auto controller = std::make_shared<Controller>(placer, std::move(keeper), std::move(last_good),
                                                   std::move(plan));
    if (may_lock) controller->ledger_.restore_early();
    return controller;
}

Controller::Controller(Placer& placer, StateKeeper keeper, state::GoodPolicy last_good,
                       state::Recovery plan)
    : placer_(placer),
      policy_(std::move(last_good)),
      keeper_(std::move(keeper)),
      ledger_(std::move(plan)),
      wake_descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      tres_count_(slurm::tres_count()) {
    policy_.configure(read_settings(), policy_file_path());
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

    const Uptime now = uptime();
    const bool is_regular = now >= next_cycle_;
    const bool is_reloading = settings_changed_.exchange(false);
    // Each job's end wakes the thread, and must not bring on a look at every QOS.
    const bool looks = now >= next_look_;
    if (looks) next_look_ = now + poll_interval;
    const Urgency urgency = looks ? ledger_.urgency() : Urgency::none;
    const bool saves_edit = urgency == Urgency::unsaved && now >= next_unsaved_cycle_;
    const bool is_called_for =
        urgency != Urgency::none || (policy_.traits().follows_queue && placer_.queue_changed);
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
}

UsageResult Controller::account(bool wants_checkpoint) {
    // Before 23.11 a reconfigure can change it, and slurmctld's own saves follow at once.
    keeper_.move_to(state_folder());
    const Settings& settings = policy_.settings();
    const bool file_was_read = file_was_read_.exchange(false);
    UsageResult usage =
        ledger_.advance({.settings = settings,
                         .reset_now = file_was_read && settings.reset_period == ResetPeriod::now,
                         .wants_checkpoint = wants_checkpoint || keeper_.checkpoint_is_due(),
                         .wants_names = policy_.traits().reads_queue,
                         .wants_charges = policy_.traits().keeps_usage});
    keeper_.record_cycle(usage);
    return usage;
}

void Controller::cycle() {
    const Uptime began = uptime();
    placer_.queue_changed = false;
    UsageResult usage = account(/*wants_checkpoint=*/false);
    has_cycled_ = true;
    const Uptime accounted = uptime();
    // Only a policy's own usage has to wait for the ranking, which can be long.
    if (!policy_.traits().keeps_usage)
        keeper_.save_checkpoint(usage, policy_, /*at_shutdown=*/false);
    const Uptime checkpointed = uptime();

    // A policy that fails must not keep the usage from being saved.
    contain("ranking", [&] {
        {
            const ControllerLock lock{write_jobs};
            site_factor_g_update();
        }
        auto [next, plan] = policy_.rank(usage);
        publish(next);
        // A job that was placed before this basis was published has marked the queue.
        if (usage.may_have_pending || placer_.queue_changed ||
            next.settings.flags.calculate_running) {
            write_priorities(next, std::move(plan));
        }
    });
    const Uptime ranked = uptime();
    keeper_.save_checkpoint(usage, policy_, /*at_shutdown=*/false);
    keeper_.save_stamp();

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
    UsageResult usage = account(/*wants_checkpoint=*/true);
    if (policy_.traits().keeps_usage) static_cast<void>(policy_.rank(usage));
    // slurmctld saved its usage before it called fini. Stock goes on from that file and the time
    // in its own, so the two must agree.
    if (assoc_mgr_root_assoc != nullptr) dump_assoc_mgr_state();
    keeper_.save_checkpoint(usage, policy_, /*at_shutdown=*/true);
    keeper_.save_stamp();
}

}  // namespace fairway::plugin

// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "cluster_reader.hpp"
#include "job_walk.hpp"
#include "log.hpp"
#include "scoring.hpp"

namespace fairway::plugin {
namespace {

/// How often the thread looks whether anything calls for a cycle ahead of time.
constexpr std::chrono::milliseconds poll_interval{1000};

/// Such a cycle waits at least this long after the last, and this many times its duration.
constexpr Seconds shortest_gap{2};
constexpr int gap_per_duration = 10;

constexpr Seconds longest_survey_interval{10};

std::string policy_file_path() {
    char name[] = "fairway.conf";  // NOLINT(modernize-avoid-c-arrays): old releases take char*.
    return slurm::Owned<char>{get_extra_conf_path(name)}.get();
}

}  // namespace

std::shared_ptr<Controller> Controller::open(Placement& placement) {
    state::Store store{slurm_conf.state_save_location};
    state::Found found = store.read();
    const state::Recovery plan = state::plan_recovery(found, total_usage(), wall_time());
    for (const std::string& message : plan.errors) log_error(message);
    for (const std::string& message : plan.notes) log_info(message);
    return std::make_shared<Controller>(placement, std::move(store), plan, std::move(found));
}

Controller::Controller(Placement& placement, state::Store store, const state::Recovery& plan,
                       state::Found found)
    : placement_(placement),
      policy_(found.checkpoint ? found.checkpoint->policy : state::GoodPolicy{}),
      keeper_(std::move(store), found.stamp.value_or(state::DecayStamp{})),
      ledger_(plan, std::move(found)),
      wake_descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      tres_count_(slurm::tres_count()) {
    policy_.configure(read_settings(), policy_file_path());
    publish(policy_.first_rules());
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

void Controller::publish(Rules rules) {
    placement_.publish(std::make_shared<Rules>(std::move(rules)));
}

void Controller::job_ended(job_record_t& job) {
    const auto rules = placement_.rules();
    if (rules == nullptr) return;
    ledger_.job_ended(job, rules->settings.half_life);
    placement_.queue_changed = true;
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
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(next_cycle_ - uptime());
    const auto wait = left.count() > 0 ? std::min(left, poll_interval) : poll_interval;
    pollfd wanted{.fd = wake_descriptor_, .events = POLLIN};
    eventfd_t count = 0;
    if (poll(&wanted, 1, static_cast<int>(wait.count())) > 0)
        eventfd_read(wake_descriptor_, &count);
}

void Controller::run() {
    prctl(PR_SET_NAME, "decay");
    while (!stopping_) {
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
    const Uptime now = uptime();
    const bool follows_queue = policy_.traits().follows_queue;
    // Without limits nobody announces a job's end, and its record goes after MinJobAge.
    if (has_cycled_ && !slurm::enforces_limits() && now >= next_survey_ && now < next_cycle_) {
        if (ledger_.survey()) placement_.queue_changed = true;
        const Seconds interval = std::clamp(Seconds{slurm_conf.min_job_age / 2}, Seconds{1},
                                            follows_queue ? shortest_gap : longest_survey_interval);
        next_survey_ = now + interval;
    }

    const bool is_regular = now >= next_cycle_;
    const auto is_called_for = [&] {
        return now >= next_early_cycle_ &&
               ((follows_queue && placement_.queue_changed) || ledger_.disturbed());
    };
    const bool is_reloading = settings_changed_.exchange(false);
    if (!is_regular && !is_reloading && !is_called_for()) {
        keeper_.save_journal(ledger_.take_journal());
        return;
    }

    if (is_reloading || tres_count_ != slurm::tres_count()) reload();
    const Seconds period = std::max(policy_.settings().period(), Seconds{1});
    if (is_regular || is_reloading) {
        next_cycle_ =
            is_reloading || now - next_cycle_ >= period ? now + period : next_cycle_ + period;
    }
    next_early_cycle_ = now + shortest_gap;
    cycle();
    const Uptime done = uptime();
    next_early_cycle_ = std::max(next_early_cycle_, done + (done - now) * gap_per_duration);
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

Accounting Controller::account(bool wants_checkpoint) {
    const Settings& settings = policy_.settings();
    const bool file_was_read = file_was_read_.exchange(false);
    Accounting accounting =
        ledger_.advance({.settings = settings,
                         .reset_now = file_was_read && settings.reset_period == ResetPeriod::now,
                         .wants_checkpoint = wants_checkpoint,
                         .wants_names = policy_.traits().reads_queue,
                         .wants_charges = policy_.traits().keeps_usage});
    keeper_.record_cycle(accounting);
    return accounting;
}

void Controller::cycle() {
    const Uptime began = uptime();
    placement_.queue_changed = false;
    Accounting accounting = account(keeper_.checkpoint_is_due());
    has_cycled_ = true;
    const Uptime accounted = uptime();

    // A policy that fails must not keep the usage from being saved.
    contain("ranking", [&] {
        {
            const ControllerLock lock{write_jobs};
            site_factor_g_update();
        }
        auto [next, plan] = policy_.rank(accounting);
        publish(next);
        // A job that was placed before these rules were published has marked the queue.
        if (accounting.may_have_pending || placement_.queue_changed ||
            next.settings.flags.calculate_running) {
            write_priorities(next, std::move(plan));
        }
    });
    const Uptime ranked = uptime();
    keeper_.save_cycle(accounting, policy_, /*at_shutdown=*/false);

    if (!debugging()) return;
    const auto ms = [](Uptime span) {
        return std::chrono::duration<double, std::milli>{span}.count();
    };
    const Uptime saved = uptime();
    log_info(fmt::format(
        "cycle took {:.1f} ms (usage {:.1f}, priorities {:.1f}, state {:.1f}): "
        "{} jobs, {} running, {} associations",
        ms(saved - began), ms(accounted - began), ms(ranked - accounted), ms(saved - ranked),
        accounting.jobs, accounting.running, accounting.standings.rows.size()));
}

void Controller::finish() {
    Accounting accounting = account(/*wants_checkpoint=*/true);
    if (policy_.traits().keeps_usage) static_cast<void>(policy_.rank(accounting));
    // slurmctld saved its usage before it called fini. Stock goes on from that file and the time
    // in its own, so the two must agree.
    if (assoc_mgr_root_assoc != nullptr) dump_assoc_mgr_state();
    keeper_.save_cycle(accounting, policy_, /*at_shutdown=*/true);
}

}  // namespace fairway::plugin

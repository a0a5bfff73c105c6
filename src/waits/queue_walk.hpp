// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <unordered_map>

#include "waits/inputs.hpp"
#include "waits/light_plan.hpp"
#include "waits/run_times.hpp"
#include "waits/seen_job.hpp"

namespace fairway::waits {

/// A partition at one moment, but for its queue.
struct Moment {
    Time now = no_time;
    /// The most that its jobs have lately held at once.
    Amounts capacity{};
    std::span<const SeenJob> running;
    /// How many tasks wait in it.
    double pending = 0;
};

/// Goes down a partition's queue in the order of eligibility. It works out the inputs about that
/// partition, for a trace's past and for a snapshot alike.
class QueueWalk {
public:
    QueueWalk(const Moment& moment, RunTimes run_times);

    /// For a job that stands behind all that have been passed.
    [[nodiscard]] Inputs inputs_of(const SeenJob& job);

    /// The same behind `tasks` more like it, which stay unpassed.
    [[nodiscard]] Inputs inputs_after(const SeenJob& job, double tasks) const;

    /// Passing several tasks at once is the same as passing each.
    void pass(const SeenJob& job, double tasks = 1);

private:
    /// Octaves of share from the whole partition down, and pairs of octaves of time limit.
    static constexpr std::size_t size_classes = 16;
    static constexpr std::size_t limit_classes = 8;

    /// A job as this partition takes it.
    struct Sized {
        Amounts amounts{};
        double share = 0;
        double most_time = 0;
        double likely_time = 0;
        /// Both rise with the job.
        std::size_t size_class = 0;
        std::size_t limit_class = 0;
        /// It has waited for longer than a scheduler takes to find a job that fits.
        bool was_tried = false;
        /// A job that came later and is no smaller runs. So this one has a low priority, or a
        /// limit.
        bool is_overtaken = false;

        friend bool operator==(const Sized&, const Sized&) = default;
    };

    /// The running jobs and those passed, of some kind.
    struct Group {
        double ahead = 0;
        double work_ahead = 0;
        double sum_of_ages = 0;
        double oldest = -1;
        double running = 0;
        double running_share = 0;
        double sum_of_log_waits = 0;
        double sum_of_elapsed = 0;
        /// Of the job that started last.
        Time last_start = no_time;
        double last_wait = -1;
    };

    [[nodiscard]] Sized sized(const SeenJob& job) const;
    [[nodiscard]] double since(Time time) const;
    [[nodiscard]] std::array<Group*, input::group_count> groups_of(const SeenJob& job,
                                                                   const Sized& size);
    void add_running(const SeenJob& job);
    void spread_overtakers();
    void plan_passed();
    void describe_plans(const Sized& size, Inputs& inputs) const;
    void describe_rivals(const Sized& size, Inputs& inputs) const;
    void describe_group(const Group& group, std::span<float> inputs) const;

    /// Without its `running`.
    Moment moment_;
    RunTimes run_times_;
    Amounts held_{};
    double running_work_ = 0;

    LightPlan alone_on_limits_, alone_on_run_times_, second_on_limits_, on_limits_, on_run_times_;
    LightPlan past_overtaken_;
    /// By shape, when the newest running job of at least that shape became eligible.
    std::array<std::array<Time, limit_classes>, size_classes> overtakers_{};
    bool has_first_ = false;
    /// The last jobs passed, which are alike and not yet in the plans.
    Sized unplanned_;
    double unplanned_count_ = 0;

    Group all_, that_fit_;
    std::unordered_map<Index, Group> by_user_, by_account_, by_qos_;
    std::map<std::tuple<Index, double, Seconds>, Group> by_twins_;
    std::array<Group, size_classes> by_size_{};
    std::array<std::array<Group, limit_classes>, size_classes> by_shape_{};
};

}  // namespace fairway::waits

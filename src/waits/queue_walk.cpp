// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/queue_walk.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace fairway::waits {
namespace {

constexpr double time_to_be_tried = 600;

/// In UTC, so that the model does not depend on its reader's time zone.
double hours_into(Seconds period, Time time) {
    return in_seconds(time.time_since_epoch() % period) / 3600;
}

}  // namespace

QueueWalk::QueueWalk(const Moment& moment, RunTimes run_times)
    : moment_(moment), run_times_(std::move(run_times)) {
    moment_.running = {};
    for (const SeenJob& job : moment.running) add_amounts(held_, job.amounts);
    Amounts& capacity = moment_.capacity;
    for (std::size_t kind = 0; kind < capacity.size(); ++kind) {
        capacity[kind] = std::max(capacity[kind], held_[kind]);
    }

    std::vector<LightPlan::Release> latest;
    std::vector<LightPlan::Release> likely;
    for (const SeenJob& job : moment.running) {
        const Seconds elapsed = std::max(moment.now - job.start, Seconds{0});
        latest.push_back({RunTimes::most_left(job.time_limit, elapsed), job.amounts});
        likely.push_back({run_times_.likely_left(job.time_limit, elapsed), job.amounts});
        running_work_ += share_of(job.amounts, capacity) * likely.back().at;
        add_running(job);
    }
    spread_overtakers();
    on_limits_ = second_on_limits_ = alone_on_limits_ = LightPlan{capacity, std::move(latest)};
    on_run_times_ = past_overtaken_ = alone_on_run_times_ = LightPlan{capacity, std::move(likely)};
}

void QueueWalk::spread_overtakers() {
    std::array<Time, limit_classes> no_narrower{};
    for (std::size_t width = size_classes; width-- > 0;) {
        Time no_shorter{};
        for (std::size_t length = limit_classes; length-- > 0;) {
            no_shorter = std::max(no_shorter, overtakers_[width][length]);
            no_narrower[length] = std::max(no_narrower[length], no_shorter);
        }
        overtakers_[width] = no_narrower;
    }
}

double QueueWalk::since(Time time) const {
    return time == no_time ? -1 : std::max(in_seconds(moment_.now - time), 0.0);
}

QueueWalk::Sized QueueWalk::sized(const SeenJob& job) const {
    Sized size{.most_time = RunTimes::most_left(job.time_limit, Seconds{0}),
               .likely_time = run_times_.likely_left(job.time_limit, Seconds{0}),
               .was_tried = since(job.eligible) > time_to_be_tried};
    for (std::size_t kind = 0; kind < size.amounts.size(); ++kind) {
        size.amounts[kind] = std::min(job.amounts[kind], moment_.capacity[kind]);
    }
    size.share = share_of(size.amounts, moment_.capacity);
    size.size_class = octave_of(std::ldexp(size.share, size_classes), size_classes);
    size.limit_class = octave_of(size.most_time / 60, 2 * limit_classes) / 2;
    size.is_overtaken = overtakers_[size.size_class][size.limit_class] > job.eligible;
    return size;
}

std::array<QueueWalk::Group*, input::group_count> QueueWalk::groups_of(const SeenJob& job,
                                                                       const Sized& size) {
    return {&all_,
            &by_user_[job.user],
            &by_account_[job.account],
            &by_qos_[job.qos],
            &by_size_[size.size_class],
            &by_shape_[size.size_class][size.limit_class],
            &by_twins_[{job.user, job.amounts[0], job.time_limit}]};
}

void QueueWalk::add_running(const SeenJob& job) {
    const Sized size = sized(job);
    Time& overtaker = overtakers_[size.size_class][size.limit_class];
    overtaker = std::max(overtaker, job.eligible);
    const double wait = job.wait();
    const double log_wait = std::log(wait + 60);
    for (Group* const group : groups_of(job, size)) {
        ++group->running;
        group->running_share += size.share;
        group->sum_of_log_waits += log_wait;
        group->sum_of_elapsed += since(job.start);
        if (std::pair{job.start, wait} < std::pair{group->last_start, group->last_wait}) continue;
        group->last_start = job.start;
        group->last_wait = wait;
    }
}

void QueueWalk::pass(const SeenJob& job, double tasks) {
    if (tasks <= 0) return;
    const Sized size = sized(job);
    const double age = std::max(since(job.eligible), 0.0);
    const auto join = [&](Group& group) {
        group.ahead += tasks;
        group.work_ahead += tasks * size.share * size.likely_time;
        group.sum_of_ages += tasks * age;
        group.oldest = std::max(group.oldest, age);
    };
    for (Group* const group : groups_of(job, size)) join(*group);
    Amounts with_it = held_;
    add_amounts(with_it, size.amounts);
    if (share_of(with_it, moment_.capacity) <= 1) join(that_fit_);

    if (size != unplanned_) plan_passed();
    unplanned_ = size;
    unplanned_count_ += tasks;
}

void QueueWalk::plan_passed() {
    const double count = std::exchange(unplanned_count_, 0);
    if (count == 0) return;
    const LightPlan::Block longest{unplanned_.amounts, unplanned_.most_time};
    const LightPlan::Block likely{unplanned_.amounts, unplanned_.likely_time};
    on_limits_.add(longest, count);
    if (!has_first_ && alone_on_limits_.start_of(longest) > 0) {
        has_first_ = true;
        second_on_limits_.add(longest, 1);
    }
    if (!unplanned_.is_overtaken) past_overtaken_.add(likely, count);
    // One that could start and has not is kept back by something unseen, and takes no room.
    if (unplanned_.was_tried && on_run_times_.starts_now(likely)) return;
    on_run_times_.add(likely, count);
}

void QueueWalk::describe_plans(const Sized& size, Inputs& inputs) const {
    const LightPlan::Block longest{size.amounts, size.most_time};
    const LightPlan::Block likely{size.amounts, size.likely_time};
    put(inputs, input::alone_on_limits, alone_on_limits_.start_of(longest));
    put(inputs, input::alone_on_run_times, alone_on_run_times_.start_of(likely));
    put(inputs, input::second_on_limits, second_on_limits_.start_of(longest));
    put(inputs, input::plan_on_limits, on_limits_.start_of(longest));
    put(inputs, input::plan_on_run_times, on_run_times_.start_of(likely));
    put(inputs, input::plan_past_overtaken, past_overtaken_.start_of(likely));
}

void QueueWalk::describe_rivals(const Sized& size, Inputs& inputs) const {
    double no_bigger = 0;
    double oldest = -1;
    for (std::size_t width = 0; width <= size.size_class; ++width) {
        for (std::size_t length = 0; length <= size.limit_class; ++length) {
            no_bigger += by_shape_[width][length].ahead;
            oldest = std::max(oldest, by_shape_[width][length].oldest);
        }
    }
    double wider_work = 0;
    Time last_start = no_time;
    for (std::size_t width = size.size_class; width < size_classes; ++width) {
        wider_work += by_size_[width].work_ahead;
        for (std::size_t length = size.limit_class; length < limit_classes; ++length) {
            last_start = std::max(last_start, by_shape_[width][length].last_start);
        }
    }
    put(inputs, input::behind, std::max(moment_.pending - all_.ahead - 1, 0.0));
    put(inputs, input::ahead_that_fit, that_fit_.ahead);
    put(inputs, input::oldest_that_fits, that_fit_.oldest);
    put(inputs, input::no_bigger_ahead, no_bigger);
    put(inputs, input::oldest_no_bigger, oldest);
    put(inputs, input::wider_work_ahead, wider_work);
    put(inputs, input::since_no_smaller_started, since(last_start));
}

void QueueWalk::describe_group(const Group& group, std::span<float> inputs) const {
    using namespace input::of_group;
    put(inputs, ahead, group.ahead);
    put(inputs, work_ahead, group.work_ahead);
    put(inputs, mean_age, group.ahead > 0 ? group.sum_of_ages / group.ahead : -1);
    put(inputs, running_share, group.running_share);
    put(inputs, time_at_its_share,
        group.running_share > 0 ? group.work_ahead / group.running_share : -1);
    // Running jobs are on average half done, and Little's law gives their rate.
    const double gap = 2 * group.sum_of_elapsed / std::max(group.running * group.running, 1.0);
    put(inputs, time_at_its_pace, group.running > 0 ? group.ahead * gap : -1);
    put(inputs, mean_wait,
        group.running > 0 ? std::exp(group.sum_of_log_waits / group.running) : -1);
    put(inputs, last_wait, group.last_wait);
    put(inputs, since_last_start, since(group.last_start));
}

Inputs QueueWalk::inputs_of(const SeenJob& job) {
    plan_passed();
    const Sized size = sized(job);
    Amounts with_it = held_;
    add_amounts(with_it, size.amounts);

    Inputs inputs{};
    put(inputs, input::share, size.share);
    put(inputs, input::cpus, job.amounts[0]);
    put(inputs, input::gpus, job.amounts[1]);
    put(inputs, input::time_limit, size.most_time);
    put(inputs, input::work, size.share * size.most_time);
    put(inputs, input::age, since(job.eligible));
    put(inputs, input::hour_of_day, hours_into(std::chrono::days{1}, moment_.now));
    put(inputs, input::hour_of_week, hours_into(std::chrono::weeks{1}, moment_.now));
    put(inputs, input::capacity, moment_.capacity[0]);
    put(inputs, input::busy, share_of(held_, moment_.capacity));
    put(inputs, input::busy_with_it, share_of(with_it, moment_.capacity));
    put(inputs, input::running_work, running_work_);
    describe_plans(size, inputs);
    describe_rivals(size, inputs);
    std::span<float> rest = std::span{inputs}.subspan(input::groups);
    for (const Group* const group : groups_of(job, size)) {
        describe_group(*group, rest);
        rest = rest.subspan(input::of_group::count);
    }
    return inputs;
}

Inputs QueueWalk::inputs_after(const SeenJob& job, double tasks) const {
    QueueWalk further = *this;
    further.pass(job, tasks);
    return further.inputs_of(job);
}

}  // namespace fairway::waits

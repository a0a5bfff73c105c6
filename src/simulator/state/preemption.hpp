// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simulator/live_job.hpp"
#include "simulator/resources/node_picker.hpp"

namespace fairway::simulator {

/// Who may preempt whom, and how. A job's class is its QOS or its partition, by PreemptType.
class PreemptionRules {
public:
    /// `scenario` must outlive it.
    explicit PreemptionRules(const Scenario& scenario);

    [[nodiscard]] bool enabled() const { return enabled_; }
    [[nodiscard]] bool by_qos() const { return by_qos_; }
    [[nodiscard]] Index class_of(const Job& job) const { return by_qos_ ? job.qos : job.partition; }
    [[nodiscard]] std::size_t classes() const { return classes_.size(); }

    /// Whether it could preempt some other job.
    [[nodiscard]] bool is_preemptor(const Job& job) const {
        if (!enabled_) return false;
        const Class& own = classes_[class_of(job)];
        return own.within || !own.victims.empty();
    }
    [[nodiscard]] bool may_preempt(const Job& job, std::uint32_t priority,
                                   const LiveJob& victim) const;

    /// The classes whose jobs go before this one's in the queue, whatever their priorities.
    [[nodiscard]] std::span<const Index> ahead_of(Index preemption_class) const {
        return classes_[preemption_class].ahead;
    }

    [[nodiscard]] PreemptMode mode_of(const Job& job) const { return classes_[class_of(job)].mode; }
    [[nodiscard]] Tick grace_of(const Job& job) const { return classes_[class_of(job)].grace; }
    /// How long it runs before it may be preempted.
    [[nodiscard]] Tick exemption_of(const Job& job) const;

    /// How long a job waits for its victims before it takes others: KillWait and MessageTimeout.
    [[nodiscard]] Tick patience() const { return patience_; }

    /// Whether Slurm takes `first` as a victim before `second`.
    [[nodiscard]] bool goes_before(const LiveJob& first, const LiveJob& second) const;

private:
    struct Class {
        PreemptMode mode = PreemptMode::off;
        Tick grace = 0;
        /// The QOS's priority, or the partition's tier.
        std::uint32_t rank = 0;
        bool within = false;
        bool by_priority = false;
        std::vector<Index> victims;
        std::vector<Index> ahead;
    };

    const Scenario& scenario_;
    bool by_qos_;
    bool enabled_;
    Tick patience_ = 0;
    std::vector<Class> classes_;
};

/// Finds the fewest jobs to preempt, as select/cons_tres does.
class VictimFinder {
public:
    /// All must outlive it.
    VictimFinder(const Scenario& scenario, const PreemptionRules& rules, NodePicker& picker,
                 const std::vector<LiveJob>& jobs)
        : settings_(scenario.scheduler), rules_(rules), picker_(picker), jobs_(jobs) {}

    /// By job, what those of `running` and `suspended` would give up for this one; empty if
    /// nothing. Valid until the next call.
    [[nodiscard]] std::span<const Yield> gather(const Job& job, std::uint32_t priority,
                                                const Shape& shape, std::span<const Index> running,
                                                std::span<const Index> suspended, Tick now);

    /// For an attempt that could start now with the `yields` of the last `gather`: the jobs to
    /// preempt. The picker's `shares` then say where it would run.
    [[nodiscard]] std::span<const Index> choose(Attempt attempt, std::span<const Tick> closing,
                                                Tick now);

private:
    [[nodiscard]] Yield yield_of(Index job) const;
    /// Whether it could start if the first `count` candidates gave way.
    [[nodiscard]] bool is_enough(const Attempt& attempt, std::span<const Index> nodes, Tick now,
                                 std::size_t count);
    /// How many of a job's nodes the picker chose.
    [[nodiscard]] std::size_t overlap(Index job) const;

    const SchedulerSettings& settings_;
    const PreemptionRules& rules_;
    NodePicker& picker_;
    const std::vector<LiveJob>& jobs_;
    std::vector<Index> candidates_;
    std::vector<Yield> yields_;
    /// The picker's last choice, in rising order.
    std::vector<Index> chosen_nodes_;
};

}  // namespace fairway::simulator

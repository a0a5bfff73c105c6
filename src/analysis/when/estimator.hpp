// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/when/planned.hpp"
#include "waits/model_file.hpp"

namespace fairway::when {

inline constexpr std::uint32_t all_tasks = 0xffffffff;

/// The one source of start times, for `when`, `why` and `queue`. A job's start does not depend on
/// which others are asked about.
class Estimator {
public:
    /// `inquiry` must outlive it.
    Estimator(const why::Inquiry& inquiry, waits::LoadedModel model);

    /// For pending jobs of the snapshot. Of each record, `most_tasks` are followed.
    [[nodiscard]] std::vector<Waiter> queued(std::span<const JobRecord* const> jobs,
                                             std::uint32_t most_tasks);

    /// For one of them; `task` is the one that was asked about, else the record's first.
    [[nodiscard]] Start of_task(const JobRecord& job, std::optional<std::uint32_t> task);

    /// For a job that is submitted now. `request` says how far to plan.
    [[nodiscard]] Waiter submitted(const JobRecord& job, simulator::PlanRequest request);

    [[nodiscard]] const why::Inquiry& inquiry() const { return inquiry_; }

    /// Null if none is used.
    [[nodiscard]] const waits::Model* model() const;

    /// What is wrong with a model that is there, as a sentence; else empty.
    [[nodiscard]] const std::string& trouble() const { return model_.trouble; }

    /// Why `model` is null, as a clause.
    [[nodiscard]] std::string_view why_no_model() const;

    /// What the plans so far have spent of their budgets.
    [[nodiscard]] std::uint64_t steps() const { return steps_; }

    /// What the plans so far assumed or left out, as sentences.
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

private:
    void estimate(std::vector<Waiter>& waiters, const simulator::PlanRequest& request);
    void plan(std::span<Waiter> waiters, const simulator::PlanRequest& request);

    const why::Inquiry& inquiry_;
    waits::LoadedModel model_;
    std::vector<std::string> notes_;
    std::uint64_t steps_ = 0;
};

}  // namespace fairway::when

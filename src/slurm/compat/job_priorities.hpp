// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Where each release keeps a job's factors and priorities, and how it hands them to sprio.

#include <algorithm>
#include <cstdint>
#include <span>

#include "slurm/compat/controller.hpp"

// Before 24.05 the plugin gets sprio's request, and filters by its jobs, users and partitions.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name parameters.
#if FAIRWAY_SLURM_SINCE(24, 5)
#define FAIRWAY_SPRIO_PARAMETERS(request, viewer) uid_t viewer
#define FAIRWAY_SPRIO_FILTER(request) \
    {}
#else
#define FAIRWAY_SPRIO_PARAMETERS(request, viewer) \
    priority_factors_request_msg_t *request, uid_t viewer
#define FAIRWAY_SPRIO_FILTER(request)                                                \
    (request != nullptr                                                              \
         ? SprioFilter{request->job_id_list, request->uid_list, request->partitions} \
         : SprioFilter{})
#endif
// NOLINTEND(bugprone-macro-parentheses)

namespace fairway::slurm {

#if FAIRWAY_SLURM_SINCE(23, 2)
using Factors = priority_factors_t;
#else
using Factors = priority_factors_object_t;
#endif

/// The QOS that a job may choose from; null if it has only one.
[[nodiscard]] inline RawList* qos_choices([[maybe_unused]] const job_record_t& job) {
#if FAIRWAY_SLURM_SINCE(24, 11)
    return job.qos_list;
#else
    return nullptr;
#endif
}

[[nodiscard]] inline bool has_choices(const job_record_t& job) {
    return job.part_ptr_list != nullptr || qos_choices(job) != nullptr;
}

#if FAIRWAY_SLURM_SINCE(24, 5)
[[nodiscard]] inline auto*& choice_record(job_record_t& job) {
#if FAIRWAY_SLURM_SINCE(25, 5)
    return job.prio_mult;
#else
    return job.part_prio;
#endif
}

[[nodiscard]] inline char*& choice_names(job_record_t& job) {
#if FAIRWAY_SLURM_SINCE(24, 11)
    return choice_record(job)->priority_array_names;
#else
    return choice_record(job)->priority_array_parts;
#endif
}
#endif

/// The memory that `choice_priorities` reads first; may be null.
[[nodiscard]] inline const void* choice_storage(const job_record_t& job) {
#if FAIRWAY_SLURM_SINCE(25, 5)
    return job.prio_mult;
#elif FAIRWAY_SLURM_SINCE(24, 5)
    return job.part_prio;
#else
    return job.priority_array;
#endif
}

/// Before 24.11 the plugin is the one to put a job's partitions in order of PriorityTier.
inline void order_by_tier([[maybe_unused]] job_record_t& job,
                          [[maybe_unused]] std::span<part_record_t*> partitions) {
#if !FAIRWAY_SLURM_SINCE(24, 11)
    const auto higher = [](const part_record_t* a, const part_record_t* b) {
        return a->priority_tier > b->priority_tier;
    };
    if (std::is_sorted(partitions.begin(), partitions.end(), higher)) return;
    list_sort(job.part_ptr_list, [](void* a, void* b) {
        return (*static_cast<part_record_t**>(b))->priority_tier -
               (*static_cast<part_record_t**>(a))->priority_tier;
    });
    for_each<part_record_t>(job.part_ptr_list,
                            [next = partitions.begin()](auto& each) mutable { *next++ = &each; });
#endif
}

/// The job's priorities for each partition and, within that, each QOS; made if need be.
[[nodiscard]] inline std::span<std::uint32_t> choice_priorities(job_record_t& job,
                                                                std::size_t count) {
#if FAIRWAY_SLURM_SINCE(24, 5)
    auto*& record = choice_record(job);
    if (record == nullptr) record = allocate<std::remove_reference_t<decltype(*record)>>();
    std::uint32_t*& priorities = record->priority_array;
    if (record->last_update < last_part_update) xfree(priorities);
#else
    std::uint32_t*& priorities = job.priority_array;
#endif
    if (priorities == nullptr || xsize(priorities) < count * sizeof(std::uint32_t)) {
        xfree(priorities);
        priorities = allocate<std::uint32_t>(count + 1);
#if FAIRWAY_SLURM_SINCE(24, 5)
        xfree(choice_names(job));
        if (job.part_ptr_list != nullptr) choice_names(job) = part_list_to_xstr(job.part_ptr_list);
        record->last_update = time(nullptr);
#endif
    }
    return {priorities, count};
}

/// For a job that has come down to one partition and one QOS.
inline void drop_choice_priorities([[maybe_unused]] job_record_t& job) {
#if FAIRWAY_SLURM_SINCE(24, 5)
    if (choice_record(job) == nullptr) return;
    xfree(choice_record(job)->priority_array);
    xfree(choice_names(job));
    xfree(choice_record(job));
#endif
}

/// From 23.02 slurmctld locks the jobs, partitions and QOS until it has sent sprio's rows; before,
/// nothing.
inline constexpr bool locks_for_sprio = FAIRWAY_SLURM_SINCE(23, 2);

/// On 22.05 an administrator's priority shows in sprio only for a job in one partition.
inline constexpr bool shows_direct_priority_of_choices = FAIRWAY_SLURM_SINCE(23, 2);

/// One line of sprio in one piece, followed by room for its TRES figures. Its names are borrowed,
/// as slurmctld expects: it sends the rows and destroys their list.
struct SprioRow {
    priority_factors_object_t row;
#if FAIRWAY_SLURM_SINCE(23, 2)
    Factors own_factors;
#endif

    /// Labels the row and, unless `direct_priority` is set, gives it the job's stored factors.
    [[nodiscard]] Factors* fill(const job_record_t& job, char* partition,
                                [[maybe_unused]] const slurmdb_qos_rec_t* qos,
                                std::uint32_t direct_priority) {
        const bool has_factors = direct_priority == 0 && job.prio_factors != nullptr;
#if FAIRWAY_SLURM_SINCE(23, 2)
        Factors* const factors = &own_factors;
        if (direct_priority == 0) row.prio_factors = factors;
        row.account = job.account;
        row.qos = qos != nullptr ? qos->name : nullptr;
#else
        Factors* const factors = &row;
#endif
        if (has_factors) *factors = *job.prio_factors;
#if FAIRWAY_SLURM_SINCE(26, 5)
        row.step_id = job.step_id;
#else
        row.job_id = job.job_id;
#endif
        row.partition = partition;
        row.user_id = job.user_id;
        row.direct_prio = direct_priority;
        return has_factors ? factors : nullptr;
    }
};

}  // namespace fairway::slurm

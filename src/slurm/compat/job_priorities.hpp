// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Where each release keeps a job's factors and priorities, and how it hands them to sprio.

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>

#include "slurm/compat/controller.hpp"
#include "slurm/compat/record_size.hpp"

namespace fairway::slurm {

// A function here takes `auto& job` so that it can ask which members a job record has.

using Factors = std::remove_pointer_t<decltype(job_record_t::prio_factors)>;

/// The QOS that a job may choose from; null if it has only one.
[[nodiscard]] RawList* qos_choices(const auto& job) {
    if constexpr (requires { job.qos_list; }) {
        return job.qos_list;
    } else {
        return nullptr;
    }
}

[[nodiscard]] inline bool has_choices(const job_record_t& job) {
    return job.part_ptr_list != nullptr || qos_choices(job) != nullptr;
}

/// The member behind `choice_priorities`: the array itself, or a record that holds it. It may be
/// null.
[[nodiscard]] auto& choice_storage(auto& job) {
    if constexpr (requires { job.prio_mult; }) {
        return job.prio_mult;
    } else if constexpr (requires { job.part_prio; }) {
        return job.part_prio;
    } else {
        return job.priority_array;
    }
}

[[nodiscard]] char*& choice_names(auto& record) {
    if constexpr (requires { record.priority_array_names; }) {
        return record.priority_array_names;
    } else {
        return record.priority_array_parts;
    }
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

/// Returns whether it had to make a new array.
inline bool make_room(std::uint32_t*& priorities, std::size_t count) {
    if (priorities != nullptr && xsize(priorities) >= count * sizeof(std::uint32_t)) return false;
    xfree(priorities);
    priorities = allocate<std::uint32_t>(count + 1);
    return true;
}

/// The job's priorities for each partition and, within that, each QOS; made if need be.
[[nodiscard]] std::span<std::uint32_t> choice_priorities(auto& job, std::size_t count) {
    auto*& storage = choice_storage(job);
    if constexpr (requires { storage->priority_array; }) {
        check_size("job priorities", storage);
        if (storage == nullptr) storage = allocate<std::remove_reference_t<decltype(*storage)>>();
        if (storage->last_update < last_part_update) xfree(storage->priority_array);
        if (make_room(storage->priority_array, count)) {
            char*& names = choice_names(*storage);
            xfree(names);
            if (job.part_ptr_list != nullptr) names = part_list_to_xstr(job.part_ptr_list);
            storage->last_update = time(nullptr);
        }
        return {storage->priority_array, count};
    } else {
        make_room(storage, count);
        return {storage, count};
    }
}

/// For a job that has come down to one partition and one QOS.
void drop_choice_priorities(auto& job) {
    [[maybe_unused]] auto*& storage = choice_storage(job);
    if constexpr (requires { storage->priority_array; }) {
        if (storage == nullptr) return;
        check_size("job priorities", storage);
        xfree(storage->priority_array);
        xfree(choice_names(*storage));
        xfree(storage);
    }
}

/// From 23.02 slurmctld locks the jobs, partitions and QOS until it has sent sprio's rows; before,
/// nothing.
inline constexpr bool locks_for_sprio = FAIRWAY_SLURM_SINCE(23, 2);

/// On 22.05 an administrator's priority shows in sprio only for a job in one partition.
inline constexpr bool shows_direct_priority_of_choices = FAIRWAY_SLURM_SINCE(23, 2);

/// One line of sprio in one piece, followed by room for its TRES figures. Its names are borrowed,
/// as slurmctld expects: it sends the rows and destroys their list.
template <typename Row>
struct SprioRowOf {
    static constexpr bool points_to_factors = requires(Row row) { row.prio_factors; };
    struct Nothing {};

    Row row;
    [[no_unique_address]] std::conditional_t<points_to_factors, Factors, Nothing> own_factors;

    /// Labels the row and, unless `direct_priority` is set, gives it the job's stored factors.
    [[nodiscard]] Factors* fill(const auto& job, char* partition,
                                [[maybe_unused]] const slurmdb_qos_rec_t* qos,
                                std::uint32_t direct_priority) {
        const bool has_factors = direct_priority == 0 && job.prio_factors != nullptr;
        Factors* factors = nullptr;
        if constexpr (points_to_factors) {
            factors = &own_factors;
            if (direct_priority == 0) row.prio_factors = factors;
        } else {
            factors = &row;
        }
        if (has_factors) *factors = *job.prio_factors;
        if constexpr (requires { row.account; }) row.account = job.account;
        if constexpr (requires { row.qos; }) row.qos = qos != nullptr ? qos->name : nullptr;
        if constexpr (requires { row.step_id; }) {
            row.step_id = job.step_id;
        } else {
            row.job_id = job.job_id;
        }
        row.partition = partition;
        row.user_id = job.user_id;
        row.direct_prio = direct_priority;
        return has_factors ? factors : nullptr;
    }
};
using SprioRow = SprioRowOf<priority_factors_object_t>;

}  // namespace fairway::slurm

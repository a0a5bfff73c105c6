// SPDX-License-Identifier: GPL-2.0-or-later
// What Slurm calls. No exception leaves these functions.

#include <atomic>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

#include "controller.hpp"
#include "core/algorithms/classic.hpp"
#include "log.hpp"
#include "never_destroyed.hpp"
#include "priorities/placer.hpp"
#include "priorities/sprio.hpp"
#include "records/associations.hpp"
#include "records/locks.hpp"
#include "records/record_checks.hpp"
#include "records/relink.hpp"
#include "refusal.hpp"
#include "slurm/compat/job_priorities.hpp"
#include "slurm/compat/presence.hpp"

namespace fairway::plugin {
namespace {

/// Holds the controller between `init` and `fini`; empty in sshare. A call that is under way
/// during `fini` keeps its controller alive.
class Instance {
public:
    std::shared_ptr<Controller> get() {
        const std::lock_guard lock{mutex_};
        return controller_;
    }

    std::shared_ptr<Controller> exchange(std::shared_ptr<Controller> next) {
        const std::lock_guard lock{mutex_};
        return std::exchange(controller_, std::move(next));
    }

private:
    std::mutex mutex_;
    std::shared_ptr<Controller> controller_;
};

constinit NeverDestroyed<Instance> instance;
constinit NeverDestroyed<Placer> placer;
constinit std::atomic<bool> has_started_before = false;

template <typename Work>
void with_controller(const char* doing, Work work) noexcept {
    contain(doing, [&] {
        if (const auto controller = instance->get()) work(*controller);
    });
}

void start_thread_if_due(slurm::EntryPoint call) noexcept {
    if (call != slurm::first_call_with_jobs) return;
    with_controller("starting the decay thread", [](Controller& controller) {
        slurm::announce_presence();
        controller.start();
    });
}

slurm::RawList* rows_for_sprio(const SprioFilter& filter, uid_t viewer) noexcept {
    slurm::OwnedList rows;
    contain("listing factors", [&] {
        const auto basis = placer->basis();
        if (basis == nullptr) return;
        if (slurm::locks_for_sprio) {
            // The caller has the QOS lock, after which asking for the associations would deadlock.
            const HeldRank callers{LockRank::accounts};
            check_locked_records(read_jobs);
            check_locked_records(read_qos);
            rows = sprio_rows(*basis, filter, viewer);
        } else {
            const ControllerLock jobs{read_queue};
            rows = sprio_rows(*basis, filter, viewer);
        }
    });
    return rows.release();
}

/// Before 24.05 the plugin gets sprio's request, and filters by its jobs, users and partitions.
template <typename Argument>
slurm::RawList* answer_sprio(Argument first, [[maybe_unused]] uid_t second) noexcept {
    if constexpr (std::is_pointer_v<Argument>) {
        if (first == nullptr) return rows_for_sprio({}, second);
        return rows_for_sprio({first->job_id_list, first->uid_list, first->partitions}, second);
    } else {
        return rows_for_sprio({}, first);
    }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

extern const char plugin_name[] = "Fairway priority plugin";
extern const char plugin_type[] = "priority/fairway";
extern const std::uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init() noexcept {
    if (!slurm::in_controller()) return SLURM_SUCCESS;
    int result = SLURM_ERROR;
    contain("starting", [&] {
        check_global_records();
        check_association_record(assoc_mgr_root_assoc);
        if (has_started_before.exchange(true) && slurm::starts_over_after_failure)
            relink_accounts();
        slurm::load_site_factor();
        instance->exchange(Controller::open(placer.value));
        start_thread_if_due(slurm::EntryPoint::init);
        log_info("version " FAIRWAY_VERSION " loaded");
        result = SLURM_SUCCESS;
    });
    if (result != SLURM_SUCCESS) log_fall_back_to_stock();
    return result;
}

void fini() noexcept {
    with_controller("stopping", [](Controller& controller) {
        controller.stop();
        instance->exchange(nullptr);
        placer->publish(nullptr);
        slurm::unload_site_factor();
    });
}

void priority_p_thread_start() noexcept {
    start_thread_if_due(slurm::EntryPoint::thread_start);
}

/// The first cycle rewrites every priority, so there is nothing to recover and nothing to boost.
std::uint32_t priority_p_recover(std::uint32_t /*boost*/) noexcept {
    start_thread_if_due(slurm::EntryPoint::recover);
    return 0;
}

std::uint32_t priority_p_set(std::uint32_t /*last_priority*/, job_record_t* job) noexcept {
    const HeldRank callers{LockRank::controller};
    check_job_record(*job);
    std::uint32_t priority = lowest_priority;
    contain("placing a job", [&] { priority = placer->place(*job); });
    return priority;
}

void priority_p_job_end(job_record_t* job) noexcept {
    const HeldRank callers{LockRank::controller};
    check_job_record(*job);
    with_controller("charging a job", [&](Controller& controller) { controller.job_ended(*job); });
}

void priority_p_reconfig(bool file_was_read) noexcept {
    // The caller may hold any of its locks, so the decay thread does the work.
    const HeldRank callers{LockRank::accounts};
    slurm::announce_presence();
    with_controller("reconfiguring",
                    [&](Controller& controller) { controller.reconfigure(file_was_read); });
}

void priority_p_set_assoc_usage(slurmdb_assoc_rec_t* association) noexcept {
    const HeldRank callers{LockRank::accounts};
    check_association_record(association);
    contain("rating an association", [&] { rate_provisionally(*association); });
}

double priority_p_calc_fs_factor(long double effective_usage, long double norm_shares) noexcept {
    if (effective_usage == NO_VAL) return 0;
    return classic_factor(static_cast<double>(effective_usage), static_cast<double>(norm_shares),
                          slurm_conf.fs_dampening_factor);
}

/// Where slurmctld passes one argument, `second` is not used.
slurm::RawList* priority_p_get_priority_factors_list(slurm::SprioArgument first,
                                                     uid_t second) noexcept {
    return answer_sprio(first, second);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace fairway::plugin

// SPDX-License-Identifier: GPL-2.0-or-later
#include "records/record_checks.hpp"

#include <dlfcn.h>
#include <link.h>

#include "slurm/compat/record_size.hpp"

namespace fairway::plugin {
namespace {

template <typename Record>
void check_variable(const char* kind, const Record& variable) {
    Dl_info place{};
    void* symbol = nullptr;
    if (dladdr1(&variable, &place, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr) return;
    slurm::require_size(kind, static_cast<const ElfW(Sym)*>(symbol)->st_size, sizeof(Record));
}

/// Null if there is none, or its kind has been checked.
template <typename Record>
const Record* first_unchecked(slurm::RawList* list) {
    if (slurm::is_size_checked<Record> || list == nullptr) return nullptr;
    return static_cast<const Record*>(list_peek(list));
}

}  // namespace

void check_global_records() {
    check_variable("configuration", slurm_conf);
    check_variable("controller", slurmctld_config);
    check_variable("statistics", slurmctld_diag_stats);
}

void check_job_record(const job_record_t& job) {
    slurm::check_size("job", &job);
    slurm::check_size("job details", job.details);
    slurm::check_size("job factors", job.prio_factors);
    slurm::check_size("partition", job.part_ptr);
}

void check_association_record(const slurmdb_assoc_rec_t* association) {
    if (association == nullptr) return;
    slurm::check_size("association", association);
    slurm::check_size("association usage", association->usage);
}

void check_locked_records(const slurmctld_lock_t& held) {
    if (held.part != NO_LOCK) {
        slurm::check_size("partition", first_unchecked<part_record_t>(part_list));
    }
    if (held.job == NO_LOCK) return;
    if (const auto* const job = first_unchecked<job_record_t>(job_list)) check_job_record(*job);
}

void check_locked_records(const assoc_mgr_lock_t& held) {
    if (held.assoc != NO_LOCK) check_association_record(assoc_mgr_root_assoc);
    if (held.qos == NO_LOCK) return;
    if (const auto* const qos = first_unchecked<slurmdb_qos_rec_t>(assoc_mgr_qos_list)) {
        slurm::check_size("QOS", qos);
        slurm::check_size("QOS usage", qos->usage);
    }
}

}  // namespace fairway::plugin

// SPDX-License-Identifier: GPL-2.0-or-later

// Asks slurmctld for one allocation for each line "UID PARTITIONS CPUS MINUTES" of standard input.
// To slurmctld they are jobs like any other, but they need no script and start no process.

#include <iostream>
#include <string>

#include "slurm/compat/slurm.hpp"

int main() {
    slurm_init(nullptr);
    std::uint32_t user = 0;
    std::string partitions;
    std::uint16_t cpus = 0;
    std::uint32_t minutes = 0;
    std::string name = "bench";
    std::string folder = "/";
    while (std::cin >> user >> partitions >> cpus >> minutes) {
        job_desc_msg_t job;
        slurm_init_job_desc_msg(&job);
        job.name = name.data();
        job.work_dir = folder.data();
        job.user_id = user;
        job.group_id = getgid();
        job.partition = partitions.data();
        job.min_cpus = job.cpus_per_task = job.pn_min_cpus = cpus;
        job.num_tasks = job.min_nodes = 1;
        job.time_limit = minutes;
        resource_allocation_response_msg_t* answer = nullptr;
        if (slurm_allocate_resources(&job, &answer) != SLURM_SUCCESS) {
            std::cerr << "submit: " << slurm_strerror(errno) << '\n';
            return 1;
        }
        slurm_free_resource_allocation_response_msg(answer);
    }
    return 0;
}

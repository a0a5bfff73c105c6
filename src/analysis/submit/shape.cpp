// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/submit/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "base/wording.hpp"
#include "model/resources/hostlist.hpp"
#include "rules/nodes/demand.hpp"

namespace fairway::submit {
namespace {

/// Slurm counts CPUs and tasks in 31 bits.
std::uint32_t product_of(std::uint64_t left, std::uint64_t right) {
    if (right > 0 && left > 0x7fffffff / right) {
        throw UsageError("the job asks for more than Slurm can count; ask for less");
    }
    return static_cast<std::uint32_t>(left * right);
}

/// How many of `part` it takes to cover `whole`.
std::uint64_t times_to_cover(std::uint64_t whole, std::uint64_t part) {
    return (whole + part - 1) / part;
}

[[noreturn]] void refuse_options(std::string_view what) {
    throw UsageError(fmt::format("sbatch refuses {}", what));
}

/// The cluster's DefMemPerCPU or DefMemPerNode for "DefMemPer", and likewise for "MaxMemPer".
std::optional<MemoryRequest> memory_setting(const Snapshot& snapshot, const std::string& stem) {
    for (const auto& [ending, per] :
         {std::pair{"CPU", MemoryPer::cpu}, {"Node", MemoryPer::node}}) {
        const auto mb = parse_number<std::uint64_t>(snapshot.setting(stem + ending));
        if (mb.value_or(0) > 0) return MemoryRequest{*mb, per};
    }
    return std::nullopt;
}

class Shaper {
public:
    Shaper(const Snapshot& snapshot, const Submission& job, Index partition)
        : snapshot_(snapshot), job_(job), partition_(partition) {}

    ShapedJob run() && {
        shape_ = {.min_nodes = job_.min_nodes,
                  .max_nodes = job_.max_nodes,
                  .tasks = job_.tasks,
                  .cpus_per_task = std::max(job_.cpus_per_task, 1U),
                  .tasks_per_node = job_.tasks_per_node,
                  .cpus_per_gpu = job_.cpus_per_gpu,
                  .tasks_per_core = job_.tasks_per_core,
                  .threads_per_core = job_.threads_per_core,
                  .disk_mb = job_.disk_mb,
                  .sharing = job_.sharing,
                  .memory = job_.memory,
                  .gres = job_.gres};
        count_nodes_and_tasks();
        check_gpu_options();
        if (job_.tasks_per_gpu > 0) tie_tasks_to_gpus();
        for (GresRequest& gres : shape_.gres) fit_to_gres(gres);
        if (partition_ != no_index) take_defaults();
        count_cpus();
        if (partition_ != no_index) meet_memory_limit();
        // Slurm hands out whole tasks, even where that leaves a node short of its fewest CPUs.
        if (shape_.tasks_per_node == 0 && shape_.min_nodes == 1) {
            shape_.cpus_per_node -= shape_.cpus_per_node % shape_.cpus_per_task;
        }
        return {std::move(shape_), std::move(refusal_), std::move(notes_), needs_cpus_for_memory_};
    }

private:
    [[nodiscard]] const Partition& partition() const {
        return snapshot_.cluster.partitions[partition_];
    }

    [[nodiscard]] bool is_22_05() const { return snapshot_.slurm_version.starts_with("22."); }

    /// Of the same name and type as `like`; 0 if it asks for none in that way.
    [[nodiscard]] std::uint64_t count_per(GresPer per, const GresRequest& like) const {
        const auto found = std::ranges::find_if(shape_.gres, [&](const GresRequest& gres) {
            return gres.per == per && gres.name == like.name && gres.type == like.type;
        });
        return found == shape_.gres.end() ? 0 : found->count;
    }

    [[nodiscard]] bool has_gpus() const {
        return std::ranges::count(shape_.gres, "gpu", &GresRequest::name) > 0;
    }

    void count_nodes_and_tasks() {
        const std::vector<std::string> named = expand_hostlist(job_.required_nodes, any_number);
        const auto required = product_of(std::set(named.begin(), named.end()).size(), 1);
        // Releases that take more names than nodes choose among them.
        if (shape_.max_nodes == 0 || required <= shape_.max_nodes) {
            shape_.min_nodes = std::max(shape_.min_nodes, required);
        }
        const std::uint32_t nodes = std::max(shape_.min_nodes, 1U);
        if (shape_.tasks > 0) {
            shape_.max_nodes = std::min(shape_.max_nodes, shape_.tasks);
            if (shape_.tasks >= shape_.min_nodes) return;
            notes_.push_back(fmt::format("sbatch cuts its {} nodes down to {}, one for each task.",
                                         shape_.min_nodes, shape_.tasks));
            shape_.min_nodes = shape_.max_nodes = shape_.tasks;
        } else if (shape_.max_nodes <= shape_.min_nodes) {
            if (job_.tasks_per_node > 0) {
                shape_.tasks = product_of(nodes, job_.tasks_per_node);
            } else if (shape_.min_nodes > 0 && job_.sockets_per_node + job_.threads_per_core > 0) {
                shape_.tasks = product_of(product_of(nodes, std::max(job_.sockets_per_node, 1U)),
                                          std::max(job_.threads_per_core, 1U));
            }
        }
    }

    void check_gpu_options() const {
        if (job_.cpus_per_gpu > 0 && job_.cpus_per_task > 0) {
            refuse_options("--cpus-per-gpu beside --cpus-per-task; leave one out");
        }
        if (job_.memory && job_.memory->per == MemoryPer::gpu && !has_gpus() &&
            job_.tasks_per_gpu == 0) {
            refuse_options("--mem-per-gpu for a job without GPUs; give --mem");
        }
    }

    void tie_tasks_to_gpus() {
        const auto gpus = std::ranges::find(shape_.gres, "gpu", &GresRequest::name);
        if (gpus != shape_.gres.end()) {
            const std::uint32_t times = gpus->per == GresPer::job ? 1 : shape_.min_nodes;
            shape_.tasks =
                product_of(product_of(gpus->count, std::max(times, 1U)), job_.tasks_per_gpu);
            return;
        }
        if (shape_.tasks == 0) shape_.tasks = product_of(shape_.max_nodes, job_.tasks_per_gpu);
        if (shape_.tasks == 0 || shape_.tasks % job_.tasks_per_gpu != 0) {
            refuse_options("--ntasks-per-gpu without GPUs, or --ntasks that is a multiple of it");
        }
        shape_.gres.push_back({"gpu", "", shape_.tasks / job_.tasks_per_gpu, GresPer::job});
    }

    /// Two counts of one GRES give a count of nodes or of tasks, which must agree with `given`.
    static std::uint32_t quotient(std::uint64_t whole, std::uint64_t part, std::uint32_t given,
                                  const GresRequest& gres) {
        if (whole % part != 0 || (given > 0 && given != whole / part)) {
            refuse_options(fmt::format(
                "counts of {} for the job, each node and each task that do not fit its nodes and "
                "tasks; give only one",
                gres.name));
        }
        return product_of(whole / part, 1);
    }

    void fit_to_gres(GresRequest& gres) {
        const std::uint64_t in_all = count_per(GresPer::job, gres);
        if (gres.per == GresPer::socket) {
            if (job_.sockets_per_node == 0) {
                refuse_options("--gpus-per-socket without --sockets-per-node; give both");
            }
            gres.count = product_of(gres.count, job_.sockets_per_node);
            gres.per = GresPer::node;
        }
        if (gres.per == GresPer::node && in_all > 0) {
            const std::uint32_t fixed = job_.min_nodes == job_.max_nodes ? job_.min_nodes : 0;
            shape_.min_nodes = shape_.max_nodes = quotient(in_all, gres.count, fixed, gres);
        } else if (gres.per == GresPer::job) {
            if (in_all < shape_.min_nodes) refuse_options("fewer --gpus than nodes; ask for more");
            if (in_all < shape_.max_nodes) shape_.max_nodes = product_of(in_all, 1);
        } else if (gres.per == GresPer::task) {
            if (in_all > 0) shape_.tasks = quotient(in_all, gres.count, shape_.tasks, gres);
            if (const std::uint64_t each = count_per(GresPer::node, gres)) {
                shape_.tasks_per_node = quotient(each, gres.count, shape_.tasks_per_node, gres);
            }
            count_tasks_for_gres();
        }
    }

    void count_tasks_for_gres() {
        if (shape_.tasks > 0) return;
        const bool one_a_node =
            shape_.min_nodes > 0 && shape_.min_nodes == shape_.max_nodes && job_.cpus_per_task == 0;
        if (!one_a_node) {
            refuse_options("--gpus-per-task without --ntasks or --gpus; give one of them");
        }
        shape_.tasks = std::max(shape_.min_nodes, 1U);
    }

    void take_defaults() {
        const auto& rules = partition().rules;
        if (rules && shape_.min_nodes < rules->min_nodes &&
            (shape_.max_nodes == 0 || shape_.max_nodes >= rules->min_nodes)) {
            shape_.min_nodes = rules->min_nodes;
        }
        if (job_.cpus_per_task == 0) {
            shape_.cpus_per_gpu = demand_of(snapshot_, shape_, partition_).cpus_per_gpu;
        }
        if (rules || shape_.memory) return;
        shape_.memory = memory_setting(snapshot_, "DefMemPer");
        notes_.push_back(fmt::format(
            "The source lacks the defaults of partition {}, so the job is taken to get {}.",
            partition().name, shape_.memory ? "the cluster's default memory" : "no memory"));
    }

    void count_cpus() {
        for (const GresRequest& gres : shape_.gres) {
            if (gres.name != "gpu" || gres.per != GresPer::task) continue;
            shape_.cpus_per_task =
                std::max(shape_.cpus_per_task, product_of(gres.count, shape_.cpus_per_gpu));
        }
        shape_.min_nodes = std::max(shape_.min_nodes, 1U);
        const std::uint32_t tasks =
            shape_.tasks > 0 ? shape_.tasks
                             : product_of(shape_.min_nodes, std::max(shape_.tasks_per_node, 1U));
        shape_.cpus = job_.overcommit ? shape_.min_nodes : product_of(tasks, shape_.cpus_per_task);
        const std::uint32_t together = job_.overcommit ? 1 : std::max(shape_.tasks_per_node, 1U);
        shape_.cpus_per_node =
            std::max(job_.min_cpus_per_node, product_of(together, shape_.cpus_per_task));
    }

    /// Memory for each GPU escapes the limit, which then sees the default for a job without GPUs.
    [[nodiscard]] MemoryRequest memory_tested() const {
        MemoryRequest memory = shape_.memory && shape_.memory->per != MemoryPer::gpu
                                   ? *shape_.memory
                                   : demand_of(snapshot_, {}, partition_).memory;
        const std::uint64_t nodes = amount_in(partition().tres, tres_index::node);
        if (memory.mb == 0 && nodes > 0) {
            memory.mb = amount_in(partition().tres, tres_index::memory) / nodes;
        }
        return memory;
    }

    void meet_memory_limit() {
        const auto& rules = partition().rules;
        const bool is_own = rules && rules->max_memory;
        const auto limit = is_own ? rules->max_memory : memory_setting(snapshot_, "MaxMemPer");
        if (!limit || limit->mb == 0) return;
        const std::string owner = is_own ? "partition " + partition().name : "the cluster";
        const MemoryRequest asked = memory_tested();
        if (limit->per == MemoryPer::node) {
            const std::uint64_t mb = asked.mb * (asked.per == MemoryPer::cpu ? fullest_node() : 1);
            if (mb <= limit->mb) return;
            refusal_ = fmt::format("{} has MaxMemPerNode={}M, and the job asks for {}M", owner,
                                   grouped(static_cast<double>(limit->mb)),
                                   grouped(static_cast<double>(mb)));
        } else if (raise_cpus(asked, limit->mb)) {
            notes_.push_back(fmt::format(
                "Slurm gives the job more CPUs for its memory, as {} has MaxMemPerCPU={}.", owner,
                limit->mb));
        }
    }

    /// The CPUs that it must have on some node.
    [[nodiscard]] std::uint64_t fullest_node() const {
        const std::uint64_t nodes = amount_in(partition().tres, tres_index::node);
        if (nodes > 0 && (partition().exclusive || shape_.sharing == Sharing::exclusive)) {
            return amount_in(partition().tres, tres_index::cpu) / nodes;
        }
        const std::uint64_t tasks =
            shape_.max_nodes > 0 ? times_to_cover(shape_.tasks, shape_.max_nodes) : 0;
        return std::max<std::uint64_t>(shape_.cpus_per_node, tasks * shape_.cpus_per_task);
    }

    bool raise_cpus(MemoryRequest asked, std::uint64_t mb_per_cpu) {
        const std::uint32_t needed = product_of(times_to_cover(asked.mb, mb_per_cpu), 1);
        needs_cpus_for_memory_ = needed > 1;
        if (asked.per == MemoryPer::cpu) {
            if (needed <= 1) return false;
            shape_.cpus_per_task = product_of(shape_.cpus_per_task, needed);
            if (shape_.memory && shape_.memory->per == MemoryPer::cpu) {
                shape_.memory->mb = times_to_cover(asked.mb, needed);
            } else if (demand_of(snapshot_, shape_, partition_).memory.per == MemoryPer::cpu) {
                shape_.memory = MemoryRequest{times_to_cover(asked.mb, needed), MemoryPer::cpu};
            }
            count_cpus();
            return true;
        }
        const std::uint32_t in_all = product_of(needed, shape_.min_nodes);
        const bool gains = in_all > shape_.cpus;
        // Later releases share the added CPUs out among the tasks.
        if (gains && !is_22_05() && !job_.overcommit) {
            const std::uint32_t tasks = shape_.cpus / shape_.cpus_per_task;
            shape_.cpus_per_task = product_of(times_to_cover(in_all, tasks), 1);
            count_cpus();
        }
        shape_.cpus_per_node = std::max(shape_.cpus_per_node, needed);
        return gains;
    }

    const Snapshot& snapshot_;
    const Submission& job_;
    Index partition_;
    JobShape shape_;
    std::string refusal_;
    std::vector<std::string> notes_;
    bool needs_cpus_for_memory_ = false;
};

}  // namespace

ShapedJob shape_in(const Snapshot& snapshot, const Submission& job, Index partition) {
    return Shaper{snapshot, job, partition}.run();
}

}  // namespace fairway::submit

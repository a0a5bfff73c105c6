// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/suggestions/update.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/why/obstacles/waiting.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"
#include "core/billing.hpp"
#include "rules/job_names.hpp"

namespace fairway::why {
namespace {

/// An array's bare id would change its running tasks too, and scontrol takes no step in a range of
/// tasks. Empty if the tasks are not all known, or too many to list.
std::string id_for_scontrol(const JobRecord& job) {
    constexpr std::size_t most_listed = 500;
    if (job.array_id == 0 || single_task(job)) return job_label(job);
    std::vector<std::string> tasks;
    for (const auto& [first, last, step] : task_ranges(job)) {
        if (step == 1 && first < last) {
            tasks.push_back(fmt::format("{}-{}", first, last));
            continue;
        }
        for (std::uint64_t task = first; task <= last && tasks.size() <= most_listed;
             task += step) {
            tasks.push_back(fmt::to_string(task));
        }
    }
    if (is_cut_short(job) || tasks.empty() || tasks.size() > most_listed) return {};
    return fmt::format("{}_[{}]", job.array_id, fmt::join(tasks, ","));
}

class Updater {
public:
    Updater(const Snapshot& snapshot, const JobRecord& job, const Placement& placement)
        : snapshot_(snapshot),
          cluster_(snapshot.cluster),
          before_(job),
          update_{.job = job},
          job_(update_.job) {
        job_.placements = {placement};
        job_.tres.resize(cluster_.tres.size());
        // Slurm's reason is about the job as it was.
        job_.reason = job_.reason_text = "";
    }

    std::optional<Update> apply(const JobChange& change) && {
        // scontrol changes the nodes of neither a heterogeneous job's part nor a range of tasks.
        const bool is_single = job_.het_id == 0 && (job_.array_id == 0 || single_task(job_));
        if ((change.nodes || change.drop_required_nodes) && !is_single) return {};
        if (change.time_limit && !set_time(*change.time_limit)) return {};
        if (change.cpus && !set_cpus(*change.cpus)) return {};
        if (change.nodes && !set_nodes(*change.nodes)) return {};
        if (change.memory_per_node_mb && !set_memory(*change.memory_per_node_mb)) return {};
        if (change.gres_count && !set_gres(*change.gres_count)) return {};
        move(change);
        loosen(change);
        if (change.release || is_held_until_changed(before_)) {
            job_.hold = Hold::none;
            job_.priority = std::max(job_.priority, 1U);
        }
        // sbatch gives these to every part of a heterogeneous job.
        const bool is_for_all = change.release || change.dependency || change.begin_now;
        const std::string id = change.array_throttle            ? std::to_string(job_.array_id)
                               : is_for_all && job_.het_id != 0 ? std::to_string(job_.het_id)
                                                                : id_for_scontrol(job_);
        update_.command.insert(update_.command.begin(), {"scontrol", "update", "JobId=" + id});
        if (change.release) {
            update_.command = {"scontrol", "release", id};
            conditions_.emplace_back("once released");
        }
        if (!snapshot_.chosen_cluster.empty())
            update_.command.insert(update_.command.begin() + 1, {"-M", snapshot_.chosen_cluster});
        if (conditions_.empty() || id.empty()) return {};
        update_.condition = listed(conditions_);
        update_.condition.front() = static_cast<char>(update_.condition.front() - 'a' + 'A');
        return std::move(update_);
    }

private:
    void set(std::string_view key, const auto& value) {
        update_.command.push_back(fmt::format("{}={}", key, value));
    }

    bool set_time(Seconds wanted) {
        const Seconds limit = std::chrono::floor<std::chrono::minutes>(wanted);
        if (limit <= Seconds{0}) return false;
        if (limit < job_.least_time) set("TimeMin", time_for_scontrol(job_.least_time = limit));
        job_.job.time_limit = limit;
        set("TimeLimit", time_for_scontrol(limit));
        conditions_.push_back("with a time limit of " + in_words(limit));
        return true;
    }

    /// Its CPUs and memory follow its shape, and its billing follows those.
    void resize(const JobShape& shape) {
        std::vector<std::uint64_t>& tres = job_.tres;
        std::uint64_t& memory = tres[tres_index::memory];
        if (shape.memory && shape.memory->mb > 0 && shape.memory->per != MemoryPer::gpu) {
            memory = shape.memory->mb *
                     (shape.memory->per == MemoryPer::cpu ? shape.cpus : shape.min_nodes);
        }
        tres[tres_index::cpu] = job_.job.cpus = shape.cpus;
        tres[tres_index::node] = job_.job.nodes = shape.min_nodes;
        job_.job.memory_mb = memory;
        tres[tres_index::billing] = static_cast<std::uint64_t>(
            std::floor(billing_rate(cluster_, job_.job.partition, tres)));
        if (job_.shape) job_.shape = shape;
    }

    /// Slurm keeps each count of CPUs that the job was submitted with, so all must come down.
    bool set_cpus(std::uint32_t most) {
        if (!job_.shape && job_.job.nodes > 1) return false;
        JobShape shape = job_.shape.value_or(
            JobShape{.cpus = job_.job.cpus, .tasks = 1, .cpus_per_task = job_.job.cpus});
        const std::uint32_t nodes = std::max(shape.min_nodes, 1U);
        const bool gres_by_task =
            std::ranges::count(shape.gres, GresPer::task, &GresRequest::per) > 0;
        if (most >= cpus_asked(job_) || most < nodes || shape.cpus_per_gpu > 0) return false;
        std::uint32_t tasks =
            shape.tasks > 0 ? shape.tasks : nodes * std::max(shape.tasks_per_node, 1U);
        if (most < tasks) {
            // Only an operator may change --ntasks-per-node.
            if (gres_by_task || shape.tasks_per_node > 0) return false;
            tasks = most / std::max(shape.cpus_per_task, 1U);
            if (tasks < nodes) return false;
            set("NumTasks", shape.tasks = tasks);
        } else {
            if (!job_.shape) set("NumTasks", tasks);
            set("CPUsPerTask", shape.cpus_per_task = most / tasks);
        }
        shape.cpus_per_node = shape.cpus_per_task * std::max(shape.tasks_per_node, 1U);
        shape.cpus = tasks * shape.cpus_per_task;
        set("MinCPUsNode", shape.cpus_per_node);
        set("NumCPUs", shape.cpus);
        resize(shape);
        conditions_.push_back("with " + counted(shape.cpus, "CPU"));
        return true;
    }

    /// Only for a job that asks for the same on each node, and so shrinks with their number.
    bool set_nodes(std::uint32_t most) {
        if (!job_.shape || most == 0 || !job_.required_nodes.empty()) return false;
        JobShape shape = *job_.shape;
        const auto is_per_node = [](const GresRequest& gres) { return gres.per == GresPer::node; };
        if (!std::ranges::all_of(shape.gres, is_per_node) || shape.cpus_per_gpu > 0 ||
            shape.min_nodes == 0) {
            return false;
        }
        const std::uint32_t nodes = std::min(most, shape.min_nodes);
        const std::uint32_t tasks = nodes * std::max(shape.tasks_per_node, 1U);
        if (shape.tasks > shape.min_nodes * std::max(shape.tasks_per_node, 1U)) return false;
        shape.cpus = std::max(shape.cpus / shape.min_nodes * nodes, 1U);
        shape.min_nodes = shape.max_nodes = nodes;
        shape.max_nodes_may_be_estimate = false;
        shape.tasks = tasks;
        set("NumNodes", fmt::format("{0}-{0}", nodes));
        set("NumTasks", tasks);
        set("NumCPUs", shape.cpus);
        resize(shape);
        conditions_.push_back("on " + counted(nodes, "node"));
        return true;
    }

    bool set_memory(std::uint64_t mb) {
        // 0 would ask for all that a node has.
        if (!job_.shape || mb == 0) return false;
        JobShape shape = *job_.shape;
        if (shape.memory && shape.memory->per == MemoryPer::gpu) return false;
        shape.memory = MemoryRequest{mb, MemoryPer::node};
        set("MinMemoryNode", mb);
        resize(shape);
        conditions_.push_back(
            fmt::format("with {}M of memory a node", grouped(static_cast<double>(mb))));
        return true;
    }

    /// `given_tres` takes the new total from the shape.
    bool set_gres(std::uint64_t count) {
        if (!job_.shape || job_.shape->gres.size() != 1 || job_.het_id != 0) return false;
        GresRequest& gres = job_.shape->gres.front();
        const bool on_each = gres.per == GresPer::node;
        // Each node gets at least one.
        const bool in_all = gres.per == GresPer::job && count >= job_.shape->min_nodes &&
                            count >= job_.shape->max_nodes && !snapshot_.slurm_version.empty();
        if (count >= gres.count || !(on_each || in_all)) return false;
        // A type must be repeated in the same letter case, which a snapshot does not keep.
        if (!gres.type.empty()) return false;
        gres.count = count;
        const std::string entry = fmt::format("{}:{}", gres.name, count);
        if (on_each) {
            set("Gres", entry);
        } else {
            // Slurm takes the other spelling without complaint, and changes nothing.
            set("TresPerJob", (snapshot_.slurm_version < "23.11" ? "gres:" : "gres/") + entry);
        }
        conditions_.push_back(fmt::format(
            "with {}{}", gres.name == "gpu" ? counted(static_cast<double>(count), "GPU") : entry,
            on_each && job_.shape->min_nodes > 1 ? " a node" : ""));
        return true;
    }

    /// Some releases of 25.05 and 25.11 would put the new QOS's MaxWall in its place.
    void keep_time_limit() {
        const Seconds limit = job_.job.time_limit;
        if (snapshot_.slurm_version.starts_with("25.") && limit > Seconds{0} &&
            limit < unlimited_time)
            set("TimeLimit", time_for_scontrol(limit));
    }

    void move(const JobChange& change) {
        Placement& placement = job_.placements.front();
        if (change.partition != no_index) {
            placement.partition = change.partition;
            set("Partition", cluster_.partitions[change.partition].name);
            conditions_.push_back("in partition " + cluster_.partitions[change.partition].name);
        }
        if (change.qos != no_index) {
            placement.qos = job_.job.qos = change.qos;
            set("QOS", cluster_.qos[change.qos].name);
            conditions_.push_back("under QOS " + cluster_.qos[change.qos].name);
            if (!change.time_limit) keep_time_limit();
        }
        if (change.association == no_index) return;
        job_.job.association = change.association;
        job_.account = cluster_.names[change.association].account;
        if (job_.account == before_.account) return;
        set("Account", job_.account);
        conditions_.push_back("in account " + job_.account);
    }

    void loosen(const JobChange& change) {
        if (change.dependency) {
            set("Dependency", job_.dependency = *change.dependency);
            conditions_.emplace_back("without that dependency");
        }
        if (change.begin_now) {
            job_.job.eligible = no_time;
            set("StartTime", "now");
            conditions_.emplace_back("without its begin time");
        }
        if (change.drop_required_nodes) {
            set("ReqNodeList", job_.required_nodes = "");
            conditions_.emplace_back("on any node");
        }
        if (change.drop_reservation) {
            set("ReservationName", job_.reservation = "");
            conditions_.emplace_back("outside its reservation");
        }
        if (change.array_throttle) {
            set("ArrayTaskThrottle", job_.array_throttle = *change.array_throttle);
            conditions_.push_back(
                fmt::format("with {} at once", counted(job_.array_throttle, "task")));
        }
    }

    const Snapshot& snapshot_;
    const Cluster& cluster_;
    const JobRecord& before_;
    Update update_;
    JobRecord& job_;
    std::vector<std::string> conditions_;
};

}  // namespace

std::string time_for_scontrol(Seconds span) {
    const auto minutes = span.count() / 60;
    const auto days = minutes / (24 * 60);
    if (days == 0) return fmt::format("{}:{:02}:00", minutes / 60, minutes % 60);
    return fmt::format("{}-{:02}:{:02}:00", days, minutes / 60 % 24, minutes % 60);
}

std::uint32_t cpus_asked(const JobRecord& job) {
    if (!job.shape) return job.job.cpus;
    return std::max(job.shape->cpus, job.shape->cpus_per_node * job.shape->min_nodes);
}

std::optional<Update> update_of(const Snapshot& snapshot, const JobRecord& job,
                                const Placement& placement, const JobChange& change) {
    return Updater{snapshot, job, placement}.apply(change);
}

}  // namespace fairway::why

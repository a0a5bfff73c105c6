// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

// Pairs the rows of squeue with the records of `scontrol show job`.

namespace fairway::commands {

/// What squeue is asked for: all that a user or a plugin may have written.
enum class JobColumn : std::uint8_t {
    id,
    user_id,
    group_id,
    association,
    name,
    account,
    qos,
    priority,
    nice,
    reason,
    dependency,
    features,
    licences,
    reservation,
    switches,
    preempt_time,
    cpus_per_gpu,
    memory_per_gpu,
    tres_per_node,
    tres_per_job,
    tres_per_socket,
    tres_per_task,
};

/// squeue's names, indexed by `JobColumn`.
inline constexpr std::array<std::string_view, 22> job_column_names{
    "JobID",           "UserID",        "GroupID",      "AssocID",       "Name",
    "Account",         "QOS",           "PriorityLong", "Nice",          "Reason",
    "Dependency",      "Feature",       "Licenses",     "Reservation",   "ReqSwitch",
    "PreemptTime",     "cpus-per-tres", "mem-per-tres", "tres-per-node", "tres-per-job",
    "tres-per-socket", "tres-per-task"};

struct JobRow {
    [[nodiscard]] std::string_view operator[](JobColumn column) const {
        return cells[static_cast<std::size_t>(column)];
    }

    std::array<std::string_view, job_column_names.size()> cells;
};

/// By job id.
using JobRows = std::unordered_map<std::uint32_t, JobRow>;

/// squeue's `--Format`, with `separator` after each field.
[[nodiscard]] std::string job_format(std::string_view separator);

/// Throws `Unreadable`, as the next does.
[[nodiscard]] JobRows job_rows(std::string_view text, std::string_view separator);

/// A record of scontrol, in pieces.
struct ShownJob {
    /// Its ids, up to its name.
    std::string_view head;
    /// From its user up to its state.
    std::string_view owner;
    /// From its state to the line on sharing nodes.
    std::string_view body;
    /// Its command, comment and files, with a few flags among them.
    std::string_view tail;
    const JobRow* row = nullptr;
    /// If not, it is a pending task that squeue merged into the row of the rest of its array.
    bool has_own_row = false;
};

/// The jobs that both commands showed, in the controller's order. scontrol prints what users wrote
/// as it is, so a record is known by its time of submission, which has the `mark`.
[[nodiscard]] std::vector<ShownJob> shown_jobs(std::string_view text, std::string_view mark,
                                               const JobRows& rows);

}  // namespace fairway::commands

// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>

#include "base/duration.hpp"
#include "base/size.hpp"
#include "base/wording.hpp"
#include "model/credentials.hpp"
#include "rules/nodes/demand.hpp"
#include "sources/commands/job_listing.hpp"
#include "sources/commands/parts.hpp"

namespace fairway::commands {
namespace {

using namespace command_output;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

/// Unset for a job that has ended. Slurm names a flag in place of the state that lies under it.
std::optional<JobState> state_of(const Fields& fields) {
    const std::string_view state = fields["JobState"];
    if (is_one_of(state, {"PENDING", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "SPECIAL_EXIT",
                          "RESV_DEL_HOLD", "EXPEDITING"})) {
        return JobState::eligible;
    }
    if (is_one_of(state,
                  {"RUNNING", "SUSPENDED", "CONFIGURING", "RESIZING", "SIGNALING", "STOPPED"})) {
        return JobState::running;
    }
    // Only a job that is pending again shows no time for a run that had some.
    const bool is_requeued = state == "COMPLETING" && fields["RunTime"] == "00:00:00" &&
                             fields["StartTime"] != fields["EndTime"];
    return is_requeued ? std::optional{JobState::eligible} : std::nullopt;
}

/// `shown` is scontrol's, with underscores for spaces. `listed` is squeue's, to which it may have
/// added the reasons of other tasks.
void set_reason(std::string_view shown, std::string_view listed, JobRecord& record) {
    if (shown.find('_') == std::string_view::npos) {
        record.reason = shown;
        return;
    }
    const auto same = [](char left, char right) { return left == right || left == '_'; };
    std::string text{listed.substr(0, shown.size())};
    if (!std::ranges::equal(shown, text, same)) {
        text = shown;
        std::ranges::replace(text, '_', ' ');
    }
    record.reason = reason_in_text(text);
    if (record.reason.empty()) {
        record.reason = without_credentials(text);
    } else {
        record.reason_text = std::move(text);
    }
}

Sharing sharing_in(const Fields& fields) {
    const std::string_view sharing = fields["OverSubscribe"];
    // From 26.05 this has a field of its own, and OverSubscribe=NO no longer means it.
    const std::string_view exclusive =
        fields.find("Exclusive").value_or(sharing == "NO" ? "NODE" : sharing);
    if (exclusive == "NODE") return Sharing::exclusive;
    if (exclusive == "USER") return Sharing::same_user;
    if (is_one_of(exclusive, {"MCS", "TOPO"})) return Sharing::same_class;
    return sharing == "YES" ? Sharing::oversubscribe : Sharing::usual;
}

/// 0 for "*" and "N/A", and for Slurm's marks of "not given" and "any".
std::uint32_t count_given(std::string_view text) {
    const std::uint16_t count = parse_number<std::uint16_t>(text).value_or(0);
    return count < 0xfffe ? count : 0;
}

/// The four counts of "0:0:*:*".
std::array<std::uint32_t, 4> counts_given(std::string_view text) {
    std::array<std::uint32_t, 4> counts{};
    for (std::uint32_t& count : counts) {
        const std::size_t colon = std::min(text.find(':'), text.size());
        count = count_given(text.substr(0, colon));
        text.remove_prefix(std::min(colon + 1, text.size()));
    }
    return counts;
}

/// The least and the most of "2", "2-4", "2-8:2" or "2,4,8". The first has no most, which is 0.
std::pair<std::uint32_t, std::uint32_t> bounds_of(const Fields& fields, std::string_view key) {
    const std::string_view text = fields[key].substr(0, fields[key].find(':'));
    const std::size_t last = text.find_last_of("-,");
    return {
        number_in<std::uint32_t>(text.substr(0, text.find_first_of("-,")), key),
        last == std::string_view::npos ? 0 : number_in<std::uint32_t>(text.substr(last + 1), key)};
}

std::uint64_t megabytes_in(std::string_view value) {
    if (const auto mb = parse_size(value, SizeUnit::megabyte)) return *mb;
    throw Unreadable("a size is not a number");
}

/// One job, as both commands show it.
class JobText {
public:
    explicit JobText(const ShownJob& job) : shown(job), fields(job.body) {}

    [[nodiscard]] std::string_view cell(JobColumn column) const {
        const std::string_view text = text_in((*shown.row)[column]);
        return column >= JobColumn::switches && text == "N/A" ? "" : text;
    }

    template <typename Number = std::uint32_t>
    [[nodiscard]] Number number(JobColumn column) const {
        // squeue prints an id above 2^31 as a negative number.
        return static_cast<Number>(number_in<std::int64_t>(cell(column), "a field of squeue"));
    }

    /// What can differ between the tasks of an array, and so is taken from scontrol's `key` for a
    /// task that has no row.
    [[nodiscard]] std::string_view own(JobColumn column, std::string_view key) const {
        if (shown.has_own_row) return cell(column);
        return Fields{shown.owner}.find(key).value_or(fields.find(key).value_or(""));
    }

    const ShownJob& shown;
    Fields fields;
};

class JobReader {
public:
    explicit JobReader(Snapshot& snapshot)
        : snapshot_(snapshot),
          tables_(snapshot.cluster),
          estimates_max_nodes_(release_of(snapshot.slurm_version) >= 2311) {}

    void add(const ShownJob& shown) {
        const JobText text{shown};
        const std::optional<JobState> state = state_of(text.fields);
        if (snapshot_.timers && text.fields["JobState"] == "TIMEOUT") {
            Time& last = snapshot_.timers->timed_out;
            last = std::max(last, time_in(text.fields["EndTime"]));
        }
        if (!state) return;
        JobRecord record{.job = {.state = *state}};
        read_identity(text, record);
        read_times(text.fields, record);
        tables_.set_placements(record, text.fields["Partition"], text.own(JobColumn::qos, "QOS"));
        record.required_nodes = text.fields["ReqNodeList"];
        record.excluded_nodes = text.fields["ExcNodeList"];
        // A requeued job still names the nodes of its last run.
        if (!record.pending()) record.nodes = text.fields["NodeList"];
        const JobTables::Size size = size_of(text.fields, record);
        tables_.set_size(record, size);
        if (record.pending()) {
            read_waiting(text, record);
            record.shape = shape_of(text, size, record);
            if (has_implied_max_nodes(*record.shape, snapshot_.slurm_version))
                record.job.nodes_requested = false;
        } else {
            read_running(text.fields, record);
            if (record.preemptable != no_time && record.requeues) {
                record.shape = shape_of(text, size, record);
            }
        }
        snapshot_.jobs.push_back(std::move(record));
    }

private:
    void read_identity(const JobText& text, JobRecord& record) {
        const Fields head{text.shown.head};
        const auto id = [&](std::string_view key) { return head.find(key) ? head.number(key) : 0; };
        record.job.id = head.number("JobId");
        record.array_id = id("ArrayJobId");
        record.array_tasks = head.find("ArrayTaskId").value_or("");
        record.array_throttle = id("ArrayTaskThrottle");
        record.het_id = id("HetJobId");
        record.het_offset = id("HetJobOffset");
        record.name = text.cell(JobColumn::name);
        record.account = text.own(JobColumn::account, "Account");
        record.priority =
            number_in<std::uint32_t>(text.own(JobColumn::priority, "Priority"), "Priority");
        record.job.nice = number_in<std::int32_t>(text.own(JobColumn::nice, "Nice"), "Nice");
        record.reservation = text.own(JobColumn::reservation, "Reservation");
        record.licences = text.own(JobColumn::licences, "Licenses");
        record.features = text.own(JobColumn::features, "Features");
        record.job.user_id = text.number(JobColumn::user_id);
        record.job.group_id = text.number(JobColumn::group_id);
        tables_.set_owner(record, text.number(JobColumn::association), [&] {
            // That is scontrol's word for an id that has no name on this host.
            const Bracketed user{Fields{text.shown.owner}["UserId"]};
            return std::string{user.plain == "nobody" ? user.bracketed : user.plain};
        });
    }

    static void read_times(const Fields& fields, JobRecord& record) {
        Job& job = record.job;
        record.requeues = fields["Requeue"] != "0";
        record.restarts = fields.number("Restarts");
        if (fields["BatchFlag"] == "0") record.requeues = false;
        job.time_limit = parse_slurm_time(fields["TimeLimit"]).value_or(Seconds{0});
        record.least_time = parse_slurm_time(fields["TimeMin"]).value_or(Seconds{0});
        job.submit = time_in(fields["SubmitTime"]);
        job.eligible = time_in(fields["EligibleTime"]);
        job.accrue = time_in(fields["AccrueTime"]);
        (record.pending() ? record.expected_start : job.start) = time_in(fields["StartTime"]);
    }

    static JobTables::Size size_of(const Fields& fields, const JobRecord& record) {
        const auto [nodes, most_nodes] = bounds_of(fields, "NumNodes");
        const auto [cpus, most_cpus] = bounds_of(fields, "NumCPUs");
        // Before 23.02 one field has what the job holds, or else what it asks for.
        std::optional<std::string_view> tres = fields.find("TRES");
        if (!tres && !record.pending() && !fields["AllocTRES"].empty()) tres = fields["AllocTRES"];
        return {tres ? *tres : fields["ReqTRES"],
                cpus,
                most_cpus,
                nodes,
                most_nodes,
                static_cast<std::uint32_t>(megabytes_in(fields["MinTmpDiskNode"]))};
    }

    static void read_running(const Fields& fields, JobRecord& record) {
        // Slurm gives a job with no time limit a year, and scontrol does not print that.
        constexpr Seconds year = std::chrono::hours{365 * 24};
        record.suspended = fields["JobState"] == "SUSPENDED";
        record.end = time_in(fields["EndTime"]);
        if (record.end == no_time) record.end = record.job.start + year;
        record.preemptable = time_in(fields.find("PreemptEligibleTime").value_or(""));
    }

    static void read_waiting(const JobText& text, JobRecord& record) {
        const std::string_view state = text.fields["JobState"];
        set_reason(text.fields["Reason"], text.cell(JobColumn::reason), record);
        record.dependency = text.own(JobColumn::dependency, "Dependency");
        record.deadline = time_in(text.fields["Deadline"]);
        record.expedited = state == "EXPEDITING";
        record.completing = state == "COMPLETING";
        record.requeued_held = is_one_of(state, {"REQUEUE_HOLD", "SPECIAL_EXIT"});
        if (time_in(text.own(JobColumn::preempt_time, "PreemptTime")) != no_time) {
            record.last_run = RunEnd::preempted;
        }
        if (record.priority == 0) {
            // `sbatch --hold` keeps the text of a partition that refuses it, which hides the word.
            // An administrator's hold clears the text.
            const bool is_users =
                record.reason == "JobHeldUser" ||
                (!record.reason_text.empty() &&
                 is_one_of(record.reason, {"AccountNotAllowed", "QOSNotAllowed"}));
            record.hold = is_users ? Hold::user : Hold::administrator;
        }
        const std::string_view tasks = record.array_tasks;
        if (!tasks.empty()) record.job.tasks = count_in_ranges(tasks.substr(0, tasks.find('%')));
    }

    /// No command tells a size that the job gave from the default of the partition that was tried
    /// last, so one that equals such a default is taken for it.
    std::optional<MemoryRequest> memory_of(const JobText& text, const JobRecord& record) {
        if (const std::uint64_t mb = for_each_gpu(text.cell(JobColumn::memory_per_gpu))) {
            return MemoryRequest{mb, MemoryPer::gpu};
        }
        const auto for_node = text.fields.find("MinMemoryNode");
        const std::uint64_t mb = megabytes_in(for_node ? *for_node : text.fields["MinMemoryCPU"]);
        const MemoryRequest shown{mb, for_node || mb == 0 ? MemoryPer::node : MemoryPer::cpu};
        const auto is_default_in = [&](Index at) {
            if (at == no_index) return false;
            const auto [usual, is_new] = default_memory_.try_emplace(at);
            if (is_new) {
                usual->second = default_memory(snapshot_, snapshot_.cluster.partitions[at], false);
            }
            return usual->second == shown;
        };
        if (is_default_in(record.job.partition) ||
            std::ranges::any_of(record.placements, is_default_in, &Placement::partition)) {
            return std::nullopt;
        }
        return shown;
    }

    JobShape shape_of(const JobText& text, const JobTables::Size& size, const JobRecord& record) {
        const Fields& fields = text.fields;
        const auto [boards, sockets, cores, threads] = counts_given(fields["ReqB:S:C:T"]);
        const auto [on_node, on_board, on_socket, on_core] =
            counts_given(fields["NtasksPerN:B:S:C"]);
        JobShape shape{.min_nodes = record.job.nodes,
                       .max_nodes = size.most_nodes,
                       .cpus = size.cpus,
                       .tasks = parse_number<std::uint32_t>(fields["NumTasks"]).value_or(0),
                       .cpus_per_task = std::max(1U, count_given(fields["CPUs/Task"])),
                       .tasks_per_node = on_node,
                       .cpus_per_node = std::max(1U, count_given(fields["MinCPUsNode"])),
                       .cpus_per_gpu = static_cast<std::uint32_t>(
                           for_each_gpu(text.cell(JobColumn::cpus_per_gpu))),
                       .tasks_per_core = on_core,
                       .threads_per_core = threads,
                       .disk_mb = size.disk_mb_per_node,
                       .sharing = sharing_in(fields),
                       .memory = memory_of(text, record)};
        shape.max_nodes_may_be_estimate = estimates_max_nodes_ && shape.cpus_per_task == 1 &&
                                          on_node == 0 && size.most_nodes == size.nodes;
        add_gres(text.cell(JobColumn::tres_per_node), GresPer::node, shape);
        add_gres(text.cell(JobColumn::tres_per_job), GresPer::job, shape);
        add_gres(text.cell(JobColumn::tres_per_socket), GresPer::socket, shape);
        add_gres(text.cell(JobColumn::tres_per_task), GresPer::task, shape);
        // Slurm shows a task for each node for a job that gave no number, which may yet spread.
        if (shape.tasks == shape.min_nodes && on_node == 0 &&
            std::ranges::count(shape.gres, GresPer::task, &GresRequest::per) == 0) {
            shape.tasks = 0;
        }
        const auto core_spec = fields.find("CoreSpec");
        shape.has_other_options =
            count_given(fields["Contiguous"]) != 0 || text.number(JobColumn::switches) != 0 ||
            !core_spec || count_given(*core_spec) != 0 || count_given(fields["Socks/Node"]) != 0 ||
            cores != 0 || on_socket != 0 ||
            (!shape.gres.empty() &&
             text.shown.tail.find("GresEnforceBind=Yes") != std::string_view::npos);
        return shape;
    }

    Snapshot& snapshot_;
    JobTables tables_;
    /// Until it has tried a job on nodes, the controller raises the most nodes that it reports for
    /// the job to its estimate of the fewest.
    bool estimates_max_nodes_;
    std::map<Index, std::optional<MemoryRequest>> default_memory_;
};

/// One odd job must not take the queue away from everybody.
void add_jobs(const std::vector<ShownJob>& jobs, Snapshot& snapshot) {
    JobReader reader{snapshot};
    snapshot.jobs.reserve(jobs.size());
    std::size_t unreadable = 0;
    for (const ShownJob& job : jobs) {
        try {
            reader.add(job);
        } catch (const Unreadable&) {
            if (++unreadable == jobs.size()) throw;
        }
    }
    if (unreadable > 0) {
        snapshot.unseen.push_back("What 'scontrol show job' printed for " +
                                  counted(static_cast<double>(unreadable), "job") +
                                  " could not be read, and is left out.");
    }
}

RunEnd run_end_of(std::string_view state) {
    if (state == "PREEMPTED") return RunEnd::preempted;
    if (state == "NODE_FAIL") return RunEnd::node_failure;
    return state == "REQUEUED" ? RunEnd::requeued : RunEnd::unknown;
}

}  // namespace

JobCalls::JobCalls(const std::string& cluster)
    : squeue_(cluster, "squeue",
              {"--all", "--local", "--noheader", "--sort=i",
               "--Format=" + job_format(Call::mark_stands_here)}),
      // --verbose adds the controller's time, which is the one that the jobs' times go by.
      scontrol_(cluster, "scontrol show job", {"--all", "--local", "--verbose"}) {}

void JobCalls::read(Snapshot& snapshot) const {
    const JobRows rows =
        squeue_.read([&](std::string_view text) { return job_rows(text, squeue_.mark()); });
    scontrol_.read([&](std::string_view text) {
        const Fields heading{text.substr(0, text.find("\nJobId="))};
        snapshot.taken = time_in(heading["last_update_time"]);
        add_jobs(shown_jobs(text, scontrol_.mark(), rows), snapshot);
    });
    snapshot.has_jobs = true;
}

void read_last_runs(const std::string& cluster, Snapshot& snapshot) {
    const std::map<std::uint32_t, JobRecord*> jobs = requeued_jobs(snapshot);
    if (jobs.empty()) return;
    std::string ids;
    for (const auto& [id, job] : jobs)
        ids.append(ids.empty() ? "" : ",").append(std::to_string(id));
    const Call sacct{cluster,
                     "sacct",
                     {"--allusers", "--allocations", "--duplicates", "--noheader", "--parsable2",
                      "--format=JobIDRaw,Submit,End,State", "--jobs=" + ids}};
    sacct.read_if_possible(
        [&](std::string_view text) {
            std::vector<PastRun> runs;
            for (const auto& cells : parsable_rows(text, 4)) {
                runs.push_back({number_in<std::uint32_t>(cells[0], "JobIDRaw"), time_in(cells[1]),
                                time_in(cells[2]), run_end_of(cells[3])});
            }
            set_last_runs(jobs, runs);
        },
        "Why jobs were requeued is unknown", snapshot.unseen);
}

}  // namespace fairway::commands

// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/snapshot.hpp"

// How the controller's records become the tables of a `Snapshot`, whether they come through the
// module or from Slurm's commands.

namespace fairway {

/// Positions in a table of rows with a `name`.
class NameIndex {
public:
    NameIndex() = default;
    explicit NameIndex(const auto& rows) {
        for (const auto& row : rows) add(row.name);
    }

    /// Gives it the next position.
    void add(std::string_view name) { positions_.emplace(name, count_++); }

    /// `no_index` if there is none.
    [[nodiscard]] Index operator()(std::string_view name) const {
        const auto found = positions_.find(name);
        return found == positions_.end() ? no_index : found->second;
    }

private:
    std::map<std::string, Index, std::less<>> positions_;
    Index count_ = 0;
};

/// "cpu=4,mem=1.50G" as counts, indexed like `tres`; memory in MB.
[[nodiscard]] std::vector<std::uint64_t> tres_counts(std::string_view text,
                                                     const std::vector<std::string>& tres);

/// The names between commas.
[[nodiscard]] std::vector<std::string> names_in(std::string_view list);

/// The same for AllowAccounts and its like, where ALL is no name.
[[nodiscard]] std::vector<std::string> allowed_names(std::string_view list);

/// How many numbers there are in "0-3,8" or "1-99:2".
[[nodiscard]] std::uint32_t count_in_ranges(std::string_view ranges);

/// Sets the flags of a list such as "DenyOnLimit,NoDecay".
void set_qos_flags(std::string_view list, Qos& qos);

/// Enters `use` at `at`, unless nothing has been used.
void record_use(LimitUsage use, Index at, std::map<Index, LimitUsage>& table);

struct LiveAssociation {
    AssociationName name;
    /// 0 if it is not known. The parent is then found by name: a user's account, or an account's
    /// `parent_account`.
    std::uint32_t parent_id = 0;
    std::string parent_account;
    /// Without its parent.
    Association figures;
    Limits limits;
    LimitUsage use;
    /// For a user's.
    std::optional<AssociationAccess> access;
    /// In seconds, indexed like `Cluster::tres`. Empty if the source has only `use`'s minutes, or
    /// no TRES carries a pool.
    std::vector<Usage> tres_usage;
};

/// Makes the tree, with stand-ins for the accounts that PrivateData hid.
void add_associations(std::vector<LiveAssociation> associations, Snapshot& snapshot);

/// For a caller to whom the controller refused them all.
void do_without_accounting(Snapshot& snapshot);

/// Fills the parts of jobs that refer to the cluster's tables.
class JobTables {
public:
    explicit JobTables(Cluster& cluster);

    /// After the job's user and group ids. It calls `user_name` only for a user who has no
    /// association: a directory service can take milliseconds a name.
    void set_owner(JobRecord& record, std::uint32_t association_id,
                   const std::function<std::string()>& user_name);

    /// What a job has, or asks for. A most of 0 was not given.
    struct Size {
        /// It must outlive these tables.
        std::string_view tres;
        std::uint32_t cpus = 0;
        std::uint32_t most_cpus = 0;
        std::uint32_t nodes = 0;
        std::uint32_t most_nodes = 0;
        std::uint32_t disk_mb_per_node = 0;
    };
    void set_size(JobRecord& record, const Size& size);

    /// After the job's state and priority. Both lists have commas.
    void set_placements(JobRecord& record, std::string_view partitions, std::string_view qos);

    /// Whether a row of priority factors is about `placement`. Before 23.02 a row names no QOS.
    [[nodiscard]] bool matches(const Placement& placement, std::string_view partition,
                               std::string_view qos) const;

private:
    Cluster* cluster_;
    NameIndex partitions_;
    NameIndex qos_;
    std::unordered_map<std::uint32_t, Index> associations_;
    std::unordered_map<std::uint32_t, std::string> users_;
    std::unordered_map<std::string_view, std::vector<std::uint64_t>> tres_;
};

/// Adds the GRES of a list that may hold other TRES too, as in "cpu=2,gres/gpu=1".
void add_gres(std::string_view list, GresPer per, JobShape& shape);

/// The number in "gres:gpu:4"; 0 if there is none.
[[nodiscard]] std::uint64_t for_each_gpu(std::string_view text);

/// The word for a reason's text, which Slurm's commands print in place of the word. Empty if it is
/// none of the texts that Slurm is known to give.
[[nodiscard]] std::string_view reason_in_text(std::string_view text);

/// By id, the requeued jobs about whose last run slurmdbd should be asked.
[[nodiscard]] std::map<std::uint32_t, JobRecord*> requeued_jobs(Snapshot& snapshot);

/// A record of slurmdbd.
struct PastRun {
    std::uint32_t job = 0;
    Time submit = no_time;
    Time end = no_time;
    RunEnd how = RunEnd::unknown;
};

void set_last_runs(const std::map<std::uint32_t, JobRecord*>& jobs,
                   const std::vector<PastRun>& runs);

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/client/assembly.hpp"

#include <algorithm>
#include <utility>

#include "base/closest_name.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "model/limit_kinds.hpp"

namespace fairway {
namespace {

/// Keeps what the TRES of pools carry. `position` gives each association's place in the tree.
void add_pool_usage(const std::vector<LiveAssociation>& associations,
                    const std::vector<Index>& position, std::size_t size, Cluster& cluster) {
    for (std::size_t tres = 0; tres < cluster.tres.size(); ++tres) {
        const std::string pool = pool_carried_by(cluster.tres[tres]);
        if (pool.empty()) continue;
        std::vector<Usage>& usage = cluster.pool_usage.by_pool[pool];
        usage.resize(size);
        for (std::size_t node = 0; node < associations.size(); ++node) {
            const Index at = position[node];
            if (at == no_index) continue;
            const LiveAssociation& live = associations[node];
            if (tres < live.tres_usage.size()) {
                usage[at] = std::max(0.0, live.tres_usage[tres]);
            } else if (tres < live.use.tres_mins.size()) {
                usage[at] = 60 * static_cast<Usage>(live.use.tres_mins[tres]);
                cluster.pool_usage.resolution = 60;
            }
        }
    }
}

void add_association(LiveAssociation live, Index parent, Snapshot& snapshot) {
    Cluster& cluster = snapshot.cluster;
    const auto at = static_cast<Index>(cluster.tree.size());
    live.figures.parent = parent;
    cluster.tree.push_back(live.figures);
    cluster.names.push_back(std::move(live.name));
    if (limits_anything(live.limits)) {
        cluster.limits.emplace_hint(cluster.limits.end(), at, std::move(live.limits));
    }
    if (live.access) cluster.access.emplace_hint(cluster.access.end(), at, std::move(*live.access));
    record_use(std::move(live.use), at, snapshot.association_use);
}

/// What PrivateData hid, or what is newer than the table, is added by name alone.
template <typename Row>
Index position_by_name(std::string_view name, NameIndex& index, std::vector<Row>& table) {
    if (!name.empty() && index(name) == no_index) {
        index.add(name);
        table.push_back({.name = std::string{name}});
    }
    return index(name);
}

}  // namespace

std::vector<std::uint64_t> tres_counts(std::string_view text,
                                       const std::vector<std::string>& tres) {
    std::vector<std::uint64_t> counts(tres.size());
    for (const std::string_view entry : split(text, ',')) {
        const std::size_t equals = entry.rfind('=');
        const auto name = std::find(tres.begin(), tres.end(), entry.substr(0, equals));
        if (name == tres.end() || equals == std::string_view::npos) continue;
        counts[static_cast<std::size_t>(name - tres.begin())] =
            parse_size(entry.substr(equals + 1), tres_base_unit(*name)).value_or(0);
    }
    return counts;
}

std::vector<std::string> names_in(std::string_view list) {
    const std::vector<std::string_view> names = words_of(list, ",");
    return {names.begin(), names.end()};
}

std::vector<std::string> allowed_names(std::string_view list) {
    return names_in(equal_ignoring_case(list, "ALL") ? "" : list);
}

std::uint32_t count_in_ranges(std::string_view ranges) {
    std::uint32_t count = 0;
    for (const std::string_view range : words_of(ranges, ",")) {
        std::vector<std::uint32_t> numbers;
        for (const std::string_view word : words_of(range, "-:")) {
            numbers.push_back(parse_number<std::uint32_t>(word).value_or(0));
        }
        const std::uint32_t step = numbers.size() > 2 ? std::max(numbers[2], 1U) : 1;
        count += 1 + (numbers.size() > 1 ? (numbers[1] - numbers[0]) / step : 0);
    }
    return count;
}

void set_qos_flags(std::string_view list, Qos& qos) {
    for (const std::string_view name : split(list, ',')) {
        for (const QosFlag& flag : qos_flags()) qos.*flag.member |= flag.name == name;
    }
}

void record_use(LimitUsage use, Index at, std::map<Index, LimitUsage>& table) {
    for (auto* const counts : {&use.tres, &use.tres_mins, &use.tres_run_mins}) {
        if (std::ranges::all_of(*counts, std::logical_not{})) *counts = {};
    }
    if (use.jobs > 0 || use.wall.count() > 0 || !use.tres_mins.empty() ||
        !use.tres_run_mins.empty()) {
        table.emplace_hint(table.end(), at, std::move(use));
    }
}

void add_associations(std::vector<LiveAssociation> associations, Snapshot& snapshot) {
    const auto listed = static_cast<Index>(associations.size());
    std::unordered_map<std::string, Index> accounts;
    std::unordered_map<std::uint32_t, Index> by_id;
    for (Index at = 0; at < listed; ++at) {
        by_id[associations[at].name.id] = at;
        if (!associations[at].figures.is_user) accounts[associations[at].name.account] = at;
    }
    // These come after the listed ones.
    std::vector<std::string> hidden;
    const auto account = [&](const std::string& name) {
        const auto [found, is_new] =
            accounts.try_emplace(name, listed + static_cast<Index>(hidden.size()));
        if (is_new) hidden.push_back(name);
        return found->second;
    };
    const Index root = account("root");
    std::vector<Index> parents;
    for (const LiveAssociation& live : associations) {
        const std::string& owner = live.figures.is_user ? live.name.account : live.parent_account;
        const auto known = by_id.find(live.parent_id);
        parents.push_back(known != by_id.end() ? known->second
                          : owner.empty()      ? root
                                               : account(owner));
    }
    parents.resize(listed + hidden.size(), root);
    parents[root] = no_index;

    std::vector<Index> position(parents.size(), no_index);
    Cluster& cluster = snapshot.cluster;
    const std::vector<Index> order = parents_first(parents, root);
    for (Index at = 0; at < order.size(); ++at) position[order[at]] = at;
    add_pool_usage(associations, position, order.size(), cluster);
    for (const Index node : order) {
        const Index parent = node == root ? no_index : position[parents[node]];
        if (node < listed) {
            add_association(std::move(associations[node]), parent, snapshot);
        } else {
            snapshot.implied.push_back(position[node]);
            cluster.tree.push_back({.parent = parent});
            cluster.names.push_back({.account = hidden[node - listed]});
        }
    }
    for (std::size_t at = cluster.tree.size(); at-- > 1;) {
        const Index parent = cluster.tree[at].parent;
        if (std::binary_search(snapshot.implied.begin(), snapshot.implied.end(), parent)) {
            cluster.tree[parent].usage += cluster.tree[at].usage;
        }
    }
    snapshot.whole_tree = hidden.empty();
    if (!snapshot.whole_tree) {
        snapshot.unseen.emplace_back(
            "PrivateData hides the shares, usage and limits of other people, and of accounts that "
            "you do not coordinate.");
    }
}

void do_without_accounting(Snapshot& snapshot) {
    snapshot.whole_tree = snapshot.has_accounting = false;
    snapshot.unseen.emplace_back(
        "PrivateData hides all accounts and QOS from a user who has no account.");
    // The controller puts its built-in TRES first, and then the others by name.
    std::vector<std::string>& tres = snapshot.cluster.tres;
    tres.insert(tres.end(), {"fs/disk", "vmem", "pages"});
    const auto built_in = static_cast<std::ptrdiff_t>(tres.size());
    for (const std::string_view name : words_of(snapshot.setting("AccountingStorageTRES"), ",")) {
        if (!is_among(name, tres)) tres.push_back(lower_case(name));
    }
    std::sort(tres.begin() + built_in, tres.end());
}

JobTables::JobTables(Cluster& cluster)
    : cluster_(&cluster), partitions_(cluster.partitions), qos_(cluster.qos) {
    for (Index at = 0; at < cluster.names.size(); ++at) {
        if (cluster.tree[at].is_user) associations_[cluster.names[at].id] = at;
    }
}

void JobTables::set_owner(JobRecord& record, std::uint32_t association_id,
                          const std::function<std::string()>& user_name) {
    const auto association = associations_.find(association_id);
    const bool has_one = association != associations_.end();
    if (has_one) record.job.association = association->second;
    const auto [user, is_new] = users_.try_emplace(record.job.user_id);
    if (is_new) user->second = has_one ? cluster_->names[association->second].user : user_name();
    record.user = user->second;
    cluster_->groups.try_emplace(record.job.group_id);
}

void JobTables::set_size(JobRecord& record, const Size& size) {
    const auto [known, is_new] = tres_.try_emplace(size.tres);
    if (is_new) known->second = tres_counts(size.tres, cluster_->tres);
    record.tres = known->second;

    Job& job = record.job;
    job.cpus = size.most_cpus > 0 ? size.most_cpus : size.cpus;
    // For a pending job the number of nodes is a guess, and priorities go by what was asked for.
    const auto asked = static_cast<std::uint32_t>(record.tres[tres_index::node]);
    job.nodes = asked > 0 ? asked : size.nodes;
    job.nodes_requested = size.most_nodes > 0;
    job.memory_mb = record.tres[tres_index::memory];
    job.disk_mb = std::uint64_t{size.disk_mb_per_node} * job.nodes;
}

void JobTables::set_placements(JobRecord& record, std::string_view partitions,
                               std::string_view qos) {
    std::vector<Placement>& placements = record.placements;
    for (const std::string_view partition : split(partitions, ',')) {
        for (const std::string_view one : split(qos, ',')) {
            placements.push_back({position_by_name(partition, partitions_, cluster_->partitions),
                                  position_by_name(one, qos_, cluster_->qos), record.priority});
        }
    }
    record.job.partition = placements.front().partition;
    record.job.qos = placements.front().qos;
    if (!record.pending()) placements = {};
}

bool JobTables::matches(const Placement& placement, std::string_view partition,
                        std::string_view qos) const {
    const Index named = qos_(qos);
    return placement.partition == partitions_(partition) &&
           (placement.qos == named || named == no_index);
}

void add_gres(std::string_view list, GresPer per, JobShape& shape) {
    if (list.empty()) return;
    for (const std::string_view entry : split(list, ',')) {
        if (!entry.starts_with("gres")) continue;
        for (GresRequest& gres : parse_gres_requests(entry, per)) {
            shape.gres.push_back(std::move(gres));
        }
    }
}

std::uint64_t for_each_gpu(std::string_view text) {
    if (text.empty()) return 0;
    const std::vector<GresRequest> entries = parse_gres_requests(text, GresPer::node);
    return entries.empty() ? 0 : entries.front().count;
}

std::string_view reason_in_text(std::string_view text) {
    static constexpr std::pair<std::string_view, std::string_view> words[]{
        {"ReqNodeNotAvail", "ReqNodeNotAvail"},
        {"Nodes required for job are", "Resources"},
        {"failure limit exceeded", "JobHoldMaxRequeue"},
        {"job requeued in", "JobHeldUser"},
        {"requeued held", "JobHeldUser"},
        {"Job's account not", "AccountNotAllowed"},
        {"not in group permitted", "AccountNotAllowed"},
        {"Job's QOS not", "QOSNotAllowed"},
        {" was deleted", "ReservationDeleted"},
        {" is invalid", "ReservationInvalid"}};
    for (const auto& [part, word] : words) {
        if (text.find(part) != std::string_view::npos) return word;
    }
    return "";
}

std::map<std::uint32_t, JobRecord*> requeued_jobs(Snapshot& snapshot) {
    // Keeps the query small when a whole cluster's jobs were requeued at once.
    constexpr std::size_t most = 500;
    std::map<std::uint32_t, JobRecord*> requeued;
    for (JobRecord& job : snapshot.jobs) {
        if (job.pending() && job.restarts > 0 && job.last_run == RunEnd::unknown &&
            requeued.size() < most) {
            requeued[job.job.id] = &job;
        }
    }
    return requeued;
}

void set_last_runs(const std::map<std::uint32_t, JobRecord*>& jobs,
                   const std::vector<PastRun>& runs) {
    // slurmdbd notes the end of a run just before the job is submitted anew, once it is cleaned up.
    constexpr Seconds longest_clean_up = std::chrono::minutes{10};
    // By job, how many runs have ended, and the latest of them.
    struct Ended {
        std::uint32_t count = 0;
        const PastRun* last = nullptr;
    };
    std::map<std::uint32_t, Ended> ended;
    for (const PastRun& run : runs) {
        if (run.end == no_time || !jobs.contains(run.job)) continue;
        Ended& job = ended[run.job];
        ++job.count;
        if (job.last == nullptr || run.submit > job.last->submit) job.last = &run;
    }
    for (const auto& [id, past] : ended) {
        JobRecord& job = *jobs.at(id);
        // The record of the latest run may still be on its way, and ids are used again.
        if (past.count >= job.restarts && past.last->end + longest_clean_up >= job.job.submit) {
            job.last_run = past.last->how;
        }
    }
}

}  // namespace fairway

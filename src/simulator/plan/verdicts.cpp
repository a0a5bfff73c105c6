// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/plan/verdicts.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "rules/dependencies.hpp"
#include "rules/nodes/fitter.hpp"

namespace fairway::simulator {
namespace {

using Finding = std::pair<Verdict, std::string>;

constexpr std::string_view fits_no_node = "it fits none of the nodes that are up";

Finding finding_for(std::string_view cause) {
    if (cause == "fit no node") return {Verdict::never, std::string{fits_no_node}};
    if (cause.starts_with("need "))
        return {Verdict::never, "it needs" + std::string{cause.substr(4)}};
    if (cause == "stopped by a limit") return {Verdict::never, "a limit stops it"};
    // An administrator may change these at any time.
    if (cause == "partition not up") return {Verdict::unknown, "its partition is not up"};
    const bool is_unseen = cause.ends_with("not shown");
    return {is_unseen ? Verdict::unknown : Verdict::never, "it is " + std::string{cause}};
}

Finding failed_dependency(const JobRecord& job, const JobRecord* by) {
    if (by == nullptr) return {Verdict::never, "its dependency cannot be met any more"};
    if (job.dependency.find("afternotok") != std::string::npos)
        return {Verdict::unknown, "it starts only if job " + job_label(*by) + " fails"};
    return {Verdict::never, "it needs job " + job_label(*by) + " to succeed, which gets cancelled"};
}

Finding finding_for(const Loss& loss, const JobRecord& job, const JobRecord* by) {
    switch (loss.kind) {
        case Loss::Kind::held:
            if (job.hold != Hold::none || job.priority == 0) return {Verdict::held, "it is held"};
            return {Verdict::held, "its begin time is years ahead"};
        case Loss::Kind::failed_dependency: return failed_dependency(job, by);
        case Loss::Kind::stuck:
            return {Verdict::stuck_behind,
                    "it depends on job " + job_label(*by) + ", which has no start"};
        case Loss::Kind::deadline:
            return {Verdict::never, "it cannot start in time for its deadline"};
        case Loss::Kind::left_over:
            if (job.dependency.empty()) return {Verdict::unknown, "the plan found no room for it"};
            return {Verdict::never, "the jobs that it depends on never start"};
        case Loss::Kind::impossible: break;
    }
    return finding_for(loss.cause);
}

/// What the job waits for that cannot be seen, as a clause; empty if nothing.
std::string doubt_about(const Snapshot& snapshot, const PlannedStart& start,
                        const std::unordered_set<std::uint32_t>& seen) {
    const JobRecord& job = *start.job;
    if (job.job.partition == no_index) return "its partition cannot be seen";
    if (!job.reservation.empty() && !snapshot.reservations) return "its reservation cannot be seen";
    if (!job.licences.empty() && !snapshot.licences) return "the licences cannot be seen";
    if (start.verdict != Verdict::starts) return {};
    const auto is_hidden = [&](const Dependency& term) {
        return term.job && !seen.contains(term.job->id);
    };
    if (!snapshot.whole_queue && !job.dependency.empty() &&
        std::ranges::any_of(parse_dependencies(job.dependency), is_hidden)) {
        return "it depends on a job that has ended or that PrivateData hides";
    }
    const CauseKind cause = start.cause.kind;
    const bool hides_limits = !snapshot.whole_tree || !snapshot.whole_queue ||
                              !snapshot.has_accounting || !snapshot.has_all_limits;
    const bool hides_reservations = !snapshot.reservations || !snapshot.whole_reservations;
    const bool is_unexplained =
        (hides_limits && kind_of_reason(job.reason) == WaitKind::limit &&
         cause == CauseKind::none) ||
        (hides_reservations && job.reason == "ReqNodeNotAvail" && cause == CauseKind::none) ||
        job.reason.starts_with("BurstBuffer") || job.reason == "QOSUsageThreshold";
    return is_unexplained
               ? "Slurm gives the reason " + job.reason + ", which the plan cannot follow"
               : "";
}

}  // namespace

void record_loss(const Loss& loss, const JobRecord* by, PlannedStart& start) {
    std::tie(start.last_verdict, start.why) = finding_for(loss, *start.job, by);
    if (start.verdict == Verdict::starts) return;
    start.verdict = start.last_verdict;
    if (by != nullptr) start.cause = {CauseKind::dependency, by};
}

void withdraw_doubtful(const Snapshot& snapshot, std::span<PlannedStart> starts) {
    std::unordered_set<std::uint32_t> seen;
    for (std::size_t at = 0; at < snapshot.jobs.size() && !snapshot.whole_queue; ++at)
        seen.insert({snapshot.jobs[at].job.id, snapshot.jobs[at].array_id});
    std::vector<bool> lacks_nodes(snapshot.cluster.partitions.size());
    for (const Node& node : *snapshot.nodes) {
        for (const Index partition : node.partitions)
            lacks_nodes[partition] = lacks_nodes[partition] || !takes_jobs(node);
    }
    for (PlannedStart& start : starts) {
        const Index partition = start.job->job.partition;
        // Nobody knows when a node comes back.
        if (start.why == fits_no_node && partition != no_index && lacks_nodes[partition])
            start.verdict = start.last_verdict = Verdict::unknown;
        if (start.verdict == Verdict::held) continue;
        if (std::string doubt = doubt_about(snapshot, start, seen); !doubt.empty())
            start = {.job = start.job, .why = std::move(doubt)};
    }
}

}  // namespace fairway::simulator

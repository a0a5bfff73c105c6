// SPDX-License-Identifier: GPL-2.0-or-later
#include "ledger/endings.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "model/resources/hostlist.hpp"

namespace fairway::plugin {
namespace {

static_assert(JOB_OOM - JOB_COMPLETE == static_cast<int>(EndState::out_of_memory));

bool has_node_down(const std::string& nodes) {
    if (nodes.empty()) return false;
    try {
        std::vector<std::string> names =
            expand_hostlist(nodes, static_cast<std::size_t>(node_record_count));
        return std::any_of(names.begin(), names.end(), [](std::string& name) {
            const node_record_t* const node = find_node_record2(name.data());
            return node != nullptr && IS_NODE_DOWN(node);
        });
    } catch (const std::invalid_argument&) {
        return false;
    }
}

Time submission_of(const job_record_t& job) {
    return job.details != nullptr ? from_epoch(job.details->submit_time) : no_time;
}

}  // namespace

bool Endings::set_states(EndStates states) {
    if (std::exchange(states_, states) == states) return false;
    watched_.clear();
    return true;
}

bool Endings::reads_nodes() const {
    return states_.contains(EndState::node_fail) && !slurm::enforces_limits();
}

void Endings::watch(const job_record_t& job) {
    if (states_.empty()) return;
    watched_[job.job_id] = {.submit = submission_of(job),
                            .launches = job.batch_flag,
                            .nodes = std::string{reads_nodes() ? text_of(job.nodes) : ""}};
}

std::optional<EndState> Endings::state_of(const job_record_t& job, Sign sign,
                                          const Watched* before) {
    const std::uint32_t base = job.job_state & JOB_STATE_BASE;
    const bool was_asked_to_requeue = IS_JOB_REQUEUED((&job));
    if (sign != Sign::wiped) {
        if (base >= JOB_COMPLETE && base <= JOB_OOM && !was_asked_to_requeue) {
            return static_cast<EndState>(base - JOB_COMPLETE);
        }
        if (job.preempt_time != 0) return EndState::preempted;
        if (was_asked_to_requeue) return std::nullopt;
        // Only a job that its node has lost, or could not launch, is pending again by then.
        if (sign == Sign::announced) return EndState::node_fail;
    }
    // slurmctld counts those two among the launches. A requeue by hand leaves neither trace.
    const bool has_failed = before != nullptr && job.restart_cnt > 0 &&
                            (job.batch_flag > before->launches || has_node_down(before->nodes));
    return has_failed ? std::optional{EndState::node_fail} : std::nullopt;
}

void Endings::label(state::Stretch& last, const job_record_t& job, Sign sign) {
    if (states_.empty()) return;
    const auto watched = watched_.extract(job.job_id);
    const Watched* const before = watched ? &watched.mapped() : nullptr;
    const std::optional<EndState> state = state_of(job, sign, before);
    if (!state || !states_.contains(*state)) return;
    last.refund_state = end_state_name(*state);
    last.submit = before != nullptr ? before->submit : submission_of(job);
}

}  // namespace fairway::plugin

// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/limit.hpp"

#include <fmt/format.h>

#include "base/wording.hpp"

namespace fairway::why {

// A file that does not give the setting is taken to enforce the limits that it holds.
LimitFinder::LimitFinder(const Snapshot& snapshot)
    : book_(snapshot, snapshot.setting("AccountingStorageEnforce").empty()
                          ? Enforcement::safe
                          : enforcement_of(snapshot.setting("AccountingStorageEnforce"))),
      now_(snapshot.taken),
      has_all_limits_(snapshot.has_all_limits) {}

std::optional<Breach> LimitFinder::operator()(const QueueEntry& entry) {
    if (!has_all_limits_ && entry.wait != WaitKind::limit) return std::nullopt;
    const JobRecord& job = *entry.job;
    LimitRequest request = book_.request_of(job.view(*entry.placement), job.user, job.account);
    request.least_time = job.least_time;
    // Only slurmctld knows whether there is room on the nodes that are in use.
    request.shares_nodes =
        !(entry.wait == WaitKind::limit && job.reason.find("Node") != std::string::npos);
    return book_.first_breach(request, LimitStage::running, now_);
}

std::string owner_of(const Cluster& cluster, const Breach& breach) {
    const Index at = breach.owner.position;
    if (breach.owner.is_qos) return "QOS " + cluster.qos[at].name;
    return (cluster.tree[at].is_user ? "" : "account ") + association_label(cluster, at);
}

std::string_view name_of(const Breach& breach) {
    return breach.owner.is_qos ? breach.kind->qos_name : breach.kind->association_name;
}

std::string describe(const Cluster& cluster, const Breach& breach) {
    const LimitKind& kind = *breach.kind;
    const char* const unit = kind.measure == LimitMeasure::wall_minutes ? " minutes"
                             : breach.tres == tres_index::memory        ? "M"
                                                                        : "";
    const auto amount = [&](double number) { return grouped(number) + unit; };
    std::string text = fmt::format("{} has {}{}={}", owner_of(cluster, breach), name_of(breach),
                                   breach.tres == no_index ? "" : " " + cluster.tres[breach.tres],
                                   amount(breach.limit));
    if (kind.measure == LimitMeasure::running_jobs) {
        return fmt::format("{}, with {} running", text, amount(breach.held));
    }
    if (kind.scope != LimitScope::job) {
        text += fmt::format(", with {} taken", amount(breach.spent + breach.held));
    }
    const bool is_least = kind.measure == LimitMeasure::least_tres;
    return fmt::format("{}, and the job {} {}", text, is_least ? "asks for" : "needs",
                       amount(breach.asked));
}

}  // namespace fairway::why

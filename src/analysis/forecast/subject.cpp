// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/forecast/subject.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <tuple>

#include "analysis/queue/job_names.hpp"
#include "base/closest_name.hpp"
#include "base/text.hpp"

namespace fairway::forecast {
namespace {

const JobRecord& pending_job(const Snapshot& snapshot, std::uint32_t id) {
    const auto record = std::ranges::find_if(
        snapshot.jobs, [&](const JobRecord& candidate) { return candidate.job.id == id; });
    if (record == snapshot.jobs.end()) {
        throw std::runtime_error(fmt::format("the source shows no job {} in the queue", id));
    }
    if (record->pending()) return *record;
    throw std::runtime_error(
        fmt::format("job {} is running, so it is part of 'stop' already; give --user {} instead",
                    id, record->user));
}

/// The user's associations, the one to forecast first. `partition` is that of the job, if any.
std::vector<Index> associations_of(const Snapshot& snapshot, const Choice& choice,
                                   Index partition) {
    const Cluster& cluster = snapshot.cluster;
    std::vector<Index> own;
    std::vector<std::string> users;
    for (Index at = 0; at < cluster.tree.size(); ++at) {
        if (!cluster.tree[at].is_user) continue;
        users.push_back(cluster.names[at].user);
        if (equal_ignoring_case(users.back(), choice.user)) own.push_back(at);
    }
    if (own.empty()) {
        throw std::runtime_error(fmt::format(
            "no association of user '{}' is {}{}", choice.user,
            snapshot.whole_tree ? "known" : "in sight",
            choice.is_caller ? "; name another with --user" : did_you_mean(choice.user, users)));
    }
    const auto fitness = [&](Index at) {
        const AssociationName& name = cluster.names[at];
        const bool for_one = (choice.job || choice.job_id) && !name.partition.empty();
        return std::tuple{equal_ignoring_case(name.account, choice.account),
                          !for_one || name.partition == partition_name(cluster, partition), for_one,
                          cluster.tree[at].usage};
    };
    std::ranges::stable_sort(own, std::greater{}, fitness);
    return own;
}

void choose_association(const Snapshot& snapshot, const Choice& choice, Index partition,
                        Subject& subject) {
    const std::vector<Index> own = associations_of(snapshot, choice, partition);
    const std::vector<AssociationName>& names = snapshot.cluster.names;
    subject.association = own.front();
    const AssociationName& who = names[own.front()];
    std::vector<std::string> accounts;
    for (const Index at : own) {
        if (std::ranges::count(accounts, names[at].account) == 0)
            accounts.push_back(names[at].account);
    }
    if (!choice.account.empty() && !equal_ignoring_case(who.account, choice.account)) {
        throw std::runtime_error(fmt::format("{} is in {}, not in '{}'{}", who.user,
                                             fmt::join(accounts, ", "), choice.account,
                                             did_you_mean(choice.account, accounts)));
    }
    if (own.size() == 1) return;
    subject.notes.push_back(fmt::format(
        "{} has {} associations, in {}. The others count with everyone else; --account and "
        "--partition choose among them.",
        who.user, own.size(), fmt::join(accounts, ", ")));
}

}  // namespace

bool shows_usage(const Snapshot& snapshot) {
    return snapshot.has_usage && std::ranges::any_of(snapshot.cluster.tree, &Association::is_user);
}

Subject find_subject(const Snapshot& snapshot, Choice choice) {
    Subject subject;
    Index partition = choice.job ? partition_for(snapshot.cluster, *choice.job) : no_index;
    if (choice.job_id) {
        const JobRecord& record = pending_job(snapshot, *choice.job_id);
        subject.bill = bill_for(snapshot, record);
        partition = record.job.partition;
        choice.user = record.user;
        choice.account = record.account;
    }
    if (shows_usage(snapshot)) {
        choose_association(snapshot, choice, partition, subject);
        subject.notes.insert(subject.notes.end(), snapshot.unseen.begin(), snapshot.unseen.end());
    } else if (!choice.job && !choice.job_id) {
        throw std::runtime_error(
            "the source shows no user's usage; a forecast needs a cluster with slurmdbd, its "
            "snapshot, or the output of sshare -a");
    }
    if (choice.job) subject.bill = bill_for(snapshot, *choice.job, subject.association);
    if (const auto& bill = subject.bill)
        subject.notes.insert(subject.notes.begin(), bill->notes.begin(), bill->notes.end());
    return subject;
}

}  // namespace fairway::forecast

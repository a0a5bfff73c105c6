// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/forecast/subject.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>

#include "analysis/budget/reach.hpp"
#include "analysis/submit/association.hpp"
#include "analysis/why/known_names.hpp"
#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "core/standings.hpp"
#include "rules/defaults.hpp"
#include "rules/in_force.hpp"

namespace fairway::forecast {
namespace {

const JobRecord& pending_job(const Snapshot& snapshot, std::uint32_t id) {
    const auto record = std::ranges::find_if(
        snapshot.jobs, [&](const JobRecord& candidate) { return candidate.job.id == id; });
    if (record == snapshot.jobs.end()) {
        throw std::runtime_error(
            fmt::format("the source shows no job {} in the queue{}", id,
                        snapshot.whole_queue ? "" : "; PrivateData hides other people's jobs"));
    }
    if (record->pending()) return *record;
    throw std::runtime_error(
        fmt::format("job {} is running, so it is part of 'stop' already; give --user {} instead",
                    id, record->user));
}

/// Ends a message with what the source could not show.
std::string unseen_ending(const Snapshot& snapshot) {
    return snapshot.unseen.empty() ? "" : fmt::format(". {}", fmt::join(snapshot.unseen, " "));
}

[[noreturn]] void refuse_user(const Snapshot& snapshot, const Choice& choice) {
    std::vector<std::string> users;
    for (const AssociationName& name : snapshot.cluster.names) {
        if (!name.user.empty()) users.push_back(name.user);
    }
    throw std::runtime_error(fmt::format(
        "no association of user '{}' is {}{}{}", choice.user,
        snapshot.whole_tree ? "known" : "in sight",
        choice.is_caller ? "; name another with --user" : did_you_mean(choice.user, users),
        snapshot.whole_tree ? "" : unseen_ending(snapshot)));
}

/// The one that decides among a user's associations; empty if the source does not tell.
std::string partition_meant(const Snapshot& snapshot, const Choice& choice) {
    const Cluster& cluster = snapshot.cluster;
    if (choice.job && !choice.job->partitions.empty()) return choice.job->partitions.front();
    const Index at = choice.job ? submit::partitions_of(snapshot, *choice.job).front()
                                : default_partition(cluster);
    return at == no_index ? "" : cluster.partitions[at].name;
}

std::string others_note(const Snapshot& snapshot, const Choice& choice,
                        const std::vector<Index>& own) {
    const Cluster& cluster = snapshot.cluster;
    const Standings standings = best_standings(snapshot);
    std::vector<std::string> others;
    for (const Index at : std::span{own}.subspan(1)) {
        const AssociationName& name = cluster.names[at];
        const double fair_share = standings.rows[at].fair_share;
        others.push_back(name.account + (name.partition.empty() ? "" : " on " + name.partition) +
                         (std::isnan(fair_share) || !shows_usage(snapshot) || !cluster.pools.empty()
                              ? ""
                              : fmt::format(" (FairShare {:.6f})", fair_share)));
    }
    const bool has_default =
        std::ranges::any_of(own, [&](Index at) { return submit::is_default(cluster, at); });
    return fmt::format(
        "{} has {} associations.{} Also: {}. These count with everyone else; --account and "
        "--partition choose among them.",
        cluster.names[own.front()].user, own.size(),
        !choice.account.empty() ? ""
        : has_default           ? " This one is in the default account."
                      : " The source does not show the default one, so this is the best that fits.",
        listed(others));
}

/// Whether a user for whom no association is in sight has none. People always see their own.
bool lacks_account(const Snapshot& snapshot, const Choice& choice) {
    return choice.user == snapshot.caller && (!snapshot.has_accounting || shows_usage(snapshot));
}

void choose_association(const Snapshot& snapshot, const Choice& choice,
                        const std::string& partition, Subject& subject) {
    using why::NameKind;
    std::vector<std::string> asked;
    if (!choice.account.empty()) asked.push_back(choice.account);
    const std::string user = why::resolve_name(snapshot, NameKind::user, choice.user, asked);
    const std::string account =
        asked.empty() ? "" : why::resolve_name(snapshot, NameKind::account, choice.account);
    const std::vector<Index> own = submit::associations_of(snapshot, user, account, partition);
    const std::vector<AssociationName>& names = snapshot.cluster.names;
    if (own.empty()) {
        // A price needs nobody in particular.
        const bool is_needed = shows_usage(snapshot) || (!choice.is_caller && !names.empty());
        if (is_needed && !(choice.job && lacks_account(snapshot, choice)))
            refuse_user(snapshot, choice);
        return;
    }
    subject.association = own.front();
    const AssociationName& who = names[own.front()];
    std::vector<std::string> accounts;
    for (const Index at : own) {
        if (!is_among(names[at].account, accounts)) accounts.push_back(names[at].account);
    }
    if (!account.empty() && !equal_ignoring_case(who.account, account)) {
        throw std::runtime_error(fmt::format("{} is in {}, not in '{}'{}", who.user,
                                             fmt::join(accounts, ", "), choice.account,
                                             did_you_mean(choice.account, accounts)));
    }
    if (awaits_cycle(snapshot, own.front())) {
        subject.notes.push_back(who.user +
                                " has not been ranked yet: sshare shows FairShare 0 until the next "
                                "cycle, which gives the figure shown here for now.");
    } else {
        for (Index at = 0; at < names.size(); ++at) {
            if (names[at].user.empty() || !awaits_cycle(snapshot, at)) continue;
            subject.notes.push_back(names[at].user +
                                    " has not been ranked yet and counts here, so sshare may show "
                                    "another FairShare until the next cycle.");
            break;
        }
    }
    if (own.size() > 1) subject.notes.push_back(others_note(snapshot, choice, own));
}

void add_bills(const Snapshot& snapshot, const std::vector<submit::Prospect>& prospects,
               std::uint32_t tasks, Subject& subject) {
    const budget::Budgets budgets = budget::budgets_of(snapshot);
    for (const submit::Prospect& one : prospects) {
        Bill& bill = subject.bills.emplace_back(bill_for(snapshot.cluster, one, tasks));
        if (bill.never()) continue;
        bill.draws = budget::draws_of(snapshot, budgets, one.record, bill.time, bill.tasks);
    }
    std::stable_partition(subject.bills.begin(), subject.bills.end(),
                          [](const Bill& bill) { return !bill.never(); });
    for (const Bill& bill : subject.bills) {
        for (const std::string& note : bill.notes) {
            if (!is_among(note, subject.notes)) subject.notes.push_back(note);
        }
    }
}

std::vector<submit::Prospect> prospects_under(const Snapshot& snapshot, const Choice& choice,
                                              const Submission& job, Index association,
                                              const why::ObstacleFinder& finder) {
    std::vector<submit::Prospect> all = submit::prospects_of(snapshot, job, association, finder);
    if (association == no_index && lacks_account(snapshot, choice) &&
        enforces_associations(snapshot)) {
        for (submit::Prospect& prospect : all) {
            prospect.obstacles = {choice.user + " has no account, and this cluster requires one"};
        }
    }
    return all;
}

}  // namespace

std::vector<submit::Prospect> prospects_for(const Snapshot& snapshot, Choice choice,
                                            const Submission& job,
                                            const why::ObstacleFinder& finder) {
    choice.job = job;
    Subject subject;
    choose_association(snapshot, choice, partition_meant(snapshot, choice), subject);
    return prospects_under(snapshot, choice, job, subject.association, finder);
}

bool shows_usage(const Snapshot& snapshot) {
    return snapshot.has_usage && std::ranges::any_of(snapshot.cluster.tree, &Association::is_user);
}

Subject find_subject(const Snapshot& snapshot, Choice choice) {
    const Cluster& cluster = snapshot.cluster;
    if (!shows_usage(snapshot) && !choice.job && !choice.job_id) {
        throw std::runtime_error(
            "the source shows no user's usage; a forecast needs a cluster with slurmdbd, its "
            "snapshot, or the output of sshare -a" +
            unseen_ending(snapshot));
    }
    Subject subject;
    if (choice.job_id) {
        const JobRecord& record = pending_job(snapshot, *choice.job_id);
        add_bills(snapshot, submit::prospects_of(snapshot, record), 1, subject);
        if (record.array_id != 0)
            subject.notes.emplace_back("The price is for one task of the array.");
        choice.user = record.user;
        choice.account = record.account;
        const Index at = record.job.partition;
        if (shows_usage(snapshot)) {
            choose_association(snapshot, choice, at == no_index ? "" : cluster.partitions[at].name,
                               subject);
        }
    } else if (!choice.user.empty()) {
        choose_association(snapshot, choice, partition_meant(snapshot, choice), subject);
    }
    if (const auto& job = choice.job) {
        subject.notes.insert(subject.notes.begin(), job->notes.begin(), job->notes.end());
        const why::ObstacleFinder finder{snapshot};
        add_bills(snapshot, prospects_under(snapshot, choice, *job, subject.association, finder),
                  job->array_size, subject);
    }
    if (subject.association != no_index) {
        subject.budgets = budget::Reach{snapshot}.above({&subject.association, 1});
    }
    subject.notes.insert(subject.notes.end(), snapshot.unseen.begin(), snapshot.unseen.end());
    return subject;
}

}  // namespace fairway::forecast

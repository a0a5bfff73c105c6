// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/user/user.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "analysis/why/known_names.hpp"
#include "analysis/why/user/standing_words.hpp"
#include "base/closest_name.hpp"
#include "base/duration.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "core/billing.hpp"
#include "core/fair_share.hpp"
#include "core/standings.hpp"

namespace fairway::why {
namespace {

std::optional<Prospect> predict_new_job(const Inquiry& inquiry, Index association) {
    const Cluster& cluster = inquiry.cluster;
    const AssociationName& name = cluster.names[association];
    std::vector<std::uint64_t> tres(cluster.tres.size());
    tres[tres_index::cpu] = tres[tres_index::node] = 1;
    const Time now = inquiry.snapshot.taken;
    Job job{.association = association,
            .user_id = no_index,
            .group_id = no_index,
            .submit = now,
            .eligible = now,
            .accrue = now,
            .tres = tres};
    for (Index at = 0; at < cluster.partitions.size(); ++at) {
        const Partition& partition = cluster.partitions[at];
        if (name.partition.empty() ? partition.is_default : partition.name == name.partition) {
            job.partition = at;
        }
    }
    for (const JobRecord& record : inquiry.snapshot.jobs) {
        if (record.user != name.user) continue;
        job.user_id = record.job.user_id;
        job.group_id = record.job.group_id;
        if (record.job.association == association) job.qos = record.job.qos;
    }
    job.billing = billing_rate(cluster, job.partition, job.qos, tres);
    return report_of(inquiry.settings).predict(inquiry, job);
}

void add_algorithm_details(const Inquiry& inquiry, StandingAnswer& answer) {
    const Standing& own = inquiry.standings.rows[answer.association];
    if (!inquiry.uses_fair_tree()) {
        answer.add(formula_sentence(inquiry, answer.association));
        if (std::abs(own.effective_usage - own.norm_usage) >= 1e-6) {
            answer.add(fmt::format(
                "Its own NormUsage is {:.6f}; the usage of its accounts turns that into the "
                "EffectvUsage of {:.6f}.",
                own.norm_usage, own.effective_usage));
        }
    } else if (own.fair_share > 0 && own.fair_share < 0.5 && own.level_fs > 1) {
        answer.add(
            "Under Fair Tree, FairShare is a rank: a figure under 0.5 does not mean overuse.");
    }
}

void explain_next_cycle(const Inquiry& inquiry, StandingAnswer& answer) {
    for (PathStep& step : answer.path) step.decides = false;
    answer.verdict = standing_clause(inquiry, answer.association);
    if (inquiry.snapshot.whole_tree) {
        const Standings next = fair_share(inquiry.cluster.tree, inquiry.settings);
        const double factor = next.rows[answer.association].fair_share;
        answer.next_fair_share = factor;
        answer.verdict += fmt::format(", which will give {:.6f}, rank {} from the bottom of {}",
                                      factor, grouped(factor * next.users), grouped(next.users));
    } else if (std::isinf(inquiry.standings.rows[answer.association].level_fs)) {
        answer.verdict +=
            fmt::format(", which will rank them first in {}, level with any other idle member",
                        inquiry.cluster.names[answer.weighing_account].account);
    }
    answer.verdict += ".";
    if (inquiry.snapshot.knows("PriorityCalcPeriod")) {
        answer.add(fmt::format("A cycle runs every {}.", in_words(inquiry.settings.period())));
    }
    answer.add(level_sentence(inquiry, answer.association));
}

void explain_path(const Inquiry& inquiry, StandingAnswer& answer) {
    const Cluster& cluster = inquiry.cluster;
    if (awaits_cycle(inquiry.snapshot, answer.association)) {
        answer.weighing_account = inquiry.levels.owner(answer.association);
        return explain_next_cycle(inquiry, answer);
    }
    const auto step = std::ranges::find_if(answer.path, &PathStep::decides);
    const Index deciding = step != answer.path.end() ? step->association : answer.association;
    const bool by_account = deciding != answer.association;
    answer.weighing_account = by_account ? deciding : inquiry.levels.owner(deciding);
    answer.heaviest = heaviest_users(inquiry, answer.weighing_account);

    answer.verdict = standing_clause(inquiry, answer.association);
    if (step != answer.path.end()) {
        answer.verdict += by_account ? "; the account " + cluster.names[deciding].account
                                     : "; their own usage against their shares";
        answer.verdict += " does most to decide that";
    }
    answer.verdict += ".";
    explain_accounts(inquiry, answer.path, answer.association, answer);
    answer.add(usage_sentence(inquiry, answer.weighing_account, answer.heaviest));
    answer.add(level_sentence(inquiry, answer.association));
    add_algorithm_details(inquiry, answer);
}

double merit(const Inquiry& inquiry, const StandingAnswer& answer) {
    if (answer.new_job) return answer.new_job->priority;
    const double factor =
        answer.next_fair_share.value_or(inquiry.standings.rows[answer.association].job_factor);
    return std::isnan(factor) ? -1 : factor;
}

}  // namespace

void add_policy_details(const Inquiry& inquiry, Answer& answer) {
    if (!inquiry.traits().adds_factors) {
        answer.add(
            fmt::format("policy={} orders the jobs here, so the FairShare of sshare does not.{}",
                        inquiry.policy_name(),
                        report_traits(inquiry.settings).groups != nullptr
                            ? " 'fairway groups' shows quotas and user priorities."
                            : ""));
    } else if (inquiry.snapshot.knows("PriorityWeightFairshare") &&
               inquiry.settings.weights.fair_share == 0) {
        answer.add("PriorityWeightFairshare is 0, so it has no effect on jobs.");
    } else if (inquiry.settings.parameters.interleave) {
        answer.add(
            "With interleave, a job's fair-share term also counts the work that runs or is ranked "
            "ahead of it.");
    }
}

std::vector<Index> find_accounts(const Snapshot& snapshot, const std::vector<std::string>& typed) {
    const Cluster& cluster = snapshot.cluster;
    if (cluster.tree.empty()) {
        throw std::runtime_error("there are no accounts to explain: " +
                                 (snapshot.unseen.empty()
                                      ? "give --from a snapshot or saved sshare output"
                                      : snapshot.unseen.front()));
    }
    std::vector<Index> found;
    for (const std::string& each : typed) {
        const std::string name = resolve_name(snapshot, NameKind::account, each);
        require_known(snapshot, NameKind::account, name);
        Index at = 0;
        while (at < cluster.tree.size() &&
               (cluster.tree[at].is_user || !equal_ignoring_case(cluster.names[at].account, name)))
            ++at;
        if (at == cluster.tree.size()) {
            throw std::runtime_error(
                fmt::format("account '{}' is not in the part of the tree that can be seen", name));
        }
        if (std::ranges::find(found, at) == found.end()) found.push_back(at);
    }
    return found;
}

std::vector<Index> find_associations(const Snapshot& snapshot, std::string_view typed,
                                     const std::vector<std::string>& typed_accounts) {
    const Cluster& cluster = snapshot.cluster;
    std::vector<std::string> accounts;
    for (const Index at : find_accounts(snapshot, typed_accounts))
        accounts.push_back(cluster.names[at].account);
    const std::string user = resolve_name(snapshot, NameKind::user, typed, accounts);
    std::vector<Index> all;
    std::vector<Index> chosen;
    for (Index at = 0; at < cluster.tree.size(); ++at) {
        const std::string& name = cluster.names[at].user;
        if (!cluster.tree[at].is_user || !equal_ignoring_case(name, user)) continue;
        all.push_back(at);
        if (is_among(cluster.names[at].account, accounts)) chosen.push_back(at);
    }
    if (all.empty()) {
        if (snapshot.whole_tree && user == snapshot.caller) {
            throw std::runtime_error(
                user + " has no account; give --user or --account to ask about others");
        }
        require_known(snapshot, NameKind::user, user);
        throw std::runtime_error(fmt::format("user '{}' has no association{}", user,
                                             snapshot.whole_tree ? "" : " that can be seen"));
    }
    if (accounts.empty()) return all;
    if (chosen.empty())
        throw std::runtime_error(fmt::format("user '{}' is not in {}", user, listed(accounts)));
    return chosen;
}

UserAnswer explain_user(const Inquiry& inquiry, const std::vector<Index>& associations) {
    const Cluster& cluster = inquiry.cluster;
    const std::vector<double> best_under = best_fair_shares(inquiry);
    UserAnswer answer;
    for (const Index association : associations) {
        StandingAnswer& standing = answer.standings.emplace_back();
        standing.association = association;
        standing.new_job = predict_new_job(inquiry, association);
        if (!standing.new_job) {
            standing.path = path_to(inquiry, best_under, association);
            explain_path(inquiry, standing);
            continue;
        }
        const std::string& outcome = standing.new_job->outcome;
        standing.verdict = fmt::format(
            "A new one-CPU job of {} would {}.", association_label(cluster, association),
            outcome.empty() ? "get priority " + grouped(standing.new_job->priority) : outcome);
        standing.details = standing.new_job->notes;
    }
    std::stable_sort(answer.standings.begin(), answer.standings.end(),
                     [&](auto& a, auto& b) { return merit(inquiry, a) > merit(inquiry, b); });

    const StandingAnswer& best = answer.standings.front();
    const AssociationName& name = cluster.names[best.association];
    const std::string all = counted(static_cast<double>(associations.size()), "association");
    if (answer.standings.size() == 1) {
        answer.verdict = best.verdict;
    } else if (merit(inquiry, best) == merit(inquiry, answer.standings.back())) {
        answer.verdict = fmt::format("{} stands alike in all {}.", name.user, all);
    } else {
        answer.verdict = fmt::format("Of {}'s {}, {} stands best.", name.user, all,
                                     association_label(cluster, best.association));
    }
    add_policy_details(inquiry, answer);
    return answer;
}

}  // namespace fairway::why

// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/user/account.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "analysis/why/user/standing_words.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "core/standings.hpp"

namespace fairway::why {
namespace {

std::vector<AccountMember> members_of(const Inquiry& inquiry, Index account) {
    const ShareTree& tree = inquiry.cluster.tree;
    const auto figure = [&](Index at) {
        const Standing& row = inquiry.standings.rows[at];
        const double value = inquiry.uses_fair_tree() ? row.level_fs : row.fair_share;
        return std::isnan(value) ? -1 : value;
    };
    std::vector<Index> inside = subtree_of(tree, account);
    std::stable_sort(inside.begin() + 1, inside.end(),
                     [&](Index a, Index b) { return figure(a) > figure(b); });
    std::map<Index, Index> places;
    for (Index at = 0; at < inside.size(); ++at) places[inside[at]] = at;
    std::vector<Index> parents(inside.size(), no_index);
    for (Index at = 1; at < inside.size(); ++at) parents[at] = places.at(tree[inside[at]].parent);

    std::vector<AccountMember> members;
    std::vector<std::size_t> depths(inside.size());
    for (const Index place : parents_first(parents, 0)) {
        if (place == 0) continue;
        depths[place] = depths[parents[place]] + 1;
        const Index at = inside[place];
        const bool known =
            usage_known(inquiry.snapshot, at) && usage_known(inquiry.snapshot, account);
        members.push_back({at, depths[place] - 1,
                           known ? normalised_usage(tree[at].usage, tree[account].usage)
                                 : std::numeric_limits<double>::quiet_NaN()});
    }
    return members;
}

std::string members_sentence(const Inquiry& inquiry, const std::vector<AccountMember>& members) {
    const bool whole = inquiry.snapshot.whole_tree;
    if (members.empty()) return whole ? "It has no members." : "None of its members can be seen.";
    std::set<std::string_view> people;
    double accounts = 0;
    for (const AccountMember& member : members) {
        if (inquiry.cluster.tree[member.association].is_user) {
            people.insert(inquiry.cluster.names[member.association].user);
        } else {
            ++accounts;
        }
    }
    std::vector<std::string> parts;
    if (whole || !people.empty())
        parts.push_back(counted(static_cast<double>(people.size()), "user"));
    if (accounts > 0) parts.push_back(counted(accounts, "sub-account"));
    return fmt::format("It has {}{}.", listed(parts), whole ? "" : " that can be seen");
}

std::string range_sentence(const Inquiry& inquiry, const std::vector<AccountMember>& members) {
    const auto factor = [&](Index at) { return inquiry.standings.rows[at].fair_share; };
    std::vector<Index> users;
    for (const AccountMember& member : members) {
        const Index at = member.association;
        if (inquiry.cluster.tree[at].is_user && !std::isnan(factor(at)) &&
            !awaits_cycle(inquiry.snapshot, at))
            users.push_back(at);
    }
    if (users.size() < 2) return {};
    const auto [worst, best] = std::ranges::minmax(users, {}, factor);
    std::string sentence =
        fmt::format("Their FairShare goes from {:.6f} to {:.6f}", factor(worst), factor(best));
    const auto low = rank_from_bottom(inquiry, worst);
    const auto high = rank_from_bottom(inquiry, best);
    if (low && high && inquiry.snapshot.whole_tree) {
        sentence += fmt::format(", ranks {} to {} from the bottom of {}", grouped(*low),
                                grouped(*high), grouped(inquiry.standings.users));
    }
    return sentence + ".";
}

AccountStanding standing_of_account(const Inquiry& inquiry, const std::vector<double>& best,
                                    Index account) {
    const std::string& name = inquiry.cluster.names[account].account;
    AccountStanding answer;
    answer.association = account;
    const bool has_level = account == 0 || !inquiry.cluster.tree[account].uses_parent();
    answer.path = path_to(inquiry, best, has_level ? account : inquiry.levels.owner(account));
    answer.members = members_of(inquiry, account);
    answer.heaviest = heaviest_users(inquiry, account);

    answer.verdict = account == 0
                         ? name + " is the top of the tree, and holds all shares and usage."
                         : level_sentence(inquiry, account);
    if (answer.verdict.empty())
        answer.verdict = fmt::format("The standing of {} cannot be seen.", name);
    if (!inquiry.uses_fair_tree() && account != 0) answer.add(formula_sentence(inquiry, account));
    explain_accounts(inquiry, answer.path, account, answer);
    for (PathStep& step : answer.path) step.decides = step.decides && step.association != account;
    answer.add(members_sentence(inquiry, answer.members));
    answer.add(range_sentence(inquiry, answer.members));
    answer.add(usage_sentence(inquiry, account, answer.heaviest));
    return answer;
}

}  // namespace

AccountsAnswer explain_account_standings(const Inquiry& inquiry,
                                         const std::vector<std::string>& typed) {
    const std::vector<Index> accounts = find_accounts(inquiry.snapshot, typed);
    const std::vector<double> best = best_fair_shares(inquiry);
    AccountsAnswer answer;
    std::vector<Index> own;
    for (const Index account : accounts) {
        const AccountStanding& standing =
            answer.accounts.emplace_back(standing_of_account(inquiry, best, account));
        answer.verdict += (answer.verdict.empty() ? "" : " ") + standing.verdict;
        for (const AccountMember& member : standing.members) {
            const std::string& user = inquiry.cluster.names[member.association].user;
            if (member.depth == 0 && !user.empty() &&
                equal_ignoring_case(user, inquiry.snapshot.caller))
                own.push_back(member.association);
        }
    }
    if (!own.empty()) answer.own = explain_user(inquiry, own).standings;
    add_policy_details(inquiry, answer);
    return answer;
}

}  // namespace fairway::why

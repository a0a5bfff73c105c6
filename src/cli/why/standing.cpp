// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/why/standing.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/budget/reach.hpp"
#include "analysis/budget/words.hpp"
#include "analysis/why/user/account.hpp"
#include "analysis/why/user/standing_words.hpp"
#include "analysis/why/user/user.hpp"
#include "base/wording.hpp"
#include "cli/budget/report.hpp"
#include "cli/table.hpp"
#include "cli/why/printing.hpp"
#include "cli/why/report.hpp"
#include "core/standings.hpp"

namespace fairway::cli {
namespace {

void print_path(const why::Inquiry& inquiry, const why::Path& path) {
    if (path.empty()) return;
    const bool fair_tree = inquiry.uses_fair_tree();
    Table table{{{"LEVEL"},
                 {fair_tree ? "SHARES" : "NORM SHARES", Align::right},
                 {fair_tree ? "USAGE" : "EFFECTIVE USAGE", Align::right},
                 {fair_tree ? "LEVEL FS" : "FAIRSHARE", Align::right},
                 {fair_tree ? "USERS PUT AHEAD" : "", Align::right},
                 {""}}};
    for (const why::PathStep& step : path) {
        const Standing& row = inquiry.standings.rows[step.association];
        const bool parent = inquiry.cluster.tree[step.association].uses_parent();
        const auto part = [&](double value) {
            return fair_tree ? percent(value) : why::small_figure(value, 6);
        };
        const std::string ahead = step.users_ahead ? grouped(*step.users_ahead) : "?";
        table.add({why::short_name(inquiry.cluster, step.association),
                   parent ? "parent" : part(row.norm_shares), part(row.effective_usage),
                   fair_tree ? why::small_figure(row.level_fs, 2) : grouped(row.fair_share, 6),
                   fair_tree ? ahead : "", step.decides ? "<- decides" : ""},
                  step.decides ? Style::cyan : Style::plain);
    }
    print(table.text(true, table_indent));
}

void print_figures(const why::Inquiry& inquiry, const why::StandingAnswer& answer) {
    if (answer.new_job) print_terms(answer.new_job->terms);
    print_path(inquiry, answer.path);
}

bool shares_known(const Snapshot& snapshot, Index association) {
    return snapshot.has_shares && association != 0 && is_listed(snapshot, association);
}

std::string member_cell(const Cluster& cluster, const why::AccountMember& member) {
    // Deeper than this, the names would leave the screen.
    constexpr std::size_t deepest = 20;
    const std::string& partition = cluster.names[member.association].partition;
    const std::string kind = !cluster.tree[member.association].is_user ? " (account)"
                             : partition.empty()                       ? ""
                                                 : " (partition " + partition + ")";
    return std::string(std::min(member.depth, deepest), ' ') +
           why::short_name(cluster, member.association) + kind;
}

void print_members(const why::Inquiry& inquiry, const std::vector<why::AccountMember>& members) {
    const bool fair_tree = inquiry.uses_fair_tree();
    Table table{{{"MEMBER"},
                 {"RAW SHARES", Align::right},
                 {"RAW USAGE", Align::right},
                 {"OF ACCOUNT", Align::right},
                 {fair_tree ? "LEVEL FS" : "EFFECTIVE USAGE", Align::right},
                 {"FAIRSHARE", Align::right}}};
    for (const why::AccountMember& member : members) {
        const Index at = member.association;
        const Association& own = inquiry.cluster.tree[at];
        const Standing& row = inquiry.standings.rows[at];
        const std::string shares = own.uses_parent() ? "parent" : grouped(own.shares);
        const std::string factor =
            awaits_cycle(inquiry.snapshot, at) ? "not ranked yet" : grouped(row.fair_share, 6);
        const std::string level = own.uses_parent() ? "" : why::small_figure(row.level_fs, 2);
        table.add({member_cell(inquiry.cluster, member),
                   shares_known(inquiry.snapshot, at) ? shares : "?",
                   why::usage_known(inquiry.snapshot, at) ? grouped(std::floor(own.usage)) : "?",
                   percent(member.part),
                   fair_tree ? level : why::small_figure(row.effective_usage, 6),
                   fair_tree && !own.is_user ? "" : factor});
    }
    print(table.text(true, table_indent));
}

void print_answer(const why::Inquiry& inquiry, const why::AccountsAnswer& answer) {
    for (const why::AccountStanding& account : answer.accounts) {
        const bool first = &account == &answer.accounts.front();
        if (!first) print("\n");
        print_words(account);
        if (first) print_lines(answer.details);
        if (!account.path.empty()) print("\n");
        print_path(inquiry, account.path);
        if (account.members.empty()) continue;
        print("\n");
        print_members(inquiry, account.members);
    }
    for (const why::StandingAnswer& standing : answer.own) {
        print("\n");
        print_words(standing);
        if (!standing.new_job || !standing.new_job->terms.empty()) print("\n");
        print_figures(inquiry, standing);
    }
}

void print_answer(const why::Inquiry& inquiry, const why::UserAnswer& answer) {
    const bool several = answer.standings.size() > 1;
    if (several) print_words(answer);
    for (const why::StandingAnswer& standing : answer.standings) {
        if (several) print("\n");
        print_words(standing);
        if (!several) print_lines(answer.details);
        if (!standing.new_job || !standing.new_job->terms.empty()) print("\n");
        print_figures(inquiry, standing);
    }
}

void print_answer(const why::Inquiry& inquiry, const why::VersusAnswer& answer) {
    print_words(answer);
    for (const why::StandingAnswer* const standing : {&answer.first, &answer.second}) {
        print("\n");
        if (standing->path.empty()) {
            print_line(standing->verdict);
            print_lines(standing->details);
        } else {
            print_line(standing_clause(inquiry, standing->association) + ":");
        }
        print_figures(inquiry, *standing);
    }
}

Json names_json(const Cluster& cluster, Index association) {
    const AssociationName& name = cluster.names[association];
    return {{"account", name.account}, {"user", name.user}, {"partition", name.partition}};
}

Json level_json(const why::Inquiry& inquiry, Index association) {
    const Standing& row = inquiry.standings.rows[association];
    const bool has_usage = why::usage_known(inquiry.snapshot, association);
    Json level = names_json(inquiry.cluster, association);
    level["usage"] = has_usage ? Json(inquiry.cluster.tree[association].usage) : Json();
    level["norm_shares"] = row.norm_shares;
    level["effective_usage"] = row.effective_usage;
    level["level_fs"] = inquiry.uses_fair_tree() ? Json(row.level_fs) : Json();
    return level;
}

Json path_json(const why::Inquiry& inquiry, const why::Path& path) {
    Json list = Json::array();
    for (const why::PathStep& step : path) {
        Json& level = list.emplace_back(level_json(inquiry, step.association));
        level["users_ahead"] = or_null(step.users_ahead);
        level["decides"] = step.decides;
    }
    return list;
}

Json heaviest_json(const Cluster& cluster, const std::vector<why::Consumer>& users, Index account) {
    Json list = Json::array();
    for (const why::Consumer& user : users) {
        Json& heavy = list.emplace_back(names_json(cluster, user.associations.front()));
        for (const Index other : user.associations) {
            const AssociationName& name = cluster.names[other];
            if (heavy["account"] != name.account) heavy["account"] = cluster.names[account].account;
            if (heavy["partition"] != name.partition) heavy["partition"] = "";
        }
        heavy["associations"] = user.associations.size();
        heavy["part"] = user.part;
        heavy["of_account"] = cluster.names[account].account;
    }
    return list;
}

/// Of an account, or of one of its members.
Json member_json(const why::Inquiry& inquiry, Index association) {
    const Association& own = inquiry.cluster.tree[association];
    Json member = level_json(inquiry, association);
    const Json shares = own.uses_parent() ? Json("parent") : Json(own.shares);
    member["shares"] = shares_known(inquiry.snapshot, association) ? shares : Json();
    const bool has_factor = own.is_user || !inquiry.uses_fair_tree();
    member["fair_share"] =
        has_factor ? Json(inquiry.standings.rows[association].fair_share) : Json();
    return member;
}

Json account_json(const why::Inquiry& inquiry, const why::AccountStanding& answer) {
    const Cluster& cluster = inquiry.cluster;
    Json account = member_json(inquiry, answer.association);
    account["verdict"] = answer.verdict;
    account["details"] = answer.details;
    account["path"] = path_json(inquiry, answer.path);
    account["heaviest_users"] = heaviest_json(cluster, answer.heaviest, answer.association);
    Json& members = account["members"] = Json::array();
    for (const auto& [at, depth, part] : answer.members) {
        Json& member = members.emplace_back(member_json(inquiry, at));
        member["parent"] = cluster.names[cluster.tree[at].parent].account;
        member["part"] = part;
        member["rank_from_bottom"] = or_null(rank_from_bottom(inquiry, at));
    }
    return account;
}

Json standing_json(const why::Inquiry& inquiry, const why::StandingAnswer& answer) {
    Json standing = names_json(inquiry.cluster, answer.association);
    standing["verdict"] = answer.verdict;
    standing["details"] = answer.details;
    standing["fair_share"] = inquiry.standings.rows[answer.association].fair_share;
    const auto rank = rank_from_bottom(inquiry, answer.association);
    standing["rank_from_bottom"] = or_null(rank);
    standing["users"] = rank ? Json(inquiry.standings.users) : Json();
    if (awaits_cycle(inquiry.snapshot, answer.association))
        standing["next_fair_share"] = or_null(answer.next_fair_share);
    standing["path"] = path_json(inquiry, answer.path);
    standing["heaviest_users"] =
        heaviest_json(inquiry.cluster, answer.heaviest, answer.weighing_account);
    if (answer.new_job) {
        standing["new_job"] = {{"priority", answer.new_job->priority},
                               {"terms", terms_json(answer.new_job->terms, Causes::wanted)}};
    }
    return standing;
}

Json answer_json(const why::Inquiry& inquiry, const why::UserAnswer& answer) {
    Json report = heading(inquiry, answer);
    for (const why::StandingAnswer& standing : answer.standings) {
        report["associations"].push_back(standing_json(inquiry, standing));
    }
    return report;
}

Json answer_json(const why::Inquiry& inquiry, const why::AccountsAnswer& answer) {
    Json report = heading(inquiry, answer);
    for (const why::AccountStanding& account : answer.accounts)
        report["accounts"].push_back(account_json(inquiry, account));
    Json& own = report["associations"] = Json::array();
    for (const why::StandingAnswer& standing : answer.own)
        own.push_back(standing_json(inquiry, standing));
    return report;
}

Json answer_json(const why::Inquiry& inquiry, const why::VersusAnswer& answer) {
    Json report = heading(inquiry, answer);
    report["ranks_apart"] = or_null(answer.ranks_apart);
    report["points"] = or_null(answer.points);
    report["equal_wait_seconds"] = or_null(answer.equal_wait);
    report["user"] = standing_json(inquiry, answer.first);
    report["versus"] = standing_json(inquiry, answer.second);
    return report;
}

/// The budgets above the person, or above and below the accounts; none for a comparison.
std::vector<budget::Budget> budgets_asked(const Snapshot& snapshot,
                                          const StandingQuestion& question) {
    if (question.versus) return {};
    std::vector<Index> associations;
    if (question.user || question.accounts.empty()) {
        const std::string& user = question.user ? *question.user : caller_of(snapshot);
        associations = why::find_associations(snapshot, user, question.accounts);
    } else {
        for (const Index account : why::find_accounts(snapshot, question.accounts)) {
            const std::vector<Index> below = why::subtree_of(snapshot.cluster.tree, account);
            associations.insert(associations.end(), below.begin(), below.end());
        }
    }
    return budget::Reach{snapshot}.above(associations);
}

/// Calls `show` with the answer.
auto with_answer(const why::Inquiry& inquiry, const StandingQuestion& question, auto show) {
    if (!question.accounts.empty() && !question.user && !question.versus) {
        return show(why::explain_account_standings(inquiry, question.accounts));
    }
    const auto standings = [&](const std::string& user) {
        return why::explain_user(inquiry,
                                 why::find_associations(inquiry.snapshot, user, question.accounts));
    };
    const why::UserAnswer own =
        standings(question.user ? *question.user : caller_of(inquiry.snapshot));
    if (!question.versus) return show(own);
    return show(why::compare_people(inquiry, own, standings(*question.versus)));
}

}  // namespace

void print_standing(const why::Inquiry& inquiry, const StandingQuestion& question) {
    with_answer(inquiry, question, [&](const auto& answer) { print_answer(inquiry, answer); });
}

void print_standing_budgets(const Snapshot& snapshot, const StandingQuestion& question) {
    const std::vector<std::string> sentences =
        budget::summary_of(snapshot, budgets_asked(snapshot, question));
    if (!sentences.empty()) print("\n");
    print_lines(sentences);
}

Json standing_report(const why::Inquiry& inquiry, const StandingQuestion& question) {
    return with_answer(inquiry, question,
                       [&](const auto& answer) { return answer_json(inquiry, answer); });
}

void add_standing_budgets(const Snapshot& snapshot, const StandingQuestion& question,
                          Json& report) {
    if (question.versus) return;
    report["budgets"] = budgets_json(snapshot.cluster, budgets_asked(snapshot, question));
}

}  // namespace fairway::cli

// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/why/standing.hpp"

#include "analysis/why/user/standing_words.hpp"
#include "analysis/why/user/user.hpp"
#include "base/wording.hpp"
#include "cli/table.hpp"
#include "cli/why/printing.hpp"
#include "cli/why/report.hpp"

namespace fairway::cli {
namespace {

void print_path(const why::Inquiry& inquiry, const why::StandingAnswer& answer) {
    if (answer.new_job) print_terms(answer.new_job->terms);
    if (answer.path.empty()) return;
    const bool fair_tree = inquiry.uses_fair_tree();
    Table table{{{"LEVEL"},
                 {fair_tree ? "SHARES" : "NORM SHARES", Align::right},
                 {fair_tree ? "USAGE" : "EFFECTIVE USAGE", Align::right},
                 {fair_tree ? "LEVEL FS" : "FAIRSHARE", Align::right},
                 {fair_tree ? "USERS PUT AHEAD" : "", Align::right},
                 {""}}};
    for (const why::PathStep& step : answer.path) {
        const Standing& row = inquiry.standings.rows[step.association];
        const bool parent = inquiry.cluster.tree[step.association].uses_parent();
        const auto part = [&](double value) {
            return fair_tree ? percent(value) : grouped(value, 6);
        };
        const std::string ahead = step.users_ahead ? grouped(*step.users_ahead) : "?";
        table.add({why::short_name(inquiry.cluster, step.association),
                   parent ? "parent" : part(row.norm_shares), part(row.effective_usage),
                   fair_tree ? grouped(row.level_fs, 2) : grouped(row.fair_share, 6),
                   fair_tree ? ahead : "", step.decides ? "<- decides" : ""},
                  step.decides ? Style::cyan : Style::plain);
    }
    print(table.text(true, table_indent));
}

void print_answer(const why::Inquiry& inquiry, const why::UserAnswer& answer) {
    const bool several = answer.standings.size() > 1;
    if (several) print_words(answer);
    for (const why::StandingAnswer& standing : answer.standings) {
        if (several) print("\n");
        print_words(standing);
        if (!several) print_lines(answer.details);
        if (!standing.new_job || !standing.new_job->terms.empty()) print("\n");
        print_path(inquiry, standing);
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
        print_path(inquiry, *standing);
    }
}

Json names_json(const Cluster& cluster, Index association) {
    const AssociationName& name = cluster.names[association];
    return {{"account", name.account}, {"user", name.user}, {"partition", name.partition}};
}

Json step_json(const why::Inquiry& inquiry, const why::PathStep& step) {
    const Standing& row = inquiry.standings.rows[step.association];
    const bool has_usage = why::usage_known(inquiry.snapshot, step.association);
    Json level = names_json(inquiry.cluster, step.association);
    level["usage"] = has_usage ? Json(inquiry.cluster.tree[step.association].usage) : Json();
    level["norm_shares"] = row.norm_shares;
    level["effective_usage"] = row.effective_usage;
    level["level_fs"] = inquiry.uses_fair_tree() ? Json(row.level_fs) : Json();
    level["users_ahead"] = or_null(step.users_ahead);
    level["decides"] = step.decides;
    return level;
}

Json standing_json(const why::Inquiry& inquiry, const why::StandingAnswer& answer) {
    Json standing = names_json(inquiry.cluster, answer.association);
    standing["verdict"] = answer.verdict;
    standing["details"] = answer.details;
    standing["fair_share"] = inquiry.standings.rows[answer.association].fair_share;
    const auto rank = rank_from_bottom(inquiry, answer.association);
    standing["rank_from_bottom"] = or_null(rank);
    standing["users"] = rank ? Json(inquiry.standings.users) : Json();
    standing["path"] = Json::array();
    standing["heaviest_users"] = Json::array();
    for (const auto& step : answer.path) standing["path"].push_back(step_json(inquiry, step));
    for (const why::Consumer& user : answer.heaviest) {
        Json& heavy =
            standing["heaviest_users"].emplace_back(names_json(inquiry.cluster, user.association));
        heavy["part"] = user.part;
        heavy["of_account"] = inquiry.cluster.names[answer.weighing_account].account;
    }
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

Json answer_json(const why::Inquiry& inquiry, const why::VersusAnswer& answer) {
    Json report = heading(inquiry, answer);
    report["ranks_apart"] = or_null(answer.ranks_apart);
    report["points"] = or_null(answer.points);
    report["equal_wait_seconds"] = or_null(answer.equal_wait);
    report["user"] = standing_json(inquiry, answer.first);
    report["versus"] = standing_json(inquiry, answer.second);
    return report;
}

/// Calls `show` with the answer.
auto with_answer(const why::Inquiry& inquiry, const StandingQuestion& question, auto show) {
    const auto standings = [&](const std::string& user) {
        return why::explain_user(inquiry, why::find_associations(inquiry, user, question.accounts));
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

Json standing_report(const why::Inquiry& inquiry, const StandingQuestion& question) {
    return with_answer(inquiry, question,
                       [&](const auto& answer) { return answer_json(inquiry, answer); });
}

}  // namespace fairway::cli

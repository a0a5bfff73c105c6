// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/wording.hpp"
#include "core/decay.hpp"
#include "policies/htcondor/report/report.hpp"

#include <fmt/format.h>

namespace fairway::htcondor {
namespace {

std::string figure_if_set(const std::optional<double>& value) {
    return value ? in_figures(*value) : "";
}

/// A continued line of the file has left a run of blanks, at which the block breaks again.
std::string code_block(std::string_view text) {
    std::string block;
    std::size_t blanks = 2;
    for (const char letter : text) {
        if (static_cast<unsigned char>(letter) <= ' ') {
            ++blanks;
            continue;
        }
        block += blanks > 1 ? (block.empty() ? "    " : "\n        ") : std::string(blanks, ' ');
        block += letter;
        blanks = 0;
    }
    return block;
}

void describe_groups(PageWriter& out, const Config& config) {
    if (config.groups.size() < 2) return;
    const double pool = pool_size(config, out.cluster);
    const auto figures = assign_quotas(config, pool);
    std::vector<PageRow> rows;
    for (std::size_t at = 1; at < config.groups.size(); ++at) {
        const Group& group = config.groups[at];
        const std::string whole =
            group.parent == 0 ? "the pool" : literal(config.groups[group.parent].name);
        rows.push_back({literal(group.name),
                        group.is_static ? in_figures(group.quota) + " CPUs of " + whole
                                        : in_percent(group.quota) + " of " + whole,
                        pool > 0 ? in_figures(figures[at].subtree_quota) : "",
                        group.accepts_surplus ? "Takes what others leave"
                        : group.autoregroup   ? "Competes by user priority"
                                              : "Ranks last",
                        figure_if_set(group.factor)});
    }
    out.section("Groups");
    out.say(
        "A job belongs to the group of its account. Each group has a quota of the pool{}, and "
        "jobs within their group's quota go ahead of all others.",
        pool > 0 ? " of " + in_figures(pool) + " CPUs" : "");
    // The sort expression names groups too.
    if (out.hidden.hides_accounts()) return;
    out.table({"Group", "Quota", "CPUs", "Beyond its quota", "Factor of its users"}, rows);
    if (config.sort_expression == default_sort_expression) {
        out.say(
            "The group that uses the least of its quota is served first, and jobs without a "
            "group last.");
        return;
    }
    out.say("Groups are served in the order of this expression, lowest first:");
    out.say("{}", code_block(config.sort_expression));
}

void describe_users(PageWriter& out, const Config& config) {
    const bool lists_all = !out.hidden.hides_users() && !out.hidden.hides_accounts();
    out.section("User priority");
    out.say(
        "{} share the CPUs by effective priority, and lower is better. It is the number of "
        "CPUs that you have held lately, but at least {}, times your factor, which is {} "
        "unless {}.",
        config.groups.size() > 1 ? "Within a group, users" : "Users", best_real_priority,
        in_figures(config.default_factor),
        lists_all ? "a table here says otherwise" : "you or your group were given another");
    out.describe_fading();
    std::vector<PageRow> rows;
    for (const auto& [who, rule] : config.users) {
        if (out.hidden.hides_users() || (out.hidden.hides_accounts() && !who.second.empty()))
            continue;
        rows.push_back({literal(who.first), who.second.empty() ? "" : literal(who.second),
                        figure_if_set(rule.factor), figure_if_set(rule.floor),
                        figure_if_set(rule.ceiling)});
    }
    out.table({"User", "Account", "Factor", "Served first up to (CPUs)", "Ceiling (CPUs)"}, rows);
    out.say(
        "Waiting, a job's size and its QOS earn nothing. Your own jobs go by `--nice` and "
        "then by age; that never moves them past another user's.");
}

void price_usage(PageWriter& out, const Config& config) {
    constexpr double cpus = 100;
    const Seconds half_life = out.settings.half_life;
    const double held = real_priority(accrued(cpus, std::chrono::days{1}, {half_life}), half_life);
    out.page.rates.push_back(
        {"day on 100 CPUs", "effective priority", held * config.default_factor,
         fmt::format("A day on 100 CPUs takes a new user's effective priority from {} to {}.",
                     in_figures(best_real_priority * config.default_factor),
                     in_figures(held * config.default_factor))});
    out.page.rates.push_back({"double effective priority", "part of the CPUs", 0.5,
                              "A user with twice your effective priority is offered half as many "
                              "CPUs as you."});
    out.list_rates();
}

}  // namespace

void describe(PageWriter& out) {
    out.say(
        "The cluster hands out CPUs as HTCondor does: in proportion, so that nobody's backlog "
        "goes ahead as a whole. A job's priority is only its place in that order.");
    if (!out.site.snapshot.has_tables) return;
    const Config config = parse_config(out.cluster.tables);
    describe_groups(out, config);
    describe_users(out, config);
    price_usage(out, config);
}

}  // namespace fairway::htcondor

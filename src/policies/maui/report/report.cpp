// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/report/report.hpp"

#include "policies/maui/rank/ranking.hpp"

#include <fmt/format.h>

namespace fairway::maui {
namespace {

ReportTraits traits(const Parameters& /*parameters*/) {
    static constexpr auto rules = std::to_array<LintRule>({
        {"maui-no-effect", Severity::warning, "A setting of policy=maui that changes no priority"},
        {"maui-floor", Severity::warning, "Negative priorities that the floor of 1 hides"},
    });
    return {.instead_of_fair_share = "Maui's own windows of usage", .lint_rules = rules};
}

Breakdown break_down(const PolicyRun& run, const JobRecord& record, const Placement& placement,
                     Causes /*causes*/) {
    const std::uint32_t priority = placement.priority;
    if (!run.snapshot.has_tables) {
        // Only the rules say whether the figure was shifted, but the two ranges do not meet.
        const std::int64_t shift = priority > negative_offset / 2 ? negative_offset : 0;
        Breakdown result{.priority = priority};
        result.notes.push_back(fmt::format("Maui's own figure is {}{}.", priority - shift,
                                           shift > 0 ? " if EnableNegJobPriority is set" : ""));
        if (shift == 0) result.figures["maui_figure"] = priority;
        result.leave_whole(run.policy_name());
        return result;
    }
    auto [explanation, own_figure] =
        read_priority(*run.ranking(), run.cluster, record.view(placement), run.snapshot.taken,
                      ReportedPriority{priority, !run.snapshot.policy_state.empty()});
    Breakdown result{priority, std::move(explanation.terms), std::move(explanation.notes)};
    result.figures["maui_figure"] = own_figure;
    result.fit_into_range(priority);
    return result;
}

std::optional<Prospect> predict(const PolicyRun& run, const Job& job) {
    if (!run.snapshot.has_tables) return std::nullopt;
    Prospect result{run.explain(job, run.snapshot.taken)};
    const auto needs_windows = [](const Term& term) {
        return term.name.starts_with(components[Component::fair_share].name) && term.points == 0;
    };
    if (run.snapshot.policy_state.empty() && std::erase_if(result.terms, needs_windows) > 0) {
        result.notes.emplace_back(
            "That leaves out Maui's fair share, whose windows only the controller has; 'fairway "
            "why JOB' shows it for a real job.");
    }
    return result;
}

void measure(const Snapshot& snapshot, Gauges& gauges) {
    const PrivateData& hidden = gauges.hidden;
    const Rules rules = parse_rules(snapshot.cluster.tables);
    for (const auto& component : components) {
        gauges.select({{"component", std::string{component.name}}});
        gauges.add("maui_weight", rules.components[component.id].weight, "A component's weight.");
    }
    const bool has_windows = !snapshot.policy_state.empty() && !hidden.usage;
    gauges.select({{"part", "windows"}});
    gauges.add("source_complete", has_windows ? 1 : 0, {});

    Windows charged{rules.windows};
    Windows history{rules.windows};
    if (has_windows) charged.add(parse_saved_windows(snapshot.policy_state));
    history.add(rules.history);
    const UsedShares used{charged.sums(snapshot.taken), history.sums(snapshot.taken)};
    for (const KindName& kind : kinds) {
        if (is_hidden(kind.id, hidden) || (kind.id == Kind::user && !gauges.names_users)) continue;
        for (const Credential& entry : rules.credentials[kind.id].entries()) {
            if (entry.target.percent == 0) continue;
            gauges.select({{"kind", std::string{kind.name}}, {"name", entry.name}});
            gauges.add("maui_target_ratio", entry.target.percent / 100,
                       "The part of all usage that is aimed at.");
            if (!has_windows || entry.name == default_name) continue;
            gauges.add("maui_used_ratio", used.percent(kind.id, entry.name) / 100,
                       "The part of all usage in the windows.");
        }
    }
}

}  // namespace

bool is_hidden(Kind kind, const PrivateData& hidden) {
    // A Unix group is often named after its account, or after its only user.
    if (kind == Kind::group) return hidden.hides_users() || hidden.hides_accounts();
    if (kind == Kind::user) return hidden.hides_users();
    if (kind == Kind::account) return hidden.hides_accounts();
    return kind == Kind::job_class && hidden.partitions;
}

extern const PolicyReport report{traits, break_down, predict, describe, lint, measure, rename};

}  // namespace fairway::maui

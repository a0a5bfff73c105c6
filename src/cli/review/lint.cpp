// SPDX-License-Identifier: GPL-2.0-or-later
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "analysis/lint/lint.hpp"
#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/review/site_files.hpp"
#include "cli/table.hpp"
#include "cli/terminal.hpp"
#include "sources/files.hpp"
#include "sources/site_reading.hpp"

namespace fairway::cli::review {
namespace {

void list_rules(bool as_json) {
    Json listed = Json::array();
    Table table{{{"Rule"}, {"Level"}, {"Finds"}}};
    for (const LintRule& rule : lint::rules()) {
        const std::string_view level = name_of(rule.severity);
        listed.push_back({{"name", rule.name}, {"severity", level}, {"summary", rule.summary}});
        table.add({std::string{rule.name}, std::string{level}, std::string{rule.summary}});
    }
    as_json ? print_json({{"rules", std::move(listed)}}) : print(table.text());
}

void print_findings(const std::vector<Finding>& findings) {
    // A mistake that is made for every account must not bury the others.
    constexpr std::size_t most_of_a_rule = 20;
    std::map<std::string_view, std::size_t> counts;
    for (const Finding& finding : findings) {
        if (++counts[finding.rule] > most_of_a_rule) continue;
        const auto& [file, line] = finding.origin;
        const Style style = finding.severity == Severity::error     ? Style::red
                            : finding.severity == Severity::warning ? Style::yellow
                                                                    : Style::cyan;
        print(styled(printable(file) + (line > 0 ? ":" + std::to_string(line) : "") + ":",
                     Style::bold) +
              " " + styled(std::string{name_of(finding.severity)} + ":", style) + " " +
              printable(finding.message) + " [" + std::string{finding.rule} + "]\n");
    }
    for (const auto& [rule, count] : counts) {
        if (count <= most_of_a_rule) continue;
        print_message(std::to_string(count - most_of_a_rule) + " more of [" + std::string{rule} +
                      "]; --json lists them all");
    }
}

void print_findings_json(const std::vector<Finding>& findings,
                         const std::vector<std::string>& gaps) {
    Json listed = Json::array();
    for (const Finding& finding : findings) {
        listed.push_back({{"file", finding.origin.file},
                          {"line", finding.origin.line > 0 ? Json(finding.origin.line) : Json()},
                          {"severity", name_of(finding.severity)},
                          {"rule", finding.rule},
                          {"message", finding.message}});
    }
    print_json({{"findings", std::move(listed)}, {"unseen", gaps}});
}

class LintCommand : public Command {
public:
    void declare(CLI::App& app) override {
        add_site_files(app, files_, source_);
        add_list(app, "--disable", disabled_, "Switch rules off")->type_name("RULE");
        app.add_flag("--list-rules", list_rules_, "List the rules");
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        for (std::string& rule : disabled_) rule = lint::rule_to_disable(rule);
        if (list_rules_) {
            list_rules(json_);
            return exit_fine;
        }
        const SiteReading reading = read_site(files_, source_);
        std::vector<Finding> refused;
        refused.reserve(reading.flaws.size());
        for (const auto& [rule, error, is_understood] : reading.flaws) {
            refused.push_back({{error.file(), error.line()},
                               rule,
                               lint::find_rule(rule)->severity,
                               error.cause()});
        }
        const std::vector<Finding> findings =
            lint::check(reading.view, refused, reading.texts, disabled_);

        std::vector<std::string> gaps = reading.view.snapshot.unseen;
        if (std::ranges::count(findings, std::string_view{"syntax"}, &Finding::rule) > 0) {
            gaps.emplace_back("A file is checked only once all its lines can be read.");
        } else if (json_ || !findings.empty()) {
            // What a kind of file never holds is no reason to break the silence on a sound one.
            for (std::string& gap : lint::unchecked(reading.view)) gaps.push_back(std::move(gap));
        } else {
            std::erase(gaps, stand_in_is_assumed);
            if (reading.view.is_report && !reading.view.snapshot.whole_config) {
                gaps.emplace_back(lint::settings_are_partial);
            }
        }
        if (json_) {
            print_findings_json(findings, gaps);
        } else {
            print_findings(findings);
            for (const std::string& gap : gaps) print_message(gap);
        }
        const auto notes = std::ranges::count(findings, Severity::note, &Finding::severity);
        return notes < std::ssize(findings) ? exit_failure : exit_fine;
    }

private:
    std::vector<std::string> files_;
    Source source_;
    std::vector<std::string> disabled_;
    bool list_rules_ = false;
    bool json_ = false;
};

const Registration lint_registration{{
    .name = "lint",
    .summary = "Find mistakes in a site's priority policy",
    .examples = "fairway lint                            The running cluster\n"
                "fairway lint slurm.conf                 A file, before it goes live\n"
                "fairway lint slurm.conf accounts.cfg    With the accounts of 'sacctmgr dump'\n"
                "scontrol show config | fairway lint -\n"
                "fairway lint --disable root-shares,user-top\n",
    .make = make_command<LintCommand>,
}};

}  // namespace
}  // namespace fairway::cli::review

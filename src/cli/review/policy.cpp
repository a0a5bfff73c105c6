// SPDX-License-Identifier: GPL-2.0-or-later
#include <nlohmann/json.hpp>

#include "analysis/page/page.hpp"
#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/review/site_files.hpp"
#include "cli/terminal.hpp"
#include "report/pools.hpp"
#include "sources/site_reading.hpp"

namespace fairway::cli::review {
namespace {

Json pools_json(const Cluster& cluster, const PrivateData& hidden) {
    Json pools = Json::array();
    for (Index pool = 0; pool < cluster.pools.size(); ++pool) {
        pools.push_back(
            {{"name", cluster.pools[pool].name},
             {"partitions", hidden.partitions ? Json() : Json(partitions_of_pool(cluster, pool))}});
    }
    return pools;
}

void print_page_json(const Page& page, const Snapshot& snapshot, const PrivateData& hidden) {
    Json factors = Json::array();
    for (const FactorRange& range : page.factors) {
        factors.push_back(
            {{"name", range.name}, {"weight", range.weight}, {"most_points", range.points}});
    }
    Json rates = Json::array();
    for (const ExchangeRate& rate : page.rates) {
        rates.push_back(
            {{"of", rate.of}, {"in", rate.in}, {"value", rate.value}, {"text", rate.text}});
    }
    Json limits = Json::array();
    for (const PageLimit& limit : page.limits) {
        limits.push_back({{"owner", limit.owner},
                          {"name", limit.name},
                          {"tres", limit.tres.empty() ? Json() : Json(limit.tres)},
                          {"limit", limit.value},
                          {"budget", limit.is_budget}});
    }
    const Cluster& cluster = snapshot.cluster;
    const auto if_known = [&](std::string_view key, Seconds value) {
        return snapshot.knows(key) ? Json(value.count()) : Json();
    };
    print_json(
        {{"cluster", cluster.name},
         {"policy", page.policy},
         {"interleave", cluster.settings.parameters.interleave},
         {"half_life_seconds", if_known("PriorityDecayHalfLife", cluster.settings.half_life)},
         {"max_age_seconds", if_known("PriorityMaxAge", cluster.settings.max_age)},
         {"factors", std::move(factors)},
         {"strict_tiers", page.strict_tiers},
         {"rates", std::move(rates)},
         {"limits", std::move(limits)},
         {"pools", pools_json(cluster, hidden)},
         {"unseen", page.unseen},
         {"markdown", page::as_markdown(page)}});
}

class PolicyCommand : public Command {
public:
    void declare(CLI::App& app) override {
        add_site_files(app, files_, source_);
        app.add_flag("--include-private", include_private_, "Include what PrivateData hides");
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        const SiteReading reading = read_site(files_, source_);
        for (const Flaw& flaw : reading.flaws) {
            if (!flaw.is_understood) throw InputError{flaw.error};
        }
        const Snapshot& snapshot = reading.view.snapshot;
        if (!snapshot.has_settings && snapshot.cluster.tables.records.empty()) {
            throw InputError(reading.view.source.file, 0,
                             "has no settings; name the slurm.conf as well");
        }
        const PrivateData hidden = include_private_ ? PrivateData{} : private_data_of(snapshot);
        const Page page = page::describe_policy(reading.view, hidden);
        if (json_) {
            print_page_json(page, snapshot, hidden);
            return exit_fine;
        }
        const std::string text = page::as_markdown(page);
        for (const std::string_view line : split(trimmed(text), '\n'))
            print(printable(line) + '\n');
        return exit_fine;
    }

private:
    std::vector<std::string> files_;
    Source source_;
    bool include_private_ = false;
    bool json_ = false;
};

const Registration policy_registration{{
    .name = "policy",
    .summary = "Describe the site's priority policy as a Markdown page for its users",
    .examples = "fairway policy > priority.md              The running cluster\n"
                "fairway policy slurm.conf accounts.cfg    From files, with 'sacctmgr dump'\n"
                "fairway policy --from snapshot.json --json\n",
    .make = make_command<PolicyCommand>,
}};

}  // namespace
}  // namespace fairway::cli::review

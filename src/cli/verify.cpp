// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/verify/verify.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/wording.hpp"
#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/table.hpp"
#include "config/policy_file.hpp"
#include "engine/pools.hpp"
#include "rules/job_names.hpp"

namespace fairway::cli {
namespace {

using verify::Difference;

std::string subject_of(const Cluster& cluster, const Difference& each) {
    if (each.job == nullptr) return association_label(cluster, each.association);
    std::string text = fmt::format("job {} of {}", job_label(*each.job), each.job->user);
    if (each.job->placements.size() == 1) return text;
    text += fmt::format(" in {}", partition_name(cluster, each.placement->partition));
    if (each.job->placements.front().qos == each.job->placements.back().qos) return text;
    return text + fmt::format(", QOS {}", qos_name(cluster, each.placement->qos));
}

/// With as many decimals as it takes to tell the two apart.
std::pair<std::string, std::string> figures_of(const Difference& each) {
    constexpr int most_decimals = 12;
    for (int decimals = each.job == nullptr ? 6 : 0;; decimals += 2) {
        std::pair both{fmt::format("{:.{}f}", each.controller, decimals),
                       fmt::format("{:.{}f}", each.fairway, decimals)};
        if (both.first != both.second || decimals >= most_decimals ||
            each.controller == each.fairway) {
            return both;
        }
    }
}

void print_tally(const verify::Tally& tally, std::string_view noun) {
    print(fmt::format("Compared {}.\n", counted(static_cast<double>(tally.compared), noun)));
    for (const auto& [reason, count] : tally.left_out)
        print(fmt::format("  Not compared, {}: {}\n", grouped(static_cast<double>(count)), reason));
}

void print_differences(const Cluster& cluster, const verify::Result& result, bool all) {
    std::map<std::optional<verify::Cause>, std::vector<const Difference*>> by_cause;
    for (const Difference& each : result.differences) by_cause[each.cause].push_back(&each);
    for (const auto& [cause, group] : by_cause) {
        const std::string count = counted(static_cast<double>(group.size()), "difference");
        print("\n" +
              (cause ? fmt::format("{}: {}", count, verify::words_for(*cause).text)
                     : styled(count + ": unexplained", Style::red)) +
              "\n");
        // What the next cycle ends is of little interest.
        const std::size_t most = all                       ? group.size()
                                 : !cause                  ? 20
                                 : is_stocks_fault(*cause) ? 10
                                                           : 0;
        if (most == 0) continue;
        Table table{{{"OF"}, {"FIGURE"}, {"CONTROLLER", Align::right}, {"FAIRWAY", Align::right}}};
        for (const Difference* each : std::span{group}.first(std::min(most, group.size()))) {
            auto [controller, ours] = figures_of(*each);
            table.add({subject_of(cluster, *each), std::string{each->figure}, std::move(controller),
                       std::move(ours)});
        }
        print(table.text(true, "  "));
        if (group.size() > most)
            print(fmt::format("  and {} more, which --all lists\n", group.size() - most));
    }
}

void print_verification(const Snapshot& snapshot, const verify::Result& result, bool all) {
    print(printable(result.running.sentence) + "\n");
    print_tally(result.associations, "association");
    print_tally(result.jobs, "pending job");
    for (const std::string& note : result.notes) print(printable(note) + "\n");
    print_differences(snapshot.cluster, result, all);
    print("\n" + styled("Verdict", Style::bold) + "\n");
    for (const std::string& sentence : result.verdict) print("  " + printable(sentence) + "\n");
}

Json tally_json(const verify::Tally& tally) {
    Json left_out = Json::array();
    for (const auto& [reason, count] : tally.left_out)
        left_out.push_back({{"count", count}, {"reason", reason}});
    return {{"compared", tally.compared}, {"not_compared", std::move(left_out)}};
}

Json difference_json(const Cluster& cluster, const Difference& each) {
    Json row{{"kind", each.job != nullptr ? "job" : "association"}};
    if (each.job != nullptr) {
        row["job"] = job_label(*each.job);
        row["account"] = each.job->account;
        row["user"] = each.job->user;
        row["partition"] = partition_name(cluster, each.placement->partition);
        row["qos"] = qos_name(cluster, each.placement->qos);
        if (!cluster.pools.empty())
            row["pool"] = cluster.pools[cluster.pool_of(each.placement->partition)].name;
    } else {
        const AssociationName& name = cluster.names[each.association];
        row["account"] = name.account;
        row["user"] = name.user;
        row["partition"] = name.partition;
    }
    row["figure"] = each.figure;
    row["controller"] = each.controller;
    row["fairway"] = each.fairway;
    row["cause"] = each.cause ? Json(verify::words_for(*each.cause).name) : Json();
    row["lasting"] = each.cause ? Json(is_stocks_fault(*each.cause)) : Json();
    return row;
}

void print_verification_json(const Snapshot& snapshot, const verify::Result& result) {
    Json differences = Json::array();
    for (const Difference& each : result.differences)
        differences.push_back(difference_json(snapshot.cluster, each));
    Json moves = Json::array();
    for (const verify::Move& move : result.moves)
        moves.push_back({{"user", move.user}, {"from", move.from}, {"to", move.to}});
    const verify::Plugin plugin = result.running.plugin;
    const Json running = plugin == verify::Plugin::fairway ? Json("fairway")
                         : plugin == verify::Plugin::stock ? Json("stock")
                         : plugin == verify::Plugin::other ? Json("other")
                                                           : Json();
    print_json({{"cluster", snapshot.cluster.name},
                {"plugin",
                 {{"running", running},
                  {"priority_type", snapshot.plugin},
                  {"text", result.running.sentence}}},
                {"associations", tally_json(result.associations)},
                {"jobs", tally_json(result.jobs)},
                {"differences", std::move(differences)},
                {"unexplained", result.unexplained()},
                {"moves", std::move(moves)},
                {"passed", result.passed()},
                {"verdict", result.verdict},
                {"unseen", result.notes}});
}

class VerifyCommand final : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_flag("--all", all_, "List every difference");
        app.add_option("--rules", rules_, "The fairway.conf that a switch would bring into force")
            ->type_name("FILE");
        add_source(app, source_);
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        // The replies of a busy controller are of different moments. What is really wrong stays.
        constexpr int most_readings = 3;
        constexpr Seconds pause{2};
        for (int reading = 1;; ++reading) {
            const Snapshot snapshot = read();
            const verify::Result result = verify::compare_with_controller(snapshot);
            if (result.unexplained() > 0 && source_.from.empty() && reading < most_readings) {
                std::this_thread::sleep_for(pause);
                continue;
            }
            json_ ? print_verification_json(snapshot, result)
                  : print_verification(snapshot, result, all_);
            return result.passed() ? exit_fine : exit_failure;
        }
    }

private:
    /// Under stock no source reads fairway.conf, since it is not in force.
    [[nodiscard]] Snapshot read() const {
        Snapshot snapshot = load_snapshot(source_, {.jobs = true, .resources = true});
        PolicyTables& tables = snapshot.cluster.tables;
        const Parameters after = verify::parameters_under_fairway(snapshot);
        if (!rules_.empty()) {
            tables = parse_policy_file(read_text_file(rules_, policy_file_size_limit), rules_);
            snapshot.has_tables = snapshot.has_pool_shares = true;
            put_pools_in_force(snapshot.cluster);
        } else if (source_.from.empty() && source_.cluster.empty() && snapshot.has_tables &&
                   tables.records.empty() && snapshot.cluster.pools.empty() &&
                   (after.policy != default_policy || !after.pools.empty())) {
            const char* const local = std::getenv("SLURM_CONF");
            tables = read_policy_file(
                policy_file_beside(local != nullptr ? local : snapshot.setting("SLURM_CONF")));
        }
        return snapshot;
    }

    Source source_;
    std::string rules_;
    bool all_ = false;
    bool json_ = false;
};

const Registration verify_registration{{
    .name = "verify",
    .summary = "Compare the controller's figures and priorities with Fairway's",
    .examples = "fairway verify                       What would a switch change, and for whom?\n"
                "fairway verify --from monday.json    The same for a snapshot\n",
    .make = make_command<VerifyCommand>,
}};

}  // namespace
}  // namespace fairway::cli

// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <numeric>
#include <stdexcept>

#include "analysis/budget/reach.hpp"
#include "analysis/budget/words.hpp"
#include "base/output_file.hpp"
#include "base/wording.hpp"
#include "cli/budget/report.hpp"
#include "cli/budget/subject.hpp"
#include "cli/options.hpp"
#include "cli/why/printing.hpp"
#include "report/private_data.hpp"

namespace fairway::cli {
namespace budget_command {
namespace {

std::string verdict_on(const Snapshot& snapshot, const Whom& whom,
                       const std::vector<budget::Budget>& budgets) {
    const std::string who = label_of(whom);
    const char* const in_sight =
        snapshot.whole_tree && snapshot.has_all_limits ? "" : " that can be seen";
    if (budgets.empty()) {
        return fmt::format("No budget (GrpTRESMins or GrpWall){} applies to {}.", in_sight, who);
    }
    const std::vector<const budget::Budget*> order = budget::tightest_first(budgets);
    if (order.empty()) return fmt::format("No budget of {}{} is enforced.", who, in_sight);
    const std::string state = budget::state_clause(snapshot, *order.front());
    if (budgets.size() == 1)
        return fmt::format("One budget{} applies to {}: {}.", in_sight, who, state);
    return fmt::format("Of the {} budgets{} that apply to {}, the tightest is this: {}.",
                       grouped(static_cast<double>(budgets.size())), in_sight, who, state);
}

class BudgetCommand final : public Command {
public:
    void declare(CLI::App& app) override {
        whom_.declare(app);
        app.add_option("--ondemand", ondemand_,
                       "Write Open OnDemand's balance file instead, by default for everybody")
            ->type_name("FILE");
        app.add_option("--tres", tres_, "Only the budgets of this TRES, or of wall")
            ->type_name("NAME");
        app.add_flag("--include-private", include_private_,
                     "Write the balance file in spite of PrivateData");
        add_source(app, source_);
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        if (ondemand_ && json_) throw UsageError("give --ondemand or --json, not both");
        if (include_private_ && !ondemand_) {
            throw UsageError("--include-private goes with --ondemand");
        }
        const Snapshot snapshot = load_snapshot(source_, {.jobs = true});
        if (ondemand_) {
            write_balances(snapshot, *ondemand_);
        } else {
            show(snapshot);
        }
        return exit_fine;
    }

private:
    void show(const Snapshot& snapshot) {
        const Cluster& cluster = snapshot.cluster;
        std::vector<budget::Budget> budgets =
            budget::Reach{snapshot}.above(associations_meant(snapshot, whom_));
        if (tres_) {
            const Index tres = tres_named(cluster, *tres_);
            std::erase_if(budgets, [&](const budget::Budget& one) { return one.tres != tres; });
        }
        const std::string verdict =
            (tres_ ? "Counting only " + *tres_ + ". " : "") + verdict_on(snapshot, whom_, budgets);
        const std::vector<std::string> notes = budget::notes_on(snapshot, budgets);
        if (json_) {
            print_json({{"cluster", cluster.name},
                        {"taken", to_epoch(snapshot.taken)},
                        {"user", whom_.user},
                        {"account", whom_.account},
                        {"verdict", verdict},
                        {"budgets", budgets_json(cluster, budgets)},
                        {"notes", notes},
                        {"unseen", snapshot.unseen}});
            return;
        }
        print_line(verdict, Style::bold);
        if (!budgets.empty()) print("\n" + budgets_table(cluster, budgets) + "\n");
        print_lines(notes);
        print_unseen(snapshot);
    }

    /// A file that lacks a balance tells its owner that all is well, so none is better.
    void check_balances(const Snapshot& snapshot, bool for_everybody) const {
        const PrivateData hidden = private_data_of(snapshot);
        if (!include_private_ && (hidden.hides_accounts() || hidden.hides_users())) {
            throw std::runtime_error(
                "every user of Open OnDemand can read the whole balance file, and PrivateData "
                "hides "
                "such figures here; give --include-private if that is acceptable");
        }
        if (!snapshot.has_usage || snapshot.cluster.tree.empty() ||
            (!snapshot.has_all_limits && budget::budgets_of(snapshot).empty())) {
            throw std::runtime_error(
                "the source does not show budgets and what is spent of them; use a cluster with "
                "slurmdbd, or its snapshot");
        }
        if (for_everybody && !snapshot.whole_tree) {
            throw std::runtime_error(
                "not all accounts can be seen, so the file would lack balances; run this as root "
                "or as an operator of Slurm");
        }
    }

    void write_balances(const Snapshot& snapshot, const std::string& path) {
        const Cluster& cluster = snapshot.cluster;
        const bool for_everybody = whom_.user.empty() && whom_.account.empty();
        check_balances(snapshot, for_everybody);
        std::vector<Index> associations(cluster.tree.size());
        std::iota(associations.begin(), associations.end(), 0);
        if (!for_everybody) associations = associations_meant(snapshot, whom_);
        const Index tres =
            tres_ ? tres_named(cluster, *tres_) : budget::usual_tres(budget::budgets_of(snapshot));
        const std::string text =
            balance_file(budget::balances_of(snapshot, associations, tres),
                         budget::minute_of(cluster, tres), budget::moment_of(snapshot));
        if (path == "-") return print(text);
        // The dashboard runs as each user, and shows nothing of a file that they cannot read.
        if (!include_private_) umask(S_IWGRP | S_IWOTH);
        // A link would be written through, and a reader could then find half a file.
        std::error_code unresolved;
        const bool is_file = std::filesystem::is_regular_file(path, unresolved);
        write_file(is_file ? std::filesystem::canonical(path).string() : path, text);
    }

    Whom whom_;
    std::optional<std::string> ondemand_;
    std::optional<std::string> tres_;
    Source source_;
    bool include_private_ = false;
    bool json_ = false;
};

const Registration registration{{
    .name = "budget",
    .summary = "Show what is spent and left of GrpTRESMins and GrpWall, and when they run out",
    .examples = "fairway budget                 Every budget that your jobs count against\n"
                "fairway budget -A physics      Those above and below an account\n"
                "fairway budget -A root --json  Every budget of the cluster\n"
                "fairway budget --ondemand /etc/ood/balances.json\n",
    .make = make_command<BudgetCommand>,
}};

}  // namespace
}  // namespace budget_command
}  // namespace fairway::cli

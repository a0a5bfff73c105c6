// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <cmath>
#include <optional>

#include "base/wording.hpp"
#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/table.hpp"
#include "cli/when/starts.hpp"
#include "cli/why/report.hpp"

namespace fairway::cli {
namespace {

class QueueCommand : public Command {
public:
    void declare(CLI::App& app) override {
        add_list(app, "-u,--user,--users", filter_.users, "Only these users' jobs")
            ->type_name("NAMES");
        app.add_flag("--me", mine_, "Only your own");
        add_list(app, "-A,--account", filter_.accounts, "Only in these accounts")
            ->type_name("NAMES");
        add_list(app, "-p,--partition", filter_.partitions, "Only in these partitions")
            ->type_name("NAMES");
        add_list(app, "-q,--qos", filter_.qos, "Only under these QOS")->type_name("NAMES");
        add_list(app, "-j,--jobs", jobs_, "Only these jobs")->type_name("IDS");
        add_list(app, "-n,--name", filter_.names, "Only jobs with these names")->type_name("NAMES");
        add_list(app, "-R,--reservation", filter_.reservations, "Only in these reservations")
            ->type_name("NAMES");
        CLI::Option* const start = app.add_flag("--start", start_, "Add when each job will start");
        add_model_option(app, model_)->needs(start);
        app.add_flag("--noheader", no_header_, "Leave out the headings");
        add_source(app, source_);
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        for (const std::string& typed : jobs_) filter_.jobs.push_back(typed_job_name(typed));
        follow_slurm_clusters(source_);
        const Snapshot snapshot = load_with_jobs(source_);
        if (mine_) filter_.me = caller_of(snapshot);
        const why::Inquiry inquiry{snapshot};
        why::QueueListing listing = why::list_queue(inquiry, filter_);
        std::optional<when::Estimator> estimator;
        if (start_)
            add_starts(estimator.emplace(inquiry, model_for(model_, snapshot)), listing.rows);
        const when::Estimator* const starts = estimator ? &*estimator : nullptr;
        if (json_) {
            print_as_json(inquiry, listing, starts);
            return exit_fine;
        }
        print(table_of(snapshot.cluster, listing.rows, starts).text(!no_header_));
        // On standard error, so that every line of the table stays a job.
        for (const std::string& note : why::queue_notes(inquiry)) print_message(note);
        if (estimator && !listing.rows.empty()) {
            print_message(start_legend(*estimator));
            for (const std::string& note : estimator->notes()) print_message(note);
        }
        for (const std::string& gap : snapshot.unseen) print_message(gap);
        return exit_fine;
    }

private:
    static void add_starts(when::Estimator& estimator, std::vector<why::QueueRow>& rows) {
        report_model_trouble(estimator);
        std::vector<const JobRecord*> jobs;
        jobs.reserve(rows.size());
        for (const why::QueueRow& row : rows) jobs.push_back(row.entry->job);
        std::vector<when::Waiter> waiters = estimator.queued(jobs, 1);
        for (std::size_t at = 0; at < rows.size(); ++at)
            rows[at].start = std::move(waiters[at].start.first);
    }

    static std::string main_terms(const std::vector<Term>& terms) {
        std::size_t room = 3;
        std::string text;
        for (const Term& term : terms) {
            if (term.kind == TermKind::offset) continue;
            if (room-- == 0 || std::abs(term.points) < 0.5) break;
            text += (text.empty() ? "" : ", ") + term.name + " " + grouped(term.points);
        }
        return text;
    }

    static Table table_of(const Cluster& cluster, const std::vector<why::QueueRow>& rows,
                          const when::Estimator* estimator) {
        const bool any_advantage = std::any_of(rows.begin(), rows.end(),
                                               [](auto& row) { return !row.advantages.empty(); });
        std::vector<Column> columns{
            {"POS", Align::right},      {"JOBID"}, {"USER"}, {"ACCOUNT"}, {"PARTITION"}, {"QOS"},
            {"PRIORITY", Align::right}, {"REASON"}};
        if (!cluster.pools.empty()) columns.push_back({"POOL"});
        if (any_advantage) columns.push_back({"BEFORE PRIORITY"});
        if (estimator != nullptr) {
            add_start_columns(*estimator, columns);
        } else {
            columns.push_back({"MAIN TERMS"});
        }
        columns.push_back({"TURN", Align::right});
        columns.push_back({"CAUSE"});
        Table table{std::move(columns)};
        const auto or_dash = [](std::string_view text) {
            return std::string{text.empty() ? "-" : text};
        };
        const auto number = [](std::uint32_t position) {
            return position > 0 ? std::to_string(position) : "-";
        };
        for (const why::QueueRow& row : rows) {
            const QueueEntry* const entry = row.entry;
            const JobRecord& job = *entry->job;
            std::vector<std::string> cells{
                number(row.position),
                job_label(job),
                or_dash(job.user),
                or_dash(job.account),
                or_dash(partition_name(cluster, entry->placement->partition)),
                or_dash(qos_name(cluster, entry->placement->qos)),
                std::to_string(entry->placement->priority),
                or_dash(job.reason)};
            if (!cluster.pools.empty())
                cells.push_back(cluster.pools[cluster.pool_of(entry->placement->partition)].name);
            if (any_advantage) cells.push_back(or_dash(listed(row.advantages)));
            if (row.start) {
                add_start_cells(*estimator, *row.start, cells);
            } else {
                cells.push_back(or_dash(main_terms(row.terms)));
            }
            cells.push_back(number(row.position_among_rivals));
            cells.push_back(cause_cell(row.cause));
            table.add(std::move(cells), row.cause.never        ? Style::red
                                        : entry->position == 0 ? Style::dim
                                        : row.cause.stuck      ? Style::yellow
                                                               : Style::plain);
        }
        return table;
    }

    why::QueueFilter filter_;
    std::vector<std::string> jobs_;
    Source source_;
    std::string model_;
    bool mine_ = false;
    bool start_ = false;
    bool no_header_ = false;
    bool json_ = false;
};

const Registration queue_registration{{
    .name = "queue",
    .summary = "List pending jobs in the order in which the scheduler considers them",
    .examples = "fairway queue\n"
                "fairway queue --me --start\n"
                "fairway queue -p gpu -A lab1,lab2 --json\n",
    .make = make_command<QueueCommand>,
}};

}  // namespace
}  // namespace fairway::cli

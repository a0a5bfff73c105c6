// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <cmath>

#include "analysis/why/wording.hpp"
#include "cli/command.hpp"
#include "cli/table.hpp"
#include "cli/why/report.hpp"

namespace fairway::cli {
namespace {

class QueueCommand : public Command {
public:
    void declare(Options& options) override {
        options.list("-u,--user,--users", "NAMES", filter_.users, "Only these users' jobs");
        options.flag("--me", mine_, "Only your own");
        options.list("-A,--account", "NAMES", filter_.accounts, "Only in these accounts");
        options.list("-p,--partition", "NAMES", filter_.partitions, "Only in these partitions");
        options.list("-q,--qos", "NAMES", filter_.qos, "Only under these QOS");
        options.list("-j,--jobs", "IDS", jobs_, "Only these jobs");
        options.list("-n,--name", "NAMES", filter_.names, "Only jobs with these names");
        options.list("-R,--reservation", "NAMES", filter_.reservations,
                     "Only in these reservations");
        options.flag("--noheader", no_header_, "Leave out the headings");
        source_.declare(options);
        options.json(json_);
    }

    int run() override {
        for (const std::string& typed : jobs_) filter_.jobs.push_back(typed_job_name(typed));
        const Snapshot snapshot = load_with_jobs(source_);
        if (mine_) filter_.me = caller_of(snapshot);
        const why::Inquiry inquiry{snapshot};
        const std::vector<why::QueueRow> rows = why::list_queue(inquiry, filter_);
        if (json_) {
            print_as_json(inquiry, rows);
            return exit_fine;
        }
        print(table_of(snapshot.cluster, rows).text(!no_header_));
        // On standard error, so that every line of the table stays a job.
        for (const std::string& note : why::queue_notes(inquiry)) print_message(note);
        for (const std::string& gap : snapshot.unseen) print_message(gap);
        return exit_fine;
    }

private:
    static std::string main_terms(const std::vector<Term>& terms) {
        std::size_t room = 3;
        std::string text;
        for (const Term& term : terms) {
            // These two only shift the other policies' figures into Slurm's range.
            if (term.name == "top" || term.name == "range") continue;
            if (room-- == 0 || std::abs(term.points) < 0.5) break;
            text += (text.empty() ? "" : ", ") + term.name + " " + why::grouped(term.points);
        }
        return text;
    }

    static Table table_of(const Cluster& cluster, const std::vector<why::QueueRow>& rows) {
        const bool any_advantage = std::any_of(rows.begin(), rows.end(),
                                               [](auto& row) { return !row.advantages.empty(); });
        std::vector<Column> columns{
            {"POS", Align::right},      {"JOBID"}, {"USER"}, {"ACCOUNT"}, {"PARTITION"}, {"QOS"},
            {"PRIORITY", Align::right}, {"REASON"}};
        if (any_advantage) columns.push_back({"BEFORE PRIORITY"});
        columns.push_back({"MAIN TERMS"});
        Table table{std::move(columns)};
        const auto or_dash = [](std::string_view text) {
            return std::string{text.empty() ? "-" : text};
        };
        for (const auto& [entry, advantages, terms] : rows) {
            const JobRecord& job = *entry->job;
            std::vector<std::string> cells{
                entry->position > 0 ? std::to_string(entry->position) : "-",
                job_label(job),
                or_dash(job.user),
                or_dash(job.account),
                or_dash(partition_name(cluster, entry->placement->partition)),
                or_dash(qos_name(cluster, entry->placement->qos)),
                std::to_string(entry->placement->priority),
                or_dash(job.reason)};
            if (any_advantage) cells.push_back(or_dash(why::listed(advantages)));
            cells.push_back(main_terms(terms));
            table.add(std::move(cells), entry->position == 0            ? Style::dim
                                        : entry->wait == WaitKind::turn ? Style::plain
                                                                        : Style::yellow);
        }
        return table;
    }

    why::QueueFilter filter_;
    std::vector<std::string> jobs_;
    Source source_;
    bool mine_ = false;
    bool no_header_ = false;
    bool json_ = false;
};

const Registration queue_registration{{
    .name = "queue",
    .summary = "List pending jobs in the order in which the scheduler considers them",
    .examples = "fairway queue\n"
                "fairway queue --me\n"
                "fairway queue -p gpu -A lab1,lab2 --json\n",
    .make = make_command<QueueCommand>,
}};

}  // namespace
}  // namespace fairway::cli

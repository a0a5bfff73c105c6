// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/anonymise/anonymise.hpp"
#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "formats/snapshot/json.hpp"
#include "sources/source.hpp"

namespace fairway::cli {
namespace {

class SnapshotCommand : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_flag("--anonymise,--anonymize", anonymise_, "Replace names, for a bug report");
        app.add_flag("--no-jobs", no_jobs_, "Leave the jobs out");
        add_source(app, source_);
        app.add_flag("--json", json_, "Has no effect: a snapshot is always JSON");
    }

    int run() override {
        Snapshot snapshot = load_snapshot(source_, {.jobs = !no_jobs_, .resources = true});
        if (no_jobs_) {
            snapshot.jobs.clear();
            snapshot.has_jobs = false;
        }
        drop_credentials(snapshot);
        if (anonymise_) anonymise(snapshot);
        write_snapshot(snapshot, print);
        for (const std::string& gap : snapshot.unseen) print_message(gap);
        return exit_fine;
    }

private:
    Source source_;
    bool anonymise_ = false;
    bool no_jobs_ = false;
    bool json_ = false;
};

const Registration snapshot_registration{{
    .name = "snapshot",
    .summary = "Save all that the other subcommands need, as JSON",
    .examples = "fairway snapshot > monday.json\n"
                "fairway why 1234 --from monday.json\n"
                "fairway snapshot --anonymise > report.json\n",
    .make = make_command<SnapshotCommand>,
}};

}  // namespace
}  // namespace fairway::cli

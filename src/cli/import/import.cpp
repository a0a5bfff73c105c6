// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <optional>

#include "cli/command.hpp"
#include "cli/import/importer.hpp"
#include "cli/import/output.hpp"
#include "cli/import/report.hpp"
#include "cli/options.hpp"

namespace fairway::cli {
namespace {

class ImportCommand : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_option("SCHEDULER", scheduler_, "htcondor or maui")->type_name("")->required();
        app.add_option("FILE", file_, "Its configuration, or - for standard input")
            ->type_name("")
            ->required();
        app.add_option("-o,--out", folder_, "The folder to write to")->type_name("DIR")->required();
        app.add_option("-M,--cluster", cluster_,
                       "The cluster that accounts.sh changes (the one that it is run on)")
            ->type_name("NAME");
        app.add_flag("--force", force_, "Replace files that are already there");
        app.add_flag("--json", json_, "Print JSON");
        for (const auto& [name, make] : importers()) {
            const std::size_t first = app.get_options().size();
            (importers_[name] = make())->declare(app);
            const std::vector<CLI::Option*> all = app.get_options();
            for (CLI::Option* const option : std::span{all}.subspan(first)) {
                option->description(fmt::format("{}: {}", name, option->get_description()));
                option->each([this, option, owner = name](const std::string&) {
                    options_given_[option->get_name()] = owner;
                });
            }
        }
    }

    int run() override {
        const auto chosen = importers_.find(lower_case(scheduler_));
        if (chosen == importers_.end()) {
            throw UsageError(
                fmt::format("cannot import from '{}'; name htcondor or maui first", scheduler_));
        }
        for (const auto& [option, owner] : options_given_) {
            if (owner == chosen->first) continue;
            throw UsageError(fmt::format("{} belongs to 'fairway import {}'", option, owner));
        }
        if (folder_.empty()) throw UsageError("--out needs the name of a folder");
        if (cluster_ && !is_slurm_name(*cluster_)) {
            throw UsageError("--cluster needs the name of one cluster");
        }

        Import import = chosen->second->read(file_);
        drop_credentials(import);
        import.cluster = lower_case(cluster_.value_or(""));
        const std::vector<std::string> written = write_import(import, folder_, force_);
        (json_ ? print_import_json : print_import_report)(import, written);
        return exit_fine;
    }

private:
    std::map<std::string_view, std::unique_ptr<Importer>> importers_;
    std::map<std::string, std::string_view> options_given_;
    std::string scheduler_;
    std::string file_;
    std::string folder_;
    std::optional<std::string> cluster_;
    bool force_ = false;
    bool json_ = false;
};

const Registration import_registration{{
    .name = "import",
    .summary = "Turn an HTCondor or Maui configuration into Slurm's and Fairway's",
    .examples = "fairway import maui /var/spool/maui/maui.cfg --out imported\n"
                "fairway import htcondor /etc/condor/condor_config --out imported\n",
    .make = make_command<ImportCommand>,
}};

}  // namespace
}  // namespace fairway::cli

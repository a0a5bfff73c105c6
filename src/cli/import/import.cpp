// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <optional>

#include "cli/command.hpp"
#include "cli/import/importer.hpp"
#include "cli/import/output.hpp"
#include "cli/import/report.hpp"

namespace fairway::cli {
namespace {

class ImportCommand : public Command {
public:
    void declare(Options& options) override {
        options.argument("SCHEDULER", scheduler_, "htcondor or maui").required();
        options.argument("FILE", file_, "Its configuration, or - for standard input").required();
        options.option("-o,--out", "DIR", folder_, "The folder to write to").required();
        options.option("-M,--cluster", "NAME", cluster_,
                       "The cluster that accounts.sh changes (the one that it is run on)");
        options.flag("--force", force_, "Replace files that are already there");
        options.json(json_);
        for (const auto& [name, make] : importers()) {
            Options own;
            (importers_[name] = make())->declare(own);
            for (const Option& option : own.all()) adopt(options, name, option);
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
    /// Offers an importer's option, and notes when it is given.
    void adopt(Options& options, std::string_view owner, const Option& option) {
        Option& added = options.option(option.names, option.value_name, scheduler_, "");
        added = option;
        added.help = fmt::format("{}: {}", owner, option.help);
        added.take = [this, owner, option](const std::string& value) {
            options_given_[option.names] = owner;
            return option.take(value);
        };
    }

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

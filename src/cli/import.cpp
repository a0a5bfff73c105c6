// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "report/import/import.hpp"
#include "report/import/import_files.hpp"

namespace fairway::cli {
namespace {

struct FateHeading {
    Fate fate;
    /// As JSON spells it.
    const char* name;
    std::string_view title;
    Style style;
};

/// In the order of `Fate`.
constexpr std::array fate_headings{
    FateHeading{Fate::mapped, "mapped", "Mapped", Style::green},
    FateHeading{Fate::approximated, "approximated", "Approximated", Style::yellow},
    FateHeading{Fate::not_mappable, "not_mappable", "Not mappable", Style::red},
    FateHeading{Fate::no_effect, "no_effect", "Without effect in the original", Style::magenta},
};

std::string import_place(const std::string& file, std::size_t line) {
    return printable(line > 0 ? fmt::format("{}:{}", file, line) : file);
}

void print_import_report(const Import& import, const std::vector<std::string>& written) {
    for (const auto& [fate, name, title, style] : fate_headings) {
        const std::ptrdiff_t count =
            std::ranges::count(import.settings, fate, &ImportedSetting::fate);
        if (count == 0) continue;
        print(styled(fmt::format("{} ({})", title, count), style) + '\n');
        for (const ImportedSetting& setting : import.settings) {
            if (setting.fate != fate) continue;
            print(fmt::format("  {}: {}{}{}\n", import_place(setting.file, setting.line),
                              printable(setting.name), setting.value.empty() ? "" : " = ",
                              printable(setting.value)));
            if (!setting.note.empty()) print(fmt::format("      {}\n", printable(setting.note)));
        }
        print("\n");
    }
    if (!import.warnings.empty()) {
        print(styled(fmt::format("Warnings ({})", import.warnings.size()), Style::bold) + '\n');
        for (const ImportWarning& warning : import.warnings) {
            print(fmt::format("  {}: [{}]\n      {}\n", import_place(warning.file, warning.line),
                              warning.id, printable(warning.text)));
        }
        print("\n");
    }
    for (const std::string& path : written) print(fmt::format("Wrote {}\n", printable(path)));
    print("Nothing was run, and the cluster is unchanged.\n");
}

void print_import_json(const Import& import, const std::vector<std::string>& written) {
    Json report{{"scheduler", import.scheduler}, {"files", written}};
    for (const FateHeading& heading : fate_headings) {
        report["counts"][heading.name] =
            std::ranges::count(import.settings, heading.fate, &ImportedSetting::fate);
    }
    Json& settings = report["settings"] = Json::array();
    for (const ImportedSetting& setting : import.settings) {
        settings.push_back({{"file", setting.file},
                            {"line", setting.line},
                            {"name", setting.name},
                            {"value", setting.value},
                            {"fate", fate_headings.at(static_cast<std::size_t>(setting.fate)).name},
                            {"note", setting.note}});
    }
    Json& warnings = report["warnings"] = Json::array();
    for (const ImportWarning& warning : import.warnings) {
        warnings.push_back({{"id", warning.id},
                            {"file", warning.file},
                            {"line", warning.line},
                            {"text", warning.text}});
    }
    print_json(std::move(report));
}

std::string importer_names() {
    std::string names;
    for (const auto& [name, importer] : importers())
        names.append(names.empty() ? "" : " or ") += name;
    return names;
}

class ImportCommand : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_option("SCHEDULER", scheduler_, importer_names())->type_name("")->required();
        app.add_option("FILE", file_, "Its configuration, or - for standard input")
            ->type_name("")
            ->required();
        app.add_option("-o,--out", folder_, "The folder to write to")->type_name("DIR")->required();
        app.add_option("-M,--cluster", cluster_,
                       "The cluster that accounts.sh changes (the one that it is run on)")
            ->type_name("NAME");
        app.add_flag("--force", force_, "Replace files that are already there");
        app.add_flag("--json", json_, "Print JSON");
        for (const auto& [owner, importer] : importers()) {
            for (const auto& [name, value_name, help] : importer.options) {
                const std::string text = fmt::format("{}: {}", owner, help);
                const auto take = [this, owner = owner, name = name](const std::string& value) {
                    arguments_[owner][name] = value;
                };
                if (value_name == nullptr) {
                    app.add_flag_callback(
                        name, [take] { take(""); }, text);
                } else {
                    app.add_option_function<std::string>(name, take, text)->type_name(value_name);
                }
            }
        }
    }

    int run() override {
        const auto chosen = importers().find(lower_case(scheduler_));
        if (chosen == importers().end()) {
            throw UsageError(fmt::format("cannot import from '{}'; name {} first", scheduler_,
                                         importer_names()));
        }
        for (const auto& [owner, given] : arguments_) {
            if (owner == chosen->first) continue;
            throw UsageError(
                fmt::format("{} belongs to 'fairway import {}'", given.begin()->first, owner));
        }
        if (folder_.empty()) throw UsageError("--out needs the name of a folder");
        if (cluster_ && !is_slurm_name(*cluster_)) {
            throw UsageError("--cluster needs the name of one cluster");
        }

        Import import = chosen->second.read(file_, arguments_[chosen->first]);
        drop_credentials(import);
        import.cluster = lower_case(cluster_.value_or(""));
        const std::vector<std::string> written = write_import(import, folder_, force_);
        (json_ ? print_import_json : print_import_report)(import, written);
        return exit_fine;
    }

private:
    /// By the importer that they belong to.
    std::map<std::string_view, ImportArguments> arguments_;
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

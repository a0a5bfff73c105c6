// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/import/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/json.hpp"
#include "cli/terminal.hpp"

namespace fairway::cli {
namespace {

struct FateHeading {
    Fate fate;
    std::string_view title;
    Style style;
};

constexpr std::array fate_headings{
    FateHeading{Fate::mapped, "Mapped", Style::green},
    FateHeading{Fate::approximated, "Approximated", Style::yellow},
    FateHeading{Fate::not_mappable, "Not mappable", Style::red},
    FateHeading{Fate::no_effect, "Without effect in the original", Style::magenta},
};

std::ptrdiff_t count_with_fate(const Import& import, Fate fate) {
    return std::count_if(import.settings.begin(), import.settings.end(),
                         [fate](const ImportedSetting& setting) { return setting.fate == fate; });
}

std::string import_place(const std::string& file, std::size_t line) {
    return printable(line > 0 ? fmt::format("{}:{}", file, line) : file);
}

}  // namespace

void print_import_report(const Import& import, const std::vector<std::string>& written) {
    for (const auto& [fate, title, style] : fate_headings) {
        const std::ptrdiff_t count = count_with_fate(import, fate);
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
        report["counts"][std::string{name_of(heading.fate)}] =
            count_with_fate(import, heading.fate);
    }
    Json& settings = report["settings"] = Json::array();
    for (const ImportedSetting& setting : import.settings) {
        settings.push_back({{"file", setting.file},
                            {"line", setting.line},
                            {"name", setting.name},
                            {"value", setting.value},
                            {"fate", name_of(setting.fate)},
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

}  // namespace fairway::cli

// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "config/policy_file.hpp"
#include "policies/maui/import/steps.hpp"
#include "policies/maui/report/report.hpp"
#include "report/import/import_files.hpp"

namespace fairway::maui {
namespace {

namespace fs = std::filesystem;

SourceFile read_source(const std::string& path) {
    return {input_name(path), read_text_file(path, size_limit)};
}

/// Maui opens a relative path from its home folder, which holds maui.cfg.
std::optional<SourceFile> read_included(const fs::path& home, const std::string& path) {
    const fs::path found = (home / path).lexically_normal();
    std::error_code unreadable;
    if (!is_regular_file(found, unreadable)) return std::nullopt;
    return read_source(found == "-" ? "./-" : found.string());
}

/// The newest windows that could count.
std::map<Time, SourceFile> read_history(const std::string& folder) {
    std::error_code failure;
    const fs::directory_iterator entries{folder, failure};
    if (failure) throw InputError(folder, 0, "cannot read this folder: " + failure.message());
    std::map<Time, std::string> paths;
    for (const fs::directory_entry& entry : entries) {
        const std::string name = entry.path().filename();
        if (!name.starts_with("FS.") || !entry.is_regular_file(failure)) continue;
        const auto start = parse_number<std::uint32_t>(std::string_view{name}.substr(3));
        if (start) paths[from_epoch(*start)] = entry.path();
        if (paths.size() > deepest_history) paths.erase(paths.begin());
    }
    if (paths.empty()) throw InputError(folder, 0, "it has no FS.* file; name Maui's stats folder");
    std::map<Time, SourceFile> history;
    std::size_t size = 0;
    for (const auto& [start, path] : paths) {
        size += (history[start] = read_source(path)).text.size();
        if (size <= size_limit) continue;
        throw InputError(folder, 0,
                         fmt::format("its FS.* files hold more than the limit of {} MiB; leave "
                                     "out the oldest",
                                     size_limit / mebibyte));
    }
    return history;
}

/// Runs the imported policy past the checks of `fairway lint`, for settings that did nothing.
void review(Import& import, const std::string& file) {
    for (const Remark& remark : review_rules(parse_rules(import.tables(file)))) {
        import.warn(remark.id, remark.line, remark.text);
        for (const std::size_t id : remark.idle_lines) {
            if (import.setting(id).fate == Fate::no_effect) continue;
            import.settle(id, Fate::no_effect, remark.reason + "; it is written all the same");
        }
    }
}

/// By file, as they were first met, and then by line.
template <typename Entry>
void put_in_order(std::vector<Entry>& entries) {
    std::map<std::string, std::size_t> places;
    for (const Entry& entry : entries) places.try_emplace(entry.file, places.size());
    const auto place = [&](const Entry& one) { return std::pair{places[one.file], one.line}; };
    std::ranges::stable_sort(entries, {}, place);
}

Import read_site(const std::string& path, const ImportArguments& arguments) {
    ImportOptions options{.rejoin = arguments.contains("--rejoin")};
    if (const auto folder = arguments.find("--history"); folder != arguments.end())
        options.history = read_history(folder->second);
    const std::string file = input_name(path);
    const auto find_include = [home = fs::path{path}.parent_path()](const std::string& name) {
        return read_included(home, name);
    };
    Import import = import_maui(file, read_statements(read_source(path), find_include), options);
    if (policy_file_text(import).size() > policy_file_size_limit) {
        throw InputError(file, 0,
                         fmt::format("its fairway.conf would pass the limit of {} MiB; remove "
                                     "credentials or history that are no longer needed",
                                     policy_file_size_limit / mebibyte));
    }
    review(import, file);
    put_in_order(import.settings);
    put_in_order(import.warnings);
    return import;
}

}  // namespace

Import import_maui(const std::string& file, CfgStatements statements,
                   const ImportOptions& options) {
    MauiSite site = gather(file, std::move(statements), options.rejoin);
    write_formula(site);
    write_history(site, options.history);
    write_credentials(site);
    write_qos_access(site);
    const bool preempts = write_qos_flags(site);
    write_limits(site);
    write_scheduler(site, preempts);
    write_partitions(site);
    site.scheduler = "Maui";
    return std::move(static_cast<Import&>(site));
}

Importer importer() {
    return {{{"--history", "DIR", "Its stats folder, to keep fair-share usage"},
             {"--rejoin", nullptr, "Join lines that a mailer or an editor wrapped"}},
            read_site};
}

}  // namespace fairway::maui

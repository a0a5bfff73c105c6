// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/refund/books.hpp"

#include <filesystem>
#include <system_error>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "formats/sbatch/moment.hpp"

namespace fairway::cli {

void add_run_source(CLI::App& app, RunSource& source) {
    add_source(app, source.cluster);
    app.add_option("--sacct", source.file, "Read the jobs from saved sacct output")
        ->type_name("FILE");
}

std::string local_state_folder(const RunSource& source, const Snapshot& snapshot) {
    std::string folder{snapshot.setting("StateSaveLocation")};
    if (!source.cluster.from.empty() || folder.empty()) return "";
    const std::string file = folder + "/clustername";
    std::error_code ignored;
    if (!std::filesystem::exists(file, ignored)) {
        // A folder that a reconfigure has moved to has no name yet.
        const bool is_in_use = std::filesystem::exists(folder + "/job_state", ignored);
        return is_in_use && source.cluster.cluster.empty() ? folder : "";
    }
    try {
        // Another cluster's controller may have the same path. Slurm may add "|ID" to the name.
        constexpr std::size_t longest = 1024;
        const std::string text = read_regular_file(file, longest).value_or("");
        const std::string_view name = trimmed(split(text, '|').front());
        return equal_ignoring_case(name, snapshot.cluster.name) ? folder : "";
    } catch (const InputError&) {
        return "";
    }
}

std::shared_ptr<const state::ChangeLog> find_change_log(const RunSource& source,
                                                        const Snapshot& snapshot) {
    const std::string folder = local_state_folder(source, snapshot);
    if (folder.empty()) return nullptr;
    try {
        return std::make_shared<const state::ChangeLog>(state::read_change_log(folder));
    } catch (const std::system_error& failure) {
        if (failure.code() != std::errc::permission_denied) throw;
        return nullptr;
    }
}

Time past_time(std::string_view option, const std::string& text, Time now) {
    if (const auto time = sbatch::parse_moment(text, now, sbatch::Tense::past)) return *time;
    throw UsageError(std::string{option} + " needs a time as sacct takes it, such as 2025-01-20, " +
                     "2025-01-20T08:00 or now-7days, not '" + text + "'");
}

charges::Pricer make_pricer(const RunSource& source, const Snapshot& snapshot) {
    std::shared_ptr<const state::ChangeLog> log;
    try {
        log = find_change_log(source, snapshot);
    } catch (const std::runtime_error& failure) {
        print_message(std::string{"the record of refunds is left out: "} + failure.what());
    }
    return {snapshot, read_charge_history(source, snapshot), std::move(log)};
}

}  // namespace fairway::cli

// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/sacct_requirements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "config/slurm_values.hpp"
#include "formats/trace/sacct_amounts.hpp"

namespace fairway::trace {

void merge_hints(const SacctHeader& header, std::vector<Reading>& readings) {
    const auto likelihood = [&](const Reading& reading) -> std::size_t {
        if (!header.constraints) return 0;
        const std::string& cell = reading[*header.constraints];
        const bool could_be = cell.find_first_of(" /\"'#\t") == std::string::npos &&
                              std::ranges::count(cell, '[') == std::ranges::count(cell, ']');
        return could_be ? cell.size() + 1 : 0;
    };
    std::map<Reading, Reading> best;
    for (Reading& reading : readings) {
        Reading certain = reading;
        for (std::size_t at = 0; at < certain.size(); ++at) {
            if (header.columns[at].is_hint) certain[at].clear();
        }
        Reading& kept = best[std::move(certain)];
        if (kept.empty() || likelihood(reading) > likelihood(kept)) kept = std::move(reading);
    }
    readings.clear();
    for (auto& [certain, reading] : best) readings.push_back(std::move(reading));
}

std::string_view submit_line_in(const SacctHeader& header, std::string_view row) {
    const std::size_t column = header.submit_line.value_or(0);
    const std::string& separator = header.separator;
    for (std::size_t later = column + 1; later < header.columns.size(); ++later) {
        row = row.substr(0, row.rfind(separator));
    }
    for (std::size_t piece = 0;; ++piece) {
        const std::size_t end = row.find(separator);
        if (piece >= column && is_submit_command(row.substr(0, end))) return row;
        if (end == std::string_view::npos) return {};
        row.remove_prefix(end + separator.size());
    }
}

void RequirementsReader::read(const SacctHeader& header, std::span<const std::string_view> cells,
                              const Resources& held, std::size_t place, TraceJob& job) {
    const auto text = [&](SacctHeader::Place at) { return at ? trimmed(cells[*at]) : ""; };
    const std::string_view state = text(header.state);
    const std::string_view status = text(header.exit_code);
    // A spreadsheet takes 0:0 for a time of day.
    job.failed = job.progress == Progress::ended &&
                 (state.empty() ? status.find_first_not_of("0:") != std::string_view::npos
                                : state != "COMPLETED");
    count_left_out(state, job);

    turn_to(text(header.submit_line));
    Requirements asked = last_.asked;
    // A column also has what the script or a job_submit plugin asked for.
    if (header.constraints) asked.features = text(header.constraints);
    if (header.reservation) asked.reservation = text(header.reservation);
    if (std::string tracked = licences_of(held); asked.licences.empty()) {
        asked.licences = std::move(tracked);
    }
    if (!text(header.licences).empty()) asked.licences = text(header.licences);
    add_partitions(text(header.partition), job, asked);
    if (header.submit_line) {
        if (!text(header.job_name).empty()) asked.name = text(header.job_name);
        const bool is_singleton = asked.dependency.find("singleton") != std::string::npos;
        if (is_singleton && asked.name.empty()) {
            options_left_out_.insert("singleton, which needs the column JobName");
        }
        builder_.name_job(place, std::exchange(asked.name, {}), is_singleton);
    }
    job.requirements = builder_.requirements(std::move(asked));
}

void RequirementsReader::turn_to(std::string_view submit_line) {
    if (submit_line == last_text_) return;
    last_text_ = submit_line;
    last_ = parse_submit_line(submit_line);
    options_left_out_.insert(last_.left_out.begin(), last_.left_out.end());
}

/// Once a job has started, sacct lists only the partition in which it ran. If the command line
/// lacks that one, the job was moved, and its list no longer held.
void RequirementsReader::add_partitions(std::string_view listed, const TraceJob& job,
                                        Requirements& asked) {
    constexpr std::size_t most = 100;
    const auto add = [&](std::string_view name) {
        const Index at = builder_.name(name);
        std::vector<Index>& others = asked.other_partitions;
        if (at != job.partition && others.size() < most && std::ranges::count(others, at) == 0) {
            others.push_back(at);
        }
    };
    if (listed.find(',') != std::string_view::npos) {
        std::ranges::for_each(list_entries(listed), add);
    } else if (std::ranges::count(last_.partitions, listed) > 0) {
        std::ranges::for_each(last_.partitions, add);
    }
}

void RequirementsReader::count_left_out(std::string_view state, const TraceJob& job) {
    if (state == "PREEMPTED" || state == "REQUEUED" || state == "NODE_FAIL") ++cut_short_;
    if (job.id.find('+') != std::string::npos) ++components_;
}

void RequirementsReader::add_notes(std::vector<std::string>& notes) const {
    if (!options_left_out_.empty()) {
        notes.push_back(fmt::format("Options in SubmitLine that are not modelled: {}.",
                                    fmt::join(options_left_out_, ", ")));
    }
    if (cut_short_ > 0) {
        notes.push_back(fmt::format(
            "Runs that were preempted, requeued or lost with a node count as whole jobs: {}.",
            cut_short_));
    }
    if (components_ > 0) {
        notes.push_back(fmt::format("Parts of heterogeneous jobs need not start together here: {}.",
                                    components_));
    }
}

}  // namespace fairway::trace

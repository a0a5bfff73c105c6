// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/runs/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "base/text.hpp"
#include "formats/command_output/fields.hpp"
#include "formats/table_row.hpp"
#include "formats/trace/row_fitter.hpp"
#include "formats/trace/sacct_rows.hpp"

namespace fairway::runs {
namespace {

using command_output::Unreadable;

/// Positions in `run_columns`.
namespace run_column {
enum : std::uint8_t {
    raw_id,
    association,
    account,
    partition,
    qos,
    submit,
    start,
    end,
    state,
    tres,
    comment,
    id,
    user,
    user_id,
    group_id,
    time_limit,
    nodes,
    name
};
}

constexpr std::string_view runs_advice =
    "run SLURM_TIME_FORMAT=%s sacct -P -a -X -D --noconvert -S DATE -o JobID,JobIDRaw,AssocID,"
    "User,Account,Partition,QOS,Submit,Start,End,State,AllocTRES,SystemComment";

/// Where a saved table has `run_columns`.
class RunLayout {
public:
    explicit RunLayout(trace::SacctHeader header) : header_(std::move(header)) {
        for (trace::SacctColumn& column : header_.columns) column.is_read = false;
        for (const std::string_view heading : run_columns) places_.push_back(find(heading));
        cluster_ = find("Cluster");
    }

    /// The first column that is needed and not there; empty if there is none.
    [[nodiscard]] std::string_view missing() const {
        using namespace run_column;
        if (!places_[raw_id] && !places_[id]) return run_columns[id];
        if (!places_[association] && !places_[user]) return run_columns[user];
        for (const std::size_t needed : {account, start, end, tres}) {
            if (!places_[needed]) return run_columns.at(needed);
        }
        return {};
    }

    /// In the order of `run_columns`, and then the cluster. They last until the next call.
    std::vector<std::string_view> cells_of(const trace::SacctRow& row) {
        std::vector<std::string_view> pieces = splitter_.split(row.text, header_.separator);
        // An editor may have cut the tabs before empty cells at the end.
        if (header_.separator == "\t")
            pieces.resize(std::max(pieces.size(), header_.columns.size()));
        if (pieces.size() != header_.columns.size()) {
            fit(row, pieces.size());
            pieces.assign(fitted_.begin(), fitted_.end());
        }
        std::vector<std::string_view> cells;
        cells.reserve(places_.size() + 1);
        for (const Place place : places_) cells.push_back(place ? trimmed(pieces[*place]) : "");
        cells.push_back(cluster_ ? trimmed(pieces[*cluster_]) : "");
        return cells;
    }

private:
    using Place = trace::SacctHeader::Place;

    Place find(std::string_view heading) {
        for (std::size_t at = 0; at < header_.columns.size(); ++at) {
            if (!equal_ignoring_case(header_.columns[at].heading, heading)) continue;
            header_.columns[at].is_read = true;
            return at;
        }
        return std::nullopt;
    }

    /// For a row with separators in its text, which is then lost.
    void fit(const trace::SacctRow& row, std::size_t pieces) {
        trace::RowFitter fitter{header_, row.follows_text};
        for (const std::string_view line : split(row.text, '\n')) {
            fitter.add_line(splitter_.split(line, header_.separator));
        }
        if (!fitter.fits()) {
            throw Unreadable(
                fmt::format("{} fields, but the header has {}", pieces, header_.columns.size()));
        }
        std::vector<trace::Reading> readings = fitter.readings();
        if (readings.size() != 1) {
            throw Unreadable(
                "this row fits the header in several ways, as sacct escapes nothing in a name");
        }
        fitted_ = std::move(readings.front());
        // A note has no separator, so it is whole in the comment's piece if that is the last.
        if (places_[run_column::comment] == header_.columns.size() - 1) {
            fitted_.back() = splitter_.split(row.text, header_.separator).back();
        }
    }

    trace::SacctHeader header_;
    std::vector<Place> places_;
    Place cluster_;
    TableRow splitter_;
    trace::Reading fitted_;
};

/// The header, below any prompt or title.
trace::SacctHeader runs_header(trace::LineReader& lines, const std::string& file) {
    constexpr int most_title_lines = 100;
    for (int titles = 0; titles < most_title_lines; ++titles) {
        const auto line = lines.next();
        if (!line) break;
        if (auto header = trace::parse_sacct_header(*line)) return std::move(*header);
    }
    throw InputError(file, 0, fmt::format("it has no header of sacct's; {}", runs_advice));
}

}  // namespace

RunRecord RunParser::parse(std::span<const std::string_view> cells) {
    using namespace run_column;
    const auto cell = [&](std::size_t at) { return at < cells.size() ? cells[at] : ""; };
    const auto until = [&](std::size_t at, std::string_view ends) {
        return cell(at).substr(0, cell(at).find_first_of(ends));
    };
    const auto time = [&](std::size_t at) {
        if (trace::is_unset(cell(at))) return no_time;
        if (const auto parsed = clock_.time_of(cell(at))) return *parsed;
        throw Unreadable(fmt::format("{} is no time like 2024-03-01T08:00:00", run_columns.at(at)));
    };
    const std::size_t some_id = cell(raw_id).empty() ? id : raw_id;
    RunRecord run{
        .job = command_output::number_in<std::uint32_t>(until(some_id, "_+"), "the job's id"),
        .label = std::string{cell(id).empty() ? cell(raw_id) : cell(id)},
        .user = std::string{cell(user)},
        .account = std::string{cell(account)},
        .partition = std::string{until(partition, ",")},
        .qos = std::string{cell(qos)},
        .user_id = parse_number<std::uint32_t>(cell(user_id)).value_or(0),
        .group_id = parse_number<std::uint32_t>(cell(group_id)).value_or(0),
        .submit = time(submit),
        .start = time(start),
        .end = time(end),
        .time_limit = parse_slurm_time(cell(time_limit)).value_or(Seconds{0}),
        .state = std::string{until(state, " ")},
        .tres = std::string{cell(tres)},
        .nodes = std::string{cell(nodes)},
        .name = std::string{cell(name)},
        .comment = std::string{cell(comment)}};
    if (!cell(association).empty()) {
        run.association = command_output::number_in<std::uint32_t>(cell(association), "AssocID");
    }
    if (!run.tres.empty() && run.tres.find("cpu=") == std::string::npos) {
        // With energy accounting, a job that never started can have that alone.
        if (run.tres.find('=') == std::string::npos) {
            throw Unreadable("AllocTRES is no list like cpu=8,mem=32G,node=1");
        }
        run.tres.clear();
    }
    if (!run.is_open() && run.end < run.start) throw Unreadable("End is before Start");
    // The record of a job's new size may keep the first start, and has the change as its
    // submission.
    if (run.has_started() && (run.is_open() || run.submit <= run.end)) {
        run.start = std::max(run.start, run.submit);
    }
    return run;
}

void parse_runs(trace::ByteSource source, const std::string& file, std::string_view cluster,
                const std::function<void(RunRecord)>& use) {
    trace::LineReader lines{std::move(source), file};
    trace::SacctHeader first = runs_header(lines, file);
    std::optional<RunLayout> layout;
    const auto adopt = [&](const trace::SacctHeader& header) {
        const std::string_view missing = layout.emplace(header).missing();
        if (!missing.empty())
            lines.fail(fmt::format("the header has no {}; {}", missing, runs_advice));
    };
    adopt(first);

    std::shared_ptr<const trace::SacctHeader> header;
    RunParser parser;
    bool has_job = false;
    trace::for_each_row(std::move(first), lines, [&](const trace::SacctRow& row) {
        lines.point_at(row.line);
        if (std::exchange(header, row.header) != row.header) adopt(*header);
        try {
            const std::vector<std::string_view> cells = layout->cells_of(row);
            const auto is_step = [&](std::size_t at) {
                return cells[at].find('.') < cells[at].size();
            };
            const bool is_elsewhere = !cluster.empty() && !cells.back().empty() &&
                                      !equal_ignoring_case(cells.back(), cluster);
            if (is_elsewhere || is_step(run_column::raw_id) || is_step(run_column::id)) return;
            has_job = true;
            use(parser.parse(cells));
        } catch (const Unreadable& flaw) {
            lines.fail(
                fmt::format("{}; correct or remove the line, or {}", flaw.what(), runs_advice));
        }
    });
    if (has_job || !header) return;
    throw InputError(
        file, 0,
        fmt::format(
            "it has only steps, such as 12.0, or jobs of another cluster than the snapshot's; {}",
            runs_advice));
}

}  // namespace fairway::runs

// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/sacct.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "config/assignments.hpp"
#include "formats/table_row.hpp"
#include "formats/trace/sacct_values.hpp"
#include "formats/trace/trace_builder.hpp"

namespace fairway::trace {
namespace {

enum class SacctField : std::uint8_t {
    id,
    user,
    account,
    group,
    partition,
    qos,
    submit,
    eligible,
    start,
    end,
    elapsed,
    elapsed_seconds,
    limit,
    tres,
    cpus,
    nodes,
    memory,
    state,
    free_text,
};

/// By field, the columns that can give it, best first.
constexpr std::array<std::string_view, 19> sacct_columns{"JobID JobIDRaw",
                                                         "User UID",
                                                         "Account",
                                                         "Group GID",
                                                         "Partition",
                                                         "QOS",
                                                         "Submit",
                                                         "Eligible",
                                                         "Start",
                                                         "End",
                                                         "Elapsed",
                                                         "ElapsedRaw",
                                                         "Timelimit TimelimitRaw",
                                                         "AllocTRES ReqTRES",
                                                         "AllocCPUS NCPUS ReqCPUS",
                                                         "NNodes AllocNodes ReqNodes",
                                                         "ReqMem",
                                                         "State",
                                                         "JobName Constraints SubmitLine Comment"};

bool is_unset(std::string_view text) {
    return text.empty() || equal_ignoring_case(text, "Unknown") ||
           equal_ignoring_case(text, "None");
}

class SacctReader {
public:
    SacctReader(std::string_view header, LineReader& lines)
        : lines_(lines),
          builder_(lines),
          header_(header),
          separator_(table_separator(header).value_or('|')),
          headings_(header_row_.split(header_, separator_)) {
        for (std::size_t field = 0; field < sacct_columns.size(); ++field) {
            positions_[field] = position_of(sacct_columns[field]);
        }
        using enum SacctField;
        require(has(id), "JobID");
        require(has(user), "User");
        require(has(submit), "Submit");
        require((has(start) && has(end)) || has(elapsed) || has(elapsed_seconds), "Start and End");
        require(has(tres) || has(cpus), "AllocTRES");
    }

    Trace read() && {
        while (const auto line = lines_.next()) {
            // A spreadsheet saves an empty row as separators alone.
            const bool empty = line->find_first_not_of(separator_) == std::string_view::npos;
            if (empty || *line == header_ || line->starts_with('#')) continue;
            split_row(*line);
            read_job();
        }
        return std::move(builder_).finish();
    }

private:
    static constexpr std::size_t absent = std::string_view::npos;

    [[nodiscard]] std::size_t position_of(std::string_view choices) const {
        for (const std::string_view choice : split(choices, ' ')) {
            for (std::size_t at = 0; at < headings_.size(); ++at) {
                if (equal_ignoring_case(trimmed(headings_[at]), choice)) return at;
            }
        }
        return absent;
    }

    [[nodiscard]] std::size_t position(SacctField field) const {
        return positions_[static_cast<std::size_t>(field)];
    }
    [[nodiscard]] bool has(SacctField field) const { return position(field) != absent; }
    [[nodiscard]] std::string_view text(SacctField field) const {
        return has(field) ? trimmed(cells_[position(field)]) : std::string_view{};
    }

    void require(bool found, std::string_view column) const {
        if (found) return;
        lines_.fail(fmt::format(
            "the header has no {}; run sacct -P, without -n, with -o JobID,User,Account,Partition,"
            "QOS,Submit,Eligible,Start,End,Timelimit,AllocTRES",
            column));
    }

    /// sacct does not escape a '|' in a job's name, so surplus cells belong to that.
    void split_row(std::string_view line) {
        cells_ = row_.split(line, separator_);
        // Lines come trimmed, so they have lost the tabs before empty cells at their end.
        if (separator_ == '\t') cells_.resize(std::max(cells_.size(), headings_.size()));
        if (cells_.size() > headings_.size() && has(SacctField::free_text)) {
            const auto first =
                cells_.begin() + static_cast<std::ptrdiff_t>(position(SacctField::free_text));
            cells_.erase(first,
                         first + static_cast<std::ptrdiff_t>(cells_.size() - headings_.size()));
        }
        if (cells_.size() != headings_.size()) {
            lines_.fail(fmt::format("{} fields, but the header has {}; correct or remove the line",
                                    cells_.size(), headings_.size()));
        }
    }

    template <typename Value>
    [[nodiscard]] Value must(std::optional<Value> value, SacctField field,
                             std::string_view wanted) const {
        if (value) return std::move(*value);
        lines_.fail(fmt::format("{} is {}; it should be {}", trimmed(headings_[position(field)]),
                                excerpt(text(field)), wanted));
    }

    [[nodiscard]] Time time(SacctField field) {
        return must(times_(text(field)), field,
                    "like 2024-03-01T08:00:00, or seconds as SLURM_TIME_FORMAT=%s gives");
    }

    [[nodiscard]] Seconds span(SacctField field) const {
        return must(parse_slurm_time(text(field)), field, "like 1-12:00:00");
    }

    [[nodiscard]] std::uint32_t count(SacctField field) const {
        return text(field).empty() ? 0 : must(parse_count(text(field)), field, "a count");
    }

    [[nodiscard]] Seconds run_time() {
        using enum SacctField;
        if (has(elapsed_seconds)) {
            return Seconds{must(parse_number<std::uint32_t>(text(elapsed_seconds)), elapsed_seconds,
                                "a number of seconds")};
        }
        if (has(elapsed)) return span(elapsed);
        const Seconds length = time(end) - time(start);
        if (length < Seconds{0}) {
            lines_.fail(
                "End is before Start; if clocks went back, run sacct with SLURM_TIME_FORMAT=%s");
        }
        return length;
    }

    [[nodiscard]] Seconds time_limit() const {
        const std::string_view limit = text(SacctField::limit);
        const bool none = is_unset(limit) || equal_ignoring_case(limit, "Partition_Limit") ||
                          equal_ignoring_case(limit, "INVALID");
        return none ? Seconds{0} : span(SacctField::limit);
    }

    /// Before Slurm 21.08, ReqMem ends in c or n for "per CPU" or "per node".
    [[nodiscard]] std::uint64_t requested_memory(const Resources& resources) const {
        std::string_view size = text(SacctField::memory);
        if (size.empty() || size.ends_with('?')) return 0;
        std::uint64_t times = 1;
        if (size.ends_with('c') || size.ends_with('n')) {
            times = size.ends_with('c') ? resources.cpus : std::max(resources.nodes, 1U);
            size.remove_suffix(1);
        }
        const auto each = must(parse_megabytes(size), SacctField::memory, "a size such as 4G");
        return std::min<std::uint64_t>(each, latest_epoch) * times;
    }

    [[nodiscard]] Resources resources() const {
        using enum SacctField;
        Resources result{.cpus = 0};
        if (!text(tres).empty()) {
            result = must(parse_allocation(text(tres)), tres, "like cpu=8,mem=32G,node=1");
        }
        if (result.cpus == 0) result.cpus = count(cpus);
        if (result.nodes == 0) result.nodes = count(nodes);
        if (result.memory_mb == 0) result.memory_mb = requested_memory(result);
        result.nodes = std::min(result.nodes, result.cpus);
        return result;
    }

    void read_job() {
        using enum SacctField;
        if (text(id).find('.') != std::string_view::npos) return builder_.skip("job step");
        if ((has(start) && is_unset(text(start))) || text(state) == "PENDING") {
            return builder_.skip("never started");
        }
        if ((has(end) && is_unset(text(end))) || text(state) == "RUNNING") {
            return builder_.skip("still running");
        }
        const Resources held = resources();
        const Seconds ran = run_time();
        // A job cancelled in the queue has that moment as both its start and its end.
        if (held.cpus == 0 || (ran == Seconds{0} && text(state).starts_with("CANCELLED"))) {
            return builder_.skip("never started");
        }

        const std::string_view partitions = text(partition);
        TraceJob job{.id = std::string{text(id)},
                     .user = builder_.name(text(user).empty() ? "unknown" : text(user)),
                     .account = builder_.name(text(account)),
                     .group = builder_.name(text(group)),
                     .partition = builder_.name(partitions.substr(0, partitions.find(','))),
                     .qos = builder_.name(text(qos)),
                     .resources = builder_.resources(held),
                     .submit = time(submit),
                     .run_time = ran,
                     .time_limit = time_limit()};
        job.eligible = is_unset(text(eligible)) ? job.submit : std::max(job.submit, time(eligible));
        if (has(start)) job.recorded_wait = std::max(time(start) - job.eligible, Seconds{0});
        builder_.add(std::move(job));
    }

    LineReader& lines_;
    TraceBuilder builder_;
    TimeParser times_;
    std::string header_;
    char separator_;
    TableRow header_row_;
    TableRow row_;
    std::vector<std::string_view> headings_;
    std::array<std::size_t, sacct_columns.size()> positions_{};
    std::vector<std::string_view> cells_;
};

}  // namespace

Trace read_sacct(std::string_view header, LineReader& lines) {
    return SacctReader{header, lines}.read();
}

}  // namespace fairway::trace

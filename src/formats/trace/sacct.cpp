// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "base/duration.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "formats/table_row.hpp"
#include "formats/trace/trace_builder.hpp"
#include "model/credentials.hpp"

namespace fairway::trace {
namespace {

/// `parse_size`, small enough that sums and products of it cannot overflow.
std::optional<std::uint64_t> bounded_size(std::string_view text, SizeUnit base) {
    constexpr std::uint64_t largest = 1'000'000'000'000'000;
    const auto size = parse_size(text, base);
    return size <= largest ? size : std::nullopt;
}

/// A count such as "12" or "1.50K".
std::optional<std::uint32_t> parse_count(std::string_view text) {
    const auto count = bounded_size(text, SizeUnit::one);
    if (!count || *count > most_units) return std::nullopt;
    return static_cast<std::uint32_t>(*count);
}

/// A list such as "billing=8,cpu=8,gres/gpu=1,mem=32G,node=1". `cpus` is 0 if it has none.
std::optional<Resources> parse_allocation(std::string_view text) {
    Resources resources{.cpus = 0};
    std::uint64_t typed_gpus = 0;
    for (const std::string_view entry : split(text, ',')) {
        const std::size_t equals = entry.rfind('=');
        if (equals == std::string_view::npos) return std::nullopt;
        const std::string name = lower_case(trimmed(entry.substr(0, equals)));
        // Slurm works these two out; a job does not ask for them.
        if (name == "billing" || name == "energy") continue;
        const std::string_view value = trimmed(entry.substr(equals + 1));
        const auto amount = bounded_size(value, tres_base_unit(name));
        if (!amount) return std::nullopt;
        std::uint32_t* const count = name == "cpu"        ? &resources.cpus
                                     : name == "node"     ? &resources.nodes
                                     : name == "gres/gpu" ? &resources.gpus
                                                          : nullptr;
        if (count != nullptr) {
            if (*amount > most_units) return std::nullopt;
            *count = static_cast<std::uint32_t>(*amount);
        } else if (name == "mem") {
            resources.memory_mb = *amount;
        } else {
            resources.others[name] = *amount;
            if (name.starts_with("gres/gpu:")) typed_gpus += *amount;
            if (typed_gpus > most_units) return std::nullopt;
        }
    }
    if (resources.gpus == 0) resources.gpus = static_cast<std::uint32_t>(typed_gpus);
    return resources;
}

/// Seconds since the epoch, by hours since the epoch on the local clock, since `mktime` is slow.
using HourStarts = std::map<std::int64_t, std::int64_t>;

/// Seconds since the epoch, or a local time such as 2024-03-01T08:00:00.
std::optional<Time> parse_time(std::string_view text, HourStarts& starts) {
    using namespace std::chrono;
    if (const auto epoch = parse_number<std::uint32_t>(text)) return from_epoch(*epoch);
    constexpr std::string_view pattern = "0000-00-00T00:00:00";
    if (text.size() != pattern.size()) return std::nullopt;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const bool fits = pattern[at] == '0'
                              ? text[at] >= '0' && text[at] <= '9'
                              : text[at] == pattern[at] || (pattern[at] == 'T' && text[at] == ' ');
        if (!fits) return std::nullopt;
    }
    const auto pair = [&](std::size_t at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
    std::tm local{.tm_hour = pair(11),
                  .tm_mday = pair(8),
                  .tm_mon = pair(5) - 1,
                  .tm_year = pair(0) * 100 + pair(2) - 1900,
                  .tm_isdst = -1};
    const year_month_day date = year{local.tm_year + 1900} / pair(5) / pair(8);
    if (!date.ok() || local.tm_hour > 23 || pair(14) > 59 || pair(17) > 60) return std::nullopt;

    const auto [hour, is_new] =
        starts.try_emplace(sys_days{date}.time_since_epoch().count() * 24 + local.tm_hour);
    if (is_new) hour->second = std::mktime(&local);
    const std::int64_t epoch = hour->second + pair(14) * 60 + pair(17);
    if (hour->second < 0 || epoch > latest_epoch) return std::nullopt;
    return from_epoch(epoch);
}

bool is_unset(std::string_view text) {
    return text.empty() || equal_ignoring_case(text, "Unknown") ||
           equal_ignoring_case(text, "None");
}

class SacctReader {
public:
    SacctReader(std::string_view header, LineReader& lines) : lines_(lines), header_(header) {
        require(id_.has_value(), "JobID");
        require(user_.has_value(), "User");
        require(submit_.has_value(), "Submit");
        require((start_ && end_) || elapsed_ || elapsed_seconds_, "Start and End");
        require(tres_ || cpus_, "AllocTRES");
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
    /// A position among the cells; empty if the table has no such column.
    using Column = std::optional<std::size_t>;

    /// `choices` are the headings that will do, best first.
    [[nodiscard]] Column column(std::string_view choices) const {
        for (const std::string_view choice : split(choices, ' ')) {
            for (std::size_t at = 0; at < headings_.size(); ++at) {
                if (equal_ignoring_case(trimmed(headings_[at]), choice)) return at;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::string_view text(Column field) const {
        return field ? trimmed(cells_[*field]) : std::string_view{};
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
        if (cells_.size() > headings_.size() && free_text_) {
            const auto first = cells_.begin() + static_cast<std::ptrdiff_t>(*free_text_);
            cells_.erase(first,
                         first + static_cast<std::ptrdiff_t>(cells_.size() - headings_.size()));
        }
        if (cells_.size() != headings_.size()) {
            lines_.fail(fmt::format("{} fields, but the header has {}; correct or remove the line",
                                    cells_.size(), headings_.size()));
        }
    }

    template <typename Value>
    [[nodiscard]] Value must(std::optional<Value> value, Column field,
                             std::string_view wanted) const {
        if (value) return std::move(*value);
        lines_.fail(fmt::format("{} is {}; it should be {}", trimmed(headings_[field.value_or(0)]),
                                excerpt(text(field)), wanted));
    }

    [[nodiscard]] Time time(Column field) {
        return must(parse_time(text(field), hour_starts_), field,
                    "like 2024-03-01T08:00:00, or seconds as SLURM_TIME_FORMAT=%s gives");
    }

    [[nodiscard]] Seconds span(Column field) const {
        return must(parse_slurm_time(text(field)), field, "like 1-12:00:00");
    }

    [[nodiscard]] std::uint32_t count(Column field) const {
        return text(field).empty() ? 0 : must(parse_count(text(field)), field, "a count");
    }

    [[nodiscard]] Seconds run_time() {
        if (elapsed_seconds_) {
            return Seconds{must(parse_number<std::uint32_t>(text(elapsed_seconds_)),
                                elapsed_seconds_, "a number of seconds")};
        }
        if (elapsed_) return span(elapsed_);
        const Seconds length = time(end_) - time(start_);
        if (length < Seconds{0}) {
            lines_.fail(
                "End is before Start; if clocks went back, run sacct with SLURM_TIME_FORMAT=%s");
        }
        return length;
    }

    [[nodiscard]] Seconds time_limit() const {
        const std::string_view limit = text(limit_);
        const bool none = is_unset(limit) || equal_ignoring_case(limit, "Partition_Limit") ||
                          equal_ignoring_case(limit, "INVALID");
        return none ? Seconds{0} : span(limit_);
    }

    /// Before Slurm 21.08, ReqMem ends in c or n for "per CPU" or "per node".
    [[nodiscard]] std::uint64_t requested_memory(const Resources& resources) const {
        std::string_view size = text(memory_);
        if (size.empty() || size.ends_with('?')) return 0;
        std::uint64_t times = 1;
        if (size.ends_with('c') || size.ends_with('n')) {
            times = size.ends_with('c') ? resources.cpus : std::max(resources.nodes, 1U);
            size.remove_suffix(1);
        }
        const auto each =
            must(bounded_size(size, SizeUnit::megabyte), memory_, "a size such as 4G");
        return std::min<std::uint64_t>(each, latest_epoch) * times;
    }

    [[nodiscard]] Resources resources() const {
        Resources result{.cpus = 0};
        if (!text(tres_).empty()) {
            result = must(parse_allocation(text(tres_)), tres_, "like cpu=8,mem=32G,node=1");
        }
        if (result.cpus == 0) result.cpus = count(cpus_);
        if (result.nodes == 0) result.nodes = count(nodes_);
        if (result.memory_mb == 0) result.memory_mb = requested_memory(result);
        result.nodes = std::min(result.nodes, result.cpus);
        return result;
    }

    void read_job() {
        if (text(id_).find('.') != std::string_view::npos) return builder_.skip("job step");
        if ((start_ && is_unset(text(start_))) || text(state_) == "PENDING") {
            return builder_.skip("never started");
        }
        if ((end_ && is_unset(text(end_))) || text(state_) == "RUNNING") {
            return builder_.skip("still running");
        }
        const Resources held = resources();
        const Seconds ran = run_time();
        // A job cancelled in the queue has that moment as both its start and its end.
        if (held.cpus == 0 || (ran == Seconds{0} && text(state_).starts_with("CANCELLED"))) {
            return builder_.skip("never started");
        }

        const std::string_view partitions = text(partition_);
        TraceJob job{.id = std::string{text(id_)},
                     .user = builder_.name(text(user_).empty() ? "unknown" : text(user_)),
                     .account = builder_.name(text(account_)),
                     .group = builder_.name(text(group_)),
                     .partition = builder_.name(partitions.substr(0, partitions.find(','))),
                     .qos = builder_.name(text(qos_)),
                     .resources = builder_.resources(held),
                     .submit = time(submit_),
                     .run_time = ran,
                     .time_limit = time_limit()};
        job.eligible =
            is_unset(text(eligible_)) ? job.submit : std::max(job.submit, time(eligible_));
        if (start_) job.recorded_wait = std::max(time(start_) - job.eligible, Seconds{0});
        builder_.add(std::move(job));
    }

    LineReader& lines_;
    TraceBuilder builder_{lines_};
    HourStarts hour_starts_;
    std::string header_;
    char separator_ = table_separator(header_).value_or('|');
    TableRow header_row_;
    std::vector<std::string_view> headings_ = header_row_.split(header_, separator_);
    TableRow row_;
    std::vector<std::string_view> cells_;

    Column id_ = column("JobID JobIDRaw");
    Column user_ = column("User UID");
    Column account_ = column("Account");
    Column group_ = column("Group GID");
    Column partition_ = column("Partition");
    Column qos_ = column("QOS");
    Column submit_ = column("Submit");
    Column eligible_ = column("Eligible");
    Column start_ = column("Start");
    Column end_ = column("End");
    Column elapsed_ = column("Elapsed");
    Column elapsed_seconds_ = column("ElapsedRaw");
    Column limit_ = column("Timelimit TimelimitRaw");
    Column tres_ = column("AllocTRES ReqTRES");
    Column cpus_ = column("AllocCPUS NCPUS ReqCPUS");
    Column nodes_ = column("NNodes AllocNodes ReqNodes");
    Column memory_ = column("ReqMem");
    Column state_ = column("State");
    Column free_text_ = column("JobName Constraints SubmitLine Comment");
};

}  // namespace

Trace read_sacct(std::string_view header, LineReader& lines) {
    return SacctReader{header, lines}.read();
}

}  // namespace fairway::trace

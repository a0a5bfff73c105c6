// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "base/duration.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "formats/table_row.hpp"
#include "formats/trace/row_fitter.hpp"
#include "formats/trace/sacct_amounts.hpp"
#include "formats/trace/sacct_requirements.hpp"
#include "formats/trace/sacct_rows.hpp"
#include "formats/trace/sacct_time.hpp"
#include "formats/trace/trace_builder.hpp"
#include "model/credentials.hpp"

namespace fairway::trace {
namespace {

using Place = SacctHeader::Place;

/// The columns whose values recur from row to row.
constexpr std::array name_columns{&SacctHeader::user,  &SacctHeader::account,
                                  &SacctHeader::group, &SacctHeader::partition,
                                  &SacctHeader::qos,   &SacctHeader::cluster};

class SacctReader {
public:
    SacctReader(const SacctHeader& header, LineReader& lines, std::span<const std::string> clusters,
                Unfinished unfinished)
        : lines_(lines),
          wanted_clusters_(clusters),
          keeps_unfinished_(unfinished == Unfinished::keep) {
        if (!header.limit) {
            notes_.emplace_back("The trace has no Timelimit, so each job got the default one.");
        }
        if (!header.tres) {
            notes_.push_back(fmt::format("The trace has no AllocTRES, so jobs hold no GPUs{}.",
                                         header.memory ? "" : " and no memory"));
        }
    }

    void read_row(const SacctRow& row) {
        turn_to(row);
        if (row.text.find('\n') == std::string::npos && split_first_line(row)) return take_job();
        const std::vector<Reading> readings = readings_of(row);
        std::set<std::string_view> causes;
        for (const Reading& reading : readings) {
            look_at(reading, row);
            causes.insert(text_of(cause_to_skip()));
        }
        if (readings.size() == 1 || (causes.size() == 1 && !causes.contains(""))) {
            return take_job();
        }
        doubts_.push_back({row, builder_.keep_place()});
    }

    /// Whether the rows so far name no cluster that is wanted, and at most one other.
    [[nodiscard]] bool may_be_of_one_other_cluster() const {
        return kept_clusters_.empty() && other_clusters_.size() <= 1;
    }

    [[nodiscard]] const std::set<std::string>& other_clusters() const { return other_clusters_; }

    Trace finish() && {
        settle_doubts();
        check_clusters();
        Trace trace = std::move(builder_).finish();
        trace.notes = std::move(notes_);
        requirements_.add_notes(trace.notes);
        if (!kept_clusters_.empty()) trace.cluster = *kept_clusters_.begin();
        return trace;
    }

private:
    /// A row that fits the header in several ways, until all the others have been read.
    struct Doubt {
        SacctRow row;
        std::size_t place;
    };

    void turn_to(const SacctRow& row) {
        header_ = row.header.get();
        lines_.point_at(row.line);
    }

    void look_at(const Reading& reading, const SacctRow& row) {
        cells_.assign(reading.begin(), reading.end());
        if (const Place at = header_->submit_line) cells_[*at] = submit_line_in(*header_, row.text);
    }

    [[nodiscard]] std::string_view text(Place field) const {
        return field ? trimmed(cells_[*field]) : std::string_view{};
    }

    /// Whether its first line has one piece for each column, which are then the cells.
    bool split_first_line(const SacctRow& row) {
        const std::size_t columns = header_->columns.size();
        cells_ = splitter_.split(std::string_view{row.text}.substr(0, row.text.find('\n')),
                                 header_->separator);
        // An editor may have cut the tabs before empty cells at the end.
        if (header_->separator == "\t") cells_.resize(std::max(cells_.size(), columns));
        return cells_.size() == columns;
    }

    /// At least one.
    std::vector<Reading> readings_of(const SacctRow& row) {
        RowFitter fitter{*header_, row.follows_text};
        for (const std::string_view line : split(row.text, '\n')) {
            fitter.add_line(splitter_.split(line, header_->separator));
        }

        if (!fitter.fits()) refuse_misfit(row, fitter.furthest());
        std::vector<Reading> readings = fitter.readings();
        if (readings.empty()) refuse_doubt("in many ways");
        merge_hints(*header_, readings);
        const auto is_odd = [&](const Reading& reading) { return !has_likely_names(reading); };
        if (!std::ranges::all_of(readings, is_odd)) std::erase_if(readings, is_odd);
        return readings;
    }

    /// Every job has a user, and parts of a command are no names. A group may have a space.
    [[nodiscard]] bool has_likely_names(const Reading& reading) const {
        const auto is_likely = [&](Place SacctHeader::*column) {
            const Place place = header_->*column;
            return !place || column == &SacctHeader::group ||
                   trimmed(reading[*place]).find_first_of(" /=\"'<>;&*()") == std::string::npos;
        };
        return !reading[header_->user.value_or(0)].empty() &&
               std::ranges::all_of(name_columns, is_likely);
    }

    [[noreturn]] void refuse_misfit(const SacctRow& row, const SacctColumn& furthest) {
        // A bad value is the likelier cause, and reading the job names it.
        if (split_first_line(row)) take_job();
        const bool is_long =
            cells_.size() > header_->columns.size() && furthest.is_read && !furthest.is_hint;
        lines_.fail(fmt::format(
            "{} fields, but the header has {}{}; correct or remove the line", cells_.size(),
            header_->columns.size(),
            is_long ? fmt::format(", and however {} is read, they fit no further than {}",
                                  separator_in_words(), furthest.heading)
                    : ""));
    }

    [[nodiscard]] std::string separator_in_words() const {
        return header_->separator == "," ? "a comma" : excerpt(header_->separator);
    }

    [[noreturn]] void refuse_doubt(std::string_view ways) const {
        lines_.fail(fmt::format(
            "this row fits the header {}, because sacct does not escape {} in a name, comment or "
            "list; correct or remove it, or run sacct with a --delimiter that no job uses",
            ways, separator_in_words()));
    }

    /// A bit for each of `name_columns` in which other rows have the same name.
    [[nodiscard]] unsigned known_names(const Reading& reading) const {
        unsigned known = 0;
        for (std::size_t kind = 0; kind < name_columns.size(); ++kind) {
            const Place place = header_->*name_columns[kind];
            const Index name = place ? builder_.known_name(trimmed(reading[*place])) : 0;
            if (name != 0 && name < seen_as_.size()) known |= seen_as_[name] & (1U << kind);
        }
        return known;
    }

    /// A reading wins if other rows bear out all that they bear out of any other, and more.
    void settle_doubts() {
        std::vector<std::string> lines;
        for (const auto& [row, place] : doubts_) {
            turn_to(row);
            const std::vector<Reading> readings = readings_of(row);
            const auto known = [&](const Reading& reading) { return known_names(reading); };
            unsigned all = 0;
            for (const Reading& reading : readings) all |= known(reading);
            if (std::ranges::count(readings, all, known) != 1) refuse_readings(readings, all);
            look_at(*std::ranges::find(readings, all, known), row);
            if (auto job = read_job(place)) builder_.add(std::move(*job), place);
            lines.push_back(std::to_string(row.line));
        }
        if (lines.empty()) return;
        notes_.push_back(
            "Rows that fit the header in several ways were read with the names that other rows "
            "have, at line " +
            first_few(lines) + '.');
    }

    /// Quotes the first column in which the two likeliest differ.
    [[noreturn]] void refuse_readings(std::vector<Reading> readings, unsigned all) const {
        std::partition(readings.begin(), readings.end(),
                       [&](const Reading& one) { return known_names(one) == all; });
        for (std::size_t at = 0; at < header_->columns.size(); ++at) {
            if (header_->columns[at].is_hint) readings[1][at] = readings[0][at];
        }
        const auto [one, other] = std::ranges::mismatch(readings[0], readings[1]);
        const auto column = static_cast<std::size_t>(one - readings[0].begin());
        refuse_doubt(fmt::format("in two ways, with {} {} or {}", header_->columns[column].heading,
                                 excerpt(*one), excerpt(*other)));
    }

    template <typename Value>
    [[nodiscard]] Value must(std::optional<Value> value, Place field,
                             std::string_view wanted) const {
        if (value) return std::move(*value);
        lines_.fail(fmt::format("{} is {}; it should be {}",
                                header_->columns[field.value_or(0)].heading, excerpt(text(field)),
                                wanted));
    }

    [[nodiscard]] Time time(Place field) {
        return must(clock_.time_of(text(field)), field,
                    "a date with the year first and a time, like 2024-03-01T08:00:00; run sacct "
                    "with SLURM_TIME_FORMAT=%s");
    }

    [[nodiscard]] Seconds span(Place field) const {
        return must(parse_slurm_time(text(field)), field, "like 1-12:00:00");
    }

    [[nodiscard]] std::uint32_t count(Place field) const {
        return text(field).empty() ? 0 : must(parse_count(text(field)), field, "a count");
    }

    [[nodiscard]] Seconds run_time() {
        if (header_->elapsed_seconds) {
            return Seconds{must(parse_number<std::uint32_t>(text(header_->elapsed_seconds)),
                                header_->elapsed_seconds, "a number of seconds")};
        }
        if (header_->elapsed) return span(header_->elapsed);
        const Seconds length = time(header_->end) - time(header_->start);
        if (length < Seconds{0}) {
            lines_.fail(
                "End is before Start; if clocks went back, run sacct with SLURM_TIME_FORMAT=%s");
        }
        return length;
    }

    [[nodiscard]] Seconds time_limit() const {
        const std::string_view limit = text(header_->limit);
        const bool none = is_unset(limit) || equal_ignoring_case(limit, "Partition_Limit") ||
                          equal_ignoring_case(limit, "INVALID");
        return none ? Seconds{0} : span(header_->limit);
    }

    /// Before Slurm 21.08, ReqMem ends in c or n for "per CPU" or "per node".
    [[nodiscard]] std::uint64_t requested_memory(const Resources& resources) const {
        std::string_view size = text(header_->memory);
        if (size.empty() || size.ends_with('?')) return 0;
        std::uint64_t times = 1;
        if (size.ends_with('c') || size.ends_with('n')) {
            times = size.ends_with('c') ? resources.cpus : std::max(resources.nodes, 1U);
            size.remove_suffix(1);
        }
        const auto each =
            must(bounded_size(size, SizeUnit::megabyte), header_->memory, "a size such as 4G");
        return std::min<std::uint64_t>(each, latest_epoch) * times;
    }

    [[nodiscard]] Resources resources() const {
        Resources result{.cpus = 0};
        if (!text(header_->tres).empty()) {
            result = must(parse_allocation(text(header_->tres)), header_->tres,
                          "like cpu=8,mem=32G,node=1");
        }
        if (result.cpus == 0) result.cpus = count(header_->cpus);
        if (result.nodes == 0) result.nodes = count(header_->nodes);
        if (result.memory_mb == 0) result.memory_mb = requested_memory(result);
        result.nodes = std::min(result.nodes, result.cpus);
        return result;
    }

    [[nodiscard]] bool is_wanted(std::string_view cluster) const {
        const auto is_it = [&](const std::string& one) {
            return equal_ignoring_case(one, cluster);
        };
        return cluster.empty() || wanted_clusters_.empty() ||
               std::ranges::any_of(wanted_clusters_, is_it);
    }

    /// Empty if the row does not tell.
    [[nodiscard]] std::optional<Resources> requested() const {
        Resources asked =
            parse_allocation(text(header_->asked_tres)).value_or(Resources{.cpus = 0});
        if (asked.cpus == 0) asked.cpus = parse_count(text(header_->asked_cpus)).value_or(0);
        if (asked.cpus == 0) return std::nullopt;
        if (asked.nodes == 0) asked.nodes = parse_count(text(header_->asked_nodes)).value_or(0);
        if (asked.memory_mb == 0) asked.memory_mb = requested_memory(asked);
        asked.nodes = std::min(asked.nodes, asked.cpus);
        return asked;
    }

    [[nodiscard]] bool lacks(Place field) const { return field && is_unset(text(field)); }

    /// As far as its times and state tell, in which `pending` stands for any that never started.
    [[nodiscard]] Progress progress() const {
        const std::string_view state = text(header_->state);
        if (lacks(header_->start) || state == "PENDING") return Progress::pending;
        return lacks(header_->end) || state == "RUNNING" ? Progress::running : Progress::ended;
    }

    /// Null for a row that is read on.
    [[nodiscard]] const char* cause_to_skip() const {
        if (text(header_->id).find('.') != std::string_view::npos) return "job step";
        if (!is_wanted(text(header_->cluster))) return "another cluster";
        if (keeps_unfinished_ || progress() == Progress::ended) return nullptr;
        return progress() == Progress::pending ? "never started" : "still running";
    }

    /// For a job that never started, and that has its eligible time.
    void tell_how_it_waited(TraceJob& job) {
        const SacctHeader& at = *header_;
        const bool has_left = at.end && !lacks(at.end) && text(at.state) != "PENDING";
        job.progress = lacks(at.eligible) ? Progress::ineligible
                       : has_left         ? Progress::withdrawn
                                          : Progress::pending;
        if (job.progress != Progress::withdrawn) return;
        job.recorded_wait = std::max(time(at.end) - job.eligible, Seconds{0});
    }

    /// Empty if the row is skipped.
    std::optional<TraceJob> read_job(std::size_t place) {
        const SacctHeader& at = *header_;
        if (const std::string_view cluster = text(at.cluster); !cluster.empty()) {
            static_cast<void>(builder_.name(cluster));
            (is_wanted(cluster) ? kept_clusters_ : other_clusters_).insert(lower_case(cluster));
        }
        if (const char* const cause = cause_to_skip()) {
            builder_.skip(cause);
            return std::nullopt;
        }
        Resources held = resources();
        const Progress stage = progress();
        const Seconds ran = stage == Progress::ended ? run_time() : Seconds{0};
        // A job cancelled in the queue has that moment as both its start and its end.
        const bool started = stage != Progress::pending && held.cpus > 0 &&
                             (ran > Seconds{0} || !text(at.state).starts_with("CANCELLED"));
        const auto asked = keeps_unfinished_ ? requested() : std::nullopt;
        if (!started && !keeps_unfinished_) {
            builder_.skip("never started");
            return std::nullopt;
        }
        if (!started && asked) held = *asked;
        held.cpus = std::max(held.cpus, 1U);

        const std::string_view partitions = text(at.partition);
        TraceJob job{.id = std::string{text(at.id)},
                     .user = builder_.name(text(at.user).empty() ? "unknown" : text(at.user)),
                     .account = builder_.name(text(at.account)),
                     .group = builder_.name(text(at.group)),
                     .partition = builder_.name(partitions.substr(0, partitions.find(','))),
                     .qos = builder_.name(text(at.qos)),
                     .resources = builder_.resources(held),
                     .progress = stage,
                     .submit = time(at.submit),
                     .run_time = ran,
                     .time_limit = time_limit(),
                     .requested = asked ? builder_.resources(*asked) : no_index};
        job.eligible =
            is_unset(text(at.eligible)) ? job.submit : std::max(job.submit, time(at.eligible));
        if (!started) {
            tell_how_it_waited(job);
        } else if (at.start) {
            job.recorded_wait = std::max(time(at.start) - job.eligible, Seconds{0});
        }
        requirements_.read(at, cells_, held, place, job);
        return job;
    }

    /// For a row that has one reading, so that its names are certain.
    void take_job() {
        auto job = read_job(builder_.next_place());
        if (!job) return;
        const std::array names{job->user,  job->account,
                               job->group, job->partition,
                               job->qos,   builder_.known_name(text(header_->cluster))};
        for (std::size_t kind = 0; kind < names.size(); ++kind) {
            if (names[kind] >= seen_as_.size()) seen_as_.resize(names[kind] + 1);
            seen_as_[names[kind]] |= 1U << kind;
        }
        builder_.add(std::move(*job), builder_.keep_place());
    }

    void check_clusters() {
        lines_.point_at(0);
        if (kept_clusters_.size() > 1) {
            lines_.fail(
                fmt::format("it has jobs of several clusters ({}); choose one with the same "
                            "ClusterName in each "
                            "slurm.conf, or with sacct -M",
                            first_few(kept_clusters_)));
        }
        if (other_clusters_.empty()) return;
        if (kept_clusters_.empty()) {
            lines_.fail(
                fmt::format("it has no job of cluster {}, only of {}; choose one with ClusterName "
                            "in slurm.conf, "
                            "or with sacct -M",
                            first_few(wanted_clusters_), first_few(other_clusters_)));
        }
        notes_.push_back(fmt::format("Only the jobs of cluster {} were replayed, not those of {}.",
                                     *kept_clusters_.begin(), first_few(other_clusters_)));
    }

    LineReader& lines_;
    std::span<const std::string> wanted_clusters_;
    bool keeps_unfinished_;
    TraceBuilder builder_{lines_};
    RequirementsReader requirements_{builder_};
    LocalClock clock_;
    TableRow splitter_;
    /// Of the row that is being read.
    const SacctHeader* header_ = nullptr;
    std::vector<std::string_view> cells_;

    /// By name, a bit for each of `name_columns` that has had it.
    std::vector<unsigned> seen_as_;
    std::vector<Doubt> doubts_;
    std::set<std::string> kept_clusters_;
    std::set<std::string> other_clusters_;
    std::vector<std::string> notes_;
};

}  // namespace

Trace read_sacct(SacctHeader header, LineReader& lines, std::span<const std::string> clusters,
                 Unfinished unfinished) {
    SacctReader reader{header, lines, clusters, unfinished};
    // Standard input cannot be read again, should all of it turn out to be of one other cluster.
    std::optional<SacctReader> of_any_cluster;
    if (header.cluster && !clusters.empty()) {
        of_any_cluster.emplace(header, lines, std::span<const std::string>{}, unfinished);
    }
    for_each_row(std::move(header), lines, [&](const SacctRow& row) {
        reader.read_row(row);
        if (!reader.may_be_of_one_other_cluster()) of_any_cluster.reset();
        if (of_any_cluster) of_any_cluster->read_row(row);
    });
    if (!of_any_cluster || reader.other_clusters().empty()) return std::move(reader).finish();
    Trace trace = std::move(*of_any_cluster).finish();
    trace.notes.push_back(fmt::format("The trace is of cluster {}, and was replayed on {}.",
                                      first_few(reader.other_clusters()), first_few(clusters)));
    return trace;
}

}  // namespace fairway::trace

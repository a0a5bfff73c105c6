// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "formats/trace/trace_builder.hpp"
#include "model/credentials.hpp"

namespace fairway::trace {
namespace {

/// Positions in a line, where -1 means unknown.
namespace swf_field {
constexpr std::size_t job = 0;
constexpr std::size_t submit = 1;
constexpr std::size_t wait = 2;
constexpr std::size_t run = 3;
constexpr std::size_t cpus = 4;
constexpr std::size_t asked_cpus = 7;
constexpr std::size_t asked_time = 8;
constexpr std::size_t asked_kb_per_cpu = 9;
constexpr std::size_t status = 10;
constexpr std::size_t user = 11;
constexpr std::size_t group = 12;
constexpr std::size_t queue = 14;
constexpr std::size_t partition = 15;
constexpr std::size_t preceding_job = 16;
constexpr std::size_t count = 18;
}  // namespace swf_field

class SwfReader {
public:
    SwfReader(LineReader& lines, Unfinished unfinished)
        : lines_(lines), builder_(lines), keeps_unfinished_(unfinished == Unfinished::keep) {}

    Trace read(std::string_view first) && {
        for (std::optional line = first; line; line = lines_.next()) {
            line = trimmed(*line);
            if (line->starts_with(';')) {
                read_header(line->substr(1));
            } else if (!line->empty()) {
                read_job(fields_of(line->substr(0, line->find(';'))));
            }
        }
        Trace trace = std::move(builder_).finish();
        trace.machine_cpus = cpus_ > 0 ? cpus_ : nodes_;
        trace.machine_nodes = nodes_ > 0 ? nodes_ : cpus_;
        return trace;
    }

private:
    using Fields = std::array<std::int64_t, swf_field::count>;

    /// Comments are free text, so one that does not parse is no fault.
    void read_header(std::string_view comment) {
        const std::size_t colon = comment.find(':');
        if (colon == std::string_view::npos) return;
        const std::string key = lower_case(trimmed(comment.substr(0, colon)));
        const std::string_view text = trimmed(comment.substr(colon + 1));
        const auto value = parse_number<std::uint32_t>(text.substr(0, text.find_first_of(" \t")));
        if (!value) return;
        if (key == "unixstarttime") origin_ = *value;
        if (key == "maxnodes") nodes_ = *value;
        if (key == "maxprocs") cpus_ = *value;
    }

    [[nodiscard]] Fields fields_of(std::string_view line) const {
        constexpr double largest = 1e15;
        Fields fields{};
        std::size_t count = 0;
        for (; !line.empty(); ++count) {
            const std::string_view text = line.substr(0, line.find_first_of(" \t"));
            line = trimmed(line.substr(text.size()));
            if (count >= fields.size()) continue;
            const auto value = parse_number<double>(text);
            if (!value || std::abs(*value) > largest) {
                lines_.fail(fmt::format("field {} is {}; SWF needs a number, or -1 if unknown",
                                        count + 1, excerpt(text)));
            }
            fields[count] = std::llround(*value);
        }
        if (count != fields.size()) {
            lines_.fail(
                fmt::format("{} fields, but a line of SWF has 18; correct or remove it", count));
        }
        return fields;
    }

    [[nodiscard]] Index name(std::int64_t number) {
        return number < 0 ? 0 : builder_.name(std::to_string(number));
    }

    [[nodiscard]] static Progress progress_of(const Fields& fields) {
        using namespace swf_field;
        const bool cancelled = fields[status] == 5;
        if (fields[run] > 0 || (fields[run] == 0 && !cancelled)) return Progress::ended;
        if (cancelled) return Progress::withdrawn;
        return fields[wait] < 0 ? Progress::pending : Progress::running;
    }

    /// The user submitted it only after that job had ended.
    [[nodiscard]] Index dependency_of(const Fields& fields) {
        const std::int64_t preceding = fields[swf_field::preceding_job];
        if (preceding <= 0 || preceding >= fields[swf_field::job]) return 0;
        return builder_.requirements({.dependency = fmt::format("afterany:{}", preceding)});
    }

    void read_job(const Fields& fields) {
        using namespace swf_field;
        const std::int64_t held = fields[cpus] > 0 ? fields[cpus] : fields[asked_cpus];
        // Status 2 to 4 marks a piece of a checkpointed job, which also has a line as a whole.
        if (fields[status] >= 2 && fields[status] <= 4) return builder_.skip("part of a job");
        const Progress progress = progress_of(fields);
        if (held <= 0 || (progress != Progress::ended && !keeps_unfinished_)) {
            return builder_.skip("never started");
        }
        if (fields[submit] < 0 || origin_ + fields[submit] > latest_epoch) {
            lines_.fail("the submit time, field 2, must be seconds since the start of the log");
        }
        if (std::max(held, fields[asked_cpus]) > most_units ||
            fields[asked_kb_per_cpu] > latest_epoch) {
            lines_.fail("more processors or memory than any machine has; correct the line");
        }

        const auto resources_of = [&](std::int64_t units) {
            const std::int64_t kb = std::max<std::int64_t>(fields[asked_kb_per_cpu], 0) * units;
            return builder_.resources({.cpus = static_cast<std::uint32_t>(units),
                                       .memory_mb = static_cast<std::uint64_t>(kb + 1023) / 1024});
        };
        const bool tells_request = keeps_unfinished_ && fields[asked_cpus] > 0;
        builder_.add(
            {.id = std::to_string(fields[job]),
             .user = fields[user] < 0 ? builder_.name("unknown") : name(fields[user]),
             .account = name(fields[group]),
             .group = name(fields[group]),
             .partition = name(fields[partition]),
             // Queues rank jobs as QOS do, but a replay would need their definitions.
             .qos = keeps_unfinished_ ? name(fields[queue]) : 0,
             .resources = resources_of(held),
             .requirements = dependency_of(fields),
             .failed = fields[status] == 0 || fields[status] == 5,
             .progress = progress,
             .submit = from_epoch(origin_ + fields[submit]),
             .recorded_wait = Seconds{fields[wait]},
             .run_time = std::max(Seconds{fields[run]}, Seconds{0}),
             .time_limit = std::clamp(Seconds{fields[asked_time]}, Seconds{0}, unlimited_time),
             .requested = tells_request ? resources_of(fields[asked_cpus]) : no_index},
            builder_.keep_place());
    }

    LineReader& lines_;
    TraceBuilder builder_;
    bool keeps_unfinished_;
    std::int64_t origin_ = 0;
    std::uint32_t nodes_ = 0;
    std::uint32_t cpus_ = 0;
};

}  // namespace

Trace read_swf(std::string_view first, LineReader& lines, Unfinished unfinished) {
    return SwfReader{lines, unfinished}.read(first);
}

}  // namespace fairway::trace

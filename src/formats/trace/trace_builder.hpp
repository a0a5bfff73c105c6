// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/trace/line_reader.hpp"
#include "formats/trace/sacct_header.hpp"
#include "formats/trace/trace_file.hpp"
#include "model/trace.hpp"

namespace fairway::trace {

/// The latest time that a trace may name, which is in 2106.
inline constexpr std::int64_t latest_epoch = 0xffffffff;
/// The most CPUs, nodes or GPUs of one job.
inline constexpr std::uint32_t most_units = 100'000'000;

/// What the readers of both formats share. Its failures name the reader's current line.
class TraceBuilder {
public:
    explicit TraceBuilder(const LineReader& lines) : lines_(lines) {}

    [[nodiscard]] Index name(std::string_view text);
    /// 0 unless `name` has been given it.
    [[nodiscard]] Index known_name(std::string_view text) const;
    [[nodiscard]] Index resources(const Resources& resources);
    [[nodiscard]] Index requirements(Requirements asked);
    /// The job at `place` gets this name if any job of that name `is_singleton`.
    void name_job(std::size_t place, const std::string& name, bool is_singleton);
    /// A place for a job, which decides its turn among those submitted in the same second. It may
    /// be left empty.
    [[nodiscard]] std::size_t keep_place();
    [[nodiscard]] std::size_t next_place() const { return trace_.jobs.size(); }
    void add(TraceJob job, std::size_t place);
    void skip(const char* cause) { ++trace_.skipped[cause]; }

    /// Puts the jobs in order, and drops those that are there twice.
    [[nodiscard]] Trace finish() &&;

private:
    void name_singletons();

    const LineReader& lines_;
    Trace trace_;
    std::map<std::string, Index, std::less<>> names_{{"", 0}};
    std::map<Resources, Index> resources_;
    std::map<Requirements, Index> requirements_;
    /// By place. Most names are of no use, and a trace may have millions.
    std::vector<std::size_t> name_hashes_;
    std::map<std::size_t, std::string> singletons_;
    Time first_ = Time::max();
    Time last_ = Time::min();
};

/// Reads the output of `sacct -P` or `-p`, whose `header` `lines` has just given. The columns may
/// come in any order, and unknown ones are ignored. `clusters` is as for `parse_trace`.
[[nodiscard]] Trace read_sacct(SacctHeader header, LineReader& lines,
                               std::span<const std::string> clusters, Unfinished unfinished);

/// Reads Standard Workload Format, from the line `first` that `lines` has just given. Users,
/// groups and partitions are named by their numbers, and a job's group is also its account.
[[nodiscard]] Trace read_swf(std::string_view first, LineReader& lines, Unfinished unfinished);

}  // namespace fairway::trace

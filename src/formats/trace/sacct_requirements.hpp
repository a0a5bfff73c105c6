// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/trace/row_fitter.hpp"
#include "formats/trace/submit_line.hpp"
#include "formats/trace/trace_builder.hpp"

namespace fairway::trace {

/// Of readings that differ only in cells which are no more than hints, it keeps the one with the
/// longest Constraints that could be one, since '|' is far more common there than in a comment.
void merge_hints(const SacctHeader& header, std::vector<Reading>& readings);

/// What stands for SubmitLine in a row that has the separator or a line break in its free text.
[[nodiscard]] std::string_view submit_line_in(const SacctHeader& header, std::string_view row);

/// Reads what sacct's rows say of a job besides its owner, size and times.
class RequirementsReader {
public:
    explicit RequirementsReader(TraceBuilder& builder) : builder_(builder) {}

    /// Sets `requirements` and `failed` of a job that has its partition, and that is to be added
    /// at `place`.
    void read(const SacctHeader& header, std::span<const std::string_view> cells,
              const Resources& held, std::size_t place, TraceJob& job);

    /// Adds a sentence for each thing in the rows so far that a replay leaves out.
    void add_notes(std::vector<std::string>& notes) const;

private:
    void turn_to(std::string_view submit_line);
    void add_partitions(std::string_view listed, const TraceJob& job, Requirements& asked);
    void count_left_out(std::string_view state, const TraceJob& job);

    TraceBuilder& builder_;
    /// The tasks of an array all have the same line.
    std::string last_text_;
    SubmitLine last_;
    std::set<std::string> options_left_out_;
    std::size_t cut_short_ = 0;
    std::size_t components_ = 0;
};

}  // namespace fairway::trace

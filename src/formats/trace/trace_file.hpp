// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "formats/trace/line_reader.hpp"
#include "model/trace.hpp"

namespace fairway {

/// What becomes of the jobs that never started or still run. One that is kept has its `progress`,
/// and every job then has `requested` if the trace tells it.
enum class Unfinished : std::uint8_t { skip, keep };

/// Reads `sacct -P` output or Standard Workload Format, below any prompt or title. Times without a
/// zone are local. Of a trace of several clusters, it keeps the one that is among `clusters`.
/// Throws `InputError`.
[[nodiscard]] Trace parse_trace(trace::ByteSource source, const std::string& file,
                                std::span<const std::string> clusters = {},
                                Unfinished unfinished = Unfinished::skip);

/// A file, plain or gzipped, or standard input for "-". Both this and the result throw
/// `InputError`.
[[nodiscard]] trace::ByteSource unpacked_bytes(const std::string& path);

/// `parse_trace` of those.
[[nodiscard]] Trace read_trace(const std::string& path, std::span<const std::string> clusters,
                               Unfinished unfinished = Unfinished::skip);

}  // namespace fairway

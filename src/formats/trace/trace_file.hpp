// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "formats/trace/line_reader.hpp"
#include "model/trace.hpp"

namespace fairway {

/// Reads `sacct -P` output or Standard Workload Format, told apart by the first line. Times
/// without a zone are local. Throws `InputError`, naming `file` and the line.
[[nodiscard]] Trace parse_trace(trace::ByteSource source, const std::string& file);

/// The same for a file, plain or gzipped, or standard input for "-".
[[nodiscard]] Trace read_trace(const std::string& path);

}  // namespace fairway

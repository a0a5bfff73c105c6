// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "formats/trace/trace_file.hpp"
#include "target.hpp"

namespace fairway::fuzz {

inline trace::ByteSource source_of(std::string_view bytes) {
    return [bytes](char* buffer, std::size_t size) mutable {
        const std::size_t count = bytes.copy(buffer, size);
        bytes.remove_prefix(count);
        return count;
    };
}

/// What the simulator takes for granted of a trace, in either format.
inline void check_trace(std::string_view bytes) {
    const Trace trace = parse_trace(source_of(bytes), "input");
    Time previous = no_time;
    for (const TraceJob& job : trace.jobs) {
        require(previous <= job.submit && job.submit <= job.eligible, "jobs are in order");
        require(job.eligible - trace.jobs.front().submit <= longest_trace, "a bounded period");
        require(job.run_time >= Seconds{0} && job.run_time <= longest_run_time, "a bounded run");
        require(job.time_limit >= Seconds{0}, "no negative time limit");
        require(job.user < trace.names.size() && job.resources < trace.resources.size(),
                "positions are in their tables");
        const Resources& held = trace.resources[job.resources];
        require(held.cpus > 0 && held.nodes <= held.cpus, "a CPU on each node");
        previous = job.submit;
    }
}

}  // namespace fairway::fuzz

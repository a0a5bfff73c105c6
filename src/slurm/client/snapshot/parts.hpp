// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/text.hpp"
#include "model/client/assembly.hpp"
#include "model/client/module.hpp"

namespace fairway::client {

// Each makes its own requests and throws `ControllerError`. They are called in this order.

/// TRES, QOS and associations, with their limits and usage.
void read_accounting(Snapshot& snapshot, bool may_be_refused);
/// Every report needs the cluster's size, for which Slurm has no smaller request.
void read_nodes(bool in_detail, LiveReading& reading);
void read_partitions(LiveReading& reading);
void read_reservations(Snapshot& snapshot);
void read_licences(Snapshot& snapshot);
void read_jobs(Snapshot& snapshot);
/// Asks slurmdbd how the last runs of requeued jobs ended. If it does not say, that stays unknown.
void read_last_runs(Snapshot& snapshot);

/// Whether the accounting database makes this user an operator or an administrator.
[[nodiscard]] bool is_operator(std::string user);

/// Takes ownership of a reply, which may be null.
template <typename Message>
[[nodiscard]] auto owned(Message* reply, void (*free_reply)(Message*)) {
    return std::unique_ptr<Message, void (*)(Message*)>{reply, free_reply};
}

/// Slurm's memory size, whose top bit says that it is for each CPU.
[[nodiscard]] MemoryRequest memory_request(std::uint64_t stored);

/// Slurm's minutes; its mark for "not given" becomes 0.
[[nodiscard]] Seconds from_minutes(std::uint32_t minutes);

/// The name on this host, else the number.
[[nodiscard]] std::string user_name(std::uint32_t user_id);

}  // namespace fairway::client

// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "state/saved.hpp"

namespace fairway::state {

/// Saved bytes that are cut short, altered, or of a later format.
class Damaged : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// 64-bit FNV-1a.
[[nodiscard]] std::uint64_t checksum(std::string_view bytes);

[[nodiscard]] std::string encode(const Checkpoint& checkpoint);
/// Takes every format so far. Throws `Damaged`.
[[nodiscard]] Checkpoint decode_checkpoint(std::string_view bytes);

/// The start of the journal that continues an encoded checkpoint.
[[nodiscard]] std::string journal_header(std::string_view checkpoint);
/// One record of a journal.
[[nodiscard]] std::string encode(const CycleRecord& cycle);
[[nodiscard]] std::string encode(const Stretch& stretch);
[[nodiscard]] std::string encode(const Heartbeat& heartbeat);

struct DecodedJournal {
    Journal journal;
    /// Bytes at the end that make no record, as a crash in the middle of a write leaves them.
    std::size_t unread = 0;
};
/// Empty if the journal continues some other checkpoint than `decoded`, which was read from
/// `checkpoint`.
[[nodiscard]] std::optional<DecodedJournal> decode_journal(std::string_view bytes,
                                                           std::string_view checkpoint,
                                                           const Checkpoint& decoded);

/// Stock's priority_last_decay_ran; empty if it is too short.
[[nodiscard]] std::string encode(const DecayStamp& stamp);
[[nodiscard]] std::optional<DecayStamp> decode_decay_stamp(std::string_view bytes);

/// slurmctld's assoc_usage or qos_usage, for Slurm's protocol of that version.
[[nodiscard]] std::string encode_usage_file(const UsageTable& table, std::uint16_t protocol,
                                            Time written);
/// Identifies such a file.
[[nodiscard]] UsageFile identify_usage_file(std::string_view bytes);

}  // namespace fairway::state

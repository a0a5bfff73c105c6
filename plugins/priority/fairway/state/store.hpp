// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "state/saved.hpp"

namespace fairway::state {

/// What StateSaveLocation held at start.
struct Found {
    std::optional<Checkpoint> checkpoint;
    Journal journal;
    /// Empty if stock's file is missing or too short.
    std::optional<DecayStamp> stamp;
    UsageFile usage_file;
    /// slurmctld died while it was swapping assoc_usage for a new one, leaving none.
    bool usage_file_mid_save = false;
    /// Files that could not be used, and why.
    std::vector<std::string> problems;
};

/// The files in StateSaveLocation. One thread uses it, and never under Slurm's locks. Writes throw
/// `std::system_error`, and can be tried again.
class Store {
public:
    explicit Store(std::string folder) : folder_(std::move(folder)) {}

    /// Never throws for a file's sake. A damaged checkpoint is kept as NAME.damaged.
    [[nodiscard]] Found read();

    /// assoc_usage as it is now.
    [[nodiscard]] UsageFile usage_file();

    /// Queues a journal record for `flush`.
    void note(const std::string& record) { unwritten_ += record; }
    void flush();

    /// Replaces the checkpoint, and the journal with an empty one. It must cover every record
    /// noted so far.
    void save(const Checkpoint& checkpoint);

    void save(const DecayStamp& stamp) const;

    /// Whether the journal is missing, or has outgrown its use.
    [[nodiscard]] bool needs_checkpoint() const;

private:
    [[nodiscard]] Found read_once();
    void read_own_files(Found& found);
    [[nodiscard]] std::string path(std::string_view name) const;

    std::string folder_;
    /// The good length of the journal; 0 while there is none for the current checkpoint.
    std::size_t journal_size_ = 0;
    std::string unwritten_;
    std::string usage_file_version_;
    UsageFile usage_file_;
};

}  // namespace fairway::state

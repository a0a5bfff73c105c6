// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "state/changes/change_log.hpp"

namespace fairway::state {

/// The entries of a log from `first` on, as its file has them.
[[nodiscard]] std::string encode_entries(const ChangeLog& log, std::size_t first);

struct DecodedEntries {
    std::vector<Entry> entries;
    /// Bytes at the end that make no entry.
    std::size_t unread = 0;
};
[[nodiscard]] DecodedEntries decode_entries(std::string_view bytes, std::uint32_t format);

/// The plugin's hold on the file behind a `ChangeLog`.
class ChangeFile {
public:
    explicit ChangeFile(std::string folder) : folder_(std::move(folder)) {}

    /// Never throws for the file's sake, but adds to `problems`. One with a damaged end is also
    /// kept as NAME.damaged.
    [[nodiscard]] ChangeLog read(std::vector<std::string>& problems);

    /// Makes the file hold all of `log`, and then `next` if that is not null. If it throws
    /// `std::system_error`, `next` is not in the file.
    void write(const ChangeLog& log, const Entry* next = nullptr);

    [[nodiscard]] const std::string& folder() const { return folder_; }
    /// How many entries it has.
    [[nodiscard]] std::size_t written() const { return written_; }
    /// Why it must be left alone; empty as a rule.
    [[nodiscard]] const std::string& fault() const { return fault_; }

private:
    std::string folder_;
    std::size_t written_ = 0;
    /// In bytes: as last seen, and whether an entry may follow there.
    std::size_t size_ = 0;
    bool can_grow_ = false;
    std::string fault_;
};

}  // namespace fairway::state

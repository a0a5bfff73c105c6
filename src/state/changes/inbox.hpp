// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "state/changes/mail.hpp"

namespace fairway::state {

/// A file that the plugin has taken.
struct Taken {
    std::uint64_t token = 0;
    /// Empty if it is not to be acted on.
    std::optional<ChangeRequest> request;
    /// Why not.
    std::string fault;
    /// It is root's or SlurmUser's, so a command may be waiting for an answer.
    bool is_trusted = false;
};

/// The plugin's side of the mail. No file can make it wait, or read more than `largest_request`.
class Inbox {
public:
    /// Takes a limited number of files, of which only the last can have a request to act on. It
    /// costs one system call while the folder stays as it is.
    [[nodiscard]] std::vector<Taken> take(const std::string& folder, Time now);

    /// Ends a file's stay. Throws `std::system_error` if the answer cannot be written.
    void close(const Taken& taken, const Answer& answer);

private:
    [[nodiscard]] bool may_have_news(const std::string& folder);
    [[nodiscard]] std::vector<MailName> list() const;
    [[nodiscard]] Taken open(std::uint64_t token, Time now) const;

    std::string folder_;
    std::string version_;
    std::chrono::steady_clock::time_point changed_;
    /// The tokens of files that would not go away.
    std::set<std::uint64_t> stuck_;
};

}  // namespace fairway::state

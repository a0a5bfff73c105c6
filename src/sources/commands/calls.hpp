// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <future>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/command_output/fields.hpp"
#include "sources/commands/process.hpp"

namespace fairway::commands {

/// One of Slurm's commands, which runs beside the others from the moment that this is made.
class Call {
public:
    /// `cluster` is that of `-M`, or empty. The command line has the `options`, which may hold
    /// `mark_stands_here`, the further words of `name`, and then `operands`.
    Call(const std::string& cluster, const std::string& name, std::vector<std::string> options,
         const std::vector<std::string>& operands = {});

    static constexpr std::string_view mark_stands_here = "<mark>";

    /// Random text that nobody can have put in a name. It follows each time that the command
    /// prints.
    [[nodiscard]] const std::string& mark() const { return mark_; }

    /// Waits for it, and gives it to `reader`. It lasts as long as this object. Throws
    /// `CommandError`, also if `reader` finds it unreadable.
    decltype(auto) read(auto&& reader) const {
        try {
            return reader(output());
        } catch (const command_output::Unreadable& flaw) {
            throw CommandError("cannot read what '" + name_ + "' printed: " + flaw.what());
        }
    }

    /// `read`, for what a report can do without. A failure becomes a sentence in `unseen`, which
    /// begins with what is then `lost`.
    void read_if_possible(auto&& reader, std::string_view lost,
                          std::vector<std::string>& unseen) const {
        try {
            read(reader);
        } catch (const CommandError& failure) {
            unseen.push_back(std::string{lost} + " (" + failure.what() + ").");
        }
    }

    /// `read`, but if PrivateData refuses the command, a sentence in `unseen` says so.
    void read_unless_refused(auto&& reader, std::vector<std::string>& unseen) const {
        try {
            read(reader);
        } catch (const CommandError& failure) {
            if (failure.cause != CommandError::Cause::refused) throw;
            unseen.push_back(std::string{failure.what()} + ".");
        }
    }

private:
    [[nodiscard]] std::string_view output() const;

    std::string name_;
    std::string mark_;
    bool names_cluster_;
    std::shared_future<std::string> output_;
};

/// Such as 2411 for "24.11.5" or "slurm-wlm 24.11.5".
[[nodiscard]] int release_of(std::string_view version);

}  // namespace fairway::commands

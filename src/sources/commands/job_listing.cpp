// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/commands/job_listing.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "formats/command_output/fields.hpp"

namespace fairway::commands {
namespace {

using namespace command_output;

constexpr std::size_t nowhere = std::string_view::npos;

/// Much quicker than `find` for a word that begins with a common character.
std::size_t search(std::string_view text, std::string_view word, std::size_t from = 0) {
    if (from >= text.size()) return nowhere;
    const void* const found = memmem(&text[from], text.size() - from, word.data(), word.size());
    if (found == nullptr) return nowhere;
    return static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

/// Where the next line is that scontrol itself began with SubmitTime.
std::size_t next_submission(std::string_view text, std::string_view mark, std::size_t from) {
    constexpr std::string_view key = "\n   SubmitTime=";
    for (std::size_t at = from; (at = search(text, key, at)) != nowhere; at += key.size()) {
        std::string_view time = text.substr(at + key.size());
        time.remove_prefix(std::min(time.find_first_not_of("0123456789"), time.size()));
        if (time.starts_with(mark)) return at;
    }
    return nowhere;
}

/// The job whose first line begins `text`, if squeue showed it or the rest of its array.
std::optional<ShownJob> job_headed(std::string_view text, const JobRows& rows) {
    ShownJob job{.head = text.substr(0, text.find(" JobName="))};
    const auto row_of = [&](std::string_view key) -> const JobRow* {
        const std::size_t at = job.head.find(key);
        if (at == nowhere) return nullptr;
        const std::string_view rest = job.head.substr(at + key.size());
        const auto id = parse_number<std::uint32_t>(rest.substr(0, rest.find(' ')));
        const auto found = rows.find(id.value_or(0));
        return found != rows.end() ? &found->second : nullptr;
    };
    job.row = row_of("JobId=");
    job.has_own_row = job.row != nullptr;
    if (!job.has_own_row) job.row = row_of(" ArrayJobId=");
    return job.row != nullptr ? std::optional{job} : std::nullopt;
}

/// Whether all of `text`, which runs up to the line of a user, is the job's ids and name.
bool is_whole_heading(const ShownJob& job, std::string_view text, std::string_view user_line) {
    const std::string named =
        std::string{job.head}.append(" JobName=").append((*job.row)[JobColumn::name]);
    if (!text.starts_with(named)) return false;
    const std::string_view rest = text.substr(named.size());
    const std::string user = "(" + std::string{(*job.row)[JobColumn::user_id]} + ") GroupId=";
    return (rest.empty() || (rest.starts_with("\n   HetJobIdSet=") && rest.rfind('\n') == 0)) &&
           user_line.find(user) != nowhere;
}

/// `text` holds the tail of the job before, and then this one's ids and name. Either may have lines
/// that look like the start of a record.
std::optional<ShownJob> job_within(std::string_view text, std::string_view owner,
                                   const JobRows& rows) {
    std::vector<std::string_view> starts;
    for (std::size_t at = 0; (at = search(text, "\nJobId=", at)) != nowhere;) {
        starts.push_back(text.substr(++at));
    }
    if (starts.empty()) throw Unreadable("a record has no JobId");
    for (const std::string_view start : starts) {
        const auto job = job_headed(start, rows);
        if (starts.size() == 1 ||
            (job && is_whole_heading(*job, start, owner.substr(0, owner.find('\n', 1))))) {
            return job;
        }
    }
    return std::nullopt;
}

}  // namespace

std::string job_format(std::string_view separator) {
    std::string format;
    // A width of 0 neither cuts nor pads.
    for (const std::string_view name : job_column_names) {
        format.append(format.empty() ? "" : ",").append(name).append(":0").append(separator);
    }
    return format;
}

JobRows job_rows(std::string_view text, std::string_view separator) {
    JobRows rows;
    for (SeparatedRows listing{text, separator, job_column_names.size()}; listing.next();) {
        JobRow& row = rows[number_in<std::uint32_t>(listing.cells().front(), "JobID")];
        std::ranges::copy(listing.cells(), row.cells.begin());
    }
    return rows;
}

std::vector<ShownJob> shown_jobs(std::string_view text, std::string_view mark,
                                 const JobRows& rows) {
    std::vector<ShownJob> jobs;
    jobs.reserve(rows.size());
    bool took_last = false;
    for (std::size_t from = 0, at = 0; (at = next_submission(text, mark, from)) != nowhere;) {
        const std::string_view before = text.substr(from, at - from);
        const std::size_t state = before.rfind("\n   JobState=");
        const std::size_t user = before.rfind("\n   UserId=", state);
        const std::size_t end = text.find('\n', search(text, "\n   OverSubscribe=", at) + 1);
        if (state == nowhere || user == nowhere || end == nowhere || end < at) {
            throw Unreadable("a record is incomplete");
        }
        const std::string_view owner = before.substr(user, state - user);
        std::optional<ShownJob> job = job_within(before.substr(0, user), owner, rows);
        if (took_last) jobs.back().tail = {before.data(), job ? job->head.data() : &before[user]};
        took_last = job.has_value();
        if (job) {
            job->owner = owner;
            job->body = {&before[state], &text[end]};
            job->tail = text.substr(end);
            jobs.push_back(*job);
        }
        from = end;
    }
    return jobs;
}

}  // namespace fairway::commands

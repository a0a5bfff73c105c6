// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/changes/change_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <system_error>

#include "state/changes/change_fields.hpp"
#include "state/files.hpp"

namespace fairway::state {
namespace {

constexpr std::string_view change_log_magic = "FAIRWAYR";
/// About 250,000 refunded runs.
constexpr std::size_t large_change_log = std::size_t{128} << 20;

std::string change_log_path(const std::string& folder) {
    return fmt::format("{}/{}", folder, change_log_name);
}

/// Throws `Damaged` if its start is.
DecodedEntries decode_change_log(std::string_view bytes) {
    Reader reader = after_header(bytes, change_log_magic, "a record of changes");
    return decode_entries(reader.take(reader.left()), reader.format());
}

ChangeLog log_of(std::vector<Entry> entries) {
    ChangeLog log;
    for (Entry& entry : entries) log.add(std::move(entry));
    return log;
}

}  // namespace

std::string encode_entries(const ChangeLog& log, std::size_t first) {
    std::string bytes;
    for (std::size_t at = first; at < log.entries().size(); ++at)
        bytes += framed(log.entries()[at]);
    return bytes;
}

DecodedEntries decode_entries(std::string_view bytes, std::uint32_t format) {
    Reader reader{bytes, format};
    DecodedEntries result{.unread = reader.left()};
    try {
        for (; result.unread > 0; result.unread = reader.left()) {
            result.entries.push_back(next_frame(reader).next<Entry>());
        }
    } catch (const Damaged&) {
        return result;
    }
    return result;
}

ChangeLog read_change_log(const std::string& folder) {
    const std::string path = change_log_path(folder);
    const auto bytes = read_file(path);
    try {
        // An unread end may be an entry that the plugin is writing just now.
        return bytes ? log_of(decode_change_log(*bytes).entries) : ChangeLog{};
    } catch (const Damaged& damage) {
        throw Damaged{fmt::format("cannot use {}: {}", path, damage.what())};
    }
}

ChangeLog ChangeFile::read(std::vector<std::string>& problems) {
    const std::string path = change_log_path(folder_);
    try {
        const auto bytes = read_file(path);
        if (!bytes) return {};
        DecodedEntries decoded = decode_change_log(*bytes);
        if (decoded.unread > 0) {
            problems.push_back(
                fmt::format("ignoring the last {} bytes of {}, which make no entry; the file is "
                            "kept as {}.damaged",
                            decoded.unread, path, path));
            replace_file(path + ".damaged", *bytes);
        }
        if (bytes->size() > large_change_log) {
            problems.push_back(fmt::format(
                "{} has grown to {} MB, all of which slurmctld keeps in memory; to begin a new "
                "one, move it away while slurmctld is stopped",
                path, bytes->size() >> 20));
        }
        size_ = bytes->size();
        written_ = decoded.entries.size();
        can_grow_ = decoded.unread == 0 && bytes->starts_with(file_header(change_log_magic));
        return log_of(std::move(decoded.entries));
    } catch (const std::runtime_error& failure) {
        fault_ =
            fmt::format("cannot use {} ({}); restore it or move it away, and restart slurmctld",
                        path, failure.what());
        problems.push_back(fault_ + "; until then usage cannot be refunded or recounted");
        return {};
    }
}

void ChangeFile::write(const ChangeLog& log, const Entry* next) {
    const std::string path = change_log_path(folder_);
    struct stat status {};
    const auto size =
        ::stat(path.c_str(), &status) == 0 ? static_cast<std::size_t>(status.st_size) : 0;
    if (fault_.empty() && size > size_ && size_ > 0) {
        fault_ = path + " has grown behind slurmctld's back; restart slurmctld";
    }
    if (!fault_.empty()) throw std::system_error{std::make_error_code(std::errc::io_error), fault_};

    if (!can_grow_ || size != size_) {
        const std::string whole = file_header(change_log_magic) + encode_entries(log, 0);
        replace_file(path, whole);
        size_ = whole.size();
        written_ = log.entries().size();
        can_grow_ = false;
        sync_folder(folder_);
        can_grow_ = true;
    }
    const std::string added =
        encode_entries(log, written_) + (next != nullptr ? framed(*next) : "");
    if (added.empty()) return;
    const OpenFile file{path, O_WRONLY};
    try {
        file.write(size_, added, Sync::yes);
    } catch (const std::system_error&) {
        // The next start would apply a whole entry, though its command was told that it failed.
        file.truncate(size_);
        throw;
    }
    size_ += added.size();
    written_ = log.entries().size() + (next != nullptr ? 1 : 0);
}

}  // namespace fairway::state

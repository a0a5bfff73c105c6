// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/changes/inbox.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "state/files.hpp"

namespace fairway::state {
namespace {

constexpr std::size_t most_files_at_once = 64;
constexpr std::size_t most_stuck_files = 10'000;
/// After this, a draft or an answer is taken to be that of a command which was killed.
constexpr std::chrono::hours longest_stay{1};

bool is_awaited(const OpenFile& file, const ChangeRequest& request, Time now) {
    if (::flock(file.descriptor(), LOCK_SH | LOCK_NB) == 0) return false;
    return errno == EWOULDBLOCK || now <= request.expires;
}

}  // namespace

bool Inbox::may_have_news(const std::string& folder) {
    // A folder's time may count whole seconds, so a second change need not show.
    constexpr Seconds blur{2};
    const auto now = std::chrono::steady_clock::now();
    folder_ = folder;
    if (std::string version = file_version(folder); version != version_) {
        version_ = std::move(version);
        changed_ = now;
    }
    return now - changed_ <= blur;
}

std::vector<MailName> Inbox::list() const {
    std::vector<MailName> names;
    const auto close_folder = [](DIR* it) { ::closedir(it); };
    const std::unique_ptr<DIR, decltype(close_folder)> folder{::opendir(folder_.c_str())};
    while (folder && names.size() < most_files_at_once) {
        const dirent* const entry = ::readdir(folder.get());
        if (entry == nullptr) break;
        const auto name = parse_mail_name(entry->d_name);
        if (!name || stuck_.contains(name->token)) continue;
        if (name->stage == Stage::request || name->stage == Stage::taken) {
            names.push_back(*name);
            continue;
        }
        // Both times are the file server's, whose clock may not be slurmctld's.
        const std::string path = mail_path(folder_, name->stage, name->token);
        struct stat own {};
        struct stat latest {};
        if (::lstat(path.c_str(), &own) == 0 && ::stat(folder_.c_str(), &latest) == 0 &&
            Seconds{latest.st_mtime - own.st_mtime} > longest_stay) {
            ::unlink(path.c_str());
        }
    }
    return names;
}

Taken Inbox::open(std::uint64_t token, Time now) const {
    const std::string path = mail_path(folder_, Stage::taken, token);
    Taken taken{.token = token};
    try {
        // Opening a device can have effects, so its name is looked at first.
        struct stat status {};
        if (::lstat(path.c_str(), &status) == 0) taken.fault = distrust(status, ::geteuid());
        if (!taken.fault.empty()) return taken;
        const OpenFile file{path, O_RDONLY | O_NOFOLLOW | O_NOCTTY};
        status = file.status();
        taken.fault = distrust(status, ::geteuid());
        if (!taken.fault.empty()) return taken;
        taken.is_trusted = true;
        if (static_cast<std::size_t>(status.st_size) > largest_request) {
            taken.fault = fmt::format("it is larger than {} MB", largest_request >> 20);
            return taken;
        }
        ChangeRequest request = decode_request(file.read(largest_request));
        taken.fault = fault_of(request);
        if (request.token != token) taken.fault = "it was written under another name";
        if (taken.fault.empty() && !is_awaited(file, request, now)) {
            taken.fault = "no command on a host that shares locks with slurmctld is waiting for it";
        }
        if (taken.fault.empty()) taken.request = std::move(request);
    } catch (const std::runtime_error& failure) {
        taken.fault = failure.what();
    }
    return taken;
}

std::vector<Taken> Inbox::take(const std::string& folder, Time now) {
    std::vector<Taken> all;
    if (!may_have_news(folder)) return all;
    for (const auto [stage, token] : list()) {
        const std::string path = mail_path(folder, Stage::taken, token);
        if (stage == Stage::taken) {
            struct stat status {};
            all.push_back({.token = token,
                           .fault = "slurmctld stopped before it came to it",
                           .is_trusted = ::lstat(path.c_str(), &status) == 0 &&
                                         distrust(status, ::geteuid()).empty()});
        } else if (std::rename(mail_path(folder, stage, token).c_str(), path.c_str()) == 0) {
            all.push_back(open(token, now));
            if (all.back().request) break;
        }
    }
    // More may be waiting, however long these take.
    if (!all.empty()) version_.clear();
    return all;
}

void Inbox::close(const Taken& taken, const Answer& answer) {
    const auto remove = [&] {
        const std::string path = mail_path(folder_, Stage::taken, taken.token);
        if (std::remove(path.c_str()) != 0 && errno != ENOENT && stuck_.size() < most_stuck_files) {
            stuck_.insert(taken.token);
        }
    };
    try {
        if (taken.is_trusted)
            replace_file(mail_path(folder_, Stage::answer, taken.token), encode(answer));
    } catch (const std::system_error&) {
        remove();
        throw;
    }
    remove();
}

}  // namespace fairway::state

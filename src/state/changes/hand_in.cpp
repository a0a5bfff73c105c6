// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/changes/hand_in.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <random>
#include <system_error>
#include <utility>

#include "base/text.hpp"
#include "state/changes/change_log.hpp"
#include "state/changes/mail.hpp"
#include "state/files.hpp"
#include "state/store.hpp"

namespace fairway::state {
namespace {

using Stopwatch = std::chrono::steady_clock;

/// Holds back the signals that end a program, so that the request can be withdrawn first.
class Interruptions {
public:
    Interruptions() {
        sigemptyset(&signals_);
        for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
            struct sigaction action {};
            sigaction(signal, nullptr, &action);
            if (action.sa_handler != SIG_IGN) sigaddset(&signals_, signal);
        }
        pthread_sigmask(SIG_BLOCK, &signals_, &before_);
    }
    Interruptions(const Interruptions&) = delete;
    Interruptions& operator=(const Interruptions&) = delete;
    ~Interruptions() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

    /// Waits a moment, and says whether one came.
    [[nodiscard]] bool wait() const {
        constexpr timespec moment{.tv_sec = 0, .tv_nsec = 20'000'000};
        return sigtimedwait(&signals_, nullptr, &moment) > 0;
    }

private:
    sigset_t signals_{};
    sigset_t before_{};
};

bool is_there(const std::string& path) {
    struct stat status {};
    return ::lstat(path.c_str(), &status) == 0;
}

/// The owner of what the plugin has saved or, before it has, of the folder.
uid_t slurm_user_of(const std::string& folder) {
    struct stat status {};
    if (::stat(fmt::format("{}/{}", folder, checkpoint_name).c_str(), &status) != 0 &&
        ::stat(folder.c_str(), &status) != 0) {
        throw std::system_error{errno, std::generic_category(), folder};
    }
    return status.st_uid;
}

std::string caller_name() {
    const passwd* const entry = getpwuid(geteuid());
    const std::string name = entry != nullptr ? entry->pw_name : std::to_string(geteuid());
    const std::string_view person = text_of(std::getenv("SUDO_USER"));
    return person.empty() || person == name ? name : fmt::format("{} as {}", person, name);
}

void sign(ChangeRequest& request, Seconds patience) {
    std::random_device random;
    request.token = std::uniform_int_distribution<std::uint64_t>{1}(random);
    request.who = caller_name();
    request.expires = std::chrono::floor<Seconds>(std::chrono::system_clock::now()) + patience;
    for (std::string* const text : {&request.who, &request.reason}) {
        std::replace_if(text->begin(), text->end(), is_control, ' ');
    }
}

Answer refusal(std::string_view problem) {
    return {.problem = fmt::format("{}; nothing was changed", problem)};
}

/// One request, from its draft to its answer.
class Errand {
public:
    Errand(std::string folder, std::uint64_t token, uid_t slurm_user)
        : folder_(std::move(folder)),
          token_(token),
          slurm_user_(slurm_user),
          file_(path(Stage::draft), O_RDWR | O_CREAT | O_EXCL) {}
    Errand(const Errand&) = delete;
    Errand& operator=(const Errand&) = delete;
    ~Errand() {
        for (const Stage stage : {Stage::draft, Stage::request, Stage::answer})
            ::unlink(path(stage).c_str());
    }

    void post(std::string_view bytes) const {
        // The lock dies with this process, which tells the plugin that nobody waits any more.
        ::flock(file_.descriptor(), LOCK_EX | LOCK_NB);
        if (::fchown(file_.descriptor(), slurm_user_, static_cast<gid_t>(-1)) != 0) {
            throw std::system_error{errno, std::generic_category(), path(Stage::draft)};
        }
        file_.write(0, bytes, Sync::yes);
        rename_file(path(Stage::draft), path(Stage::request));
    }

    /// Empty once the plugin has taken it.
    [[nodiscard]] std::optional<Answer> withdraw_unless_taken(Seconds patience) const {
        const auto deadline = Stopwatch::now() + patience;
        while (is_there(path(Stage::request))) {
            const bool is_interrupted = interruptions_.wait();
            if (!is_interrupted && Stopwatch::now() < deadline) continue;
            if (::unlink(path(Stage::request).c_str()) != 0) break;
            if (is_interrupted) return refusal("interrupted");
            return refusal(fmt::format(
                "slurmctld did not take the request from {} within {} seconds; see that it is up, "
                "runs Fairway's plugin and saves its state there",
                folder_, patience.count()));
        }
        return std::nullopt;
    }

    [[nodiscard]] Answer await_answer(Seconds patience) const {
        // The plugin writes the answer before it removes the request, but NFS may show it later.
        constexpr Seconds grace{5};
        auto deadline = Stopwatch::now() + patience;
        try {
            while (Stopwatch::now() < deadline) {
                if (is_there(path(Stage::answer))) return read_answer();
                if (interruptions_.wait() || !is_there(path(Stage::taken))) {
                    deadline = std::min(deadline, Stopwatch::now() + grace);
                }
            }
            const ChangeLog log = read_change_log(folder_);
            if (const Change* const change = log.find_request(token_)) {
                return {.outcome = Outcome::done,
                        .change = *change,
                        .notes = {"slurmctld has recorded the change, but has not answered. If it "
                                  "is down, it applies the change when it starts with Fairway."}};
            }
        } catch (const std::runtime_error& failure) {
            return unanswered(fmt::format("its answer cannot be read ({})", failure.what()));
        }
        return unanswered("has not answered");
    }

private:
    [[nodiscard]] std::string path(Stage stage) const { return mail_path(folder_, stage, token_); }

    [[nodiscard]] Answer read_answer() const {
        const OpenFile file{path(Stage::answer), O_RDONLY | O_NOFOLLOW};
        const std::string doubt = distrust(file.status(), slurm_user_);
        if (!doubt.empty()) throw std::runtime_error{doubt};
        return decode_answer(file.read(std::string::npos));
    }

    [[nodiscard]] static Answer unanswered(std::string_view cause) {
        return {.outcome = Outcome::unknown,
                .problem = fmt::format("slurmctld took the request, but {}; look at its log. It is "
                                       "safe to run the command again: no change applies twice",
                                       cause)};
    }

    Interruptions interruptions_;
    std::string folder_;
    std::uint64_t token_;
    uid_t slurm_user_;
    OpenFile file_;
};

}  // namespace

Answer hand_in(const std::string& folder, ChangeRequest request, Seconds patience) {
    sign(request, patience);
    if (const std::string fault = fault_of(request); !fault.empty()) return refusal(fault);
    const std::string bytes = encode(request);
    if (bytes.size() > largest_request) {
        return refusal(fmt::format("the request is larger than {} MB; ask for fewer jobs at a time",
                                   largest_request >> 20));
    }
    try {
        const uid_t slurm_user = slurm_user_of(folder);
        if (geteuid() != 0 && geteuid() != slurm_user) {
            return refusal("only root and SlurmUser may change usage");
        }
        const Errand errand{folder, request.token, slurm_user};
        errand.post(bytes);
        if (auto withdrawn = errand.withdraw_unless_taken(patience)) return std::move(*withdrawn);
        return errand.await_answer(2 * patience);
    } catch (const std::system_error& failure) {
        const bool is_full = failure.code().value() == ENOSPC || failure.code().value() == EDQUOT;
        return refusal(fmt::format(
            "cannot leave a request in StateSaveLocation ({}); {}", failure.what(),
            is_full ? "make room there" : "run this on the controller, as root or SlurmUser"));
    }
}

}  // namespace fairway::state

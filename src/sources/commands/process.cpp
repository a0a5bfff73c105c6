// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/commands/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <thread>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "base/usage_error.hpp"
#include "model/credentials.hpp"

namespace fairway::commands {
namespace {

using Clock = std::chrono::steady_clock;

/// `scontrol show job` prints about 1,300 bytes a job.
constexpr std::size_t output_limit = 1024 * mebibyte;

Seconds time_allowed() {
    constexpr Seconds usual{45};
    const std::string_view chosen = text_of(std::getenv("FAIRWAY_TIMEOUT"));
    if (chosen.empty()) return usual;
    const auto seconds = parse_number<std::uint16_t>(chosen).value_or(0);
    if (seconds == 0) throw UsageError("FAIRWAY_TIMEOUT takes a number of seconds, 1 to 65535");
    return Seconds{seconds};
}

/// Empty if there is none. A site may have made sshare a link to Fairway.
std::string find_program(std::string_view name, const std::string& further_folders) {
    namespace fs = std::filesystem;
    const char* const chosen = std::getenv("PATH");
    const std::string path =
        (chosen != nullptr ? chosen : "/usr/bin:/bin") + (":" + further_folders);
    for (const std::string_view folder : words_of(path, ":")) {
        const fs::path file = fs::path{folder} / name;
        std::error_code ignored;
        if (fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0 &&
            !fs::equivalent(file, "/proc/self/exe", ignored) &&
            fs::canonical(file, ignored).filename() != "fairway") {
            return file;
        }
    }
    return "";
}

std::vector<std::string> environment_with(std::vector<std::string> variables) {
    // Should a wrapper lead back to Fairway, that one must not call the wrapper again.
    variables.insert(variables.end(), {"FAIRWAY_SOURCE=module", "LC_ALL=C", "TZ=UTC0"});
    std::vector<std::string> dropped{
        "SQUEUE_", "SPRIO_",      "SINFO_",      "SCONTROL_",   "SACCTMGR_",      "SACCT_",
        "SSHARE_", "SLURM_JSON=", "SLURM_YAML=", "SLURM_DEBUG", "SLURM_CLUSTERS="};
    for (const std::string& own : variables) dropped.push_back(own.substr(0, own.find('=') + 1));
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        const auto begins_it = [&](const std::string& start) {
            return variable.starts_with(start);
        };
        if (std::ranges::none_of(dropped, begins_it)) variables.emplace_back(variable);
    }
    return variables;
}

std::vector<char*> as_argv(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

struct Pipe {
    Pipe() {
        if (pipe2(ends.data(), O_CLOEXEC) != 0) {
            throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
        }
        // Best effort: a larger buffer saves wake-ups.
        fcntl(ends[0], F_SETPIPE_SZ, static_cast<int>(mebibyte));
    }
    ~Pipe() {
        close_end(0);
        close_end(1);
    }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;

    void close_end(std::size_t end) {
        if (ends.at(end) >= 0) close(ends.at(end));
        ends.at(end) = -1;
    }

    void read_some() {
        std::array<char, 65536> buffer;
        const ssize_t count = read(ends[0], buffer.data(), buffer.size());
        if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
        if (count == 0 || (count < 0 && errno != EINTR)) close_end(0);
    }

    std::array<int, 2> ends{-1, -1};
    std::string text;
};

/// It leads a process group, so that a wrapper is ended together with what it started.
class Child {
public:
    Child(const CommandLine& command, const std::string& program) : name_(command.name) {
        std::vector<std::string> words{program};
        words.insert(words.end(), command.arguments.begin(), command.arguments.end());
        std::vector<std::string> variables = environment_with(command.variables);
        const std::vector<char*> argv = as_argv(words);
        const std::vector<char*> envp = as_argv(variables);
        // If whoever started Fairway ignored it, exit statuses would be lost.
        static_cast<void>(std::signal(SIGCHLD, SIG_DFL));

        posix_spawn_file_actions_t files;
        posix_spawn_file_actions_init(&files);
        posix_spawn_file_actions_adddup2(&files, output_.ends[1], STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&files, errors_.ends[1], STDERR_FILENO);
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawnattr_t options;
        posix_spawnattr_init(&options);
        posix_spawnattr_setflags(&options, POSIX_SPAWN_SETPGROUP);
        const int failure = posix_spawn(&id_, argv[0], &files, &options, argv.data(), envp.data());
        posix_spawnattr_destroy(&options);
        posix_spawn_file_actions_destroy(&files);
        if (failure != 0) fail("cannot be started: " + std::generic_category().message(failure));
        output_.close_end(1);
        errors_.close_end(1);
    }

    ~Child() {
        if (id_ <= 0) return;
        kill(-id_, SIGKILL);
        waitpid(id_, nullptr, 0);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    std::string finish() {
        while (output_.ends[0] >= 0 || errors_.ends[0] >= 0) {
            std::array<pollfd, 2> pipes{{{output_.ends[0], POLLIN}, {errors_.ends[0], POLLIN}}};
            poll(pipes.data(), pipes.size(), milliseconds_left());
            if (pipes[0].revents != 0) output_.read_some();
            if (pipes[1].revents != 0) errors_.read_some();
            if (output_.text.size() + errors_.text.size() > output_limit) {
                fail(fmt::format("printed more than {} MB", output_limit / mebibyte));
            }
        }
        int status = 0;
        while (waitpid(id_, &status, WNOHANG) == 0 && milliseconds_left() > 0) {
            std::this_thread::sleep_for(std::chrono::microseconds{200});
        }
        id_ = 0;
        if (status != 0) explain(status);
        return std::move(output_.text);
    }

private:
    /// Throws when there are none.
    [[nodiscard]] int milliseconds_left() const {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
        if (left.count() > 0) return static_cast<int>(left.count());
        fail(fmt::format("did not finish in {} s; FAIRWAY_TIMEOUT=SECONDS allows it longer",
                         allowed_.count()));
    }

    [[noreturn]] void explain(int status) const {
        if (WIFSIGNALED(status)) {
            const int signal = WTERMSIG(status);
            fail(fmt::format("was ended by signal {}", signal),
                 signal == SIGSEGV ? CommandError::Cause::crashed : CommandError::Cause::other);
        }
        if (errors_.text.find("Access/permission denied") != std::string::npos) {
            throw CommandError(fmt::format("PrivateData refuses '{}'", name_),
                               CommandError::Cause::refused);
        }
        constexpr std::size_t longest = 300;
        const std::string_view said = trimmed(errors_.text);
        const std::string_view last = said.substr(said.rfind('\n') + 1, longest);
        throw CommandError(fmt::format("'{}' failed with status {}{}{}", name_, WEXITSTATUS(status),
                                       last.empty() ? "" : ": ", without_credentials(last)),
                           CommandError::Cause::failed);
    }

    [[noreturn]] void fail(std::string_view how,
                           CommandError::Cause cause = CommandError::Cause::other) const {
        throw CommandError(fmt::format("'{}' {}", name_, how), cause);
    }

    std::string name_;
    Seconds allowed_ = time_allowed();
    Clock::time_point deadline_ = Clock::now() + allowed_;
    Pipe output_;
    Pipe errors_;
    pid_t id_ = 0;
};

}  // namespace

std::string output_of(const CommandLine& command) {
    const std::string name = command.name.substr(0, command.name.find(' '));
    const std::string program = find_program(name, command.further_folders);
    if (program.empty()) {
        // Every report begins with scontrol, so a host without it has no Slurm.
        const char* const cure =
            name == "scontrol" ? "; to work without a cluster, give --from FILE" : "";
        throw CommandError(fmt::format("the command '{}' is not on PATH{}", name, cure));
    }
    return Child{command, program}.finish();
}

}  // namespace fairway::commands

// SPDX-License-Identifier: GPL-2.0-or-later

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>
#include <functional>
#include <future>
#include <list>
#include <thread>

#include "folder.hpp"
#include "state/changes/hand_in.hpp"
#include "state/changes/inbox.hpp"
#include "state/files.hpp"
#include "support/check.hpp"

namespace fairway::state::mail_test {

namespace fs = std::filesystem;

constexpr std::uint64_t token = 5;

ChangeRequest good_request() {
    return {.cluster = "test", .reason = "why", .asks = Undo{.number = 1}, .token = token};
}

/// What the plugin makes of a request whose command is waiting, once `spoil` has had its path.
Taken taken_after(const ChangeRequest& request,
                  const std::function<void(const std::string&)>& spoil) {
    const Folder folder;
    const std::string path = mail_path(folder.path, Stage::request, token);
    replace_file(path, encode(request));
    const OpenFile held{path, O_RDWR};
    ck_assert(flock(held.descriptor(), LOCK_EX) == 0);
    spoil(path);

    Inbox inbox;
    const std::vector<Taken> taken = inbox.take(folder.path, no_time);
    ck_assert_uint_eq(taken.size(), 1);
    inbox.close(taken[0], {});
    ck_assert(inbox.take(folder.path, no_time).empty());
    return taken[0];
}

void expect_passed_over(const Taken& taken, std::string_view fault) {
    ck_assert(!taken.request);
    test::expect_contains(taken.fault, fault);
}

SCENARIO(a_file_that_is_not_all_that_a_request_should_be_is_passed_over_once) {
    const auto check = [](std::string_view fault,
                          const std::function<void(const std::string&)>& spoil) {
        expect_passed_over(taken_after(good_request(), spoil), fault);
    };
    ck_assert(taken_after(good_request(), [](auto&) {}).request.value().reason == "why");
    check("open to others", [](auto& path) { fs::permissions(path, fs::perms{0660}); });
    check("second name", [](auto& path) { fs::create_hard_link(path, path + "2"); });
    check("no regular file", [](auto& path) {
        fs::rename(path, path + "2");
        fs::create_symlink(path + "2", path);
    });
    check("no regular file",
          [](auto& path) { ck_assert(fs::remove(path) && mkfifo(path.c_str(), 0600) == 0); });
    check("no regular file", [](auto& path) {
        ck_assert(fs::remove(path) && fs::create_directories(path + "/full"));
    });
    check("larger than", [](auto& path) { fs::resize_file(path, std::uintmax_t{1} << 36); });
    check("checksum", [](auto& path) { extend_file(path, 18, "?", Sync::no); });
    check("cut short", [](auto& path) { fs::resize_file(path, 0); });
    check("no command", [](auto& path) { replace_file(path, encode(good_request())); });
}

SCENARIO(only_root_and_slurm_user_are_trusted) {
    struct stat status {};
    status.st_mode = S_IFREG | 0600;
    status.st_nlink = 1;
    ck_assert(distrust(status, 64).empty());
    status.st_uid = 64;
    ck_assert(distrust(status, 64).empty());
    test::expect_contains(distrust(status, 65), "user 64");
}

SCENARIO(a_request_with_an_impossible_value_is_passed_over) {
    const auto check = [](std::string_view fault,
                          const std::function<void(ChangeRequest&)>& spoil) {
        ChangeRequest request = good_request();
        spoil(request);
        expect_passed_over(taken_after(request, [](auto&) {}), fault);
    };
    const EndedRun free_lunch{
        .job = 9, .start = from_epoch(1), .end = from_epoch(2), .payer = {.rate = -1}};
    check("another name", [](auto& it) { ++it.token; });
    check("one line", [](auto& it) { it.reason = "two\nlines"; });
    check("100%", [](auto& it) { it.asks = Refund{.fraction = NAN}; });
    check("job 9", [&](auto& it) { it.asks = Refund{.runs = {free_lunch}}; });
    check("shape", [](auto& it) { it.asks = Recount{.usage = {{{}, {7}, {1}}, {}}}; });
    check("not a number", [](auto& it) {
        it.asks = Recount{.usage = {{{}, {7}, {1, HUGE_VAL}}, {}}};
    });
}

SCENARIO(a_request_that_is_not_taken_in_time_leaves_nothing_behind) {
    const Folder folder;
    const Answer answer = hand_in(folder.path, good_request(), Seconds{0});
    ck_assert(answer.outcome == Outcome::refused && fs::is_empty(folder.path));
}

SCENARIO(commands_at_once_each_get_their_own_answer) {
    const Folder folder;
    std::list<std::future<bool>> commands;
    for (std::uint32_t number = 1; number <= 4; ++number) {
        commands.push_back(std::async(std::launch::async, [&, number] {
            return hand_in(folder.path, {.asks = Undo{.number = number}}).change.undoes == number;
        }));
    }
    Inbox inbox;
    for (std::size_t answered = 0; answered < commands.size(); std::this_thread::yield()) {
        for (const Taken& taken : inbox.take(folder.path, no_time)) {
            const std::uint32_t number = std::get<Undo>(taken.request.value().asks).number;
            inbox.close(taken, {.outcome = Outcome::done, .change = {.undoes = number}});
            ++answered;
        }
    }
    for (auto& command : commands) ck_assert(command.get());
    ck_assert(fs::is_empty(folder.path));
}

}  // namespace fairway::state::mail_test

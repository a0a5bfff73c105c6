// SPDX-License-Identifier: GPL-2.0-or-later

#include "state/store.hpp"

#include <filesystem>

#include "folder.hpp"
#include "state/codec.hpp"
#include "support/check.hpp"

namespace fairway::state::store_test {

namespace fs = std::filesystem;

std::string ended(std::uint32_t job) {
    return encode(Stretch{.mark = {.job = job}});
}

SCENARIO(a_checkpoint_covers_the_records_before_it_and_not_those_after) {
    const Folder folder;
    Store store{folder.path};
    store.save(Checkpoint{.policy = {.usage = "1"}});
    store.note(ended(1));
    store.flush();
    store.note(ended(2));
    store.save(Checkpoint{.policy = {.usage = "2"}});
    store.note(ended(3));
    store.flush();

    const Found found = Store{folder.path}.read();
    ck_assert(found.problems.empty() && found.checkpoint.value().policy.usage == "2");
    ck_assert(found.journal.size() == 1 && std::get<Stretch>(found.journal[0]).mark.job == 3);
}

SCENARIO(records_that_could_not_be_written_go_out_with_the_next_try) {
    const Folder folder;
    const Folder elsewhere;
    Store store{folder.path};
    store.save(Checkpoint{});
    store.note(ended(1));
    fs::rename(folder.path, elsewhere.path);
    test::expect_contains(test::failure_of([&] { store.flush(); }), "priority_fairway_journal");
    fs::rename(elsewhere.path, folder.path);
    store.note(ended(2));
    store.flush();
    ck_assert_uint_eq(Store{folder.path}.read().journal.size(), 2);
}

SCENARIO(a_damaged_checkpoint_is_reported_and_kept) {
    const Folder folder;
    Store{folder.path}.save(Checkpoint{});
    const std::string path = folder.path + "/priority_fairway_checkpoint";
    fs::resize_file(path, 40);

    const Found found = Store{folder.path}.read();
    ck_assert(!found.checkpoint && fs::file_size(path + ".damaged") == 40);
    test::expect_contains(found.problems.at(0), "checksum");
}

}  // namespace fairway::state::store_test

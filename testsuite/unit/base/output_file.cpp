// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/output_file.hpp"

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/text_file.hpp"
#include "support/check.hpp"

namespace fairway::test {
namespace {

SCENARIO(a_durable_file_is_private_and_spares_what_a_stale_draft_links_to) {
    namespace fs = std::filesystem;
    std::string folder = fs::temp_directory_path() / "fairway.XXXXXX";
    ck_assert(mkdtemp(folder.data()) != nullptr);
    const std::string path = folder + "/state";
    write_file(path, "old");
    fs::permissions(path, fs::perms::all);
    fs::create_hard_link(path, path + ".old");
    fs::create_hard_link(path, path + ".new");

    write_file(path, "new", {.replace_special = true, .mode = 0600, .durable = true});
    expect_text(read_bytes(path, 3), "new");
    expect_text(read_bytes(path + ".old", 3), "old");
    ck_assert(!fs::exists(path + ".new"));
    ck_assert(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    fs::remove_all(folder);
}

}  // namespace
}  // namespace fairway::test

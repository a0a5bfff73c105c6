// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/import/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "config/text_file.hpp"
#include "formats/import/import_files.hpp"

namespace fairway::cli {
namespace {

struct ImportedFile {
    std::filesystem::path path;
    std::string text;
    mode_t mode = 0666;
};

bool would_lose_contents(const ImportedFile& file) {
    const auto status = std::filesystem::symlink_status(file.path);
    if (!exists(status)) return false;
    return !is_regular_file(status) || file_size(file.path) != file.text.size() ||
           read_bytes(file.path, file.text.size()) != file.text;
}

/// By way of a second name, so that a full disk leaves the old file whole.
void replace_imported_file(const ImportedFile& file) {
    const std::string draft = fmt::format("{}.{}.new", file.path.string(), getpid());
    const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file.mode);
    int failure = descriptor < 0 ? errno : 0;
    for (std::string_view rest = file.text; failure == 0 && !rest.empty();) {
        const ssize_t count = write(descriptor, rest.data(), rest.size());
        if (count < 0) failure = errno;
        if (count > 0) rest.remove_prefix(static_cast<std::size_t>(count));
    }
    if (descriptor >= 0 && close(descriptor) != 0 && failure == 0) failure = errno;
    if (failure == 0 && rename(draft.c_str(), file.path.c_str()) != 0) failure = errno;
    if (failure == 0) return;
    if (descriptor >= 0) unlink(draft.c_str());
    throw std::system_error(failure, std::generic_category(), "cannot write " + file.path.string());
}

}  // namespace

std::vector<std::string> write_import(const Import& import, const std::string& folder,
                                      bool replace) {
    const std::filesystem::path root{folder};
    std::error_code failure;
    create_directories(root, failure);
    if (failure) throw std::system_error(failure, "cannot make the folder " + folder);

    const std::array files{
        ImportedFile{root / "fairway.conf", policy_file_text(import)},
        ImportedFile{root / "slurm.conf.inc", slurm_include_text(import)},
        ImportedFile{root / "accounts.sh", accounts_script_text(import), 0777},
    };
    for (const ImportedFile& file : files) {
        if (replace || !would_lose_contents(file)) continue;
        throw std::runtime_error(fmt::format(
            "{} exists, so nothing was written; choose another --out, or add --force to replace it",
            file.path.string()));
    }
    std::vector<std::string> paths;
    for (const ImportedFile& file : files) {
        replace_imported_file(file);
        paths.push_back(file.path);
    }
    return paths;
}

}  // namespace fairway::cli

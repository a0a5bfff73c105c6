// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "base/input_error.hpp"

namespace fairway {
namespace {

struct CloseUnlessStandardInput {
    void operator()(std::FILE* stream) const {
        if (stream != stdin) static_cast<void>(std::fclose(stream));
    }
};

std::string with_plain_spacing(std::string_view text) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 7> replacements{{
        {"\r\n", "\n"},
        {"\r", "\n"},
        {"\u00a0", " "},
        {"\u2007", " "},
        {"\u202f", " "},
        {"\u200b", ""},
        {"\ufeff", ""},
    }};
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const auto* const special = std::find_if(text.begin(), text.end(), [](char byte) {
            return byte == '\r' || static_cast<unsigned char>(byte) >= 0xc2;
        });
        result.append(text.begin(), special);
        text = {special, text.end()};
        const auto* const match =
            std::find_if(replacements.begin(), replacements.end(),
                         [&](const auto& entry) { return text.starts_with(entry.first); });
        const auto [found, plain] =
            match == replacements.end() ? std::pair{text.substr(0, 1), text.substr(0, 1)} : *match;
        result += plain;
        text.remove_prefix(found.size());
    }
    return result;
}

using Stream = std::unique_ptr<std::FILE, CloseUnlessStandardInput>;

InputError unreadable(const std::string& path) {
    const std::string cause = std::generic_category().message(errno);
    return {input_name(path), 0, "cannot read it: " + cause};
}

std::string read_stream(const Stream& stream, const std::string& path, std::size_t size_limit) {
    if (!stream) throw unreadable(path);
    const auto too_large = [&] {
        const std::string limit = size_limit >= mebibyte
                                      ? std::to_string(size_limit / mebibyte) + " MiB"
                                      : std::to_string(size_limit) + " bytes";
        return InputError(input_name(path), 0,
                          "larger than the limit of " + limit + "; is it the right file?");
    };
    std::string bytes;
    struct stat status {};
    if (fstat(fileno(stream.get()), &status) == 0 && S_ISREG(status.st_mode)) {
        if (std::cmp_greater(status.st_size, size_limit)) throw too_large();
        bytes.reserve(static_cast<std::size_t>(status.st_size));
    }
    std::array<char, 16384> block{};
    std::size_t count = 0;
    do {
        count = std::fread(block.data(), 1, block.size(), stream.get());
        if (count > size_limit - bytes.size()) throw too_large();
        bytes.append(block.data(), count);
    } while (count == block.size());
    if (std::ferror(stream.get()) != 0) throw unreadable(path);
    return bytes;
}

}  // namespace

std::string input_name(const std::string& path) {
    return path == "-" ? "standard input" : path;
}

std::string read_bytes(const std::string& path, std::size_t size_limit) {
    return read_stream(Stream{path == "-" ? stdin : std::fopen(path.c_str(), "rbe")}, path,
                       size_limit);
}

std::string clean_text(std::string_view bytes, const std::string& file) {
    std::string text = with_plain_spacing(bytes);
    if (const auto zero = text.find('\0'); zero != std::string::npos) {
        const auto lines = std::count(text.data(), text.data() + zero, '\n');
        throw InputError(file, static_cast<std::size_t>(lines) + 1,
                         "a NUL byte, so this is not UTF-8 text; unpack it, or if it is UTF-16 "
                         "convert it with 'iconv -f UTF-16 -t UTF-8'");
    }
    return text;
}

std::string read_text_file(const std::string& path, std::size_t size_limit) {
    return clean_text(read_bytes(path, size_limit), input_name(path));
}

std::optional<std::string> read_regular_file(const std::string& path, std::size_t size_limit) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) throw unreadable(path);
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    // By now a pipe may have taken its place.
    const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) throw unreadable(path);
    const Stream stream{fdopen(descriptor, "rb")};
    if (!stream) close(descriptor);
    return clean_text(read_stream(stream, path, size_limit), path);
}

}  // namespace fairway

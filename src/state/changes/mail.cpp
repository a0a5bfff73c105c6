// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/changes/mail.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "state/changes/change_fields.hpp"

namespace fairway::state {
namespace {

constexpr std::string_view request_magic = "FAIRWAYQ";
constexpr std::string_view answer_magic = "FAIRWAYA";
constexpr std::array<std::string_view, 4> stage_names{"draft", "request", "taken", "answer"};
constexpr std::size_t token_digits = 16;

std::string mail_name(Stage stage, std::uint64_t token) {
    return fmt::format("priority_fairway_{}_{:016x}", stage_names[static_cast<std::size_t>(stage)],
                       token);
}

template <typename Value>
Value decode_mail(std::string_view bytes, std::string_view magic, std::string_view kind) {
    Reader reader = unsealed(bytes, magic, kind);
    auto value = reader.next<Value>();
    if (reader.left() > 0) throw Damaged{"it goes on past its end"};
    return value;
}

}  // namespace

std::string mail_path(const std::string& folder, Stage stage, std::uint64_t token) {
    return folder + '/' + mail_name(stage, token);
}

std::optional<MailName> parse_mail_name(std::string_view name) {
    if (!name.starts_with("priority_fairway_")) return std::nullopt;
    std::uint64_t token = 0;
    const char* const end = name.data() + name.size();
    std::from_chars(end - token_digits, end, token, 16);
    for (const Stage stage : {Stage::draft, Stage::request, Stage::taken, Stage::answer}) {
        if (token != 0 && name == mail_name(stage, token)) return MailName{stage, token};
    }
    return std::nullopt;
}

std::string distrust(const struct stat& status, uid_t slurm_user) {
    if (!S_ISREG(status.st_mode)) return "it is no regular file";
    if (status.st_uid != 0 && status.st_uid != slurm_user) {
        return fmt::format("it belongs to user {}, who is neither root nor SlurmUser",
                           status.st_uid);
    }
    if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0) return "it is open to others than its owner";
    return status.st_nlink == 1 ? "" : "it has a second name";
}

std::string encode(const ChangeRequest& request) {
    return sealed_file(request_magic, request);
}

std::string encode(const Answer& answer) {
    return sealed_file(answer_magic, answer);
}

ChangeRequest decode_request(std::string_view bytes) {
    return decode_mail<ChangeRequest>(bytes, request_magic, "a request");
}

Answer decode_answer(std::string_view bytes) {
    return decode_mail<Answer>(bytes, answer_magic, "an answer");
}

}  // namespace fairway::state

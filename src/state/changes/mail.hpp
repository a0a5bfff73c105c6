// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The files in which a request and its answer travel. Each is named by its stage and the request's
// token. The plugin takes a request by renaming it, and its command withdraws it by removing it,
// so just one of them succeeds.

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "state/changes/request.hpp"

namespace fairway::state {

enum class Stage : std::uint8_t { draft, request, taken, answer };

[[nodiscard]] std::string mail_path(const std::string& folder, Stage stage, std::uint64_t token);

struct MailName {
    Stage stage = Stage::draft;
    std::uint64_t token = 0;
};
/// Empty for any other file's name.
[[nodiscard]] std::optional<MailName> parse_mail_name(std::string_view name);

/// Why somebody other than root and `slurm_user` may have written a file; empty if nobody has.
[[nodiscard]] std::string distrust(const struct stat& status, uid_t slurm_user);

[[nodiscard]] std::string encode(const ChangeRequest& request);
[[nodiscard]] std::string encode(const Answer& answer);
/// Both throw `Damaged`.
[[nodiscard]] ChangeRequest decode_request(std::string_view bytes);
[[nodiscard]] Answer decode_answer(std::string_view bytes);

}  // namespace fairway::state

// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/resources/job_shape.hpp"

#include <algorithm>

#include "base/size.hpp"
#include "base/text.hpp"

namespace fairway {

std::vector<GresRequest> parse_gres_requests(std::string_view list, GresPer per) {
    std::string text = lower_case(list);
    std::ranges::replace(text, '=', ':');
    std::vector<GresRequest> requests;
    for (std::string_view entry : split(text, ',')) {
        if (entry.starts_with("gres:") || entry.starts_with("gres/")) entry.remove_prefix(5);
        if (entry.empty() || entry == "none") continue;
        std::vector<std::string_view> fields = split(entry, ':');
        GresRequest request{.name = std::string{fields.front()}, .per = per};
        // A type may begin with digits too, as 2080ti and 1g.5gb do.
        const auto count = parse_size(fields.back(), SizeUnit::one);
        if (fields.size() > 1 && count) {
            request.count = *count;
            fields.pop_back();
        }
        if (fields.size() > 1) request.type = fields[1];
        if (request.count > 0) requests.push_back(std::move(request));
    }
    return requests;
}

}  // namespace fairway

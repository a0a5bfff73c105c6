// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/import/import.hpp"

#include <algorithm>

#include "config/assignments.hpp"
#include "model/credentials.hpp"

namespace fairway {

ImportReport::Id ImportReport::list(ImportedSetting setting) {
    settings.push_back(std::move(setting));
    return settings.size();
}

void ImportReport::settle(Id id, Fate fate, std::string note) {
    settings[id - 1].fate = fate;
    settings[id - 1].note = std::move(note);
}

void ImportReport::carry_over(Id id, const std::string& result, std::string_view remark) {
    if (remark.empty()) return settle(id, Fate::mapped, result);
    settle(id, Fate::approximated, result + "; " + std::string{remark});
}

void ImportReport::put(Id id, Record& line, std::string key, std::string value,
                       std::string_view remark) {
    carry_over(id, key + '=' + written_value(value), remark);
    line.push_back({std::move(key), std::move(value), id});
}

void ImportReport::warn(std::string warning, Id id, std::string text) {
    const ImportedSetting& place = setting(std::max<Id>(id, 1));
    warnings.push_back({std::move(warning), place.file, id == 0 ? 0 : place.line, std::move(text)});
}

void Import::set_in_slurm(std::string key, std::string value, std::string comment, bool suggested) {
    slurm.push_back({{{std::move(key), std::move(value)}}, std::move(comment), suggested});
}

void Import::add_commands(std::vector<AccountCommand> commands, std::string comment) {
    if (commands.empty()) return;
    commands.front().comment = std::move(comment);
    accounts.insert(accounts.end(), commands.begin(), commands.end());
}

PolicyTables Import::tables(std::string file) const {
    PolicyTables result{std::move(file), {}};
    for (const ConfLine& line : policy) {
        if (!line.assignments.empty()) result.records.push_back(line.assignments);
    }
    return result;
}

void drop_credentials(Import& import) {
    for (ImportedSetting& setting : import.settings) {
        if (setting.is_carried_over() || setting.value.empty()) continue;
        // In USERCFG[passos] MAXPE, what stands in brackets is someone's name.
        const std::string& name = setting.name;
        const std::string key =
            name.substr(0, name.find('[')) + name.substr(std::min(name.find(']'), name.size()));
        setting.value = without_credentials(key, setting.value);
    }
}

bool is_slurm_name(std::string_view name) {
    constexpr std::size_t longest = 200;
    constexpr std::string_view allowed =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@-";
    return !name.empty() && name.size() <= longest && !name.starts_with('-') &&
           name.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/codec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "state/fields.hpp"
#include "state/format_1.hpp"

namespace fairway::state {
namespace {

constexpr std::string_view checkpoint_magic = "FAIRWAYC";
constexpr std::string_view journal_magic = "FAIRWAYJ";
constexpr std::size_t checksum_size = sizeof(std::uint64_t);

enum class RecordKind : std::uint8_t { cycle = 1, stretch = 2, heartbeat = 3 };

void read_journal_record(Reader& reader, const Checkpoint& checkpoint, Journal& journal) {
    Reader record = next_frame(reader);
    const bool is_old = checkpoint.format == 1;
    const auto kind = record.next<RecordKind>();
    if (kind == RecordKind::heartbeat && !is_old) {
        journal.emplace_back(record.next<Heartbeat>());
    } else if (kind == RecordKind::cycle) {
        journal.emplace_back(is_old ? format_1::read_cycle(record) : record.next<CycleRecord>());
    } else {
        journal.emplace_back(is_old ? format_1::read_stretch(record, checkpoint)
                                    : record.next<Stretch>());
    }
}

}  // namespace

std::uint64_t checksum(std::string_view bytes) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return hash;
}

Reader next_frame(Reader& reader) {
    const std::string_view body = reader.take(reader.next<std::uint32_t>());
    if (reader.next<std::uint64_t>() != checksum(body)) throw Damaged{"a checksum is wrong"};
    return Reader{body, reader.format()};
}

std::string file_header(std::string_view magic) {
    return std::string{magic} + bytes_of(format_version);
}

Reader after_header(std::string_view bytes, std::string_view magic, std::string_view kind) {
    Reader reader{bytes};
    if (reader.take(magic.size()) != magic) throw Damaged{fmt::format("it is not {}", kind)};
    const auto version = reader.next<std::uint32_t>();
    if (version < 1 || version > format_version) {
        throw Damaged{fmt::format("it has format {}, and this release reads 1 to {}", version,
                                  format_version)};
    }
    return Reader{reader.take(reader.left()), version};
}

Reader unsealed(std::string_view bytes, std::string_view magic, std::string_view kind) {
    Reader reader = after_header(bytes, magic, kind);
    const std::string_view body = reader.take(reader.left() - checksum_size);
    if (reader.next<std::uint64_t>() != checksum(bytes.substr(0, bytes.size() - checksum_size))) {
        throw Damaged{"its checksum is wrong"};
    }
    return Reader{body, reader.format()};
}

std::string encode(const Checkpoint& checkpoint) {
    return sealed_file(checkpoint_magic, checkpoint);
}

Checkpoint decode_checkpoint(std::string_view bytes) {
    Reader reader = unsealed(bytes, checkpoint_magic, "a checkpoint");
    auto checkpoint =
        reader.format() == 1 ? format_1::read_checkpoint(reader) : reader.next<Checkpoint>();
    checkpoint.format = reader.format();
    for (const UsageTable* table : {&checkpoint.usage.associations, &checkpoint.usage.qos}) {
        if (table->values.size() != table->ids.size() * table->columns()) {
            throw Damaged{"a table has the wrong size"};
        }
    }
    return checkpoint;
}

std::string journal_header(std::string_view checkpoint) {
    std::string header{journal_magic};
    header += checkpoint.substr(checkpoint_magic.size(), sizeof format_version);
    header += checkpoint.substr(checkpoint.size() - checksum_size);
    return header;
}

std::string encode(const CycleRecord& cycle) {
    return framed(RecordKind::cycle, cycle);
}

std::string encode(const Stretch& stretch) {
    return framed(RecordKind::stretch, stretch);
}

std::string encode(const Heartbeat& heartbeat) {
    return framed(RecordKind::heartbeat, heartbeat);
}

std::optional<DecodedJournal> decode_journal(std::string_view bytes, std::string_view checkpoint,
                                             const Checkpoint& decoded) {
    const std::string header = journal_header(checkpoint);
    if (!bytes.starts_with(header)) return std::nullopt;
    Reader reader{bytes.substr(header.size()), decoded.format};
    DecodedJournal result{.unread = reader.left()};
    try {
        for (; result.unread > 0; result.unread = reader.left()) {
            read_journal_record(reader, decoded, result.journal);
        }
    } catch (const Damaged&) {
        return result;
    }
    return result;
}

std::string encode(const DecayStamp& stamp) {
    return bytes_of(stamp);
}

std::optional<DecayStamp> decode_decay_stamp(std::string_view bytes) {
    if (bytes.size() < 2 * sizeof(std::uint64_t)) return std::nullopt;
    return Reader{bytes}.next<DecayStamp>();
}

std::string encode_usage_file(const UsageTable& table, std::uint16_t protocol, Time written) {
    Writer writer;
    writer(protocol, written);
    for (std::size_t row = 0; row < table.ids.size(); ++row) {
        const double* const values = &table.values[row * table.columns()];
        std::string tres;
        for (std::size_t at = 0; at < table.tres_ids.size(); ++at) {
            const double usage = values[UsageTable::columns_before_tres + at];
            if (usage == 0) continue;
            tres += fmt::format("{}{}={:f}", tres.empty() ? "" : ",", table.tres_ids[at], usage);
        }
        // Slurm's strings count their NUL.
        writer(table.ids[row], fmt::format("{:f}", values[0]) + '\0', tres + '\0',
               static_cast<std::uint32_t>(std::clamp(values[1], 0.0, double{UINT32_MAX})));
    }
    return writer.take();
}

UsageFile identify_usage_file(std::string_view bytes) {
    Reader reader{bytes};
    UsageFile file;
    try {
        static_cast<void>(reader.next<std::uint16_t>());  // The protocol's version.
        file = {.written = reader.next<Time>(), .checksum = checksum(bytes)};
        for (; reader.left() > 0; ++file.rows) {
            std::uint32_t id = 0;
            std::string usage;
            std::string tres;
            std::uint32_t wall = 0;
            reader(id, usage, tres, wall);
            Usage amount = 0;
            std::from_chars(usage.data(), usage.data() + usage.size(), amount);
            file.total += amount;
        }
    } catch (const Damaged&) {
        return file;
    }
    return file;
}

}  // namespace fairway::state

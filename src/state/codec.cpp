// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/codec.hpp"

#include <charconv>

#include "state/fields.hpp"
#include "state/format_1.hpp"

namespace fairway::state {
namespace {

constexpr std::string_view checkpoint_magic = "FAIRWAYC";
constexpr std::string_view journal_magic = "FAIRWAYJ";
constexpr std::size_t checksum_size = sizeof(std::uint64_t);

enum class RecordKind : std::uint8_t { cycle = 1, stretch = 2, heartbeat = 3 };

template <typename... Values>
std::string bytes_of(const Values&... values) {
    Writer writer;
    writer(values...);
    return writer.take();
}

template <typename Value>
std::string journal_record(RecordKind kind, const Value& value) {
    const std::string body = bytes_of(kind, value);
    return bytes_of(body, checksum(body));
}

void read_journal_record(Reader& reader, const Checkpoint& checkpoint, Journal& journal) {
    const std::string_view body = reader.take(reader.next<std::uint32_t>());
    if (reader.next<std::uint64_t>() != checksum(body)) throw Damaged{"a checksum is wrong"};
    Reader record{body};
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

std::string encode(const Checkpoint& checkpoint) {
    std::string bytes = bytes_of(format_version, checkpoint);
    bytes.insert(0, checkpoint_magic);
    bytes += bytes_of(checksum(bytes));
    return bytes;
}

Checkpoint decode_checkpoint(std::string_view bytes) {
    Reader reader{bytes};
    if (reader.take(checkpoint_magic.size()) != checkpoint_magic) {
        throw Damaged{"it is not a checkpoint"};
    }
    const auto version = reader.next<std::uint32_t>();
    if (version < 1 || version > format_version) {
        throw Damaged{"it has format " + std::to_string(version) +
                      ", and this release reads 1 to " + std::to_string(format_version)};
    }
    const std::size_t body_size = bytes.size() - checksum_size;
    if (Reader{bytes.substr(body_size)}.next<std::uint64_t>() !=
        checksum(bytes.substr(0, body_size))) {
        throw Damaged{"its checksum is wrong"};
    }
    auto checkpoint = version == 1 ? format_1::read_checkpoint(reader) : reader.next<Checkpoint>();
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
    return journal_record(RecordKind::cycle, cycle);
}

std::string encode(const Stretch& stretch) {
    return journal_record(RecordKind::stretch, stretch);
}

std::string encode(const Heartbeat& heartbeat) {
    return journal_record(RecordKind::heartbeat, heartbeat);
}

std::optional<DecodedJournal> decode_journal(std::string_view bytes, std::string_view checkpoint,
                                             const Checkpoint& decoded) {
    const std::string header = journal_header(checkpoint);
    if (!bytes.starts_with(header)) return std::nullopt;
    Reader reader{bytes.substr(header.size())};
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

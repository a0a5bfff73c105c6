// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/codec.hpp"

#include "state/bytes.hpp"

namespace fairway::state {

// The order of these lists is the file format: to change one, raise `format_version` and keep
// reading the old.

template <typename Value, typename Plain>
concept Either = std::same_as<std::remove_const_t<Value>, Plain>;

void fields(auto& archive, Either<Payer> auto& it) {
    archive(it.association, it.qos, it.partition_qos, it.user_id, it.group_id, it.cpus, it.nodes,
            it.memory_mb, it.disk_mb, it.rate, it.usage_factor, it.partition);
}
void fields(auto& archive, Either<Mark> auto& it) {
    archive(it.job, it.start, it.charged_until);
}
void fields(auto& archive, Either<Stretch> auto& it) {
    archive(it.mark, it.payer, it.tres, it.total);
}
void fields(auto& archive, Either<DecayStamp> auto& it) {
    archive(it.last_ran, it.last_reset);
}
void fields(auto& archive, Either<UsageFile> auto& it) {
    archive(it.written, it.checksum);
}
void fields(auto& archive, Either<Tick> auto& it) {
    archive(it.stamp, it.previous_stamp, it.usage_file, it.previous_total, it.total);
}
void fields(auto& archive, Either<UsageTable> auto& it) {
    archive(it.ids, it.values);
}
void fields(auto& archive, Either<GoodPolicy> auto& it) {
    archive(it.name, it.tables, it.usage);
}
void fields(auto& archive, Either<Checkpoint> auto& it) {
    archive(it.tick, it.at_shutdown, it.tres_ids, it.associations, it.qos, it.marks, it.policy);
}

namespace {

constexpr std::string_view checkpoint_magic = "FAIRWAYC";
constexpr std::string_view journal_magic = "FAIRWAYJ";
constexpr std::size_t checksum_size = sizeof(std::uint64_t);

enum class RecordKind : std::uint8_t { tick = 1, stretch = 2 };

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

void read_journal_record(Reader& reader, Journal& journal) {
    const std::string_view body = reader.take(reader.next<std::uint32_t>());
    if (reader.next<std::uint64_t>() != checksum(body)) throw Damaged{"a checksum is wrong"};
    Reader record{body};
    if (record.next<RecordKind>() == RecordKind::tick) {
        journal.last_tick = record.next<Tick>();
    } else {
        journal.stretches.push_back(record.next<Stretch>());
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
    if (const auto version = reader.next<std::uint32_t>(); version != format_version) {
        throw Damaged{"it has format " + std::to_string(version) + ", and this release reads " +
                      std::to_string(format_version)};
    }
    const std::size_t body_size = bytes.size() - checksum_size;
    if (Reader{bytes.substr(body_size)}.next<std::uint64_t>() !=
        checksum(bytes.substr(0, body_size))) {
        throw Damaged{"its checksum is wrong"};
    }
    auto checkpoint = reader.next<Checkpoint>();
    const std::size_t columns = columns_before_tres + checkpoint.tres_ids.size();
    for (const UsageTable* table : {&checkpoint.associations, &checkpoint.qos}) {
        if (table->values.size() != table->ids.size() * columns) {
            throw Damaged{"a table has the wrong size"};
        }
    }
    return checkpoint;
}

std::string journal_header(std::string_view checkpoint) {
    std::string header{journal_magic};
    header += bytes_of(format_version);
    header += checkpoint.substr(checkpoint.size() - checksum_size);
    return header;
}

std::string encode(const Tick& tick) {
    return journal_record(RecordKind::tick, tick);
}

std::string encode(const Stretch& stretch) {
    return journal_record(RecordKind::stretch, stretch);
}

std::optional<DecodedJournal> decode_journal(std::string_view bytes, std::string_view checkpoint) {
    const std::string header = journal_header(checkpoint);
    if (!bytes.starts_with(header)) return std::nullopt;
    Reader reader{bytes.substr(header.size())};
    DecodedJournal result{.unread = reader.left()};
    try {
        for (; result.unread > 0; result.unread = reader.left()) {
            read_journal_record(reader, result.journal);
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
    // A 16-bit protocol version, then the time.
    if (bytes.size() < sizeof(std::uint16_t) + sizeof(std::uint64_t)) return {};
    return {Reader{bytes.substr(sizeof(std::uint16_t))}.next<Time>(), checksum(bytes)};
}

}  // namespace fairway::state

// SPDX-License-Identifier: GPL-2.0-or-later

#include "state/codec.hpp"

#include <fmt/format.h>

#include "support/property.hpp"

namespace fairway::state::codec_test {

std::string from_hex(std::string_view text) {
    std::string digits;
    for (const char digit : text) {
        if (digit != ' ') digits += digit;
    }
    std::string bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
    }
    return bytes;
}

std::string sealed(const std::string& bytes) {
    return bytes + from_hex(fmt::format("{:016x}", checksum(bytes)));
}

// Format 1, spelt out. Every later release must go on reading these bytes.

std::string format_1_tick() {
    return from_hex(
        "0000000070000010 0000000070000000"    // stamp: last cycle, last reset
        "000000007000000f 0000000070000000"    // the stamp before it
        "0000000070000008 0123456789abcdef"    // assoc_usage: written, checksum
        "4059000000000000 4069000000000000");  // totals: 100, 200
}

std::string format_1_checkpoint() {
    return sealed("FAIRWAYC" + from_hex("00000001") + format_1_tick() +
                  from_hex("01"                                   // at shutdown
                           "00000001 000003e9"                    // TRES 1001
                           "00000001 00000007 00000003"           // association 7:
                           "4069000000000000 4024000000000000"    // usage 200, wall 10,
                           "4034000000000000"                     // TRES 20
                           "00000000 00000000"                    // no QOS
                           "00000001 0000002a"                    // job 42
                           "0000000070000001 0000000070000010"    // start, charged until
                           "02 00000003 413d31 00000002 7731"));  // maui, "A=1", "w1"
}

std::string format_1_stretch() {
    const std::string body = from_hex(
        "02 0000002a 0000000070000001 0000000070000020"  // job 42's mark
        "00000007 00000001 00000002 000003e8 00000064"   // association, QOS twice, user, group
        "00000004 00000001"                              // CPUs, nodes
        "0000000000000800 0000000000000000"              // memory, disk
        "4010000000000000 4000000000000000"              // rate 4, UsageFactor 2
        "00000003 677075"                                // partition "gpu"
        "00000001 0000000000000003"                      // 3 of the one TRES
        "4074800000000000");                             // total 328
    return from_hex(fmt::format("{:08x}", body.size())) + sealed(body);
}

SCENARIO(the_checksum_gives_the_published_values_of_fnv_1a) {
    ck_assert(checksum("") == 0xcbf29ce484222325);
    ck_assert(checksum("a") == 0xaf63dc4c8601ec8c);
    ck_assert(checksum("foobar") == 0x85944171f73967e8);
}

SCENARIO(a_checkpoint_of_format_1_opens_whole) {
    const Checkpoint read = decode_checkpoint(format_1_checkpoint());
    ck_assert(read.tick.stamp == (DecayStamp{from_epoch(0x70000010), from_epoch(0x70000000)}));
    ck_assert(read.tick.previous_stamp.last_ran == from_epoch(0x7000000f));
    ck_assert(read.tick.usage_file == (UsageFile{from_epoch(0x70000008), 0x0123456789abcdef}));
    ck_assert(read.tick.previous_total == 100 && read.tick.total == 200 && read.at_shutdown);
    ck_assert(read.tres_ids == std::vector<std::uint32_t>{1001});
    ck_assert(read.associations.ids == std::vector<std::uint32_t>{7});
    ck_assert(read.associations.values == (std::vector<double>{200, 10, 20}));
    ck_assert(read.qos.ids.empty() && read.marks.size() == 1 && read.marks[0].job == 42);
    ck_assert(read.marks[0].charged_until - read.marks[0].start == Seconds{15});
    ck_assert(read.policy.name == PolicyName::maui);
    ck_assert(read.policy.tables == "A=1" && read.policy.usage == "w1");
    ck_assert(encode(read) == format_1_checkpoint());
}

SCENARIO(a_journal_of_format_1_opens_whole) {
    const std::string checkpoint = format_1_checkpoint();
    const std::string bytes = "FAIRWAYJ" + from_hex("00000001") +
                              checkpoint.substr(checkpoint.size() - 8) + format_1_stretch() +
                              from_hex("00000041") + sealed(from_hex("01") + format_1_tick());
    const DecodedJournal read = decode_journal(bytes, checkpoint).value();
    ck_assert(read.unread == 0 && read.journal.last_tick.value().total == 200);
    const Stretch& stretch = read.journal.stretches.at(0);
    ck_assert(stretch.payer == (Payer{7, 1, 2, 1000, 100, 4, 1, 2048, 0, 4, 2, "gpu"}));
    ck_assert(stretch.tres == std::vector<std::uint64_t>{3} && stretch.total == 328);
    ck_assert(encode(stretch) == format_1_stretch());
}

SCENARIO(a_checkpoint_cut_or_altered_at_any_byte_is_refused) {
    const std::string good = format_1_checkpoint();
    for (std::size_t at = 0; at < good.size(); ++at) {
        test::failure_of([&] { return decode_checkpoint(good.substr(0, at)); });
        std::string altered = good;
        altered[at] ^= 0x10;
        test::failure_of([&] { return decode_checkpoint(altered); });
    }
}

SCENARIO(a_checkpoint_of_a_later_format_is_named_as_such) {
    std::string later = format_1_checkpoint();
    later[11] = 9;
    test::expect_contains(test::failure_of([&] { return decode_checkpoint(later); }), "format 9");
}

SCENARIO(a_journal_cut_at_any_byte_keeps_its_whole_records) {
    const std::string checkpoint = format_1_checkpoint();
    const std::string record = format_1_stretch();
    const std::string records = record + record + record;
    for (std::size_t kept = 0; kept <= records.size(); ++kept) {
        const std::string bytes = journal_header(checkpoint) + records.substr(0, kept);
        const DecodedJournal read = decode_journal(bytes, checkpoint).value();
        ck_assert_uint_eq(read.journal.stretches.size(), kept / record.size());
        ck_assert_uint_eq(read.unread, kept % record.size());
    }
}

SCENARIO(the_journal_of_another_checkpoint_is_not_replayed) {
    const std::string bytes = journal_header(encode(Checkpoint{})) + format_1_stretch();
    ck_assert(!decode_journal(bytes, format_1_checkpoint()));
}

SCENARIO(the_decay_stamp_has_the_sixteen_bytes_that_stock_reads) {
    const DecayStamp stamp{from_epoch(0x70000010), from_epoch(0x70000000)};
    const std::string bytes = from_hex("0000000070000010 0000000070000000");
    ck_assert(encode(stamp) == bytes && decode_decay_stamp(bytes) == stamp);
    ck_assert(!decode_decay_stamp(bytes.substr(0, 15)));
}

}  // namespace fairway::state::codec_test

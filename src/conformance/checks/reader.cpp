// BufferReader and ReadbackRing.
#include "conformance/check.h"

namespace verso::conformance {
namespace {

template <class Reader>
Task<void> finish_into(Trial& t, Reader& reader, MutableBytes output) {
    while (!reader.try_finish_into(output).value()) co_await t.next_step();
}

Task<void> resolve_yields_the_range(Trial& t) {
    Buffer buffer = t.buffer(counting(1024));
    BufferReader reader = t.device.reader(buffer);
    for (uint64_t offset : {0, 16, 1000}) {
        Result<Blob> bytes = co_await reader.resolve(offset, 24);
        t.expect_bytes(bytes.value(), counting(24, offset));
    }
}

Task<void> resolve_into_leaves_the_tail_alone(Trial& t) {
    Buffer buffer = t.buffer(counting(1024));
    BufferReader reader = t.device.reader(buffer);
    Blob output = untouched(16);
    Result<void> done = co_await reader.resolve_into(16, 8, output);
    done.value();
    t.expect_bytes(output, with(untouched(16), counting(8, 16), 0));
}

Task<void> resolve_into_writes_nothing_into_a_short_output(Trial& t) {
    Buffer buffer = t.buffer(counting(64));
    BufferReader reader = t.device.reader(buffer);
    Blob output = untouched(7);
    Result<void> refused = co_await reader.resolve_into(0, 8, output);
    t.expect_error(refused, ErrorCode::output_too_short);
    t.expect_bytes(output, untouched(7));
    Result<Blob> bytes = co_await reader.resolve(8, 8);
    t.expect_bytes(bytes.value(), counting(8, 8));
}

Task<void> begin_map_sees_earlier_writes_and_no_later_ones(Trial& t) {
    Buffer buffer = t.buffer(counting(64), Usage::readback | Usage::vertex | Usage::uniform);
    BufferReader reader = t.device.reader(buffer);
    t.device.write_buffer(buffer, 16, counting(8, 100)).value();
    reader.begin_map(16, 8).value();
    t.device.write_buffer(buffer, 16, counting(8, 200)).value();
    Blob output = untouched(16);
    co_await finish_into(t, reader, output);
    t.expect_bytes(output, with(untouched(16), counting(8, 100), 0));
}

Task<void> a_second_request_leaves_the_first_intact(Trial& t) {
    Buffer buffer = t.buffer(counting(64));
    BufferReader reader = t.device.reader(buffer);
    reader.begin_map(8, 8).value();
    t.expect_error(reader.begin_map(32, 8), ErrorCode::request_outstanding);
    Result<Blob> refused = co_await reader.resolve(32, 8);
    t.expect_error(refused, ErrorCode::request_outstanding);
    Blob output(8);
    co_await finish_into(t, reader, output);
    t.expect_bytes(output, counting(8, 8));
}

Task<void> finishing_needs_a_request(Trial& t) {
    Buffer buffer = t.buffer(counting(64));
    BufferReader reader = t.device.reader(buffer);
    Blob output(8);
    t.expect_error(reader.try_finish_into(output), ErrorCode::no_request);
    reader.begin_map(0, 8).value();
    co_await finish_into(t, reader, output);
    t.expect_error(reader.try_finish_into(output), ErrorCode::no_request);
}

Task<void> a_short_output_leaves_the_request_outstanding(Trial& t) {
    Buffer buffer = t.buffer(counting(64));
    BufferReader reader = t.device.reader(buffer);
    reader.begin_map(8, 12).value();
    co_await t.bytes(t.device.work_done());
    Blob output = untouched(12);
    t.expect_error(reader.try_finish_into(std::span(output).first(11)), ErrorCode::output_too_short);
    t.expect_bytes(output, untouched(12));
    co_await finish_into(t, reader, output);
    t.expect_bytes(output, counting(12, 8));
}

Task<void> refuses_bad_ranges_and_stays_usable(Trial& t) {
    constexpr std::array<std::pair<uint64_t, uint64_t>, 7> ranges{
        {{0, 0}, {0, 68}, {64, 4}, {UINT64_MAX - 7, 16}, {8, UINT64_MAX - 3}, {4, 4}, {0, 6}}};
    Buffer buffer = t.buffer(counting(64));
    BufferReader reader = t.device.reader(buffer);
    Blob output = untouched(128);
    for (auto [offset, size] : ranges) {
        t.about("offset " + std::to_string(offset) + ", size", size);
        t.expect_error(t.device.read_buffer(buffer, offset, size), ErrorCode::bad_range);
        t.expect_error(reader.begin_map(offset, size), ErrorCode::bad_range);
        Result<Blob> resolved = co_await reader.resolve(offset, size);
        t.expect_error(resolved, ErrorCode::bad_range);
        Result<void> written = co_await reader.resolve_into(offset, size, output);
        t.expect_error(written, ErrorCode::bad_range);
    }
    t.expect_bytes(output, untouched(128));
    Result<Blob> bytes = co_await reader.resolve(56, 8);
    t.expect_bytes(bytes.value(), counting(8, 56));
}

Task<void> refuses_a_buffer_without_the_readback_usage(Trial& t) {
    Buffer buffer = t.device.create_buffer({.size = 64, .usage = Usage::vertex, .label = "corners"}).value();
    BufferReader reader = t.device.reader(buffer);
    t.expect_error(t.device.read_buffer(buffer, 0, 8), ErrorCode::unreadable_buffer, "corners");
    t.expect_error(reader.begin_map(0, 8), ErrorCode::unreadable_buffer, "readback");
    Result<Blob> resolved = co_await reader.resolve(0, 8);
    t.expect_error(resolved, ErrorCode::unreadable_buffer);
}

Task<void> keeps_its_buffer_alive(Trial& t) {
    BufferReader reader = t.device.reader(t.buffer(counting(64)));
    Buffer successor = t.buffer(untouched(64));
    co_await t.bytes(t.device.work_done());
    Result<Blob> bytes = co_await reader.resolve(0, 64);
    t.expect_bytes(bytes.value(), counting(64));
}

Task<void> a_ring_delivers_in_request_order(Trial& t) {
    Buffer buffer = t.buffer(Blob(8));
    ReadbackRing ring = t.device.reader_ring(buffer, 3);
    uint64_t asked = 0, answer = 0;
    for (uint64_t expected = 0; expected < 20; ++expected) {
        for (; ring.outstanding() < 3; ++asked) {
            t.device.write_buffer(buffer, 0, bytes_of(asked)).value();
            ring.begin_map(0, 8).value();
        }
        t.expect_error(ring.begin_map(0, 8), ErrorCode::busy);
        co_await finish_into(t, ring, mutable_bytes_of(answer));
        t.expect_equal(answer, expected, "the next answer");
    }
}

} // namespace

Chapter reader_checks() {
    return {"reader",
            {
                VERSO_CHECK(resolve_yields_the_range),
                VERSO_CHECK(resolve_into_leaves_the_tail_alone),
                VERSO_CHECK(resolve_into_writes_nothing_into_a_short_output),
                VERSO_CHECK(begin_map_sees_earlier_writes_and_no_later_ones),
                VERSO_CHECK(a_second_request_leaves_the_first_intact),
                VERSO_CHECK(finishing_needs_a_request),
                VERSO_CHECK(a_short_output_leaves_the_request_outstanding),
                VERSO_CHECK(refuses_bad_ranges_and_stays_usable),
                VERSO_CHECK(refuses_a_buffer_without_the_readback_usage),
                VERSO_CHECK(keeps_its_buffer_alive),
                VERSO_CHECK(a_ring_delivers_in_request_order),
            }};
}

} // namespace verso::conformance

#pragma once

#include "core/on_fake.h"

namespace verso::test {

using Errors = ShortList<ErrorCode, 32>;

/// Makes every kind of object and takes every route of a read. Gives the errors of its calls and of its tickets.
/// After its first run it allocates nothing itself, so every allocation in it is Verso's.
inline Errors typical_frame(Device& device) {
    Errors errors;
    const auto note = [&]<class T>(Result<T> result) {
        if (!result) errors.push_back(result.error().code);
        if constexpr (!std::is_void_v<T>) return result ? std::move(*result) : T();
    };
    static ByteVector memory(1 << 20);
    static const ByteVector texels(64);
    static const PipelineDesc textured = pipeline_desc("textured.frag");
    const Texture picture = note(device.create_texture_from_pixels({.size = {4, 4}, .pixels = texels}));
    const Texture color = note(device.create_texture(
        {.size = {512, 512}, .usage = Usage::target, .label = "a label too long for a short string"}));
    const Texture floats = note(device.create_texture({.size = {64, 64}, .format = Format::rgba16f}));
    const Buffer buffer =
        note(device.create_buffer({.usage = Usage::vertex | Usage::uniform | Usage::readback, .contents = texels}));
    const Sampler sampler = note(device.create_sampler());
    const QuerySet queries = note(device.create_query_set({}));
    const Pipeline pipeline = note(device.create_pipeline(textured));
    static GroupDesc bindings;
    bindings.bindings = {{.texture = picture, .sampler = sampler}, {.slot = 1, .buffer = buffer}};
    const Group group = note(device.create_group(bindings));
    const HostMemory registered = note(device.register_memory(memory));
    RenderPass pass = device.begin_pass({.color = {{.texture = color}}, .occlusion = queries});
    pass.draw({.pipeline = pipeline, .groups = {group}, .mesh = {.vertices = {buffer}, .count = 3}, .query = 0});
    note(device.submit(std::move(pass)));

    std::array<Readback, 16> tickets;
    auto* next = tickets.begin();
    *next++ = note(device.readback(color));
    *next++ = note(device.readback_into(registered, color));
    *next++ = note(device.read_pixels(floats));
    for (uint32_t x = 0; x < 10; ++x) *next++ = note(device.readback(color, Region{x, 0, 1, 1}));
    *next++ = note(device.read_buffer(buffer, 0, 8));
    *next++ = note(device.read_queries(queries, 0, 1));
    *next++ = device.work_done();
    for (const Readback& ticket : tickets) {
        EXPECT_TRUE(ticket.ready());
        if (ticket) note(ticket.bytes());
    }
    return errors;
}

} // namespace verso::test

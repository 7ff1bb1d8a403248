// That what C asks for reaches the device. The rules themselves are core's, and are tested there.
#include "c/calls.h"

#include <cstring>
#include <span>
#include <thread>

namespace {

using Words = std::vector<uint32_t>;

struct Constants {
    float vector[4], depth;
};

class C : public testing::Test {
protected:
    ~C() override {
        for (const auto& drop : drops_) EXPECT_EQ(drop(), VERSO_OK) << verso_error_message();
        verso_device_drop(device);
    }

    /// Drops the object when the test ends.
    template <class T>
    T keep(verso_status (*drop)(T), T object) {
        drops_.emplace_back([=] { return drop(object); });
        return object;
    }
    verso_texture texture(const verso_texture_desc& desc) {
        return keep(verso_texture_drop, get(verso_device_create_texture, device, &desc));
    }
    verso_buffer buffer(const verso_buffer_desc& desc) {
        return keep(verso_buffer_drop, get(verso_device_create_buffer, device, &desc));
    }
    verso_group group(const verso_binding& binding) {
        const verso_group_desc desc{.bindings = &binding, .binding_count = 1};
        return keep(verso_group_drop, get(verso_device_create_group, device, &desc));
    }
    verso_pipeline pipeline(verso_pipeline_desc desc, const char* fragment = "tint.frag") {
        desc.vertex = shader("quad.vert");
        desc.fragment = shader(fragment);
        return keep(verso_pipeline_drop, get(verso_device_create_pipeline, device, &desc));
    }

    static Words words_of(verso_readback ticket) {
        check(verso_readback_wait(ticket, VERSO_FOREVER));
        Words words(get(verso_readback_bytes, ticket).size / 4);
        check(verso_readback_copy_to(ticket, {words.data(), words.size() * 4}, 0));
        check(verso_readback_drop(ticket));
        return words;
    }

    /// Gives the four pixels of a row, which start as zero.
    Words draw(const std::vector<verso_draw>& draws, const verso_pass_desc& rest = {}) {
        const verso_color_attachment color{.texture = target, .clear = &nothing_};
        verso_pass_desc desc = rest;
        desc.color = &color;
        desc.color_count = 1;
        const verso_render_pass pass = get(verso_device_begin_pass, device, &desc);
        for (verso_draw each : draws) {
            each.mesh.count = 3;
            check(verso_render_pass_draw(pass, &each));
        }
        check(verso_device_submit(device, pass));
        return words_of(get(verso_device_readback, device, target, nullptr));
    }

    static verso_bytes bytes(const auto& object) { return {&object, sizeof object}; }

private:
    std::vector<std::function<verso_status()>> drops_;
    verso_color nothing_{};

protected:
    const verso_device device = open_soft();
    const verso_texture target = texture({.size = {4, 1}, .usage = VERSO_USAGE_TARGET});
    const Constants one_red{{1 / 255.0f, 0, 0, 0}, 0.5f}, far_green{{0, 1, 0, 0}, 0.75f};
};

TEST_F(C, AZeroedTextureHasTheDefaults) {
    const verso_texture_info info = get(verso_info_of_texture, texture({.size = {2, 3}}));
    EXPECT_EQ(Words({info.size.width, info.size.height, info.format, info.type, info.storage, info.samples, info.layers,
                     info.levels, info.usage}),
              Words({2, 3, VERSO_FORMAT_RGBA8, VERSO_TEXTURE_TYPE_FLAT, VERSO_STORAGE_PERSISTENT, 1, 1, 1,
                     VERSO_USAGE_SAMPLED}));
    EXPECT_EQ(get(verso_info_of_texture, texture({.size = {1, 1}, .usage = VERSO_USAGE_NONE})).usage, VERSO_USAGE_NONE);
    EXPECT_EQ(get(verso_info_of_texture, get(verso_texture_srgb_view, target)).format, VERSO_FORMAT_RGBA8_SRGB);
}

TEST_F(C, AShaderTellsItsBindingsAndConstants) {
    const verso_shader_reflection count = get(verso_shader_reflect, shader("count.comp"));
    ASSERT_EQ(Words({count.binding_count, count.specialization_count, count.struct_count}), Words({1, 1, 1}));
    const verso_shader_binding& counter = count.bindings[0];
    EXPECT_STREQ(counter.name, "Counter");
    EXPECT_TRUE(counter.kind == VERSO_BINDING_KIND_STORAGE_BUFFER && counter.written && counter.has_struct_index);
    const verso_shader_member& member = count.structs[counter.struct_index].members[0];
    EXPECT_STREQ(member.name, "count");
    EXPECT_EQ(member.type, VERSO_SCALAR_TYPE_UNSIGNED_INTEGER);
    EXPECT_STREQ(count.specialization[0].name, "step");
    EXPECT_EQ(Words({count.specialization[0].id, count.specialization[0].bits, count.workgroup_size[2]}),
              Words({4, 1, 1}));
}

TEST_F(C, NothingCarriesOverFromOneDrawToTheNext) {
    const verso_color_target adding{.blend = verso_blend_add()};
    const verso_draw plain{.pipeline = pipeline({.color = &adding, .color_count = 1}), .constants = bytes(one_red)};
    const verso_region second{1, 0, 1, 1};
    const verso_viewport last_two{.region = {2, 0, 2, 1}};
    std::vector draws(6, plain);
    draws[0].scissor = &second;
    draws[0].instances = 10;
    draws[2].viewport = &last_two;
    draws[2].instances = 20;
    draws[4].has_instances = 1;
    EXPECT_EQ(draw(draws), Words({3, 13, 23, 23}));
}

TEST_F(C, DepthTestsAndWritesUnlessToldNotTo) {
    const float far = 1;
    const verso_texture depth = texture({.size = {4, 1}, .format = VERSO_FORMAT_DEPTH32F, .usage = VERSO_USAGE_TARGET});
    const auto red_then_green = [&](verso_bool no_write) {
        const verso_pipeline tested = pipeline({.depth = {.format = VERSO_FORMAT_DEPTH32F, .no_write = no_write}});
        return draw(
            {{.pipeline = tested, .constants = bytes(one_red)}, {.pipeline = tested, .constants = bytes(far_green)}},
            {.depth = {.texture = depth, .clear = &far}})[0];
    };
    EXPECT_EQ(red_then_green(0), 1u);
    EXPECT_EQ(red_then_green(1), 0xff00u);
}

TEST_F(C, StencilMasksAndQueriesApply) {
    const verso_format format = VERSO_FORMAT_DEPTH24_STENCIL8;
    const verso_texture stencil = texture({.size = {4, 1}, .format = format, .usage = VERSO_USAGE_TARGET});
    const verso_query_set set =
        keep(verso_query_set_drop, get(verso_device_create_query_set, device, at(verso_query_set_desc{.count = 2})));
    const verso_color_target unwritten{.has_write_mask = 1};
    const verso_depth_state depth{.format = format, .compare = VERSO_COMPARE_ALWAYS};
    const verso_pipeline marking = pipeline({.color = &unwritten,
                                             .color_count = 1,
                                             .depth = depth,
                                             .stencil = {.front = {.pass = VERSO_STENCIL_OP_REPLACE}}});
    const verso_pipeline masked = pipeline({.depth = depth, .stencil = {.front = {.compare = VERSO_COMPARE_EQUAL}}});
    const verso_region left{0, 0, 2, 1}, middle{1, 0, 2, 1};
    const uint32_t second = 1;
    EXPECT_EQ(draw({{.pipeline = marking, .constants = bytes(far_green), .stencil_reference = 7, .scissor = &left},
                    {.pipeline = masked,
                     .constants = bytes(one_red),
                     .stencil_reference = 7,
                     .scissor = &middle,
                     .query = &second}},
                   {.depth = {.texture = stencil}, .occlusion = set}),
              Words({0, 1, 0, 0}));
    EXPECT_EQ(words_of(get(verso_device_read_queries, device, set, 0, 2)), Words({0, 0, 1, 0}));
    const verso_texture_part marks{.aspect = VERSO_ASPECT_STENCIL};
    EXPECT_EQ(words_of(get(verso_device_read_texels, device, stencil, &marks)), Words({0x0707}));
}

TEST_F(C, ACubesFacesAndLevelsLandInTheirPlaces) {
    std::array<std::array<uint32_t, 4>, 6> large{};
    std::array<uint32_t, 6> small{};
    std::array<verso_bytes, 6> faces{}, small_faces{};
    for (uint32_t face = 0; face < 6; ++face) {
        large[face].fill(10 + face);
        small[face] = 20 + face;
        faces[face] = bytes(large[face]);
        small_faces[face] = bytes(small[face]);
    }
    const verso_cube_level level{small_faces.data(), 6};
    verso_cube_pixels desc{
        .size = 2, .faces = faces.data(), .face_count = 6, .mip_levels = &level, .mip_level_count = 1};
    const verso_texture cube =
        keep(verso_texture_drop, get(verso_device_create_cube_texture_from_pixels, device, &desc));

    const auto look_down = [&](const verso_sampler_desc* how) {
        const verso_sampler sampler = keep(verso_sampler_drop, get(verso_device_create_sampler, device, how));
        const std::array groups{verso_group{}, group({.slot = 2, .texture = cube, .sampler = sampler})};
        const Constants at_level_1{{0, -1, 0, 1}, 0};
        return draw({{.pipeline = pipeline({}, "sky.frag"),
                      .group_count = 2,
                      .groups = groups.data(),
                      .constants = bytes(at_level_1)}})[0];
    };
    EXPECT_EQ(look_down(nullptr), 23u);
    EXPECT_EQ(look_down(at(verso_sampler_desc{.has_max_level = 1})), 13u);

    desc.face_count = 5;
    verso_texture refused;
    EXPECT_EQ(verso_device_create_cube_texture_from_pixels(device, &desc, &refused), VERSO_ERROR_WRONG_FACE_COUNT);
}

TEST_F(C, ReadersSeeEachDispatchInTurn) {
    const verso_buffer counter = buffer({.size = 4, .usage = VERSO_USAGE_STORAGE | VERSO_USAGE_READBACK});
    const verso_specialization by_ten{4, 10};
    const verso_compute_pipeline_desc desc{
        .shader = shader("count.comp"), .specialization = &by_ten, .specialization_count = 1};
    const verso_compute_pipeline counting =
        keep(verso_compute_pipeline_drop, get(verso_device_create_compute_pipeline, device, &desc));
    const verso_group bound = group({.buffer = counter});
    const verso_readback_ring ring = keep(verso_readback_ring_drop, get(verso_device_reader_ring, device, counter, 0));
    for (verso_dispatch dispatch : {verso_dispatch{}, {.x = 2, .z = 3}, {.x = 2, .has_y = 1}}) {
        dispatch.pipeline = counting;
        dispatch.group_count = 1;
        dispatch.groups = &bound;
        check(verso_device_dispatch(device, &dispatch));
        check(verso_readback_ring_begin_map(ring, 0, 4));
    }
    EXPECT_EQ(verso_readback_ring_begin_map(ring, 0, 4), VERSO_ERROR_BUSY);
    Words counts(4);
    for (uint32_t& count : std::span(counts).first(3))
        EXPECT_TRUE(get(verso_readback_ring_try_finish_into, ring, verso_mutable_bytes{&count, 4}));

    const verso_buffer_reader reader = keep(verso_buffer_reader_drop, get(verso_device_reader, device, counter));
    check(verso_device_write_buffer(device, counter, 0, bytes(uint32_t(5))));
    check(verso_buffer_reader_begin_map(reader, 0, 4));
    EXPECT_TRUE(get(verso_buffer_reader_try_finish_into, reader, verso_mutable_bytes{&counts[3], 4}));
    EXPECT_EQ(counts, Words({10, 70, 70, 5}));
}

TEST_F(C, CopiesAndReadsIntoRegisteredMemoryKeepTheirPlaces) {
    const uint32_t pixels[] = {1, 2, 3, 4};
    const verso_texture_pixels filled{.size = {4, 1}, .pixels = bytes(pixels)};
    const verso_texture source =
        keep(verso_texture_drop, get(verso_device_create_texture_from_pixels, device, &filled));
    const verso_buffer first = buffer({.size = 256}), second = buffer({.size = 256, .usage = VERSO_USAGE_READBACK});
    const verso_region pixel_0{0, 0, 1, 1}, pixel_1{1, 0, 1, 1}, pixel_2{2, 0, 1, 1};
    check(verso_device_copy_texture(device, source, at(verso_texture_part{&pixel_1}), target,
                                    at(verso_texture_origin{.x = 3})));
    check(verso_device_copy_texture_to_buffer(device, source, nullptr, {first}, 256));
    check(verso_device_copy_buffer(device, {first, 8}, {second}, 8));
    check(verso_device_copy_buffer_to_texture(device, {second}, 256, target, at(verso_texture_part{&pixel_0})));
    check(verso_device_write_texture(device, target, at(verso_texture_part{&pixel_2}), bytes(uint32_t(9))));

    Words mine(7);
    const verso_host_memory memory = get(verso_device_register_memory, device, verso_mutable_bytes{mine.data(), 28});
    words_of(get(verso_device_readback_into, device, verso_host_slice{memory}, target, nullptr));
    words_of(get(verso_device_read_buffer_into, device, verso_host_slice{memory, 16}, second, 0, 8));
    words_of(get(verso_device_read_texels_into, device, verso_host_slice{memory, 24}, source,
                 at(verso_texture_part{&pixel_0})));
    check(verso_host_memory_drop(memory));
    EXPECT_EQ(mine, Words({3, 0, 9, 2, 3, 4, 1}));
}

TEST_F(C, MipBuilderAveragesAsTheAlphaSays) {
    const verso_texture chain =
        texture({.size = {2, 1}, .levels = 2, .usage = VERSO_USAGE_SAMPLED | VERSO_USAGE_TARGET});
    const uint32_t opaque_red_and_clear_green[] = {0xfe0000fe, 0x0000fe00};
    check(verso_device_write_texture(device, chain, nullptr, bytes(opaque_red_and_clear_green)));
    const verso_mip_builder builder = keep(verso_mip_builder_drop, get(verso_mip_builder_create, device));
    const auto built = [&](verso_alpha alpha) {
        check(verso_mip_builder_build(builder, chain, alpha));
        return words_of(get(verso_device_read_texels, device, chain, at(verso_texture_part{.level = 1})));
    };
    EXPECT_EQ(built(0), Words({0x7f007f7f}));
    EXPECT_EQ(built(VERSO_ALPHA_STRAIGHT), Words({0x7f0000fe}));
    check(verso_device_drop(device));
    EXPECT_EQ(verso_mip_builder_build(builder, chain, 0), VERSO_ERROR_STALE_HANDLE);
}

TEST_F(C, CaptureDeliversInOrderUntilItsSinkFails) {
    draw({{.pipeline = pipeline({}), .constants = bytes(far_green)}});
    Words seen;
    const verso_capture_sink sink = [](void* words, const verso_captured_frame* frame) -> verso_status {
        static_cast<Words*>(words)->push_back(uint32_t(frame->tag * 1000) +
                                              *static_cast<const uint8_t*>(frame->bytes.data));
        return frame->tag == 3 ? VERSO_ERROR_IO_ERROR : VERSO_OK;
    };
    const verso_texture sampled = texture({.size = {4, 1}});
    check(verso_device_copy_texture(device, target, nullptr, sampled, nullptr));
    const verso_capture_options options{.format = VERSO_CAPTURE_FORMAT_I420, .matrix = VERSO_YUV_MATRIX_BT601};
    const verso_capture_stream stream = get(verso_capture_stream_create, device, &options, sink, &seen);
    for (const uint64_t tag : {1, 2}) check(verso_capture_stream_push(stream, sampled, tag));
    check(verso_capture_stream_drain(stream));
    EXPECT_EQ(get(verso_capture_stream_delivered, stream), 2u);
    verso_capture_stream_push(stream, sampled, 3);
    EXPECT_EQ(verso_capture_stream_drain(stream), VERSO_ERROR_IO_ERROR);
    check(verso_capture_stream_drop(stream));
    EXPECT_EQ(seen, Words({1145, 2145, 3145})); // Green is 145 in BT.601.
}

TEST_F(C, TicketsSharesAndResourcesOutliveTheirDevice) {
    const Words drawn = draw({{.pipeline = pipeline({}), .constants = bytes(one_red)}});
    const verso_readback ticket = get(verso_device_readback, device, target, nullptr);
    const verso_readback shared = get(verso_device_readback, device, texture({.size = {512, 512}}), nullptr);
    ASSERT_NE(keep(verso_share_drop, get(verso_readback_share, shared)).id, 0u);
    const verso_bytes kept = get(verso_readback_bytes, shared);
    check(verso_readback_drop(shared));
    check(verso_device_drop(device));
    EXPECT_EQ(words_of(ticket), drawn);
    EXPECT_EQ(static_cast<const uint8_t*>(kept.data)[kept.size - 1], 0);
}

TEST_F(C, TicketsMayBeMadeOnOneThreadAndDroppedOnAnother) {
    const Words drawn = draw({{.pipeline = pipeline({}), .constants = bytes(one_red)}});
    std::array<std::vector<verso_readback>, 3> tickets;
    for (size_t round = 0; round < 6; ++round) {
        std::vector<std::jthread> threads;
        threads.reserve(tickets.size());
        for (std::vector<verso_readback>& some : tickets)
            threads.emplace_back([&] {
                for (const verso_readback ticket : std::exchange(some, {})) EXPECT_EQ(words_of(ticket), drawn);
                while (round < 5 && some.size() < 200)
                    some.push_back(get(verso_device_readback, device, target, nullptr));
            });
    }
}

TEST_F(C, EachThreadHasItsOwnMessage) {
    verso_readback ticket;
    const verso_texture floats = texture({.size = {1, 1}, .format = VERSO_FORMAT_R32F, .label = "heights"});
    EXPECT_EQ(verso_device_readback(device, floats, nullptr, &ticket), VERSO_ERROR_UNREADABLE_FORMAT);
    std::thread([] { verso_device_drop({}); }).join();
    EXPECT_NE(std::strstr(verso_error_message(), "heights"), nullptr) << verso_error_message();
}

TEST(COptions, ReachTheDevice) {
    const verso_device_options options{
        .backend = VERSO_BACKEND_SOFT, .disabled_features = uint64_t(1) << VERSO_FEATURE_COMPUTE, .memory_cap = 1024};
    const verso_device device = get(verso_open_device, &options);
    EXPECT_STREQ(verso_name_of_backend(get(verso_device_adapter, device).backend), "soft");
    EXPECT_FALSE(get(verso_device_has, device, VERSO_FEATURE_COMPUTE));
    EXPECT_TRUE(get(verso_device_has, device, VERSO_FEATURE_CUBE_TEXTURES));
    verso_buffer buffer;
    EXPECT_EQ(verso_device_create_buffer(device, at(verso_buffer_desc{.size = 2048}), &buffer),
              VERSO_ERROR_OUT_OF_MEMORY);
    check(verso_device_drop(device));
}

} // namespace

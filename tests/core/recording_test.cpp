// What core records, what it refuses to, and how long it keeps what the records use.
#include "core/on_fake.h"

#include <functional>

namespace verso::test {
namespace {

using enum ErrorCode;

struct Recording : testing::Test, OnFake {
    Recording() { commands(); }

    Group material(const TextureHandle& picture, uint32_t first_level = 0) {
        return device
            ->create_group({{{.texture = picture, .sampler = sampler, .first_level = first_level},
                             {.slot = 1, .buffer = uniforms}},
                            "material"})
            .value();
    }
    Draw tinted() const {
        return {.pipeline = tint, .constants = bytes_of(white), .mesh = {.vertices = {vertices}, .count = 3}};
    }
    Draw textured_with(const GroupHandle& group) const {
        return {.pipeline = textured, .groups = {group}, .mesh = {.vertices = {vertices}, .count = 3}};
    }

    Texture color = target();
    Buffer vertices = buffer(Usage::vertex, 36, "vertices"), uniforms = buffer(Usage::uniform, 16, "uniforms");
    Sampler sampler = device->create_sampler().value();
    Pipeline tint = device->create_pipeline(pipeline_desc()).value();
    Pipeline textured = device->create_pipeline(pipeline_desc("textured.frag")).value();
};

TEST_F(Recording, ADrawSetsOnlyWhatChanged) {
    RenderPass pass = device->begin_pass({.color = {{.texture = color}}, .label = "main"});
    Draw clipped = tinted();
    clipped.scissor = Region{1, 1, 2, 2};
    for (const Draw& draw : {tinted(), clipped, tinted()}) pass.draw(draw);
    device->submit(std::move(pass)).value();
    EXPECT_EQ(
        commands(),
        (Lines{"TextureBarrier \"target\" level=0 layers=0+1 none -> attachment",
               "BufferBarrier \"vertices\" copy_target -> vertex", "LoadConstants size=160",
               "BeginPass \"main\" \"target\":clear,keep", "SetPipeline \"tint.frag\"", "SetConstants offset=0",
               "SetVertexBuffer \"vertices\" index=0 offset=0", "SetViewport 4x4 at (0, 0)", "SetScissor 4x4 at (0, 0)",
               "SetBlendConstant 0 0 0 0", "SetStencilReference 0", "Draw count=3 first=0 instances=1",
               "SetConstants offset=16", "SetScissor 2x2 at (1, 1)", "Draw count=3 first=0 instances=1",
               "SetConstants offset=32", "SetScissor 4x4 at (0, 0)", "Draw count=3 first=0 instances=1", "EndPass"}));
}

TEST_F(Recording, ATextureIsZeroedOnceAndOnlyIfItIsNotOverwritten) {
    const Texture blank = target({4, 4}, Format::rgba8, "blank"), written = target({4, 4}, Format::rgba8, "written");
    device->write_texture(written, {}, ByteVector(64)).value();
    for (int frame = 0; frame < 2; ++frame)
        for (const Texture* picture : {&blank, &written}) draw(color, textured_with(material(*picture))).value();
    EXPECT_EQ(commands("Zero"), Lines{"ZeroTexture \"blank\" level=0 layer=0"});
}

TEST(Zeroing, ADiscardedAttachmentIsZeroedEvenWhereNewMemoryIs) {
    OnFake on({.manner = FakeManner::webgpu});
    const Texture texture = on.target();
    on.device->readback(texture).value();
    EXPECT_EQ(on.commands("Zero"), Lines{});
    on.device->submit(on.device->begin_pass({.color = {{.texture = texture, .store = Store::discard}}})).value();
    on.device->readback(texture).value();
    EXPECT_EQ(on.commands("Zero"), Lines{"ZeroTexture \"target\" level=0 layer=0"});
}

TEST_F(Recording, OnlyOverlappingWritesAreFenced) {
    device->readback(color).value();
    draw(color, tinted()).value();
    commands();
    for (const uint64_t offset : {0, 8, 16, 8}) device->write_buffer(vertices, offset, bytes_of(1.0f)).value();
    EXPECT_EQ(commands("Barrier"), (Lines{"BufferBarrier \"vertices\" vertex -> copy_target",
                                          "BufferBarrier \"vertices\" copy_target -> copy_target"}));
}

TEST_F(Recording, WritesThatCarryOnFromEachOtherAreOneUpload) {
    for (const uint64_t offset : {0, 4, 8, 20, 24, 16, 20})
        device->write_buffer(vertices, offset, bytes_of(1.0f)).value();
    EXPECT_EQ(commands("Upload"),
              (Lines{"UploadBuffer \"vertices\" offset=0 size=12", "UploadBuffer \"vertices\" offset=20 size=8",
                     "UploadBuffer \"vertices\" offset=16 size=8"}));
}

TEST_F(Recording, ADrawLikeThePreviousOneIsStillHeldToItsOwnRange) {
    RenderPass pass = device->begin_pass({.color = {{.texture = color}}});
    Draw longer = tinted();
    pass.draw(longer);
    ++longer.mesh.count;
    pass.draw(longer);
    EXPECT_EQ(code_of(device->submit(std::move(pass))), bad_range);
}

TEST_F(Recording, ALargePassKeepsItsPlaceAmongOtherCommands) {
    for (int frame = 0; frame < 3; ++frame) {
        device->write_buffer(uniforms, 0, bytes_of(1.0f)).value();
        RenderPass pass = device->begin_pass({.color = {{.texture = color}}});
        for (int index = 0; index < 9000; ++index) pass.draw(tinted());
        device->submit(std::move(pass)).value();
        const Lines lines = commands();
        EXPECT_EQ(std::ranges::count(lines, "Draw count=3 first=0 instances=1"), 9000);
        EXPECT_TRUE(lines.at(1).starts_with("UploadBuffer"));
        EXPECT_EQ(lines.back(), "EndPass");
    }
}

TEST_F(Recording, APassMaySampleOtherLevelsOfItsTargetButNotItsOwn) {
    const Texture chain =
        device->create_texture({.size = {4, 4}, .levels = 2, .usage = Usage::target | Usage::sampled}).value();
    EXPECT_EQ(code_of(draw(chain, textured_with(material(chain)))), feedback_loop);
    EXPECT_EQ(commands(), Lines{});
    EXPECT_EQ(code_of(draw(chain, textured_with(material(chain, 1)))), no_error);
}

TEST_F(Recording, AResourceLastsUntilItsGroupsAndItsWorkAreDone) {
    const auto is_live = [&] { return std::ranges::count(fake.live_resources(), "texture \"sky\"") == 1; };
    Group group = material(target({4, 4}, Format::rgba8, "sky"));
    device->work_done().wait();
    EXPECT_TRUE(is_live());
    fake.hold();
    draw(color, textured_with(group)).value();
    group = {};
    device->poll();
    EXPECT_TRUE(is_live());
    fake.release();
    device->poll();
    EXPECT_FALSE(is_live());
}

TEST_F(Recording, AHandleDroppedHalfwayThroughAPassIsRefusedByName) {
    RenderPass pass = device->begin_pass({.color = {{.texture = color}}});
    const Draw first = tinted();
    pass.draw(first);
    vertices = {};
    pass.draw(first);
    const Result<void> submitted = device->submit(std::move(pass));
    ASSERT_EQ(code_of(submitted), stale_handle);
    EXPECT_NE(submitted.error().message.find("Buffer \"vertices\""), std::string::npos);
}

TEST_F(Recording, AnIdInTheWrongKindOfHandleIsRefused) {
    Draw confused = tinted();
    confused.mesh.vertices[0].buffer.id = tint.id;
    EXPECT_EQ(code_of(draw(color, confused)), stale_handle);
}

TEST_F(Recording, APassMayOutliveItsDeviceWhichReportsLeaks) {
    const Group group = material(target());
    RenderPass pass = device->begin_pass({.color = {{.texture = color}}});
    pass.draw(textured_with(group));
    device.reset();
    pass.draw(tinted());
    pass.draw(textured_with(group));
    EXPECT_EQ(std::ranges::count(fake.live_resources(), "buffer \"vertices\""), 1);
    EXPECT_EQ(code_of(OnFake().device->submit(std::move(pass))), foreign_handle);
}

TEST_F(Recording, DroppedResourcesDoNotPileUpBehindHeldBackWork) {
    for (int frame = 0; frame < 100; ++frame) clear(target({1024, 1024})).value();
    EXPECT_LT(fake.live_resources().size(), 30u);
}

TEST(Memory, TheCapCountsWhatTheCallerHolds) {
    OnFake on({}, {.memory_cap = 1000});
    Buffer first = on.buffer(Usage::none, 600);
    EXPECT_EQ(code_of(on.device->create_buffer({.size = 600})), out_of_memory);
    first = {};
    const Buffer second = on.buffer(Usage::none, 500);
    EXPECT_EQ(on.device->memory_use().live_bytes, 500u);
    EXPECT_EQ(on.device->memory_use().peak_bytes, 600u);
}

TEST_F(Recording, PresentingFlushesAndDroppingTheSurfaceEndsIt) {
    EXPECT_EQ(code_of(device->create_surface({})), invalid_argument);
    Surface surface =
        device->create_surface({.window = {.system = WindowSystem::canvas, .canvas = "#view"}, .label = "view"})
            .value();
    EXPECT_EQ(code_of(device->present(surface, target({4, 4}, Format::rgba16f))), invalid_argument);
    device->present(surface, color).value();
    EXPECT_EQ(fake.take_commands().back(), "Present \"target\" on \"view\"");
    surface = {};
    EXPECT_EQ(std::ranges::count(fake.live_resources(), "surface \"view\""), 0);
}

TEST_F(Recording, TexturesThatSomeApiLacksAreRefused) {
    const auto code = [&](TextureDesc desc) {
        if (desc.size == Size{}) desc.size = {8, 8};
        return code_of(device->create_texture(desc));
    };
    EXPECT_EQ(code({.size = {6, 8}, .format = Format::bc1}), invalid_argument);
    EXPECT_EQ(code({.format = Format::bc1, .type = TextureType::volume}), invalid_argument);
    EXPECT_EQ(code({.format = Format::bc1, .usage = Usage::target}), invalid_argument);
    EXPECT_EQ(code({.format = Format::depth16, .type = TextureType::volume}), invalid_argument);
    EXPECT_EQ(code({.format = Format::bgra8, .usage = Usage::storage}), invalid_argument);
    EXPECT_EQ(code({.format = Format::rgba8_srgb, .usage = Usage::storage}), invalid_argument);
    EXPECT_EQ(code({.format = Format(200)}), invalid_argument);
    EXPECT_EQ(code({.samples = 4}), missing_usage);
    EXPECT_EQ(code({.levels = 5}), too_many_levels);
    EXPECT_EQ(code({.type = TextureType::volume, .layers = 16, .levels = 5}), no_error);
    EXPECT_EQ(code({.type = TextureType::array, .layers = 65537}), limit_exceeded);
}

TEST_F(Recording, PipelinesThatSomeApiLacksAreRefused) {
    const auto code = [&](const std::function<void(PipelineDesc&)>& change) {
        PipelineDesc desc = pipeline_desc();
        change(desc);
        return code_of(device->create_pipeline(desc));
    };
    const ColorTarget wide{.format = Format::rgba32f, .write_mask = 0};
    EXPECT_EQ(code([](auto& desc) { desc.vertex = desc.fragment; }), bad_shader);
    EXPECT_EQ(code([](auto& desc) { desc.fragment = shader("normals.frag"); }), layout_mismatch);
    EXPECT_EQ(code([](auto& desc) { desc.vertex_buffers.clear(); }), layout_mismatch);
    EXPECT_EQ(code([](auto& desc) { desc.vertex_buffers[0].stride = 256; }), limit_exceeded);
    EXPECT_EQ(code([](auto& desc) { desc.vertex_buffers[0].stride = 8; }), invalid_argument);
    EXPECT_EQ(code([](auto& desc) { desc.vertex_buffers[0].attributes[0].offset = 2; }), invalid_argument);
    EXPECT_EQ(code([](auto& desc) { desc.vertex_buffers[0].attributes[0].format = VertexFormat::uint32; }),
              layout_mismatch);
    EXPECT_EQ(code([](auto& desc) { desc.color[0].format = Format::r32ui; }), layout_mismatch);
    EXPECT_EQ(code([](auto& desc) { desc.color.push_back({}); }), layout_mismatch);
    EXPECT_EQ(code([&](auto& desc) { desc.color = {wide, wide, wide}; }), limit_exceeded);
    EXPECT_EQ(code([](auto& desc) { desc.alpha_to_coverage = true; }), invalid_argument);
    EXPECT_EQ(code([](auto& desc) { desc.specialization = {{8, 1.0f}}; }), layout_mismatch);
    EXPECT_EQ(code([](auto& desc) { desc.specialization = {{7, 1.0f}}; }), no_error);
    EXPECT_EQ(code([](auto& desc) {
                  desc.topology = Topology::lines;
                  desc.depth = {.format = Format::depth16, .bias = 1};
              }),
              invalid_argument);
}

TEST_F(Recording, DrawsOutsideTheirBuffersOrTheirTargetAreRefused) {
    const Buffer indices = buffer(Usage::index, 6);
    const auto code = [&](const std::function<void(Draw&)>& change) {
        Draw changed = tinted();
        change(changed);
        return code_of(draw(color, changed));
    };
    const auto indexed = [&](uint32_t count) {
        return Mesh{.vertices = {vertices}, .indices = indices, .index_format = IndexFormat::uint16, .count = count};
    };
    EXPECT_EQ(code([](Draw& draw) { draw.mesh.first = 1; }), bad_range);
    EXPECT_EQ(code([](Draw& draw) { draw.mesh.first = UINT32_MAX; }), bad_range);
    EXPECT_EQ(code([](Draw& draw) { draw.mesh.vertices[0].offset = UINT64_MAX - 3; }), bad_range);
    EXPECT_EQ(code([](Draw& draw) { draw.mesh.vertices = {}; }), missing_binding);
    EXPECT_EQ(code([&](Draw& draw) { draw.mesh.vertices = {uniforms}; }), missing_usage);
    EXPECT_EQ(code([&](Draw& draw) { draw.mesh = indexed(3); }), no_error);
    EXPECT_EQ(code([&](Draw& draw) { draw.mesh = indexed(4); }), bad_range);
    EXPECT_EQ(code([](Draw& draw) { draw.first_instance = INT32_MAX; }), limit_exceeded);
    EXPECT_EQ(code([](Draw& draw) { draw.constants = draw.constants.first(12); }), layout_mismatch);
    EXPECT_EQ(code([](Draw& draw) { draw.scissor = Region{1, 0, UINT32_MAX, 1}; }), region_out_of_bounds);
    EXPECT_EQ(code([](Draw& draw) { draw.viewport = Viewport{{0, 0, 4, 4}, 1, 0}; }), invalid_argument);
    EXPECT_EQ(code([](Draw& draw) { draw.blend_constant[2] = 2; }), invalid_argument);
    EXPECT_EQ(code([](Draw& draw) { draw.query = 0; }), missing_binding);
    EXPECT_EQ(code_of(draw(target({4, 4}, Format::bgra8), tinted())), layout_mismatch);
}

TEST(Bindings, SeparateSamplersAndLevelRangesAreCheckedAcrossGroups) {
    OnFake on({}, {.disabled_features = {Feature::float32_filtering, Feature::texture_views}});
    const Pipeline pipeline = on.device->create_pipeline(pipeline_desc("separate.frag")).value();
    const Buffer vertices = on.buffer(Usage::vertex);
    const Texture floats = on.device->create_texture({.size = {4, 4}, .format = Format::r32f, .levels = 2}).value();
    const auto code = [&](Filter filter, uint32_t fetched_level) {
        const Sampler sampler = on.device->create_sampler({filter, filter, filter}).value();
        const Group first = on.device->create_group({{{.texture = floats}}}).value();
        const Group second =
            on.device
                ->create_group({{{.sampler = sampler}, {.slot = 1, .texture = floats, .first_level = fetched_level}}})
                .value();
        return code_of(on.draw(on.target(), {.pipeline = pipeline, .groups = {first, second}, .mesh = {{vertices}}}));
    };
    EXPECT_EQ(code(Filter::nearest, 0), no_error);
    EXPECT_EQ(code(Filter::linear, 0), missing_feature);
    EXPECT_EQ(code(Filter::nearest, 1), missing_feature);
}

TEST_F(Recording, WhatADispatchWritesMayBeBoundInNoOtherWay) {
    const ComputePipeline fill = device->create_compute_pipeline({shader("fill.comp")}).value();
    const Buffer storage = buffer(Usage::storage | Usage::uniform);
    const auto code = [&](uint64_t second_offset, const BufferHandle& value) {
        const Group group = device
                                ->create_group({{{.buffer = storage, .size = 512},
                                                 {.slot = 1, .buffer = storage, .offset = second_offset, .size = 256},
                                                 {.slot = 2, .buffer = value}}})
                                .value();
        return code_of(device->dispatch({.pipeline = fill, .groups = {group}}));
    };
    EXPECT_EQ(code(256, uniforms), feedback_loop);
    EXPECT_EQ(code(512, storage), feedback_loop);
    EXPECT_EQ(code(512, uniforms), no_error);
}

} // namespace
} // namespace verso::test

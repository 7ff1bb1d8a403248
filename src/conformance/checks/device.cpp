// The device as a whole: opening it, handles and lifetimes, limits and memory figures.
#include "conformance/check.h"

namespace verso::conformance {
namespace {

Task<void> expect_it_draws(Trial& t) {
    Texture seen = t.drawn({{.pipeline = t.pipeline(), .mesh = t.mesh(rectangle({0, 0, 8, 1}, red))}});
    co_await t.expect_texture(seen, sketch("rrrrrrrr/......../......../........"));
}

void describes_its_adapter(Trial& t) {
    const AdapterInfo& adapter = t.device.adapter();
    t.expect(adapter.backend != Backend::automatic && !adapter.name.empty(), "a back end and a name");
    t.expect(t.options.backend == Backend::automatic || t.options.backend == adapter.backend,
             "the back end that was asked for");
    bool emulated = adapter.backend == Backend::soft;
    for (std::string_view name : {"llvmpipe", "lavapipe", "SwiftShader"})
        emulated |= adapter.name.find(name) != std::string::npos;
    t.expect(!emulated || adapter.type == AdapterType::cpu, "an adapter that draws on the CPU to say so");
    t.expect(adapter.backend != Backend::soft || adapter.features == Features::all() ||
                 t.options.disabled_features != Features(),
             "the software back end to have every feature");
}

Task<void> is_chosen_by_name_uuid_or_pci_address(Trial& t) {
    const AdapterInfo adapter = t.device.adapter();
    DeviceOptions options = t.options;
    options.backend = adapter.backend;
    for (const std::string* choice : {&adapter.name, &adapter.uuid, &adapter.pci_address}) {
        if (choice->empty()) continue;
        options.adapter = *choice;
        Result<Device> chosen = co_await t.open(options);
        t.expect(chosen.value().adapter().name == adapter.name, "the same adapter from " + *choice);
    }
    options.adapter = "00000000-dead-beef-0000-000000000000";
    Result<Device> unknown = co_await t.open(options);
    t.expect_error(unknown, ErrorCode::unknown_adapter, options.adapter);
}

Task<void> asking_for_hardware_gives_it_or_the_reason(Trial& t) {
    DeviceOptions options = t.options;
    options.backend = t.device.adapter().backend;
    options.adapter = t.device.adapter().name;
    options.require_hardware = true;
    Result<Device> opened = co_await t.open(options);
    if (t.device.adapter().type == AdapterType::cpu)
        t.expect_error(opened, ErrorCode::unavailable, "CPU");
    else
        t.expect(opened.value().adapter().type != AdapterType::cpu, "a hardware adapter");
}

Task<void> two_may_be_destroyed_in_either_order(Trial& t) {
    for (bool older_first : {true, false}) {
        co_await t.next_step();
        Result<Device> other = co_await t.open(t.options);
        t.clear(t.target(), green);
        if (older_first) std::swap(t.device, other.value());
        t.clear(t.target(), blue);
        {
            Device destroyed = std::move(other).value();
        }
        co_await expect_it_draws(t);
    }
}

Task<void> resources_may_be_dropped_with_work_in_flight(Trial& t) {
    Texture target = t.target();
    {
        Texture texture = t.upload(pattern(canvas));
        Buffer vertices = t.buffer(bytes_of(mapped()), Usage::vertex);
        Sampler sampler = t.device.create_sampler().value();
        Group group = t.device.create_group({{{.texture = texture, .sampler = sampler}}}).value();
        Pipeline pipeline = t.try_pipeline({.fragment = shader("sample_flat.frag")}).value();
        t.render(onto(target),
                 {{.pipeline = pipeline, .groups = {group}, .mesh = {.vertices = {vertices}, .count = 6}}});
        t.device.flush();
    }
    Texture successor = t.upload(filled(canvas, red));
    co_await t.expect_texture(target, pattern(canvas));
}

Task<void> a_pass_and_a_group_keep_their_resources_alive(Trial& t) {
    Texture target = t.target();
    GroupHandle group = t.group({{.texture = t.upload(pattern(canvas)), .sampler = t.device.create_sampler().value()}});
    RenderPass pass = t.device.begin_pass(onto(target));
    pass.draw({.pipeline = t.try_pipeline({.fragment = shader("sample_flat.frag")}).value(),
               .groups = {group},
               .mesh = {.vertices = {t.buffer(bytes_of(mapped()), Usage::vertex)}, .count = 6}});
    co_await t.bytes(t.device.work_done());
    Texture successor = t.upload(filled(canvas, red));
    t.device.submit(std::move(pass)).value();
    co_await t.expect_texture(target, pattern(canvas));
}

Task<void> resources_and_passes_may_outlive_it(Trial& t) {
    Texture target = t.target();
    BufferReader reader = t.device.reader(t.buffer(Blob(8)));
    RenderPass unfinished = t.device.begin_pass(onto(target));
    t.render(onto(target), {{.pipeline = t.pipeline(), .mesh = t.mesh(cover(red))}});
    Result<Device> next = co_await t.open(t.options);
    t.device = std::move(next).value();
    Result<Blob> orphaned = co_await reader.resolve(0, 8);
    t.expect_error(orphaned, ErrorCode::canceled);
    co_await expect_it_draws(t);
}

struct Handles {
    TextureHandle texture;
    BufferHandle buffer;
    SamplerHandle sampler;
    PipelineHandle pipeline;
};

void expect_refused_everywhere(Trial& t, const Handles& bad, ErrorCode code) {
    Texture target = t.target();
    t.expect_error(t.device.readback(bad.texture), code);
    t.expect_error(t.device.read_pixels(bad.texture), code);
    t.expect_error(t.device.read_texels(bad.texture), code);
    t.expect_error(t.device.write_texture(bad.texture, {}, Blob(128)), code);
    t.expect_error(t.device.copy_texture(target, {}, bad.texture), code);
    t.expect_error(t.try_render(onto(bad.texture)), code);
    t.expect_error(t.device.read_buffer(bad.buffer, 0, 8), code);
    t.expect_error(t.device.write_buffer(bad.buffer, 0, Blob(8)), code);
    t.expect_error(t.device.reader(bad.buffer).begin_map(0, 8), code);
    t.expect_error(t.device.create_group({{{.texture = target, .sampler = bad.sampler}}}), code);
    t.expect_error(t.try_render(onto(target), {{.pipeline = bad.pipeline, .mesh = t.mesh(cover(red))}}), code);
    t.expect_error(
        t.try_render(onto(target), {{.pipeline = t.pipeline(), .mesh = {.vertices = {bad.buffer}, .count = 3}}}), code);
}

void refuses_stale_handles(Trial& t) {
    Handles dropped{t.target(), t.buffer(Blob(256), Usage::vertex | Usage::readback), t.device.create_sampler().value(),
                    t.try_pipeline({}).value()};
    t.device.poll();
    Texture successor = t.target();
    expect_refused_everywhere(t, dropped, ErrorCode::stale_handle);
    t.expect_error(t.device.readback({}), ErrorCode::stale_handle);
}

Task<void> refuses_the_handles_of_another(Trial& t) {
    Texture texture = t.target();
    Handles foreign{texture, t.kept_buffer(Blob(256), Usage::vertex | Usage::readback), t.sampler(), t.pipeline()};
    Result<Device> other = co_await t.open(t.options);
    std::swap(t.device, other.value());
    expect_refused_everywhere(t, foreign, ErrorCode::foreign_handle);
}

void refuses_sizes_past_its_limits(Trial& t) {
    const Limits& limits = t.device.adapter().limits;
    t.expect_error(t.device.create_texture({.size = {limits.texture_side + 1, 1}}), ErrorCode::limit_exceeded,
                   std::to_string(limits.texture_side));
    t.expect_error(
        t.device.create_texture({.size = {1, 1}, .type = TextureType::array, .layers = limits.array_layers + 1}),
        ErrorCode::limit_exceeded);
    t.expect_error(t.device.create_buffer({.size = UINT64_MAX, .usage = Usage::vertex}), ErrorCode::limit_exceeded);
    t.expect_error(t.device.create_texture({.size = {0, 4}}), ErrorCode::invalid_argument);
    t.expect_error(t.device.create_buffer({.usage = Usage::vertex}), ErrorCode::invalid_argument);
}

Task<void> takes_any_text_as_a_label(Trial& t) {
    const std::string text = "%s%n {0} \"caf\xc3\xa9\" " + std::string(2000, 'x') + "past the view's end";
    std::string_view label = std::string_view(text).substr(0, 2000);
    Texture target = t.texture({.size = canvas, .usage = Usage::target, .label = label});
    Buffer vertices =
        t.device.create_buffer({.usage = Usage::vertex, .contents = bytes_of(cover(red)), .label = label}).value();
    t.sampler({.label = label});
    t.render({.color = onto(target).color, .label = label},
             {{.pipeline = t.pipeline({.label = label}), .mesh = {.vertices = {vertices}, .count = 6}}});
    t.expect_error(t.device.readback(target, Region{}), ErrorCode::empty_region, label.substr(0, 20));
    co_await t.expect_texture(target, filled(canvas, red));
}

Task<void> counts_live_and_peak_memory(Trial& t) {
    constexpr uint64_t both = 64 * 64 * 4 + 1000;
    {
        Texture texture = t.texture({.size = {64, 64}});
        Buffer buffer = t.buffer(Blob(1000));
        t.expect_equal(t.device.memory_use().live_bytes, both, "live memory");
    }
    co_await t.bytes(t.device.work_done());
    t.expect_equal(t.device.memory_use().live_bytes, 0, "live memory after dropping all");
    t.expect_equal(t.device.memory_use().peak_bytes, both, "peak memory");
}

Task<void> keeps_to_its_memory_cap(Trial& t) {
    Texture first = t.texture({.size = {128, 128}});
    t.expect_error(t.device.create_texture({.size = {128, 128}}), ErrorCode::out_of_memory);
    t.expect_error(t.device.create_buffer({.size = 1 << 16, .usage = Usage::vertex}), ErrorCode::out_of_memory);
    first = {};
    co_await t.bytes(t.device.work_done());
    Texture second = t.texture({.size = {128, 128}});
    co_await expect_it_draws(t);
}

} // namespace

Chapter device_checks() {
    return {"device",
            {
                VERSO_CHECK(expect_it_draws),
                VERSO_CHECK(describes_its_adapter),
                VERSO_CHECK(is_chosen_by_name_uuid_or_pci_address),
                VERSO_CHECK(asking_for_hardware_gives_it_or_the_reason),
                VERSO_CHECK(two_may_be_destroyed_in_either_order),
                VERSO_CHECK(resources_may_be_dropped_with_work_in_flight),
                VERSO_CHECK(a_pass_and_a_group_keep_their_resources_alive),
                VERSO_CHECK(resources_and_passes_may_outlive_it),
                VERSO_CHECK(refuses_stale_handles),
                VERSO_CHECK(refuses_the_handles_of_another),
                VERSO_CHECK(refuses_sizes_past_its_limits),
                VERSO_CHECK(takes_any_text_as_a_label),
                VERSO_CHECK(counts_live_and_peak_memory),
                VERSO_CHECK(keeps_to_its_memory_cap, .memory_cap = 100'000),
            }};
}

} // namespace verso::conformance

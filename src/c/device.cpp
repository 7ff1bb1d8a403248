// Opening a device, asking about it, and presenting.
#include "c/objects.h"

using namespace verso;
using namespace verso::c;

namespace {

constexpr ObjectTable<std::vector<AdapterReport>> adapter_lists{"adapter list"};

NativeWindow translate(const verso_native_window& given) {
    check_reserved(given, "verso_native_window");
    NativeWindow window{.display = given.display,
                        .x11_window = given.x11_window,
                        .wayland_surface = given.wayland_surface,
                        .canvas = std::string(from_c(given.canvas)),
                        .win32_window = given.win32_window};
    take(window.system, given.system, "system");
    return window;
}

DeviceOptions translate(const verso_device_options* pointer) {
    if (!pointer) return {};
    const verso_device_options& given = *pointer;
    check_reserved(given, "verso_device_options");
    DeviceOptions options;
    take(options.backend, given.backend, "backend");
    options.adapter = from_c(given.adapter);
    take(options.require_hardware, given.require_hardware);
    options.window = translate(given.window);
    options.disabled_features = features_from_c(given.disabled_features, "disabled_features");
    take(options.staging_budget, given.staging_budget);
    take(options.memory_cap, given.memory_cap);
    take(options.threads, given.threads);
    if (given.shader_timeout_ms != 0) options.shader_timeout = Duration::of_milliseconds(given.shader_timeout_ms);
    take(options.draw_in_background, given.draw_in_background);
    take(options.driver_validation, given.driver_validation);
    take(options.single_queue, given.single_queue);
    if (given.on_driver_message)
        options.on_driver_message = [call = given.on_driver_message, user_data = given.user_data](
                                        std::string_view message) { call(user_data, std::string(message).c_str()); };
    if (given.on_lost)
        options.on_lost = [call = given.on_lost, user_data = given.user_data](const Error& error) {
            call(user_data, to_c(error.code), error.message.c_str());
        };
    return options;
}

SurfaceDesc translate(const verso_surface_desc& given) {
    check_reserved(given, "verso_surface_desc");
    return {.window = translate(given.window), .vsync = !given.no_vsync, .label = from_c(given.label)};
}

verso_limits describe(const Limits& limits) {
    return {.buffer_bytes = limits.buffer_bytes,
            .storage_binding_bytes = limits.storage_binding_bytes,
            .uniform_binding_bytes = limits.uniform_binding_bytes,
            .texture_side = limits.texture_side,
            .cube_side = limits.cube_side,
            .volume_side = limits.volume_side,
            .array_layers = limits.array_layers,
            .textures_per_stage = limits.textures_per_stage,
            .uniform_buffers_per_stage = limits.uniform_buffers_per_stage,
            .storage_buffers_per_stage = limits.storage_buffers_per_stage,
            .storage_images_per_stage = limits.storage_images_per_stage,
            .anisotropy = limits.anisotropy,
            .workgroup_invocations = limits.workgroup_invocations,
            .workgroup_size = {limits.workgroup_size[0], limits.workgroup_size[1], limits.workgroup_size[2]},
            .workgroups = limits.workgroups,
            .shared_memory_bytes = limits.shared_memory_bytes,
            .color_targets = limits.color_targets,
            .color_target_bytes = limits.color_target_bytes};
}

/// It borrows the adapter's text.
verso_adapter_info describe(const AdapterInfo& adapter) {
    return {.backend = to_c(adapter.backend),
            .type = to_c(adapter.type),
            .name = adapter.name.c_str(),
            .driver = adapter.driver.c_str(),
            .uuid = adapter.uuid.c_str(),
            .pci_address = adapter.pci_address.c_str(),
            .features = to_c(adapter.features),
            .limits = describe(adapter.limits),
            .precise_depth = adapter.precise_depth};
}

verso_adapter_report describe(const AdapterReport& report) {
    return {.adapter = describe(report.adapter), .usable = report.usable, .passed_over = report.passed_over.c_str()};
}

verso_memory_use describe(const MemoryUse& use) {
    return {.live_bytes = use.live_bytes, .peak_bytes = use.peak_bytes, .staging_bytes = use.staging_bytes};
}

} // namespace

verso_status verso_open_device(const verso_device_options* options, verso_device* device) {
    return give_new(__func__, device, devices, [&] { return open_device(translate(options)); });
}

verso_status verso_device_drop(verso_device device) { return drop(__func__, devices, device.id); }

verso_status verso_device_adapter(verso_device device, verso_adapter_info* adapter) {
    return give(__func__, adapter, [&] { return describe(devices[device.id].adapter()); });
}

verso_status verso_device_has(verso_device device, verso_feature feature, verso_bool* present) {
    return give(__func__, present, [&] { return devices[device.id].has(from_c<Feature>(feature, "feature")); });
}

verso_status verso_device_memory_use(verso_device device, verso_memory_use* use) {
    return give(__func__, use, [&] { return describe(devices[device.id].memory_use()); });
}

verso_status verso_device_lost(verso_device device, verso_bool* lost) {
    return give(__func__, lost, [&] { return devices[device.id].lost(); });
}

verso_status verso_device_flush(verso_device device) {
    return perform(__func__, [&] { devices[device.id].flush(); });
}

verso_status verso_device_poll(verso_device device) {
    return perform(__func__, [&] { devices[device.id].poll(); });
}

// Adapters.

verso_status verso_list_adapters(const verso_device_options* options, verso_adapter_list* list) {
    return give_new(__func__, list, adapter_lists, [&] { return list_adapters(translate(options)); });
}

verso_status verso_adapter_list_count(verso_adapter_list list, uint32_t* count) {
    return give(__func__, count, [&] { return uint32_t(adapter_lists[list.id].size()); });
}

verso_status verso_adapter_list_at(verso_adapter_list list, uint32_t index, verso_adapter_report* report) {
    return give(__func__, report, [&] { return describe(element(adapter_lists[list.id], index, "adapters")); });
}

verso_status verso_adapter_list_drop(verso_adapter_list list) { return drop(__func__, adapter_lists, list.id); }

// Presenting.

verso_status verso_device_create_surface(verso_device device, const verso_surface_desc* desc, verso_surface* surface) {
    return give(__func__, surface,
                [&] { return devices[device.id].create_surface(translate(required(desc, "desc"))); });
}

verso_status verso_surface_drop(verso_surface surface) { return drop(__func__, surface.id, "surface"); }

verso_status verso_device_present(verso_device device, verso_surface surface, verso_texture texture) {
    return perform(__func__, [&] { return devices[device.id].present(from_c(surface), from_c(texture)); });
}

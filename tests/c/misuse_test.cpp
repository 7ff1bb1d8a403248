// Gives every function of the C API each of its arguments null, empty or dropped, among good ones.
#include "c/calls.h"

#include <set>
#include <tuple>

namespace {

template <class T, class... Types>
constexpr bool is_any = std::disjunction_v<std::is_same<T, Types>...>;

/// One of each kind of object.
struct World {
    /// Listing adapters starts every driver, which is slow.
    explicit World(bool with_adapters = false) {
        const verso_device device = put(open_soft());
        if (with_adapters) put(get(verso_list_adapters, at(verso_device_options{.backend = VERSO_BACKEND_SOFT})));
        const verso_buffer buffer = put(
            get(verso_device_create_buffer, device, at(verso_buffer_desc{.size = 256, .usage = VERSO_USAGE_READBACK})));
        const verso_texture texture = put(get(verso_device_create_texture, device,
                                              at(verso_texture_desc{.size = {1, 1}, .usage = VERSO_USAGE_TARGET})));
        put(get(verso_device_create_sampler, device, nullptr));
        put(get(verso_device_create_group, device, at(verso_group_desc{})));
        put(verso_shader{put(get(verso_shader_bundle_load, c_shaders())), 0});
        put(get(verso_device_create_pipeline, device,
                at(verso_pipeline_desc{.vertex = shader("quad.vert"), .fragment = shader("tint.frag")})));
        put(get(verso_device_create_compute_pipeline, device,
                at(verso_compute_pipeline_desc{.shader = shader("count.comp")})));
        put(get(verso_device_create_query_set, device, at(verso_query_set_desc{})));
        put(get(verso_device_begin_pass, device,
                at(verso_pass_desc{.color = at(verso_color_attachment{.texture = texture}), .color_count = 1})));
        put(get(verso_readback_share, put(get(verso_device_readback, device, texture, nullptr))));
        put(verso_mutable_bytes{memory.data(), 256});
        put(verso_bytes{memory.data(), 4});
        put(verso_host_slice{put(get(verso_device_register_memory, device, the<verso_mutable_bytes>()))});
        put(verso_buffer_slice{buffer});
        put(get(verso_device_reader, device, buffer));
        put(get(verso_device_reader_ring, device, buffer, 0));
        put(get(verso_mip_builder_create, device));
        put(get(verso_capture_stream_create, device, nullptr, the<verso_capture_sink>(), nullptr));
    }
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World() { drop(); }

    /// The call under test may have dropped one already, so the statuses say nothing.
    void drop() {
        std::apply([&](auto... drops) { (drop_with(drops), ...); },
                   std::make_tuple(verso_device_drop, verso_adapter_list_drop, verso_buffer_drop, verso_texture_drop,
                                   verso_sampler_drop, verso_group_drop, verso_shader_bundle_drop, verso_pipeline_drop,
                                   verso_compute_pipeline_drop, verso_query_set_drop, verso_render_pass_drop,
                                   verso_readback_drop, verso_share_drop, verso_host_memory_drop,
                                   verso_buffer_reader_drop, verso_readback_ring_drop, verso_mip_builder_drop,
                                   verso_capture_stream_drop));
    }

    /// An argument that is good as far as its type can tell.
    template <class T>
    T the() {
        if constexpr (std::is_function_v<std::remove_pointer_t<T>>)
            return [](void*, auto bytes) { return std::invoke_result_t<T, void*, decltype(bytes)>(); };
        else if constexpr (is_any<T, const char*>)
            return "quad.vert";
        else if constexpr (is_any<T, const verso_region*>)
            return nullptr;
        else if constexpr (is_any<T, const verso_device_options*>)
            return &soft;
        else if constexpr (std::is_pointer_v<T>)
            return reinterpret_cast<T>((std::is_const_v<std::remove_pointer_t<T>> ? zeros : memory).data());
        else if constexpr (std::is_integral_v<T>)
            return 0;
        else if constexpr (is_any<T, verso_size>)
            return {1, 1};
        else
            return std::get<T>(values);
    }

private:
    template <class T>
    T put(const T& value) {
        return std::get<T>(values) = value;
    }
    template <class T>
    void drop_with(verso_status (*function)(T)) {
        function(the<T>());
    }

    verso_device_options soft{.backend = VERSO_BACKEND_SOFT};
    std::array<uint64_t, 128> zeros{}, memory{};
    std::tuple<verso_device, verso_adapter_list, verso_buffer, verso_texture, verso_sampler, verso_group,
               verso_shader_bundle, verso_shader, verso_pipeline, verso_compute_pipeline, verso_query_set,
               verso_render_pass, verso_readback, verso_share, verso_host_memory, verso_buffer_reader,
               verso_readback_ring, verso_mip_builder, verso_capture_stream, verso_surface, verso_bytes,
               verso_mutable_bytes, verso_host_slice, verso_buffer_slice>
        values{};
};

/// Where the header allows a null.
template <class T>
constexpr bool is_optional =
    is_any<T, void*, const verso_region*, const verso_texture_part*, const verso_texture_origin*,
           const verso_device_options*, const verso_sampler_desc*, const verso_capture_options*>;

void expect_refusal(verso_status status, size_t parameter) {
    EXPECT_EQ(verso_kind_of(status), VERSO_ERROR_KIND_REFUSAL) << "parameter " << parameter;
    EXPECT_STRNE(verso_error_message(), "");
}

template <size_t Index, class... Parameters>
void misuse(std::string_view name, verso_status (*function)(Parameters...), World& dropped) {
    using T = std::tuple_element_t<Index, std::tuple<Parameters...>>;
    const auto call_with = [&](T bad) {
        World world(is_any<verso_adapter_list, Parameters...>);
        std::tuple arguments{world.the<Parameters>()...};
        std::get<Index>(arguments) = bad;
        return std::apply(function, arguments);
    };
    if constexpr (std::is_pointer_v<T>) {
        if (!is_optional<T>) expect_refusal(call_with(nullptr), Index);
    } else if constexpr (is_any<T, verso_bytes, verso_mutable_bytes>) {
        EXPECT_EQ(call_with({nullptr, 4}), VERSO_ERROR_INVALID_ARGUMENT) << "parameter " << Index;
    } else if constexpr (std::is_class_v<T> && !is_any<T, verso_size>) {
        if (is_any<T, verso_buffer> && name.starts_with("verso_device_reader")) return; // Its requests refuse.
        for (const T bad : {T{}, dropped.the<T>()}) {
            const verso_status status = call_with(bad);
            if (Index == 0) {
                EXPECT_EQ(status, VERSO_ERROR_STALE_HANDLE);
            }
            expect_refusal(status, Index);
        }
    }
}

template <class... Parameters>
void misuse_each_parameter(const char* name, verso_status (*function)(Parameters...), World& dropped) {
    SCOPED_TRACE(name);
    [&]<size_t... Index>(std::index_sequence<Index...>) {
        (misuse<Index>(name, function, dropped), ...);
    }(std::index_sequence_for<Parameters...>());
}

TEST(CMisuse, EveryNullEmptyOrDroppedArgumentIsRefused) {
    World dropped(true);
    dropped.drop();
    int functions = 0;
#define FUNCTION(name) ++functions, misuse_each_parameter(#name, name, dropped);
#include "functions.inc"
    EXPECT_GT(functions, 80);
}

TEST(CMisuse, AnIdIsNeverGivenTwice) {
    const verso_device device = open_soft();
    std::set<uint64_t> seen;
    for (int round = 0; round < 1000; ++round) {
        const verso_readback ticket = get(verso_device_work_done, device);
        EXPECT_TRUE(seen.insert(ticket.id).second);
        check(verso_readback_drop(ticket));
    }
    for (const uint64_t id : {*seen.begin(), *seen.rbegin() + 1, UINT64_MAX})
        EXPECT_EQ(verso_readback_drop({id}), VERSO_ERROR_STALE_HANDLE);
    check(verso_device_drop(device));
}

TEST(CMisuse, WhatALaterReleaseWouldKnowIsRefusedByName) {
    World world;
    const auto refusal_of = [&](const verso_texture_desc& desc) -> std::string {
        verso_texture texture = world.the<verso_texture>();
        EXPECT_EQ(verso_device_create_texture(world.the<verso_device>(), &desc, &texture),
                  VERSO_ERROR_INVALID_ARGUMENT);
        EXPECT_EQ(texture.id.device, 0u);
        return verso_error_message();
    };
    EXPECT_NE(refusal_of({.size = {1, 1}, .format = 1000}).find("`format` is 1000"), std::string::npos);
    EXPECT_NE(refusal_of({.size = {1, 1}, .usage = 1 << 20}).find("`usage`"), std::string::npos);
    EXPECT_NE(refusal_of({.size = {1, 1}, .reserved = {0, 0, 0, 1}}).find("`reserved`"), std::string::npos);
}

TEST(CMisuse, ADrawThatCannotBeReadFailsItsPass) {
    World world;
    EXPECT_EQ(verso_render_pass_draw(world.the<verso_render_pass>(), at(verso_draw{.group_count = 1})),
              VERSO_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(verso_device_submit(world.the<verso_device>(), world.the<verso_render_pass>()),
              VERSO_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(verso_render_pass_drop(world.the<verso_render_pass>()), VERSO_ERROR_STALE_HANDLE);
}

TEST(CMisuse, ACallbacksExceptionStaysInside) {
    World world;
    const verso_use_bytes throws = [](void*, verso_bytes) { throw std::bad_alloc(); };
    EXPECT_EQ(verso_readback_use_bytes(world.the<verso_readback>(), throws, nullptr), VERSO_ERROR_OUT_OF_MEMORY);
}

} // namespace

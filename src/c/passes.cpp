// Passes, draws and dispatches.
#include "c/objects.h"

using namespace verso;
using namespace verso::c;

namespace {

struct Recording {
    RenderPass pass;
    /// Why a draw could not be translated. The pass lacks that draw, so it must not be submitted.
    std::optional<Error> error{};
};

struct Pass : Recording {
    explicit Pass(RenderPass begun) : Recording{std::move(begun)} {}

    /// The last draw. A Draw is large and mostly empty, so writing over one is far quicker than making one.
    Draw draw{};
    uint32_t vertex_buffers = 0; ///< How many of its slices are set.
};

constexpr ObjectTable<Pass> passes{"pass"};

ColorAttachment translate(const verso_color_attachment& given) {
    check_reserved(given, "verso_color_attachment");
    ColorAttachment attachment{.texture = from_c(given.texture),
                               .level = given.level,
                               .layer = given.layer,
                               .resolve = from_c(given.resolve),
                               .resolve_level = given.resolve_level,
                               .resolve_layer = given.resolve_layer};
    if (given.clear) attachment.clear = Color{given.clear->r, given.clear->g, given.clear->b, given.clear->a};
    take(attachment.store, given.store, "store");
    return attachment;
}

DepthAttachment translate(const verso_depth_attachment& given) {
    check_reserved(given, "verso_depth_attachment");
    DepthAttachment attachment{.texture = from_c(given.texture),
                               .clear = optional_from_c(given.clear),
                               .clear_stencil = optional_from_c(given.clear_stencil),
                               .level = given.level,
                               .layer = given.layer,
                               .read_only = given.read_only != 0};
    take(attachment.store, given.store, "store");
    return attachment;
}

PassDesc translate(const verso_pass_desc& given) {
    check_reserved(given, "verso_pass_desc");
    PassDesc desc{.depth = translate(given.depth), .occlusion = from_c(given.occlusion), .label = from_c(given.label)};
    for (const verso_color_attachment& attachment : list(given.color, given.color_count, "color"))
        desc.color.push_back(translate(attachment));
    return desc;
}

/// Fills a C++ array, whose first `earlier` elements may be set, from a C list.
template <class Element, size_t Capacity, class Given>
inline void fill(std::array<Element, Capacity>& elements, uint32_t earlier, const Given* given, uint32_t count,
                 const char* name) {
    if (count > Capacity)
        refuse(ErrorCode::limit_exceeded, "`{}` has {} elements; give at most {}", name, count, Capacity);
    size_t index = 0;
    for (const Given& element : list(given, count, name)) elements[index++] = from_c(element);
    for (; index < earlier; ++index) elements[index] = {};
}

Viewport translate(const verso_viewport& given) {
    Viewport viewport{.region = from_c(given.region), .min_depth = given.min_depth};
    take(viewport.max_depth, given.max_depth, given.has_max_depth);
    return viewport;
}

[[gnu::always_inline]] inline void translate_into(Pass& pass, const verso_mesh& given) {
    check_reserved(given, "verso_mesh");
    Mesh& mesh = pass.draw.mesh;
    fill(mesh.vertices, pass.vertex_buffers, given.vertices, given.vertex_buffer_count, "vertices");
    pass.vertex_buffers = given.vertex_buffer_count;
    mesh.indices = from_c(given.indices);
    mesh.index_format = Mesh().index_format;
    take(mesh.index_format, given.index_format, "index_format");
    mesh.count = given.count;
    mesh.first = given.first;
    mesh.base_vertex = given.base_vertex;
}

/// It must set every field of the draw, so that nothing carries over.
[[gnu::always_inline]] inline void translate_into(Pass& pass, const verso_draw& given) {
    check_reserved(given, "verso_draw");
    Draw& draw = pass.draw;
    draw.pipeline = from_c(given.pipeline);
    fill(draw.groups, max_groups, given.groups, given.group_count, "groups");
    draw.constants = from_c(given.constants, "constants");
    translate_into(pass, given.mesh);
    draw.instances = Draw().instances;
    take(draw.instances, given.instances, given.has_instances);
    draw.first_instance = given.first_instance;
    draw.indirect = from_c(given.indirect);
    draw.viewport.reset();
    if (given.viewport) [[unlikely]]
        draw.viewport = translate(*given.viewport);
    draw.scissor.reset();
    if (given.scissor) [[unlikely]]
        draw.scissor = from_c(*given.scissor);
    draw.blend_constant = std::to_array(given.blend_constant);
    draw.stencil_reference = given.stencil_reference;
    draw.query.reset();
    if (given.query) [[unlikely]]
        draw.query = *given.query;
}

Dispatch translate(const verso_dispatch& given) {
    check_reserved(given, "verso_dispatch");
    Dispatch dispatch{.pipeline = from_c(given.pipeline),
                      .constants = from_c(given.constants, "constants"),
                      .indirect = from_c(given.indirect)};
    fill(dispatch.groups, 0, given.groups, given.group_count, "groups");
    take(dispatch.x, given.x, given.has_x);
    take(dispatch.y, given.y, given.has_y);
    take(dispatch.z, given.z, given.has_z);
    return dispatch;
}

} // namespace

verso_status verso_device_begin_pass(verso_device device, const verso_pass_desc* desc, verso_render_pass* pass) {
    return give_new(__func__, pass, passes,
                    [&] { return devices[device.id].begin_pass(translate(required(desc, "desc"))); });
}

verso_status verso_render_pass_draw(verso_render_pass pass, const verso_draw* draw) {
    return perform(__func__, [&] {
        Pass& held = passes[pass.id];
        try {
            translate_into(held, required(draw, "draw"));
        } catch (const BadArgument& bad) {
            if (!held.error)
                held.error = fail(bad.error.code, "A draw of the pass was refused: {}.", bad.error.message);
            throw;
        }
        held.pass.draw(held.draw);
    });
}

verso_status verso_device_submit(verso_device device, verso_render_pass pass) {
    return perform(__func__, [&]() -> Result<void> {
        Recording taken = passes.remove<Recording>(pass.id);
        if (taken.error) return *taken.error;
        return devices[device.id].submit(std::move(taken.pass));
    });
}

verso_status verso_render_pass_drop(verso_render_pass pass) { return drop(__func__, passes, pass.id); }

verso_status verso_device_dispatch(verso_device device, const verso_dispatch* dispatch) {
    return perform(__func__, [&] { return devices[device.id].dispatch(translate(required(dispatch, "dispatch"))); });
}

// Passes, dispatches, writes and copies.
#include "device/descriptors.h"

namespace verso::python {

template <>
inline constexpr auto fields_of<PassDesc> = std::to_array<Field<PassDesc>>({
    {"color", into<&PassDesc::color>, Passing::positional},
    {"depth", into<&PassDesc::depth>, Passing::positional},
    {"occlusion", into<&PassDesc::occlusion>},
    {"label", into<&PassDesc::label>},
});

namespace {

/// Python can tell a count of 0 from one that was forgotten, which would draw nothing and say nothing.
struct CountedDraw : Draw {
    bool has_count = false;
};

void into_count(const Given& given, CountedDraw& draw) {
    read(given, draw.mesh.count);
    draw.has_count = true;
}

} // namespace

/// The mesh's fields stand among the draw's own.
template <>
inline constexpr auto fields_of<CountedDraw> = std::to_array<Field<CountedDraw>>({
    {"pipeline", into<&Draw::pipeline>, Passing::required},
    {"groups", into<&Draw::groups>},
    {"constants", into<&Draw::constants>},
    {"vertices", into<&Draw::mesh, &verso::Mesh::vertices>},
    {"indices", into<&Draw::mesh, &verso::Mesh::indices>},
    {"index_format", into<&Draw::mesh, &verso::Mesh::index_format>},
    {"count", into_count},
    {"first", into<&Draw::mesh, &verso::Mesh::first>},
    {"base_vertex", into<&Draw::mesh, &verso::Mesh::base_vertex>},
    {"instances", into<&Draw::instances>},
    {"first_instance", into<&Draw::first_instance>},
    {"indirect", into<&Draw::indirect>},
    {"viewport", into<&Draw::viewport>},
    {"scissor", into<&Draw::scissor>},
    {"blend_constant", into<&Draw::blend_constant>},
    {"stencil_reference", into<&Draw::stencil_reference>},
    {"query", into<&Draw::query>},
});

template <>
inline constexpr auto fields_of<Dispatch> = std::to_array<Field<Dispatch>>({
    {"pipeline", into<&Dispatch::pipeline>, Passing::required},
    {"groups", into<&Dispatch::groups>},
    {"constants", into<&Dispatch::constants>},
    {"x", into<&Dispatch::x>},
    {"y", into<&Dispatch::y>},
    {"z", into<&Dispatch::z>},
    {"indirect", into<&Dispatch::indirect>},
});

namespace {

/// Draws are recorded under the GIL, which they would take longer to give up than they take.
class Pass {
public:
    Pass(SharedDevice& device, const PassDesc& desc)
        : device_(device.shared_from_this()), pass_(device.run([&](Device& it) { return it.begin_pass(desc); })) {}

    void draw(const CountedDraw& draw) {
        if (!draw.has_count && !draw.indirect.buffer)
            throw py::type_error("`draw` needs `count` or `indirect`; no count is taken from the buffers");
        recording()->draw(draw);
    }

    void submit_to(SharedDevice& device) {
        const Held<RenderPass> taken = std::move(recording());
        pass_.reset();
        device.run([&](Device& it) { return it.submit(std::move(*taken)); }).value();
    }

    /// At the end of a `with` block, unless it was submitted inside.
    void finish(bool succeeded) {
        if (pass_ && succeeded) submit_to(*device_);
        pass_.reset();
    }

private:
    Held<RenderPass>& recording() {
        if (!pass_) throw Exception({ErrorCode::stale_handle, "this pass has ended; begin another"});
        return *pass_;
    }

    std::shared_ptr<SharedDevice> device_;
    std::optional<Held<RenderPass>> pass_;
};

void bind_passes(py::module_& module, py::handle device) {
    const py::class_<Pass> pass(module, "RenderPass",
                                "Records draws. A `with` block submits it at its end, unless the block raises.");
    define_method(pass, "draw", {}, "Nothing carries over from the draw before. A refusal comes from the submit.",
                  [](Pass& self, const Keywords<CountedDraw>& draw) { self.draw(draw); });
    define_method(pass, "__enter__", {}, "", [](Pass& self) { return py::cast(&self); });
    define_method(
        pass, "__exit__", {"type", "value", "traceback"}, "",
        [](Pass& self, const py::object& type, const py::object&, const py::object&) { self.finish(type.is_none()); });

    define_method(device, "begin_pass", {}, "Each attachment is a texture, whose contents are loaded, or a dict.",
                  [](SharedDevice& self, const Keywords<PassDesc>& desc) { return Pass(self, desc); });
    define_method(device, "submit", {"render_pass"},
                  "Raises the pass's first error, if any, and then draws none of it.",
                  [](SharedDevice& self, const py::object& given) {
                      std::vector<py::object> kept;
                      Given{given, "render_pass", kept}.instance<Pass>("a verso.RenderPass").submit_to(self);
                  });
}

void bind_writes(py::handle device) {
    define_method(device, "write_buffer", {"buffer", "offset", "bytes"},
                  "The offset and the length are multiples of 4.",
                  [](SharedDevice& self, const BufferHandle& buffer, uint64_t offset, Bytes bytes) {
                      self.call(&Device::write_buffer, buffer, offset, bytes);
                  });
    define_method(
        device, "write_texture", {"texture", "texels"}, "`texels` fill the region, which is the level unless given.",
        [](SharedDevice& self, const TextureHandle& texture, const Texels& texels, const Keywords<TexturePart>& part) {
            const Size size = part.region ? part.region->size() : level_size(texture.size(), part.level);
            self.call(&Device::write_texture, texture, part, texels.bytes_as(size, texture.format()));
        });
    define_method(device, "write_timestamp", {"set", "index"}, "Notes when the work so far is done.",
                  [](SharedDevice& self, const QuerySetHandle& set, uint32_t index) {
                      self.call(&Device::write_timestamp, set, index);
                  });
}

void bind_copies(py::handle device) {
    define_method(device, "copy_buffer", {"source", "to", "size"}, "Each end is a buffer, or (buffer, offset).",
                  [](SharedDevice& self, const BufferSlice& from, const BufferSlice& to, uint64_t size) {
                      self.call(&Device::copy_buffer, from, to, size);
                  });
    define_method(device, "copy_texture", {"source", "to", "origin"}, "Copies a part of the source to `origin`.",
                  [](SharedDevice& self, const TextureHandle& from, const TextureHandle& to,
                     const std::optional<TextureOrigin>& origin, const Keywords<TexturePart>& part) {
                      self.call(&Device::copy_texture, from, part, to, origin.value_or(TextureOrigin()));
                  });
    define_method(device, "copy_buffer_to_texture", {"source", "row_stride", "to"},
                  "The buffer's offset and `row_stride` are multiples of 256.",
                  [](SharedDevice& self, const BufferSlice& from, uint32_t row_stride, const TextureHandle& to,
                     const Keywords<TexturePart>& part) {
                      self.call(&Device::copy_buffer_to_texture, from, row_stride, to, part);
                  });
    define_method(device, "copy_texture_to_buffer", {"source", "to", "row_stride"},
                  "The buffer's offset and `row_stride` are multiples of 256.",
                  [](SharedDevice& self, const TextureHandle& from, const BufferSlice& to, uint32_t row_stride,
                     const Keywords<TexturePart>& part) {
                      self.call(&Device::copy_texture_to_buffer, from, part, to, row_stride);
                  });
}

} // namespace

void bind_commands(py::module_& module, py::handle device) {
    bind_passes(module, device);
    bind_writes(device);
    bind_copies(device);
    define_method(device, "dispatch", {}, "Runs `x` by `y` by `z` workgroups.",
                  [](SharedDevice& self, const Keywords<Dispatch>& work) { self.call(&Device::dispatch, work); });
    define_method(device, "present", {"surface", "texture"}, "Shows a 2D RGBA8 or BGRA8 texture, at its own size.",
                  [](SharedDevice& self, const SurfaceHandle& surface, const TextureHandle& texture) {
                      self.call(&Device::present, surface, texture);
                  });
}

} // namespace verso::python

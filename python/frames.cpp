#include "frames.h"

namespace verso::python {

Frame::Frame(const scene::Frame& frame, Kind kind) {
    const std::optional<uint32_t> views = kind == Kind::batch ? std::optional(frame.view_count) : std::nullopt;
    for (size_t output = 0; output < scene::output_count; ++output) {
        const scene::OutputInfo& info = scene::all_outputs[output];
        if (const scene::FrameImage& image = frame.*info.image; !image.bytes.empty())
            arrays[output] = array_over(image, image.bytes.memory(), info.channels, views);
    }
}

void bind_frames(py::module_& module) {
    py::class_<Frame> frame(
        module, "Frame",
        "The pictures of one view, top row first. Those of a batch have an axis of views before the "
        "others.\n\nThe arrays are yours to keep and to change.");
    const auto output = [&](scene::Output which, const char* help) {
        const char* name = scene::all_outputs[size_t(which)].name;
        const auto get = [name, which](const Frame& self) {
            if (const py::object& array = self.arrays[size_t(which)]) return array;
            throw py::attribute_error(fmt::format("this frame has no {0}; ask with View({0}=True)", name));
        };
        frame.def_property_readonly(name, get, help);
    };
    using enum scene::Output;
    output(color,
           "(height, width, 4): sRGB bytes with straight alpha, or premultiplied float16 if the view is linear.");
    output(depth, "(height, width) float32: distance along the camera's axis, or 0 where nothing is.");
    output(ids, "(height, width) uint32: the node's index plus 1, or 0.");
    output(normals, "(height, width, 3) float32: unit normals in world space, or 0.");
    output(albedo, "(height, width, 4) uint8: the base color with no light, as opaque sRGB, or 0.");
    output(uvs, "(height, width, 2) float32: the mesh's first texture coordinates, or 0.");
    output(triangle_ids, "(height, width) uint32: the triangle's index in its mesh or file plus 1, or 0.");
    output(instance_ids, "(height, width) uint32: a number for each instance of each node's mesh, or 0.");
    output(object_ids, "(height, width) uint32: the object's id, or 0.");
}

} // namespace verso::python

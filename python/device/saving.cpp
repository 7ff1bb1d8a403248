// `save_image` for a texture.
#include <verso/kit/save_texture.h>

#include "device/descriptors.h"

namespace verso::python {

/// The part's fields stand among the others.
template <>
inline constexpr auto fields_of<SaveTextureOptions> = std::to_array<Field<SaveTextureOptions>>({
    {"region", into<&SaveTextureOptions::part, &TexturePart::region>},
    {"level", into<&SaveTextureOptions::part, &TexturePart::level>},
    {"layer", into<&SaveTextureOptions::part, &TexturePart::layer>},
    {"aspect", into<&SaveTextureOptions::part, &TexturePart::aspect>},
    {"show_as", into<&SaveTextureOptions::show_as>},
    {"range", into<&SaveTextureOptions::range>},
});

void bind_texture_saving(py::module_& module) {
    const auto save = [](const py::object& file, SharedDevice& device, const HeldTexture& texture,
                         const py::kwargs& keywords) {
        std::vector<py::object> kept;
        const auto options = Given{keywords, "save_image", kept}.as<SaveTextureOptions>();
        const std::string path = path_from(file);
        py::cast(&device).attr("work_done")().attr("wait")(); // Ctrl+C can end this wait, but not the one below.
        device.run([&](Device& it) { return save_image(path, it, texture.handle, options); }).value();
    };
    module.def("save_image", save, "path"_a, "device"_a, "texture"_a,
               "Writes any readable texture as something to look at, or its values as .exr or .npy.\n\n"
               "The keywords are `region`, `level`, `layer`, `aspect`, `show_as` and `range`.");
}

} // namespace verso::python

#include <verso/kit/mip_builder.h>

#include "device/descriptors.h"

namespace verso::python {

void bind_mips(py::module_& module) {
    using Builder = Guarded<MipBuilder>;
    py::class_<Builder> builder(module, "MipBuilder", "Builds mip chains on a device. Keep it between frames.");
    builder.def(py::init([](SharedDevice& device) { return Builder(device, MipBuilder(device.get())); }), "device"_a);
    define_method(builder, "build", {"texture", "alpha"},
                  "Fills each level from the one above. The texture needs Usage.sampled and Usage.target.",
                  [](const Builder& self, const TextureHandle& texture, std::optional<Alpha> alpha) {
                      const Alpha kind = alpha.value_or(Alpha::premultiplied);
                      self.run([&](MipBuilder& it) { return it.build(texture, kind); }).value();
                  });
}

} // namespace verso::python

#include <verso/kit/mip_builder.h>

#include "device/descriptors.h"

namespace verso::python {
namespace {

class SharedMipBuilder {
public:
    explicit SharedMipBuilder(SharedDevice& device)
        : device_(device.shared_from_this()), builder_(MipBuilder(device.get())) {}

    void build(const TextureHandle& texture, Alpha alpha) {
        const auto alone = [&](Device&) {
            const std::lock_guard lock(mutex_);
            return builder_->build(texture, alpha);
        };
        device_->run(alone).value();
    }

private:
    std::shared_ptr<SharedDevice> device_;
    Held<MipBuilder> builder_;
    std::mutex mutex_;
};

} // namespace

void bind_mips(py::module_& module) {
    py::class_<SharedMipBuilder> builder(module, "MipBuilder",
                                         "Builds mip chains on a device. Keep it between frames.");
    builder.def(py::init<SharedDevice&>(), "device"_a);
    define_method(builder, "build", {"texture", "alpha"},
                  "Fills each level from the one above. The texture needs Usage.sampled and Usage.target.",
                  [](SharedMipBuilder& self, const TextureHandle& texture, std::optional<Alpha> alpha) {
                      self.build(texture, alpha.value_or(Alpha::premultiplied));
                  });
}

} // namespace verso::python

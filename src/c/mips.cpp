// Mip builders.
#include "c/objects.h"

#include <verso/kit/mip_builder.h>

using namespace verso;
using namespace verso::c;

namespace {

struct Builder {
    MipBuilder builder;
    verso_device device; ///< The builder borrows it, so a build checks that it is still there.
};

constexpr ObjectTable<Builder> builders{"mip builder"};

} // namespace

verso_status verso_mip_builder_create(verso_device device, verso_mip_builder* builder) {
    return give_new(__func__, builder, builders, [&] { return Builder{MipBuilder(devices[device.id]), device}; });
}

verso_status verso_mip_builder_build(verso_mip_builder builder, verso_texture texture, verso_alpha alpha) {
    return perform(__func__, [&] {
        Builder& held = builders[builder.id];
        std::ignore = devices[held.device.id];
        Alpha translated = Alpha::premultiplied;
        take(translated, alpha, "alpha");
        return held.builder.build(live_texture(texture), translated);
    });
}

verso_status verso_mip_builder_drop(verso_mip_builder builder) { return drop(__func__, builders, builder.id); }

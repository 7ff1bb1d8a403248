// Where a renderer meets the device that it shares.
#include "device/calls.h"
#include "device/objects.h"
#include "scenes.h"

namespace verso::python {
namespace {

/// A copy, since the renderer draws its next view over its own.
HeldTexture draw_to_texture(Scene& self, const View& view) {
    const SharedSnapshot now = self.snapshot();
    Studio& studio = *self.studio;
    return HeldTexture(studio.take_turn([&] {
        const std::vector<scene::View> settings = now->prepare({&view, 1});
        const TextureHandle drawn = studio.renderer.draw(now->scene, settings.front()).value().color;
        const TextureDesc desc{.size = settings.front().size,
                               .format = drawn.format(),
                               .usage = Usage::sampled | Usage::target,
                               .label = "view"};
        Texture copy = studio.device.create_texture(desc).value();
        studio.device.copy_texture(drawn, {.region = whole(desc.size)}, copy).value();
        return copy;
    }));
}

} // namespace

void bind_scene_textures() {
    define_method(py::type::of<Scene>(), "draw", {"view"},
                  "Draws the view's color to a new texture of the renderer's device, and waits for nothing.",
                  [](Scene& self, const py::object& view) {
                      std::vector<py::object> kept;
                      return draw_to_texture(self, View(Given{view, "view", kept}.instance<View>("a verso.View")));
                  });
}

} // namespace verso::python

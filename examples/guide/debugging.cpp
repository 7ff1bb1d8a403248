// Draws a ball with a faulty shader. The debugger tells of the fault, and of the shader's print, on standard error.
#include "lit_shaders.h"

#include <verso/verso.h>

using namespace verso;

int main() {
    Device device = open_device({.backend = Backend::soft, .driver_validation = true}).value();

    const Texture target = device.create_texture({.size = {64, 64}, .usage = Usage::target}).value();
    const PipelineDesc desc{.vertex = lit_shaders().shader("cover.vert").value(),
                            .fragment = lit_shaders().shader("lit.frag").value()};
    const Pipeline pipeline = device.create_pipeline(desc).value();
    RenderPass pass = device.begin_pass({.color = {{.texture = target}}});
    pass.draw({.pipeline = pipeline, .mesh = {.count = 3}});
    device.submit(std::move(pass)).value();
}

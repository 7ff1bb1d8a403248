#include <verso/image/encode.h>
#include <verso/scene/load.h>
#include <verso/scene/renderer.h>
#include <verso/verso.h>

#include <cstdio>

int main(int count, char** paths) {
    using namespace verso::scene;
    verso::Device device = verso::open_device().value();
    Renderer renderer = Renderer::create(device).value();
    Scene scene = renderer.upload(count > 1 ? load_model(paths[1]).value() : sample_model()).value();

    View view{.size = {512, 512}, .outputs = {.depth = true}};
    view.camera = frame_model(scene.model(), {&scene.pose(), 1}, {.size = view.size}).camera;
    Frame frame = renderer.render(scene, view).value();

    verso::save_image("model.png", frame.color, {.alpha = verso::Alpha::straight}).value();
    std::printf("%zu bytes of depth\n", frame.depth.bytes.size());
}

// Draws a model file, or else the built-in sample, to thumbnail.png.
#include <verso/image/encode.h>
#include <verso/scene/load.h>
#include <verso/scene/renderer.h>
#include <verso/verso.h>

#include <array>

int main(int argc, char** argv) {
    namespace scene = verso::scene;
    constexpr verso::Size size{192, 192};

    verso::Device device = verso::open_device().value();
    scene::Renderer renderer = scene::Renderer::create(device).value();
    const scene::Scene shown =
        renderer.upload(argc > 1 ? scene::load_model(argv[1]).value() : scene::sample_model()).value();

    const scene::Camera camera = frame_model(shown.model(), std::array{shown.pose()}, {.size = size}).camera;
    const scene::Frame frame = renderer.render(shown, {.camera = camera, .size = size}).value();
    verso::save_image("thumbnail.png", frame.color, {.alpha = verso::Alpha::straight}).value();
}

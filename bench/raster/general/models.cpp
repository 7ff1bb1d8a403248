#include "general/scenes.h"

#include <verso/scene/gltf.h>
#include <verso/scene/renderer.h>

#include <cstdlib>

namespace bench {
namespace {

class ModelRenderer final : public VersoRenderer {
public:
    ModelRenderer(const std::string& path, const VersoOptions& options)
        : VersoRenderer(options),
          renderer_(verso::scene::Renderer::create(device_).value()),
          scene_(renderer_.upload(verso::scene::load_gltf(path).value()).value()) {
        view_.size = {1920, 1080};
        view_.camera = frame_model(scene_.model(), {&scene_.pose(), 1}, {.size = view_.size}).camera;
    }

private:
    verso::TextureHandle draw() override { return renderer_.draw(scene_, view_).value().color; }

    verso::scene::Renderer renderer_;
    verso::scene::Scene scene_;
    verso::scene::View view_;
};

} // namespace

std::unique_ptr<Renderer> make_model_scene(const std::string& name, const VersoOptions& options) {
    const char* file = name == "toycar"        ? "ToyCar/ToyCar.gltf"
                       : name == "sphere-grid" ? "MetalRoughSpheresNoTextures/MetalRoughSpheresNoTextures.glb"
                                               : nullptr;
    if (!file) return nullptr;
    const char* data = std::getenv("VERSO_TEST_DATA");
    return std::make_unique<ModelRenderer>(std::string(data ? data : "../shared/data") + "/models/" + file, options);
}

} // namespace bench

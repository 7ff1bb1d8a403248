// bench-raster-general. It is a program of its own, since loading glTF's libraries would delay the first frame.
#include "general/scenes.h"
#include "verso_program.h"

int main(int argc, char** argv) {
    return bench::run_verso(argc, argv, [](const std::string& name, const bench::VersoOptions& options) {
        auto model = make_model_scene(name, options);
        return model ? std::move(model) : make_scripted_scene(name, options);
    });
}

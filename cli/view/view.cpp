// `verso view`: its arguments, and what it needs before its first frame.
#include <verso/kit/environment_file.h>
#include <verso/open/open_device.h>

#include "base/fail.h"
#include "light_flags.h"
#include "models.h"
#include "view/viewer.h"

namespace verso::cli {
namespace {

class View : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.positional("MODEL", path_, "A glTF, GLB, OBJ, PLY or STL file, or `sample` for the built-in one");
        light_.declare(arguments);
        declare_loading(arguments, loading_);
        arguments.device(options_);
        arguments.footer("Drag to orbit, drag with another button to pan, scroll to zoom, and click to print what is "
                         "there.\nS saves a screenshot, F frames the model, and Escape closes.");
    }

    Result<Exit> run() override {
        VERSO_TRY_ASSIGN(scene::Model model, open_model(path_, loading_));
        for (const std::string& warning : model.warnings) report(fmt::format("warning: {}: {}", model.name, warning));

        VERSO_TRY_ASSIGN(const std::unique_ptr<Window> window, Window::open({1024, 768}, model.name));
        options_.window = window->native();
        VERSO_TRY_ASSIGN(Device device, open_device(options_));
        VERSO_TRY_ASSIGN(const Surface surface, device.create_surface({.window = options_.window}));
        VERSO_TRY_ASSIGN(scene::Renderer renderer, scene::Renderer::create(device));
        if (!light_.environment.empty()) {
            VERSO_TRY_ASSIGN(const EnvironmentMaps maps, load_environment(light_.environment, {.sharp_sky = true}));
            VERSO_TRY(renderer.set_environment(maps));
        }
        VERSO_TRY_ASSIGN(const scene::Scene scene, renderer.upload(std::move(model)));
        VERSO_TRY_ASSIGN(ExposureMeter meter, ExposureMeter::create(device));
        if (light_.contact_shadow) light_.lighting.contact_shadow = contact_shadow_under(frame_scene(scene).bounds);
        VERSO_TRY(Viewer({*window, device, surface, renderer, scene, meter}, light_.lighting).run());
        return Exit::success;
    }

private:
    std::string path_;
    LightFlags light_;
    scene::LoadOptions loading_;
    DeviceOptions options_{.draw_in_background = true};
};

} // namespace

std::unique_ptr<Command> view_command() { return std::make_unique<View>(); }

} // namespace verso::cli

// Times scenes on one contestant. Each contestant is a program of its own, so that none pays for another's start-up.
#pragma once

#include "scene_data.h"

#include <functional>
#include <memory>

namespace bench {

/// Four bytes a pixel, top row first.
struct Picture {
    int width = 0, height = 0;
    const uint8_t* pixels = nullptr;
};

class Renderer {
public:
    virtual ~Renderer() = default;
    virtual std::string device() const = 0;
    /// Draws one frame and waits for it. With `read_back`, it also brings it to `picture()`.
    virtual void frame(bool read_back) = 0;
    virtual Picture picture() const = 0;
};

struct Flag {
    const char* name;
    const char* value; ///< What `--help` calls its value; null if it takes none.
    const char* help;
    std::function<void(const std::string&)> set;
};

struct Contestant {
    /// The scene outlives the renderer. `shader_dir` is empty unless `--shaders` was given.
    std::function<std::unique_ptr<Renderer>(const Scene& scene, const std::string& shader_dir)> make_renderer;
    /// A scene that only this contestant can draw, or null if it has none of that name.
    std::function<std::unique_ptr<Renderer>(const std::string& name)> make_own_scene;
    std::vector<Flag> flags;
};

/// The whole of `main`.
int run(int argc, char** argv, const Contestant& contestant);

/// Where the build leaves the peers' shaders.
std::string default_shader_dir();
std::string read_file(const std::string& path);

} // namespace bench

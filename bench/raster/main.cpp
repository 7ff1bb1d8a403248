// bench-raster: Verso's side of the race.
#include "general/scenes.h"
#include "raster_shaders.h"

namespace {

verso::Backend backend_named(const std::string& name) {
    using enum verso::Backend;
    for (verso::Backend backend : {soft, vulkan, gles, webgpu})
        if (verso::name_of(backend) == name) return backend;
    throw std::runtime_error("--backend takes soft, vulkan, gles or webgpu, not " + name);
}

verso::ShaderBundle load_shaders(const std::string& dir) {
    if (dir.empty()) return bench::raster_shaders();
    return verso::ShaderBundle::load(verso::bytes_of(bench::read_file(dir + "/raster.bundle"))).value();
}

} // namespace

int main(int argc, char** argv) {
    using Text = const std::string&;
    bench::VersoOptions options;
    const bench::Contestant contestant{
        .make_renderer = [&](const bench::Scene& scene,
                             Text shader_dir) { return make_verso_renderer(scene, load_shaders(shader_dir), options); },
        .make_own_scene = [&](Text name) { return make_general_scene(name, options); },
        .flags =
            {
                {"backend", "NAME", "soft (the default), vulkan, gles or webgpu",
                 [&](Text value) { options.device.backend = backend_named(value); }},
                {"threads", "N", "for the software back end; all cores by default",
                 [&](Text value) { options.device.threads = std::stoul(value); }},
                {"copy-out", nullptr, "copy each frame into our own memory, instead of borrowing the ticket's bytes",
                 [&](Text) { options.copy_out = true; }},
            }};
    return bench::run(argc, argv, contestant);
}

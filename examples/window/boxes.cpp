#include "boxes.h"

#include "shaders.h"
#include "shaders_types.h"

#include <glm/gtc/matrix_transform.hpp>

#include <bit>

using namespace verso;

Boxes::Boxes(Device& device) : device_(device) {
    const auto shader = [](std::string_view name) { return shaders().shader(name).value(); };
    const PipelineDesc boxes{.vertex = shader("box.vert"),
                             .fragment = shader("box.frag"),
                             .color = {{Format::rgba16f}, {Format::r32ui}},
                             .depth = {Format::depth32f}};
    boxes_ = device.create_pipeline(boxes).value();
    tone_map_ = device.create_pipeline({.vertex = shader("cover.vert"), .fragment = shader("tone_map.frag")}).value();
}

void Boxes::resize(Size size) {
    const auto target = [&](Format format) {
        return device_.create_texture({.size = size, .format = format, .usage = Usage::target | Usage::sampled})
            .value();
    };
    light_ = target(Format::rgba16f);
    ids_ = target(Format::r32ui);
    depth_ = target(Format::depth32f);
    picture_ = target(Format::rgba8);
    const Sampler sampler = device_.create_sampler().value();
    light_group_ = device_.create_group({.bindings = {{.texture = light_, .sampler = sampler}}}).value();
}

Boxes::Drawn Boxes::draw(Size size, const Settings& settings) {
    if (size != picture_.size()) resize(size);
    const glm::vec3 eye(8 * std::sin(settings.turn), 6, 8 * std::cos(settings.turn));
    const glm::mat4 camera = glm::perspectiveRH_ZO(0.7f, float(size.width) / float(size.height), 1.0f, 30.0f) *
                             glm::lookAt(eye, glm::vec3(0), glm::vec3(0, 1, 0));
    const float sunlight = std::exp2(settings.sun_stops);
    const shaders_types::box_vert::BoxConstants constants{std::bit_cast<decltype(constants.clip_from_world)>(camera),
                                                          sunlight, settings.hovered, settings.selected};

    const Color sky{0.05 * sunlight, 0.07 * sunlight, 0.1 * sunlight, 1};
    RenderPass pass = device_.begin_pass({.color = {{light_, sky}, {ids_, Color{}}}, .depth = {depth_, 1.0f}});
    pass.draw({.pipeline = boxes_, .constants = bytes_of(constants), .mesh = {.count = 36}, .instances = 25});
    device_.submit(std::move(pass)).value();

    pass = device_.begin_pass({.color = {{picture_, Color{}}}});
    pass.draw({.pipeline = tone_map_,
               .groups = {light_group_},
               .constants = bytes_of(settings.exposure_stops),
               .mesh = {.count = 3}});
    device_.submit(std::move(pass)).value();
    return {light_, picture_, {ids_, depth_, std::bit_cast<Matrix4>(glm::inverse(camera))}};
}

#include "light_flags.h"

#include <verso/pixels/convert.h>

#include "numbers.h"

#include <glm/geometric.hpp>

#include <numbers>

namespace verso::cli {
namespace {

using scene::Light;
using scene::ModelLights;

constexpr float endless = 1e30f;

/// What a --light says.
struct LightWords {
    scene::PlacedLight placed;
    std::optional<glm::dvec3> from{}, to{};
    std::optional<float> intensity{};

    bool take(std::string_view key, std::string_view value) {
        Light& light = placed.light;
        if (key == "from" || key == "to") return parse_point(value, key == "from" ? from : to);
        if (key == "intensity") return parse_within(value, intensity.emplace(), 0, endless);
        if (key == "range")
            return light.type != Light::Type::directional && parse_within(value, light.range, 0, endless);
        if (key == "shadows") {
            placed.casts_shadows = value == "on";
            return value == "on" || value == "off";
        }
        if (key == "color" && parse_color(value, light.color)) {
            for (int channel = 0; channel < 3; ++channel) light.color[channel] = linear_from_srgb(light.color[channel]);
            return true;
        }
        float degrees = 0;
        if (key != "cone" || light.type != Light::Type::spot || !parse_within(value, degrees, 1e-3f, 90)) return false;
        light.outer_cone = degrees * std::numbers::pi_v<float> / 180;
        return true;
    }
};

bool parse_light(std::string_view text, std::vector<scene::PlacedLight>& lights) {
    const auto next_word = [&] {
        const std::string_view word = text.substr(0, text.find(':'));
        text.remove_prefix(std::min(word.size() + 1, text.size()));
        return word;
    };
    constexpr std::array<std::string_view, 3> types{"directional", "point", "spot"};
    const auto* type = std::ranges::find(types, next_word());
    if (type == types.end()) return false;
    LightWords words{{{.type = Light::Type(type - types.begin())}}};
    while (!text.empty()) {
        const std::string_view word = next_word();
        const size_t equals = word.find('=');
        if (equals == std::string_view::npos || !words.take(word.substr(0, equals), word.substr(equals + 1)))
            return false;
    }

    scene::PlacedLight& placed = words.placed;
    const bool is_directional = placed.light.type == Light::Type::directional;
    placed.position = words.from.value_or(glm::dvec3(-1, 2, 1.5));
    placed.direction = words.to.value_or(glm::dvec3(0)) - placed.position;
    const double squared_distance = glm::dot(placed.direction, placed.direction);
    constexpr double usual_lux = 3; // About what shows a white surface as white.
    placed.light.intensity = words.intensity.value_or(float(usual_lux * (is_directional ? 1 : squared_distance)));
    placed.light.inner_cone = 0.8f * placed.light.outer_cone;
    lights.push_back(placed);
    return (is_directional || words.from) &&
           (squared_distance > 0 || (placed.light.type == Light::Type::point && words.intensity));
}

} // namespace

void LightFlags::declare(Arguments& arguments) {
    arguments.text("--env", "FILE|DIR", environment,
                   "The light from all around: a panorama, a KTX2 cube, or a folder of six faces [a built-in studio]");
    arguments.option("--env-rotation", "DEGREES", "Turns that around +Y [0]", [&](std::string_view text) {
        return parse_within(text, lighting.environment_rotation, -1e6, 1e6);
    });
    arguments.option("--env-intensity", "FACTOR", "Multiplies it; 0 switches it off [1]", [&](std::string_view text) {
        return parse_within(text, lighting.environment_intensity, 0, endless);
    });
    arguments.repeated(
        "--light", "TYPE[:KEY=VALUE]...",
        "Adds a directional, point or spot light, as in spot:from=2,4,3:cone=20. The keys are from=X,Y,Z, "
        "which the last two need; to=X,Y,Z [0,0,0]; intensity [3 lux there]; color=#rrggbb; range; "
        "cone, in degrees from the axis [45]; and shadows=on|off [on]",
        [&](std::string_view text) { return parse_light(text, lighting.lights); });
    arguments.choice("--model-lights", lighting.model_lights,
                     {{"on", ModelLights::on}, {"off", ModelLights::off}, {"shadows", ModelLights::shadows}},
                     "The model's own lights, which cast shadows only if asked [on]");
    arguments.flag("--shadow", contact_shadow, "Puts a soft shadow under the model");
}

} // namespace verso::cli

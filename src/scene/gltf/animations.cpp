// A channel that aims at nothing is left out. Any other flaw makes its whole animation one that cannot be chosen.
#include "scene/gltf/accessor.h"
#include "scene/gltf/pointers.h"
#include "scene/settings.h"

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace verso::scene::gltf {
namespace {

using Property = Channel::Property;
using Interpolation = Channel::Interpolation;

/// Nothing if the matrix shears or flattens.
std::optional<Transform> decompose(const glm::dmat4& matrix) {
    glm::dmat3 axes(matrix);
    glm::dvec3 scale(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2]));
    if (glm::determinant(axes) < 0) scale.x = -scale.x;
    for (int axis = 0; axis < 3; ++axis) axes[axis] /= scale[axis];
    for (int axis = 0; axis < 3; ++axis)
        if (!(std::abs(glm::dot(axes[axis], axes[(axis + 1) % 3])) < 1e-4)) return std::nullopt;
    const glm::dquat turn = glm::quat_cast(axes);
    return Transform{matrix[3], {turn.x, turn.y, turn.z, turn.w}, scale};
}

/// A channel replaces one of the three parts of a transform.
void split_matrix(const Json& target, Node& node) {
    const std::optional<Transform> parts = decompose(*node.matrix);
    if (!parts) target.reject("moves a node whose matrix is no translation, rotation and scale");
    target.warn("moves a node that has a matrix, which is taken as a translation, rotation and scale");
    node.transform = *parts;
    node.matrix.reset();
}

void check_key_count(const Json& sampler, Channel& channel) {
    const size_t keys = channel.times.size(), numbers = channel.values.size();
    const size_t width = channel.setting ? width_of(*channel.setting) : channel.property == Property::rotation ? 4 : 3;
    const bool weights = channel.property == Property::weights;
    if (channel.interpolation == Interpolation::cubic_spline && !weights && numbers == keys * width) {
        sampler.warn("is a spline with no tangents, and is taken as linear");
        channel.interpolation = Interpolation::linear;
    }
    const size_t elements = keys * (channel.interpolation == Interpolation::cubic_spline ? 3 : 1);
    if (weights ? numbers == 0 || numbers % elements != 0 : numbers != elements * width)
        sampler.reject("has {} numbers for {} keys", numbers, keys);
}

/// Leaves out the keys that are not finite, and puts the rest in order of time.
void tidy_keys(const Json& sampler, Channel& channel) {
    if (all_finite(channel.times) && all_finite(channel.values) && std::ranges::is_sorted(channel.times)) return;
    const std::vector<float> times = std::exchange(channel.times, {}), values = std::exchange(channel.values, {});
    const size_t width = values.size() / times.size();
    const auto numbers_of = [&](size_t key) { return std::span(values).subspan(key * width, width); };
    std::vector<size_t> keys(times.size());
    std::iota(keys.begin(), keys.end(), 0);
    std::erase_if(keys, [&](size_t key) { return !std::isfinite(times[key]) || !all_finite(numbers_of(key)); });
    if (keys.empty()) sampler.reject("has no key whose numbers are finite");
    if (keys.size() < times.size())
        sampler.warn("has keys that are not finite, which are left out");
    else
        sampler.warn("has keys that are out of order, which are sorted");
    std::ranges::sort(keys, {}, [&](size_t key) { return std::pair(times[key], key); });
    for (const size_t key : keys) {
        channel.times.push_back(times[key]);
        channel.values.insert(channel.values.end(), numbers_of(key).begin(), numbers_of(key).end());
    }
}

/// Turning at a steady rate takes quaternions of length 1.
void normalize_rotations(const Json& sampler, std::span<float> values) {
    bool changed = false;
    for (; !values.empty(); values = values.subspan(4)) {
        const glm::dvec4 given(values[0], values[1], values[2], values[3]);
        const double length = glm::length(given);
        if (std::abs(length - 1) <= 0.01) continue;
        const glm::vec4 unit = length == 0 ? glm::dvec4(0, 0, 0, 1) : given / length;
        for (int part = 0; part < 4; ++part) values[part] = unit[part];
        changed = true;
    }
    if (changed) sampler.warn("has rotations whose length is not 1, which are scaled to that");
}

/// A channel whose keys are still to be read.
struct PendingChannel {
    Json sampler;
    Accessor input, output;
    Channel channel;
    double scale;

    Channel read() {
        const bool fractions = channel.property == Property::rotation || channel.property == Property::weights;
        channel.times = input.read<float>();
        channel.values = output.read_flat<float>({.fractions = fractions});
        if (scale != 1)
            for (float& value : channel.values) value = float(value * scale);
        check_key_count(sampler, channel);
        tidy_keys(sampler, channel);
        if (channel.property == Property::rotation && channel.interpolation != Interpolation::cubic_spline)
            normalize_rotations(sampler, channel.values);
        return std::move(channel);
    }
};

/// None if the channel belongs to some other extension.
std::vector<PointerTarget> targets_of(const Json& target, const Model& model, PointerResolver& pointers) {
    if (const Json node = target.reference("node"))
        return {{{node.index(model.nodes.size()),
                  Property(target["path"].choice({"translation", "rotation", "scale", "weights"}))}}};
    const Json pointer = target.extension("KHR_animation_pointer")["pointer"];
    return pointer ? pointers.resolve(pointer) : std::vector<PointerTarget>();
}

std::vector<PendingChannel> import_channels(Source& source, const Json& animation, Model& model,
                                            PointerResolver& pointers) {
    std::vector<PendingChannel> pending;
    const std::vector<Json> samplers = animation["samplers"].items();
    for (const Json& json : animation["channels"].items()) {
        const Json target = json["target"];
        std::vector<PointerTarget> targets;
        source.warnings().tolerate(json.path(), [&] { targets = targets_of(target, model, pointers); });
        if (targets.empty()) continue;

        const Json& sampler = samplers[json["sampler"].index(samplers.size())];
        const auto interpolation =
            Interpolation(sampler["interpolation"].choice({"STEP", "LINEAR", "CUBICSPLINE"}, "LINEAR"));
        const Accessor input(source, sampler["input"]), output(source, sampler["output"]);
        if (input.count() == 0) {
            sampler.warn("has no keys, and is left out");
            continue;
        }
        for (auto& [channel, scale] : targets) {
            source.budget().spend(1, sizeof(PendingChannel), json.path());
            source.budget().spend(input.count(), sizeof(float), input.json().path());
            source.budget().spend(output.count(), output.components() * sizeof(float), output.json().path());
            if (!channel.setting && channel.property != Property::weights && model.nodes[channel.node].matrix)
                split_matrix(target, model.nodes[channel.node]);
            channel.interpolation = interpolation;
            pending.push_back({sampler, input, output, std::move(channel), scale});
        }
    }
    return pending;
}

} // namespace

void import_animations(Source& source, Model& model) {
    const std::vector<Json>& animations = source.optional_list("animations");
    PointerResolver pointers(source, model);
    model.animations.reserve(animations.size());
    for (const Json& json : animations) {
        Animation& animation = model.animations.emplace_back(Animation{.name = json.name()});
        const auto attempt = [&source, &json, &animation](const auto& step) {
            if (const Flaw flaw = source.warnings().tolerate(json.path(), step))
                animation = {.name = json.name(), .flaw = flaw->message};
        };
        std::vector<PendingChannel> pending;
        attempt([&] { pending = import_channels(source, json, model, pointers); });
        source.later([attempt, &animation, pending = std::move(pending)]() mutable {
            attempt([&] {
                for (PendingChannel& channel : pending) animation.channels.push_back(channel.read());
            });
        });
    }
}

} // namespace verso::scene::gltf

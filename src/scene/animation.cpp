// From keys to poses.
#include <verso/scene/pose.h>

#include "base/exact_math.h"
#include "base/fail.h"
#include "scene/names.h"
#include "scene/settings.h"

#include <glm/geometric.hpp>

#include <algorithm>

namespace verso::scene {
namespace {

/// Turns at a steady rate, the short way around.
glm::dvec4 slerp(const glm::dvec4& from, glm::dvec4 to, double t) {
    double cosine = glm::dot(from, to);
    if (cosine < 0) to = -to, cosine = -cosine;
    if (!(cosine < 0.9999)) return from * (1 - t) + to * t;
    const double angle = exact::acos(cosine);
    return (from * exact::sin((1 - t) * angle) + to * exact::sin(t * angle)) / exact::sin(angle);
}

std::vector<double> value_at(const Channel& channel, double seconds) {
    const std::vector<float>& times = channel.times;
    const bool spline = channel.interpolation == Channel::Interpolation::cubic_spline;
    const size_t key_size = channel.values.size() / times.size(), width = spline ? key_size / 3 : key_size;
    const auto value_of = [&](size_t key) { return channel.values.data() + key * key_size + (spline ? width : 0); };

    // Keys are floats, so the time is one too: a time that names a key then lands on it.
    const size_t next = std::ranges::upper_bound(times, float(seconds)) - times.begin();
    const float* from = value_of(std::max<size_t>(next, 1) - 1);
    std::vector<double> value(from, from + width);
    if (next == 0 || next == times.size() || channel.interpolation == Channel::Interpolation::step) return value;

    const float* to = value_of(next);
    const double span = double(times[next]) - times[next - 1], t = (seconds - times[next - 1]) / span;
    if (spline) {
        const float *leaving = from + width, *arriving = to - width;
        const double eased = t * t * (3 - 2 * t);
        for (size_t i = 0; i < width; ++i)
            value[i] += (to[i] - value[i]) * eased + span * t * (1 - t) * ((1 - t) * leaving[i] - t * arriving[i]);
    } else if (!channel.setting && channel.property == Channel::Property::rotation) {
        const glm::dvec4 turned = slerp({from[0], from[1], from[2], from[3]}, {to[0], to[1], to[2], to[3]}, t);
        value = {turned.x, turned.y, turned.z, turned.w};
    } else {
        for (size_t i = 0; i < width; ++i) value[i] += (to[i] - value[i]) * t;
    }
    return value;
}

/// Turns each node's own matrix into its world matrix, parents first, with no recursion: chains may be very long.
void apply_ancestors(const Model& model, std::vector<glm::dmat4>& matrices) {
    std::vector<bool> done(model.nodes.size());
    std::vector<uint32_t> chain;
    for (uint32_t start = 0; start < model.nodes.size(); ++start) {
        for (std::optional<uint32_t> node = start; node && !done[*node]; node = model.nodes[*node].parent) {
            chain.push_back(*node);
            done[*node] = true;
        }
        for (; !chain.empty(); chain.pop_back())
            if (const std::optional<uint32_t> parent = model.nodes[chain.back()].parent)
                matrices[chain.back()] = matrices[*parent] * matrices[chain.back()];
    }
}

} // namespace

Pose rest_pose(const Model& model) { return pose_at(model, {}, 0); }

Pose pose_at(const Model& model, const Animation& animation, double seconds) {
    Pose pose;
    std::vector<Transform> transforms;
    for (const Node& node : model.nodes) {
        transforms.push_back(node.transform);
        pose.weights.push_back(node.weights);
    }
    for (const Channel& channel : animation.channels) {
        const std::vector<double> value = value_at(channel, seconds);
        if (channel.setting) {
            apply(*channel.setting, value, model, pose);
            continue;
        }
        Transform& transform = transforms[channel.node];
        switch (channel.property) {
        case Channel::Property::translation: transform.translation = {value[0], value[1], value[2]}; break;
        case Channel::Property::rotation: transform.rotation = {value[0], value[1], value[2], value[3]}; break;
        case Channel::Property::scale: transform.scale = {value[0], value[1], value[2]}; break;
        case Channel::Property::weights: pose.weights[channel.node].assign(value.begin(), value.end()); break;
        }
    }
    for (size_t node = 0; node < model.nodes.size(); ++node)
        pose.world.push_back(model.nodes[node].matrix ? *model.nodes[node].matrix : transforms[node].matrix());
    apply_ancestors(model, pose.world);
    return pose;
}

Result<uint32_t> find_animation(const Model& model, std::string_view name_or_index) {
    std::vector<std::string_view> names;
    names.reserve(model.animations.size());
    for (const Animation& animation : model.animations) names.push_back(animation.name);
    VERSO_TRY_ASSIGN(const uint32_t index, find_by_name(names, name_or_index, "animation"));
    if (const std::string& flaw = model.animations[index].flaw; !flaw.empty())
        return fail(ErrorCode::bad_file, "animation {} could not be read: {}", index, flaw);
    return index;
}

} // namespace verso::scene

#include "posing.h"

#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>

namespace verso::python {
namespace {

bool is_flattened(const scene::SceneObject& object) { return !std::isnormal(glm::determinant(object.to_world)); }

void expect_finite(double seconds) {
    if (!std::isfinite(seconds)) throw py::value_error(fmt::format("seconds is {}; it must be finite", seconds));
}

const scene::Animation& animation_of(const scene::Model& model, const NameOrIndex& which) {
    return model.animations[scene::find_animation(model, text_of(which)).value()];
}

size_t morph_targets_of(const scene::Model& model, uint32_t node) {
    size_t count = 0;
    if (const std::optional<uint32_t> mesh = model.nodes[node].mesh)
        for (const scene::Primitive& primitive : model.meshes[*mesh].primitives)
            count = std::max(count, model.vertices[primitive.vertices].targets.size());
    return count;
}

} // namespace

std::string text_of(const NameOrIndex& which) {
    return which.index() == 0 ? std::to_string(std::get<0>(which)) : std::get<1>(which);
}

size_t node_count(const scene::Scene& scene) {
    size_t count = 0;
    for (const scene::SceneObject& object : scene.objects())
        count = std::max(count, object.first_node + object.model().nodes.size());
    return count;
}

FoundNode find_node(const scene::Scene& scene, int64_t node) {
    for (const scene::SceneObject& object : scene.objects())
        if (node >= object.first_node && size_t(node - object.first_node) < object.model().nodes.size())
            return {object, uint32_t(node - object.first_node)};
    if (node >= 0 && size_t(node) < node_count(scene))
        throw py::index_error(fmt::format("there is no node {}; its object was removed", node));
    throw py::index_error(fmt::format("there is no node {}; the scene has {}", node, node_count(scene)));
}

const scene::SceneObject& first_object(const scene::Scene& scene) {
    if (scene.objects().empty()) throw py::value_error("the scene is empty; add a model");
    return scene.objects().front();
}

void Posing::animate(const scene::Model& model, const NameOrIndex& which, double seconds) {
    expect_finite(seconds);
    unplaced = std::make_shared<scene::Pose>(scene::pose_at(model, animation_of(model, which), seconds));
    placements.clear();
    has_changed = true;
}

void Posing::place(const FoundNode& node, const glm::dmat4& to_world) {
    if (is_flattened(node.object))
        throw py::value_error("the node's object has a matrix with no inverse; place that first");
    placements[node.index] = glm::inverse(node.object.to_world) * to_world;
    has_changed = true;
}

scene::Pose Posing::pose(const scene::Model& model) const {
    scene::Pose placed = *unplaced;
    if (!placements.empty()) place_nodes(placed, placements, leaders_of(model, placements));
    return placed;
}

BatchPosing::BatchPosing(scene::Scene scene, const Posings& posings, const PoseArrays& arrays, ViewCount& count)
    : scene_(std::move(scene)) {
    if (arrays.animation.has_value() != arrays.seconds.has_value())
        throw py::value_error("give both animation and seconds, or neither");
    if (arrays.nodes && !arrays.poses) throw py::value_error("nodes says what poses are for; give poses too");
    if (arrays.animation) take_animation(posings, arrays, count);
    if (arrays.poses) take_poses(posings, arrays, count);
    if (arrays.weights)
        for (const auto& [node, array] : *arrays.weights) take_weights(posings, node, array, count);
    for (auto& [id, object] : posed_)
        if (!object.posing.placements.empty())
            object.leaders = leaders_of(scene_.find(id).value()->model(), object.posing.placements);

    for (const auto& [id, array] : arrays.placements) {
        expect_shape(array, "placements", {{-1, 4, 4}, {-1, 3, 4}});
        count.expect(array, 2, "placements");
        placements_[id] = matrices_from(array, "placements");
    }
    for (const auto& [id, array] : arrays.visible) {
        expect_shape(array, "visible", {{-1}});
        count.expect(array, 0, "visible");
        visible_[id].assign(array.data(), array.data() + array.size());
    }
}

BatchPosing::Posed& BatchPosing::posed(const scene::SceneObject& object, const Posings& posings) {
    const auto [entry, is_new] = posed_.try_emplace(object.id);
    if (is_new)
        entry->second.posing =
            posings.contains(object.id) ? posings.at(object.id) : Posing{std::make_shared<scene::Pose>(object.pose())};
    return entry->second;
}

void BatchPosing::take_animation(const Posings& posings, const PoseArrays& arrays, ViewCount& count) {
    const Array<double>& seconds = *arrays.seconds;
    expect_shape(seconds, "seconds", {{-1}});
    count.expect(seconds, 0, "seconds");
    seconds_.assign(seconds.data(), seconds.data() + seconds.size());
    std::ranges::for_each(seconds_, expect_finite);
    Posed& first = posed(first_object(scene_), posings);
    first.animation = &animation_of(scene_.model(), *arrays.animation);
    first.posing.placements.clear();
}

void BatchPosing::take_poses(const Posings& posings, const PoseArrays& arrays, ViewCount& count) {
    const auto take = [&](const FoundNode& node, size_t column) {
        Posed& object = posed(node.object, posings);
        if (!object.columns.emplace(node.index, column).second)
            throw py::value_error("nodes names a node twice; give each one matrix for a view");
        object.posing.placements[node.index] = glm::dmat4(1);
    };
    matrices_of_a_view_ = arrays.nodes ? arrays.nodes->size() : node_count(scene_);
    if (arrays.nodes) {
        for (size_t column = 0; column < matrices_of_a_view_; ++column)
            take(find_node(scene_, (*arrays.nodes)[column]), column);
    } else {
        for (const scene::SceneObject& object : scene_.objects())
            for (uint32_t node = 0; node < object.model().nodes.size(); ++node)
                take({object, node}, object.first_node + node);
    }
    const auto columns = py::ssize_t(matrices_of_a_view_);
    expect_shape(*arrays.poses, "poses", {{-1, columns, 4, 4}, {-1, columns, 3, 4}});
    count.expect(*arrays.poses, 3, "poses");
    matrices_ = matrices_from(*arrays.poses, "poses");
}

void BatchPosing::take_weights(const Posings& posings, int64_t node, const Array<float>& array, ViewCount& count) {
    const FoundNode found = find_node(scene_, node);
    const size_t targets = morph_targets_of(found.object.model(), found.index);
    if (targets == 0) throw py::value_error(fmt::format("node {} has no morph targets to take weights", node));
    expect_shape(array, "weights", {{-1, py::ssize_t(targets)}});
    count.expect(array, 1, "weights");
    std::vector<float> values(array.data(), array.data() + array.size());
    if (!std::ranges::all_of(values, [](float weight) { return std::isfinite(weight); }))
        throw py::value_error("weights has a value that is not finite");
    posed(found.object, posings).weights.push_back({found.index, targets, std::move(values)});
}

scene::Pose BatchPosing::pose_of(const scene::SceneObject& object, Posed& posed, size_t view) const {
    scene::Pose pose = posed.animation != nullptr ? scene::pose_at(object.model(), *posed.animation, seconds_[view])
                                                  : *posed.posing.unplaced;
    const glm::dmat4 from_world = is_flattened(object) ? glm::dmat4(1) : glm::inverse(object.to_world);
    for (const auto& [node, column] : posed.columns)
        posed.posing.placements[node] = from_world * matrices_[view * matrices_of_a_view_ + column];
    place_nodes(pose, posed.posing.placements, posed.leaders);
    for (const auto& [node, each, values] : posed.weights)
        pose.weights[node].assign(values.data() + view * each, values.data() + (view + 1) * each);
    return pose;
}

const scene::Scene& BatchPosing::scene_of(size_t view) {
    for (const auto& [id, matrices] : placements_) scene_.place(id, matrices[view]).value();
    for (const auto& [id, flags] : visible_) scene_.set_visible(id, flags[view]).value();
    for (auto& [id, object] : posed_) scene_.set_pose(id, pose_of(*scene_.find(id).value(), object, view)).value();
    return scene_;
}

} // namespace verso::python

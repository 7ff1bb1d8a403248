// A scene's list of objects, and the changes to it.
#include "base/fail.h"
#include "scene/render/scene_state.h"

#include <algorithm>
#include <cmath>
#include <new>

namespace verso::scene {
namespace {

Error no_memory() {
    return fail(ErrorCode::out_of_memory, "there is not enough memory to change the scene: free some");
}

Result<void> check_placement(const glm::dmat4& to_world) {
    const glm::dvec4 sum = to_world * glm::dvec4(1);
    if (std::isfinite(sum.x + sum.y + sum.z + sum.w)) return {};
    return fail(ErrorCode::invalid_argument, "the object's matrix has a value that is not finite: give a finite one");
}

Result<void> check_room(const SceneState& scene, const UploadedModel& added) {
    if (scene.device != nullptr && scene.device != &added.device)
        return fail(ErrorCode::foreign_handle, "that object is on another device: upload its model to this one");
    const auto check = [](uint64_t count, uint64_t limit, std::string_view things) -> Result<void> {
        if (count <= limit) return {};
        return fail(ErrorCode::limit_exceeded, "the scene would have more than the limit of {} {}: remove some objects",
                    limit, things);
    };
    VERSO_TRY(check(scene.demands.draws + added.demands.draws, max_draws, "primitives to draw"));
    VERSO_TRY(check(scene.demands.lights + added.demands.lights, max_lights, "lights"));
    const uint64_t last_number = std::max({uint64_t(scene.last_id) + 1, scene.nodes.end() + added.model.nodes.size(),
                                           uint64_t(scene.instances.end()) + added.instance_count});
    return check(last_number, UINT32_MAX, "ids");
}

/// For one that is about to change.
Result<SceneObject*> find_to_change(const Scene& scene, SceneState& state, uint32_t id) {
    VERSO_TRY_ASSIGN(const SceneObject* found, scene.find(id));
    state.known_posture = nullptr;
    return &state.objects[found - state.objects.data()];
}

void add_up_demands(SceneState& scene) {
    scene.demands = {};
    for (const SceneObject& object : scene.objects) scene.demands.add(SceneState::uploaded(object).demands);
}

} // namespace

uint32_t NumberRanges::take(uint32_t count) {
    const auto gap = std::ranges::find_if(gaps_, [&](const auto& each) { return each.second >= count; });
    if (gap == gaps_.end()) return std::exchange(end_, end_ + count);
    const auto [first, length] = *gap;
    if (count == 0) return first;
    if (length > count) gaps_.emplace(first + count, length - count);
    gaps_.erase(gap);
    return first;
}

void NumberRanges::give_back(uint32_t first, uint32_t count) {
    if (count == 0) return;
    uint32_t end = first + count;
    if (const auto after = gaps_.extract(end)) end += after.mapped();
    if (auto before = gaps_.lower_bound(first); before != gaps_.begin()) {
        if (--before; before->first + before->second == first) first = gaps_.extract(before).key();
    }
    if (end == end_)
        end_ = first;
    else
        gaps_.emplace(first, end - first);
}

const Posture& SceneState::posture() const {
    if (!known_posture) {
        auto fresh = std::make_shared<Posture>();
        fresh->assume(objects);
        known_posture = std::move(fresh);
    }
    return *known_posture;
}

const Model& SceneObject::model() const { return uploaded_->model; }

Pose SceneObject::pose_in_world() const {
    Pose placed = *pose_;
    for (glm::dmat4& world : placed.world) world = to_world * world;
    return placed;
}

Scene::Scene() : state_(std::make_unique<SceneState>()) {}
Scene::Scene(const Scene& other) : state_(std::make_unique<SceneState>(*other.state_)) {}
Scene::Scene(Scene&& other) noexcept = default;
Scene::~Scene() = default;

Scene& Scene::operator=(Scene other) noexcept {
    state_.swap(other.state_);
    return *this;
}

Scene::Scene(std::shared_ptr<UploadedModel> uploaded) : Scene() {
    SceneObject& object = state_->objects.emplace_back();
    object.id = ++state_->last_id;
    state_->nodes.take(uint32_t(uploaded->model.nodes.size()));
    state_->instances.take(uploaded->instance_count);
    state_->device = &uploaded->device;
    state_->demands = uploaded->demands;
    object.pose_ = std::make_shared<Pose>(rest_pose(uploaded->model));
    object.uploaded_ = std::move(uploaded);
}

std::span<const SceneObject> Scene::objects() const { return state_->objects; }

Result<const SceneObject*> Scene::find(uint32_t id) const {
    const auto found = std::ranges::lower_bound(state_->objects, id, {}, &SceneObject::id);
    if (found != state_->objects.end() && found->id == id) return &*found;
    return fail(ErrorCode::invalid_argument, "the scene has no object {}: {}", id,
                id != 0 && id <= state_->last_id ? "it was removed" : "use an id that `add` gave");
}

bool Scene::has_objects_of(const Scene& other) const {
    return std::ranges::equal(objects(), other.objects(), [](const SceneObject& a, const SceneObject& b) {
        return a.id == b.id && a.uploaded_ == b.uploaded_;
    });
}

Result<uint32_t> Scene::add(const SceneObject& source, const glm::dmat4& to_world) try {
    if (!source.uploaded_) return fail(ErrorCode::invalid_argument, "that object has no model: take one from a scene");
    UploadedModel& uploaded = *source.uploaded_;
    VERSO_TRY(check_placement(to_world));
    VERSO_TRY(check_room(*state_, uploaded));
    SceneObject copy = source;
    copy.to_world = to_world;
    copy.visible = true;
    copy.pose_ = std::make_shared<Pose>(source.pose());

    SceneObject& object = state_->objects.emplace_back(std::move(copy));
    object.id = ++state_->last_id;
    object.first_node = state_->nodes.take(uint32_t(uploaded.model.nodes.size()));
    object.first_instance = state_->instances.take(uploaded.instance_count);
    state_->device = &uploaded.device;
    state_->demands.add(uploaded.demands);
    state_->known_posture = nullptr;
    return object.id;
} catch (const std::bad_alloc&) {
    return no_memory();
}

Result<uint32_t> Scene::add(const Scene& source, const glm::dmat4& to_world) {
    if (source.objects().size() == 1) return add(source.objects().front(), to_world);
    return fail(ErrorCode::invalid_argument, "the scene to add has {} objects, and not one: add each by itself",
                source.objects().size());
}

Result<void> Scene::remove(uint32_t id) try {
    VERSO_TRY_ASSIGN(const SceneObject* object, find_to_change(*this, *state_, id));
    state_->nodes.give_back(object->first_node, uint32_t(object->model().nodes.size()));
    state_->instances.give_back(object->first_instance, object->uploaded_->instance_count);
    state_->objects.erase(state_->objects.begin() + (object - state_->objects.data()));
    add_up_demands(*state_);
    return {};
} catch (const std::bad_alloc&) {
    return no_memory();
}

Result<void> Scene::place(uint32_t id, const glm::dmat4& to_world) {
    VERSO_TRY(check_placement(to_world));
    VERSO_TRY_ASSIGN(SceneObject * object, find_to_change(*this, *state_, id));
    object->to_world = to_world;
    return {};
}

Result<void> Scene::set_visible(uint32_t id, bool visible) {
    VERSO_TRY_ASSIGN(SceneObject * object, find_to_change(*this, *state_, id));
    object->visible = visible;
    return {};
}

Result<void> Scene::set_pose(uint32_t id, Pose pose) try {
    VERSO_TRY_ASSIGN(SceneObject * object, find_to_change(*this, *state_, id));
    VERSO_TRY(check_pose(*object->uploaded_, pose));
    if (object->pose_.use_count() == 1)
        *object->pose_ = std::move(pose);
    else
        object->pose_ = std::make_shared<Pose>(std::move(pose));
    return {};
} catch (const std::bad_alloc&) {
    return no_memory();
}

Result<void> Scene::update_vertices(uint32_t id, uint32_t list, const VertexUpdate& update) try {
    VERSO_TRY_ASSIGN(SceneObject * object, find_to_change(*this, *state_, id));
    VERSO_TRY(object->uploaded_->check_update(list, update));
    if (object->uploaded_.use_count() > 1) {
        VERSO_TRY_ASSIGN(object->uploaded_, object->uploaded_->copy());
    }
    VERSO_TRY(object->uploaded_->update_vertices(list, update));
    state_->demands.add({.has_translucent_parts = object->uploaded_->demands.has_translucent_parts});
    return {};
} catch (const std::bad_alloc&) {
    return no_memory();
}

const Model& Scene::model() const {
    static const Model none;
    return objects().empty() ? none : objects().front().model();
}

const Pose& Scene::pose() const {
    static const Pose none;
    return objects().empty() ? none : objects().front().pose();
}

Result<void> Scene::set_pose(Pose pose) {
    if (objects().empty()) return fail(ErrorCode::invalid_argument, "the scene has no object to pose: add one");
    return set_pose(objects().front().id, std::move(pose));
}

} // namespace verso::scene

#include "scene/settings.h"

#include <algorithm>

namespace verso::scene {
namespace {

template <class... Cases>
struct Overloads : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloads(Cases...) -> Overloads<Cases...>;

template <class Number>
std::span<Number> span_of(Number& number) {
    return {&number, 1};
}
template <glm::length_t Length>
std::span<float> span_of(glm::vec<Length, float>& vector) {
    return {&vector.x, Length};
}

/// Empty unless the setting is a member of that type.
template <class Number, class Owner>
std::span<Number> member_of(const Setting& setting, Owner& owner) {
    return std::visit(
        Overloads{[&]<class Member>(Member Owner::* member) { return std::span<Number>(span_of(owner.*member)); },
                  [](const auto&) { return std::span<Number>(); }},
        setting.member);
}

} // namespace

SettingOwner owner_of(const Setting& setting) {
    return std::visit(Overloads{[]<class Member>(Member Light::*) { return SettingOwner::light; },
                                [](double ModelCamera::*) { return SettingOwner::camera; },
                                [](Setting::Weight) { return SettingOwner::node; },
                                [](const auto&) { return SettingOwner::material; }},
                      setting.member);
}

size_t width_of(const Setting& setting) {
    return std::visit(
        Overloads{[]<class Owner, glm::length_t Length>(glm::vec<Length, float> Owner::*) { return size_t(Length); },
                  [](Setting::Mapping mapping) { return mapping.member.index() == 0 ? size_t(2) : size_t(1); },
                  [](const auto&) { return size_t(1); }},
        setting.member);
}

std::span<float> numbers_of(const Setting& setting, Material& material) {
    const auto* mapping = std::get_if<Setting::Mapping>(&setting.member);
    if (mapping == nullptr) return member_of<float>(setting, material);
    std::optional<TextureMap>& map = material.map(mapping->map);
    return map ? std::visit([&](auto member) { return span_of(map->uv.*member); }, mapping->member)
               : std::span<float>();
}

void apply(const Setting& setting, std::span<const double> value, const Model& model, Pose& pose) {
    const auto write = [&](auto numbers) { std::copy_n(value.begin(), numbers.size(), numbers.begin()); };
    const uint32_t index = setting.index;
    switch (owner_of(setting)) {
    case SettingOwner::material:
        return write(numbers_of(setting, pose.materials.try_emplace(index, model.materials[index]).first->second));
    case SettingOwner::light:
        return write(
            member_of<float>(setting, pose.lights.try_emplace(index, *model.nodes[index].light).first->second));
    case SettingOwner::camera:
        return write(member_of<double>(setting, pose.cameras.try_emplace(index, model.cameras[index]).first->second));
    case SettingOwner::node: break;
    }
    std::vector<float>& weights = pose.weights[index];
    const size_t target = std::get<Setting::Weight>(setting.member).target;
    weights.resize(std::max(weights.size(), target + 1));
    write(span_of(weights[target]));
}

} // namespace verso::scene

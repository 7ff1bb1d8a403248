#include "scene/shapes.h"

#include <algorithm>
#include <utility>

namespace verso::scene {

void number_next_shape(Primitive& primitive, uint32_t number) {
    const auto next = uint32_t(shape_count(primitive));
    std::vector<ShapeRun>& runs = primitive.runs;
    if (runs.empty() || runs.back().number + (next - runs.back().first) != number) runs.push_back({next, number});
}

std::vector<uint32_t> numbers_of_shapes(const Primitive& primitive, uint32_t first) {
    std::vector<uint32_t> numbers(shape_count(primitive));
    auto run = primitive.runs.begin();
    for (uint32_t shape = 0, number = first; shape < numbers.size(); ++shape) {
        for (; run != primitive.runs.end() && run->first <= shape; ++run) number = run->number;
        numbers[shape] = number++;
    }
    return numbers;
}

size_t remove_shapes(Primitive& primitive, const std::function<bool(uint32_t vertex)>& is_bad) {
    const std::vector<uint32_t> numbers = numbers_of_shapes(primitive), indices = std::exchange(primitive.indices, {});
    const auto corners = size_t(primitive.shape);
    primitive.runs.clear();
    primitive.indices.reserve(indices.size());
    for (size_t index = 0; index < numbers.size(); ++index) {
        const std::span shape = std::span(indices).subspan(index * corners, corners);
        if (std::ranges::any_of(shape, std::cref(is_bad))) continue;
        number_next_shape(primitive, numbers[index]);
        primitive.indices.insert(primitive.indices.end(), shape.begin(), shape.end());
    }
    return numbers.size() - shape_count(primitive);
}

} // namespace verso::scene

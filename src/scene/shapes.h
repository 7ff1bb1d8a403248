// A primitive's points, lines or triangles, and the numbers that their file gives them.
#pragma once

#include <verso/scene/model.h>

#include <functional>

namespace verso::scene {

inline size_t shape_count(const Primitive& primitive) { return primitive.indices.size() / size_t(primitive.shape); }

/// Gives the number to the shape that is appended next.
void number_next_shape(Primitive& primitive, uint32_t number);
/// One for each shape. Without any runs, they count from `first`.
std::vector<uint32_t> numbers_of_shapes(const Primitive& primitive, uint32_t first = 0);
/// Removes each shape that has such a corner, and gives how many those were. The others keep their numbers.
size_t remove_shapes(Primitive& primitive, const std::function<bool(uint32_t vertex)>& is_bad);

} // namespace verso::scene

#pragma once

#include <glm/geometric.hpp>

#include <cmath>
#include <vector>

namespace verso::scene {

template <glm::length_t Length, class Number>
bool is_finite(const glm::vec<Length, Number>& vector) {
    return std::isfinite(glm::dot(vector, glm::vec<Length, Number>(0)));
}

template <class Vector>
void zero_what_is_not_finite(std::vector<Vector>& list) {
    for (Vector& vector : list)
        if (!is_finite(vector)) vector = Vector(0);
}

} // namespace verso::scene

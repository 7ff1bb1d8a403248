// From the bytes of buffer views to lists of numbers.
#pragma once

#include "scene/gltf/source.h"

#include <algorithm>

namespace verso::scene::gltf {

/// By glTF's numbers.
enum class ComponentType : uint16_t { int8 = 5120, uint8, int16, uint16, uint32 = 5125, float32 };

/// A run of values as they are stored. `bytes` holds them all.
struct Elements {
    size_t count = 0, components = 1;
    ComponentType type = ComponentType::float32;
    bool normalized = false;
    Bytes bytes;
    size_t stride = 0;

    size_t element_size() const;
};

class Accessor {
public:
    /// Checks the accessor at `reference` against its views, and looks at none of their bytes.
    Accessor(Source& source, const Json& reference);
    /// For one whose elements come from elsewhere. `json` must outlive this.
    Accessor(const Json& json, const Elements& elements) : json_(&json), dense_(elements) {}

    size_t count() const { return dense_.count; }
    size_t components() const { return dense_.components; }
    const std::string& path() const { return json_->path(); }

    /// The elements as floats, or as integers if T is made of those. Each must have as many components as T, or as few
    /// as `fewest`, and then the rest are 1.
    template <class T, class Scalar = float>
    std::vector<T> read(size_t fewest = SIZE_MAX) const {
        constexpr size_t scalar_size = sizeof(Scalar), width = sizeof(T) / scalar_size;
        if (components() < std::min(fewest, width) || components() > width)
            json_->reject("has {} components to an element, where {} are needed", components(), width);
        std::vector<T> values(count());
        fill(reinterpret_cast<Scalar*>(values.data()), width);
        return values;
    }
    /// Every component of every element, in one list.
    std::vector<float> read_flat() const;

private:
    template <class Scalar>
    void convert(const Elements& elements, Scalar* output, size_t width) const;
    template <class Scalar>
    void fill(Scalar* output, size_t width) const;

    const Json* json_;
    Elements dense_, sparse_places_, sparse_values_;
};

/// Pays for the accessor at `reference`, and leaves reading it for later. Gives the length that `values` will have.
template <class Scalar = float, class T>
size_t read_later(Source& source, const Json& reference, std::vector<T>& values, size_t fewest = SIZE_MAX) {
    const Accessor accessor(source, reference);
    source.budget().spend(accessor.count(), sizeof(T), accessor.path());
    source.later([accessor, &values, fewest] { values = accessor.read<T, Scalar>(fewest); });
    return accessor.count();
}

} // namespace verso::scene::gltf

#include "scene/gltf/accessor.h"

#include "base/ranges.h"

#include <cstring>
#include <limits>

namespace verso::scene::gltf {
namespace {

ComponentType component_type(const Json& json) {
    const uint64_t code = json.whole();
    if (code < 5120 || code > 5126 || code == 5124) json.reject("is {}, which is no component type", code);
    return ComponentType(code);
}

/// Points the elements at the view and offset that `place` names. A stride of 0 is tight.
void attach(Source& source, Elements& elements, const Json& place, size_t stride) {
    const Bytes bytes = source.view(place["bufferView"]);
    elements.stride = stride != 0 ? stride : elements.element_size();
    if (elements.stride < elements.element_size() || elements.stride > 256)
        place.reject("has elements of {} bytes in a view with a stride of {}", elements.element_size(), stride);
    const uint64_t offset = place["byteOffset"].whole(0);
    const uint64_t size = elements.count == 0 ? 0 : (elements.count - 1) * elements.stride + elements.element_size();
    if (!fits(offset, size, bytes.size()))
        place.reject("takes {} bytes from offset {} of a view that has {}", size, offset, bytes.size());
    elements.bytes = bytes.subspan(offset, size);
}

template <class Stored, class Scalar>
void convert_from(const Elements& elements, Scalar* output, size_t width) {
    constexpr auto largest = float(std::numeric_limits<Stored>::max());
    const bool scaled = std::is_floating_point_v<Scalar> && std::is_integral_v<Stored> && elements.normalized;
    for (size_t index = 0; index < elements.count; ++index, output += width) {
        const std::byte* element = elements.bytes.data() + index * elements.stride;
        for (size_t component = 0; component < elements.components; ++component) {
            Stored value;
            std::memcpy(&value, element + component * sizeof value, sizeof value);
            output[component] = scaled ? Scalar(std::max(float(value) / largest, -1.0f)) : Scalar(value);
        }
        std::fill(output + elements.components, output + width, Scalar(1));
    }
}

} // namespace

size_t Elements::element_size() const {
    return components * (type <= ComponentType::uint8 ? 1 : type <= ComponentType::uint16 ? 2 : 4);
}

Accessor::Accessor(Source& source, const Json& reference) : json_(&source.follow(reference, "accessors")) {
    const Json& json = *json_;
    constexpr std::array<size_t, 5> widths{1, 2, 3, 4, 16};
    static constexpr std::array<std::byte, 16 * sizeof(float)> zeros{}; // Without a view, every element is this one.
    dense_ = {json["count"].whole(), widths[json["type"].choice({"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"})],
              component_type(json["componentType"]), json["normalized"].flag(), zeros};
    if (const Json view = json["bufferView"])
        attach(source, dense_, json, source.follow(view, "bufferViews")["byteStride"].whole(0));

    const Json sparse = json["sparse"];
    if (!sparse) return;
    sparse_values_ = dense_;
    sparse_values_.count = sparse["count"].whole();
    if (sparse_values_.count > count()) sparse.reject("replaces {} elements of only {}", sparse_values_.count, count());
    sparse_places_ = {sparse_values_.count, 1, component_type(sparse["indices"]["componentType"])};
    attach(source, sparse_places_, sparse["indices"], 0);
    attach(source, sparse_values_, sparse["values"], 0);
}

std::vector<float> Accessor::read_flat() const {
    std::vector<float> values(count() * components());
    fill(values.data(), components());
    return values;
}

template <class Scalar>
void Accessor::convert(const Elements& elements, Scalar* output, size_t width) const {
    if constexpr (std::is_floating_point_v<Scalar>) {
        if (elements.type == ComponentType::float32) return convert_from<float>(elements, output, width);
        if (elements.type == ComponentType::int8) return convert_from<int8_t>(elements, output, width);
        if (elements.type == ComponentType::int16) return convert_from<int16_t>(elements, output, width);
    }
    if (elements.type == ComponentType::uint8) return convert_from<uint8_t>(elements, output, width);
    if (elements.type == ComponentType::uint16) return convert_from<uint16_t>(elements, output, width);
    if (elements.type == ComponentType::uint32 && sizeof(Scalar) == 4)
        return convert_from<uint32_t>(elements, output, width);
    json_->reject("must have indices that are unsigned integers of at most {} bits", 8 * sizeof(Scalar));
}

template <class Scalar>
void Accessor::fill(Scalar* output, size_t width) const {
    convert(dense_, output, width);
    if (sparse_values_.count == 0) return;
    std::vector<uint32_t> places(sparse_places_.count);
    std::vector<Scalar> values(places.size() * width);
    convert(sparse_places_, places.data(), 1);
    convert(sparse_values_, values.data(), width);
    for (size_t index = 0; index < places.size(); ++index) {
        if (places[index] >= count())
            (*json_)["sparse"].reject("replaces element {} of only {}", places[index], count());
        std::copy_n(&values[index * width], width, output + places[index] * width);
    }
}

template void Accessor::fill(float*, size_t) const;
template void Accessor::fill(uint16_t*, size_t) const;
template void Accessor::fill(uint32_t*, size_t) const;

} // namespace verso::scene::gltf

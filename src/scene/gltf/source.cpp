#include "scene/gltf/source.h"

#include "base/ranges.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <cstring>
#include <limits>

namespace verso::scene::gltf {
namespace {

template <class T>
T load(const std::byte* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

ComponentType component_type(const Json& json) {
    const uint64_t code = json.whole();
    if (code < 5120 || code > 5126 || code == 5124) json.reject("is {}, which is no component type", code);
    return ComponentType(code);
}

template <class Stored, class Scalar>
void convert_from(const Elements& elements, Scalar* output, size_t width) {
    constexpr auto largest = float(std::numeric_limits<Stored>::max());
    const bool scaled = std::is_floating_point_v<Scalar> && std::is_integral_v<Stored> && elements.normalized;
    for (size_t index = 0; index < elements.count; ++index, output += width) {
        const std::byte* element = elements.bytes.data() + index * elements.stride;
        for (size_t component = 0; component < elements.components; ++component) {
            const auto value = load<Stored>(element + component * sizeof(Stored));
            output[component] = scaled ? Scalar(std::max(float(value) / largest, -1.0f)) : Scalar(value);
        }
        std::fill(output + elements.components, output + width, Scalar(1));
    }
}

} // namespace

size_t size_of(ComponentType type) { return type <= ComponentType::uint8 ? 1 : type <= ComponentType::uint16 ? 2 : 4; }

Source::Source(Bytes file, AssetFolders folders, Budget budget)
    : chunks_(split(file)), document_(chunks_.json), folders_(std::move(folders)), budget_(budget) {}

Source::Chunks Source::split(Bytes file) {
    constexpr size_t header = 12, chunk_header = 8;
    constexpr uint32_t json_chunk = 0x4E4F534A, binary_chunk = 0x004E4942;
    constexpr size_t most_json = 1 << 30;
    const auto word = [&](size_t offset) { return load<uint32_t>(file.data() + offset); };

    Chunks chunks;
    if (file.size() < header || std::memcmp(file.data(), "glTF", 4) != 0) {
        chunks.json = file;
    } else {
        if (word(4) != 2) refuse(ErrorCode::bad_file, "it is GLB version {}, and only 2 is read", word(4));
        if (word(8) > file.size())
            refuse(ErrorCode::bad_file, "it is cut short: it has {} of its {} bytes", file.size(), word(8));
        for (size_t offset = header; offset + chunk_header <= word(8); offset += chunk_header + word(offset)) {
            if (!fits(offset + chunk_header, word(offset), word(8)))
                refuse(ErrorCode::bad_file, "the chunk at byte {} runs past the end of the file", offset);
            const Bytes chunk = file.subspan(offset + chunk_header, word(offset));
            if (word(offset + 4) == json_chunk && chunks.json.empty()) chunks.json = chunk;
            if (word(offset + 4) == binary_chunk && chunks.binary.empty()) chunks.binary = chunk;
        }
    }
    if (chunks.json.empty()) refuse(ErrorCode::bad_file, "it holds no JSON");
    if (chunks.json.size() > most_json)
        refuse(ErrorCode::limit_exceeded, "its JSON is longer than the limit of {} MiB", most_json >> 20);
    return chunks;
}

const std::vector<Json>& Source::list(const std::string& name) {
    const auto [entry, is_new] = lists_.try_emplace(name);
    if (is_new) entry->second = root()[name].items();
    return entry->second;
}

std::vector<std::byte> Source::read_uri(const Json& uri) {
    Asset asset = gltf::read_uri(uri, folders_, budget_);
    if (!asset.path.empty()) files_.push_back(std::move(asset.path));
    return std::move(asset.bytes);
}

Bytes Source::buffer_range(const Json& range) {
    const Json& buffer = follow(range["buffer"], "buffers");
    const uint64_t index = range["buffer"].whole();
    Bytes bytes = chunks_.binary;
    if (const Json uri = buffer["uri"]) {
        if (!buffers_.contains(index)) buffers_[index] = read_uri(uri);
        bytes = buffers_[index];
    } else if (index != 0 || bytes.empty()) {
        buffer.reject("has no uri, and is not a GLB file's binary chunk");
    }
    const uint64_t length = buffer["byteLength"].whole();
    if (length > bytes.size()) buffer.reject("should have {} bytes, but has only {}", length, bytes.size());

    const uint64_t offset = range["byteOffset"].whole(0), size = range["byteLength"].whole();
    if (!fits(offset, size, length))
        range.reject("takes {} bytes from offset {} of a buffer that has {}", size, offset, length);
    return bytes.subspan(offset, size);
}

std::vector<std::byte> Source::decode_meshopt(const Json& compression) {
    enum Mode { attributes, triangles, indices };
    enum Filter { none, octahedral, quaternion, exponential };
    const auto mode = Mode(compression["mode"].choice({"ATTRIBUTES", "TRIANGLES", "INDICES"}));
    const auto filter =
        Filter(compression["filter"].choice({"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL"}, "NONE"));
    const uint64_t count = compression["count"].whole(), stride = compression["byteStride"].whole();

    // The library asserts all of this.
    const bool stride_fits = mode != attributes     ? filter == none && (stride == 2 || stride == 4)
                             : filter == octahedral ? stride == 4 || stride == 8
                             : filter == quaternion ? stride == 8
                                                    : stride % 4 == 0 && stride != 0 && stride <= 256;
    if (!stride_fits || count == 0 || (mode == triangles && count % 3 != 0))
        compression.reject("has {} elements of {} bytes, which its mode and filter do not allow", count, stride);

    const Bytes packed = buffer_range(compression);
    budget_.spend(count, stride, compression.path());
    std::vector<std::byte> bytes(count * stride);
    using Decoder = int (*)(void*, size_t, size_t, const uint8_t*, size_t);
    const std::array<Decoder, 3> decoders{meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer,
                                          meshopt_decodeIndexSequence};
    if (decoders[mode](bytes.data(), count, stride, reinterpret_cast<const uint8_t*>(packed.data()), packed.size()) !=
        0)
        compression.reject("has damaged data");
    const std::array filters{meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp};
    if (filter != none) filters[filter - 1](bytes.data(), count, stride);
    return bytes;
}

Bytes Source::view(const Json& reference) {
    const Json& view = follow(reference, "bufferViews");
    const Json compression = view.extension("EXT_meshopt_compression");
    if (!compression) return buffer_range(view);
    if (!decoded_views_.contains(reference.whole())) decoded_views_[reference.whole()] = decode_meshopt(compression);
    return decoded_views_[reference.whole()];
}

/// Points the elements at the view and offset that `place` names. A stride of 0 is tight.
void Source::attach(Elements& elements, const Json& place, size_t stride) {
    const Bytes bytes = view(place["bufferView"]);
    elements.stride = stride != 0 ? stride : elements.element_size();
    if (elements.stride < elements.element_size() || elements.stride > 256)
        place.reject("has elements of {} bytes in a view with a stride of {}", elements.element_size(), stride);
    const uint64_t offset = place["byteOffset"].whole(0);
    const uint64_t size = elements.count == 0 ? 0 : (elements.count - 1) * elements.stride + elements.element_size();
    if (!fits(offset, size, bytes.size()))
        place.reject("takes {} bytes from offset {} of a view that has {}", size, offset, bytes.size());
    elements.bytes = bytes.subspan(offset, size);
}

void Source::allocate(Elements& elements) {
    elements.stride = elements.element_size();
    budget_.spend(elements.count, elements.stride, elements.origin.path());
    elements.storage = std::make_shared<std::vector<std::byte>>(elements.count * elements.stride);
    elements.bytes = *elements.storage;
}

void Source::apply_sparse(Elements& elements, const Json& sparse) {
    const size_t count = sparse["count"].whole(), size = elements.element_size();
    Elements places{sparse["indices"], count, 1, component_type(sparse["indices"]["componentType"])};
    Elements values{sparse["values"], count, elements.components, elements.type};
    attach(places, places.origin, 0);
    attach(values, values.origin, 0);

    if (!elements.storage) {
        const Elements dense = elements;
        allocate(elements);
        for (size_t index = 0; index < dense.count; ++index)
            std::memcpy(elements.storage->data() + index * size, &dense.bytes[index * dense.stride], size);
    }
    const std::vector<uint32_t> indices = read<uint32_t, uint32_t>(places);
    for (size_t index = 0; index < count; ++index) {
        if (indices[index] >= elements.count)
            sparse.reject("replaces element {} of only {}", indices[index], elements.count);
        std::memcpy(elements.storage->data() + indices[index] * size, &values.bytes[index * size], size);
    }
}

Elements Source::elements(const Json& reference) {
    const Json& accessor = follow(reference, "accessors");
    constexpr std::array<size_t, 5> widths{1, 2, 3, 4, 16};
    Elements elements{accessor, accessor["count"].whole(),
                      widths[accessor["type"].choice({"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"})],
                      component_type(accessor["componentType"]), accessor["normalized"].flag()};
    if (const Json view = accessor["bufferView"]) {
        attach(elements, accessor, follow(view, "bufferViews")["byteStride"].whole(0));
    } else {
        allocate(elements);
    }
    if (const Json sparse = accessor["sparse"]) apply_sparse(elements, sparse);
    return elements;
}

std::vector<float> Source::read_flat(const Elements& elements) {
    budget_.spend(elements.count, elements.components * sizeof(float), elements.origin.path());
    std::vector<float> values(elements.count * elements.components);
    convert(elements, values.data(), elements.components);
    return values;
}

template <class Scalar>
void Source::convert(const Elements& elements, Scalar* output, size_t width) {
    if constexpr (std::is_floating_point_v<Scalar>) {
        if (elements.type == ComponentType::float32) return convert_from<float>(elements, output, width);
        if (elements.type == ComponentType::int8) return convert_from<int8_t>(elements, output, width);
        if (elements.type == ComponentType::int16) return convert_from<int16_t>(elements, output, width);
    }
    if (elements.type == ComponentType::uint8) return convert_from<uint8_t>(elements, output, width);
    if (elements.type == ComponentType::uint16) return convert_from<uint16_t>(elements, output, width);
    if (elements.type == ComponentType::uint32 && sizeof(Scalar) == 4)
        return convert_from<uint32_t>(elements, output, width);
    elements.origin.reject("must hold unsigned integers of at most {} bits", 8 * sizeof(Scalar));
}

template void Source::convert(const Elements&, float*, size_t);
template void Source::convert(const Elements&, uint16_t*, size_t);
template void Source::convert(const Elements&, uint32_t*, size_t);

} // namespace verso::scene::gltf

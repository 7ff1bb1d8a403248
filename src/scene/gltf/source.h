// An open glTF file: its JSON, and the way from there to bytes through buffers, views and accessors.
#pragma once

#include <verso/scene/model.h>

#include "scene/gltf/assets.h"

#include <algorithm>
#include <map>

namespace verso::scene::gltf {

/// By glTF's numbers.
enum class ComponentType : uint16_t { int8 = 5120, uint8, int16, uint16, uint32 = 5125, float32 };

size_t size_of(ComponentType type);

/// An accessor's values as they are stored. `bytes` holds them all.
struct Elements {
    Json origin;
    size_t count = 0, components = 1;
    ComponentType type = ComponentType::float32;
    bool normalized = false;
    Bytes bytes;
    size_t stride = 0;
    std::shared_ptr<std::vector<std::byte>> storage; ///< Behind `bytes`, unless a buffer is.

    size_t element_size() const { return components * size_of(type); }
};

class Source {
public:
    /// `file` is GLB or JSON, and must outlive this.
    Source(Bytes file, AssetFolders folders, Budget budget);

    const Json& root() const { return document_.root(); }
    Budget& budget() { return budget_; }

    /// One of the file's top-level lists.
    const std::vector<Json>& list(const std::string& name);
    /// The item of such a list whose index is `reference`.
    const Json& follow(const Json& reference, const std::string& name) {
        return list(name)[reference.index(list(name).size())];
    }

    std::vector<std::byte> read_uri(const Json& uri);
    /// The files that `read_uri` has read.
    const std::vector<std::string>& files() const { return files_; }
    /// The bytes of the buffer view at `reference`, decompressed. Buffers are read when first needed.
    Bytes view(const Json& reference);
    /// The accessor at `reference`, with its sparse values in place.
    Elements elements(const Json& reference);
    /// Gives the elements tight storage of their own, all zero.
    void allocate(Elements& elements);

    /// The elements as floats, or as integers if T is made of those. Each must have as many components as T, or as few
    /// as `fewest`, and then the rest are 1.
    template <class T, class Scalar = float>
    std::vector<T> read(const Elements& elements, size_t fewest = SIZE_MAX) {
        constexpr size_t scalar_size = sizeof(Scalar), width = sizeof(T) / scalar_size;
        if (elements.components < std::min(fewest, width) || elements.components > width)
            elements.origin.reject("has {} components to an element, where {} are needed", elements.components, width);
        budget_.spend(elements.count, sizeof(T), elements.origin.path());
        std::vector<T> values(elements.count);
        convert(elements, reinterpret_cast<Scalar*>(values.data()), width);
        return values;
    }
    /// Every component of every element, in one list.
    std::vector<float> read_flat(const Elements& elements);

private:
    struct Chunks {
        Bytes json, binary;
    };
    static Chunks split(Bytes file);

    template <class Scalar>
    static void convert(const Elements& elements, Scalar* output, size_t width);

    Bytes buffer_range(const Json& range);
    std::vector<std::byte> decode_meshopt(const Json& compression);
    void attach(Elements& elements, const Json& place, size_t stride);
    void apply_sparse(Elements& elements, const Json& sparse);

    Chunks chunks_;
    JsonDocument document_;
    AssetFolders folders_;
    Budget budget_;
    std::vector<std::string> files_;
    std::map<std::string, std::vector<Json>> lists_;
    std::map<uint64_t, std::vector<std::byte>> buffers_, decoded_views_;
};

// The importer's parts, in the order that they run. Each fills its own lists of the model.

void import_materials(Source& source, Model& model);
void import_meshes(Source& source, Model& model);
void import_nodes(Source& source, Model& model);
void import_animations(Source& source, Model& model);

} // namespace verso::scene::gltf

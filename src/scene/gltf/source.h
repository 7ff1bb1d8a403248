// An open glTF file: its JSON, and the way from there to bytes through buffers and views.
//
// An import has two steps. The first walks the JSON, pays the budget for every list that the model will hold, and
// leaves the filling of each for `later`. So a file that asks for too much is refused before any of it is decoded.
#pragma once

#include <verso/scene/model.h>

#include "scene/gltf/assets.h"

#include <functional>
#include <map>

namespace verso::scene::gltf {

class Source {
public:
    /// `file` is GLB or JSON, and must outlive this.
    Source(Bytes file, AssetFolders folders, Budget budget);

    const Json& root() const { return document_.root(); }
    /// Of bytes.
    Budget& budget() { return budget_; }

    /// One of the file's top-level lists. Its items last as long as this does.
    const std::vector<Json>& list(const std::string& name);
    /// The item of such a list whose index is `reference`.
    const Json& follow(const Json& reference, const std::string& name) {
        return list(name)[reference.index(list(name).size())];
    }

    /// The path of the file that a URI names, or nothing for a data URI.
    std::string locate(const Json& uri) const { return locate_uri(uri, folders_); }

    /// The bytes of a buffer that `range` names, as they are stored. Buffers are read when first needed.
    Bytes buffer_range(const Json& range);
    /// The bytes of the buffer view at `reference`, decompressed. Only work left for `later` may look at them.
    Bytes view(const Json& reference);

    /// Whatever `work` fills must stay where it is until `finish`.
    void later(std::function<void()> work) { work_.push_back(std::move(work)); }
    /// Does the work, in order.
    void finish();

private:
    struct Chunks {
        Bytes json, binary;
    };
    static Chunks split(Bytes file);

    Bytes read_buffer(const Json& uri);
    Bytes decode_meshopt(const Json& compression);

    Chunks chunks_;
    JsonDocument document_;
    AssetFolders folders_;
    Budget budget_;
    std::map<std::string, std::vector<Json>> lists_;
    std::map<std::string, std::vector<std::byte>> contents_; ///< Of each file or data URI that is a buffer.
    std::vector<std::unique_ptr<std::byte[]>> decoded_;
    std::map<uint64_t, Bytes> buffers_, views_;
    std::vector<std::function<void()>> work_;
};

// The importer's parts, in the order that they run. Each fills its own lists of the model.

void import_materials(Source& source, Model& model);
void import_meshes(Source& source, Model& model);
void import_nodes(Source& source, Model& model);
void import_animations(Source& source, Model& model);

} // namespace verso::scene::gltf

// An open glTF file: its JSON, and the way from there to bytes through buffers and views.
//
// An import has two steps. The first walks the JSON, pays the budget for every list that the model will hold, and
// leaves the filling of each for `later`. So a file that asks for too much is refused before any of it is decoded.
#pragma once

#include "scene/files/file_finder.h"
#include "scene/gltf/assets.h"
#include "scene/gltf/container.h"

#include <functional>
#include <future>
#include <set>

namespace verso::scene::gltf {

struct BufferView {
    const Json* json = nullptr;
    Bytes bytes;
    /// For a compressed view. Its bytes are there once `get` has returned, which only work left for `later` may call.
    std::shared_future<void> decoding;
};

class Source {
public:
    /// `file` is GLB or JSON, and must outlive this.
    Source(Bytes file, AssetFolders folders, Budget budget);

    const Json& root() const { return document_.root(); }
    /// Of bytes.
    Budget& budget() { return budget_; }
    Warnings& warnings() { return warnings_; }

    /// One of the file's top-level lists. Its items last as long as this does.
    const std::vector<Json>& list(const std::string& name);
    /// The same, but empty if it is no list: whatever needs an item of it is then refused in its turn.
    const std::vector<Json>& optional_list(const std::string& name);
    /// The item of such a list whose index is `reference`.
    const Json& follow(const Json& reference, const std::string& name) {
        return list(name)[reference.index(list(name).size())];
    }
    bool declares(std::string_view extension) const { return extensions_.contains(extension); }
    void declare(std::string_view extension) { extensions_.insert(extension); }

    /// The path of the file that a URI names, or nothing for a data URI.
    std::string locate(const Json& uri) { return is_data_uri(uri) ? "" : finder_.find({uri.text(), uri.path()}); }

    /// The bytes of a buffer that `range` names, as they are stored. Buffers are read when first needed.
    Bytes stored_bytes(const Json& range);
    /// The buffer view at `reference`, or as much of it as its buffer has.
    const BufferView& view(const Json& reference);
    /// The view's bytes, and those after them that are no other view's. Writers miscount a view's length.
    Bytes with_unclaimed_bytes(const BufferView& view);
    /// Refuses the view if it has lost bytes, because its buffer is too short.
    void require_whole(const BufferView& view);

    /// Whatever `work` fills must stay where it is until `finish`.
    void later(std::function<void()> work) { work_.push_back(std::move(work)); }
    /// Does the work, in order.
    void finish();

private:
    Bytes buffer(const Json& reference);
    Bytes read_buffer(const Json& json, bool first);
    BufferView compressed_view(const Json& json, const Json& compression);

    Warnings warnings_;
    Container container_;
    JsonDocument document_;
    FileFinder finder_;
    Budget budget_;
    std::set<std::string_view> extensions_;
    std::map<std::string, std::vector<Json>> lists_;
    std::map<std::string, std::vector<std::byte>> contents_; ///< Of each file or data URI that is a buffer.
    std::vector<std::unique_ptr<std::byte[]>> decoded_;
    std::map<uint64_t, std::shared_future<Bytes>> buffers_; ///< A future keeps a refusal too.
    std::map<uint64_t, BufferView> views_;
    std::set<std::pair<uint64_t, uint64_t>> view_starts_; ///< Buffers and offsets, once they are needed.
    std::vector<std::function<void()>> work_;
};

} // namespace verso::scene::gltf

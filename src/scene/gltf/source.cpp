#include "scene/gltf/source.h"

#include "base/ranges.h"
#include "scene/files/formats.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <utility>

namespace verso::scene::gltf {

Source::Source(Bytes file, AssetFolders folders, Budget budget)
    : container_(open_container(file, warnings_)),
      document_(container_.json, warnings_),
      finder_(std::move(folders), warnings_),
      budget_(std::move(budget)) {}

const std::vector<Json>& Source::list(const std::string& name) {
    const auto known = lists_.find(name);
    if (known != lists_.end()) return known->second;
    return lists_.emplace(name, root()[name].items()).first->second;
}

const std::vector<Json>& Source::optional_list(const std::string& name) {
    warnings_.tolerate(name, [&] { list(name); });
    return lists_[name];
}

Bytes Source::read_buffer(const Json& json, bool first) {
    const Json uri = json["uri"];
    const bool has_chunk = first && !container_.binary.empty();
    Bytes bytes = container_.binary;
    const auto read = [&] {
        const std::string path = locate(uri), origin = path.empty() ? uri.path() : path;
        if (!contents_.contains(origin)) contents_[origin] = read_uri(uri, path, budget_);
        bytes = contents_[origin];
    };
    if (uri.text("").empty()) {
        if (!has_chunk) json.reject("has no uri, and is not a GLB file's binary chunk");
    } else if (!has_chunk) {
        read();
    } else if (flaw_in(read)) { // A packer left the old name.
        uri.warn("names no file that can be read, so the GLB's binary chunk is read");
    }
    if (is_lfs_pointer(bytes)) json.reject("is a Git LFS pointer, not the data; run `git lfs pull`");
    if (const double length = json["byteLength"].number(0); length > double(bytes.size()))
        json.warn("should have {} bytes, but has only {}", length, bytes.size());
    return bytes;
}

Bytes Source::buffer(const Json& reference) {
    const uint32_t index = reference.index(list("buffers").size());
    std::shared_future<Bytes>& bytes = buffers_[index];
    if (!bytes.valid())
        bytes = std::async(std::launch::deferred,
                           [this, index] { return read_buffer(list("buffers")[index], index == 0); });
    return bytes.get();
}

Bytes Source::stored_bytes(const Json& range) {
    const Bytes bytes = buffer(range["buffer"]);
    const uint64_t offset = range["byteOffset"].whole(0), size = range["byteLength"].whole(0);
    if (!fits(offset, size, bytes.size()))
        range.reject("takes {} bytes from offset {} of buffers[{}], which is cut short at {}", size, offset,
                     range["buffer"].whole(), bytes.size());
    return bytes.subspan(offset, size);
}

BufferView Source::compressed_view(const Json& json, const Json& compression) {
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

    const Bytes packed = stored_bytes(compression);
    budget_.spend(count, stride, compression.path());
    constexpr uint64_t best_ratio = 64; // Two bits stand for 16 bytes that repeat the element before.
    if (count * stride > packed.size() * best_ratio)
        compression.reject("is cut short: {} bytes cannot hold {} elements", packed.size(), count);

    std::byte* bytes = decoded_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(count * stride)).get();
    const auto decode = [=] {
        using Decoder = int (*)(void*, size_t, size_t, const uint8_t*, size_t);
        const std::array<Decoder, 3> decoders{meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer,
                                              meshopt_decodeIndexSequence};
        if (decoders[mode](bytes, count, stride, reinterpret_cast<const uint8_t*>(packed.data()), packed.size()) != 0)
            compression.reject("has damaged data");
        const std::array filters{meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp};
        if (filter != none) filters[filter - 1](bytes, count, stride);
    };
    return {&json, {bytes, count * stride}, std::async(std::launch::deferred, decode)};
}

const BufferView& Source::view(const Json& reference) {
    const uint32_t index = reference.index(list("bufferViews").size());
    if (const auto known = views_.find(index); known != views_.end()) return known->second;
    const Json& json = list("bufferViews")[index];
    if (const Json compression = json.extension("EXT_meshopt_compression"))
        return views_[index] = compressed_view(json, compression);

    Bytes bytes = buffer(json["buffer"]);
    bytes = bytes.subspan(std::min<uint64_t>(json["byteOffset"].whole(0), bytes.size()));
    const uint64_t length = json["byteLength"].whole(0);
    if (length > bytes.size()) json.warn("runs past the end of its buffer");
    return views_[index] = {&json, bytes.first(std::min<uint64_t>(length, bytes.size()))};
}

Bytes Source::with_unclaimed_bytes(const BufferView& view) {
    if (view.decoding.valid()) return view.bytes;
    const auto start_of = [](const Json& json) {
        return std::pair(json["buffer"].whole(), json["byteOffset"].whole(0));
    };
    if (view_starts_.empty())
        for (const Json& other : list("bufferViews")) flaw_in([&] { view_starts_.insert(start_of(other)); });

    const auto [index, offset] = start_of(*view.json);
    uint64_t end = buffer((*view.json)["buffer"]).size();
    if (const auto next = view_starts_.upper_bound({index, offset}); next != view_starts_.end() && next->first == index)
        end = std::min(end, next->second);
    return end > offset + view.bytes.size() ? Bytes(view.bytes.data(), end - offset) : view.bytes;
}

void Source::require_whole(const BufferView& view) {
    if (!view.decoding.valid()) stored_bytes(*view.json);
}

void Source::finish() {
    for (std::function<void()>& work : work_) std::exchange(work, {})(); // What it holds goes with it.
}

} // namespace verso::scene::gltf

#include "scene/gltf/source.h"

#include "base/ranges.h"

#include <meshoptimizer.h>

#include <cstring>
#include <utility>

namespace verso::scene::gltf {

Source::Source(Bytes file, AssetFolders folders, Budget budget)
    : chunks_(split(file)), document_(chunks_.json), folders_(std::move(folders)), budget_(std::move(budget)) {}

Source::Chunks Source::split(Bytes file) {
    constexpr size_t header = 12, chunk_header = 8;
    constexpr uint32_t json_chunk = 0x4E4F534A, binary_chunk = 0x004E4942;
    constexpr size_t most_json = 1 << 30;
    const auto word = [&](size_t offset) {
        uint32_t value = 0;
        std::memcpy(&value, &file[offset], sizeof value);
        return value;
    };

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

Bytes Source::read_buffer(const Json& uri) {
    const std::string path = locate(uri);
    const auto [entry, is_new] = contents_.try_emplace(path.empty() ? uri.path() : path);
    if (is_new) entry->second = read_uri(uri, path, budget_);
    return entry->second;
}

Bytes Source::buffer_range(const Json& range) {
    const Json& buffer = follow(range["buffer"], "buffers");
    const uint64_t index = range["buffer"].whole();
    Bytes bytes = chunks_.binary;
    if (const Json uri = buffer["uri"]) {
        if (!buffers_.contains(index)) buffers_[index] = read_buffer(uri);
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

Bytes Source::decode_meshopt(const Json& compression) {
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
    constexpr uint64_t best_ratio = 64; // Two bits stand for 16 bytes that repeat the element before.
    if (count * stride > packed.size() * best_ratio)
        compression.reject("is cut short: {} bytes cannot hold {} elements", packed.size(), count);

    std::byte* bytes = decoded_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(count * stride)).get();
    later([=] {
        using Decoder = int (*)(void*, size_t, size_t, const uint8_t*, size_t);
        const std::array<Decoder, 3> decoders{meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer,
                                              meshopt_decodeIndexSequence};
        if (decoders[mode](bytes, count, stride, reinterpret_cast<const uint8_t*>(packed.data()), packed.size()) != 0)
            compression.reject("has damaged data");
        const std::array filters{meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp};
        if (filter != none) filters[filter - 1](bytes, count, stride);
    });
    return {bytes, count * stride};
}

Bytes Source::view(const Json& reference) {
    const Json& view = follow(reference, "bufferViews");
    const auto [entry, is_new] = views_.try_emplace(reference.whole());
    if (is_new) {
        const Json compression = view.extension("EXT_meshopt_compression");
        entry->second = compression ? decode_meshopt(compression) : buffer_range(view);
    }
    return entry->second;
}

void Source::finish() {
    for (std::function<void()>& work : work_) std::exchange(work, {})(); // What it holds goes with it.
}

} // namespace verso::scene::gltf

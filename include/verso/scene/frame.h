// What a renderer gives back. A frame's bytes are the memory that the device wrote, wherever the device allows that.
// They are the caller's: they outlast the renderer and the device, and no budget counts them.
#pragma once

#include <verso/base/api.h>
#include <verso/core/readback.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace verso::scene {

/// Works as a vector of bytes whose length is fixed. Its memory goes back to the renderer for later frames.
class VERSO_API FrameBytes {
public:
    using value_type = std::byte;
    using iterator = std::byte*;
    using const_iterator = const std::byte*;

    FrameBytes() = default;
    FrameBytes(std::shared_ptr<std::byte> memory, size_t size) : memory_(std::move(memory)), size_(size) {}
    /// A copy has bytes of its own.
    FrameBytes(const FrameBytes& other);
    FrameBytes(FrameBytes&& other) noexcept : memory_(std::move(other.memory_)), size_(std::exchange(other.size_, 0)) {}
    FrameBytes& operator=(FrameBytes other) noexcept {
        memory_.swap(other.memory_);
        size_ = other.size_;
        return *this;
    }
    ~FrameBytes() = default;

    std::byte* data() { return memory_.get(); }
    const std::byte* data() const { return memory_.get(); }
    size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    iterator begin() { return data(); }
    iterator end() { return data() + size_; }
    const_iterator begin() const { return data(); }
    const_iterator end() const { return data() + size_; }
    std::byte& operator[](size_t index) { return data()[index]; }
    const std::byte& operator[](size_t index) const { return data()[index]; }

    /// The first byte, as a pointer that keeps them all.
    const std::shared_ptr<std::byte>& memory() const { return memory_; }

    operator std::vector<std::byte>() const { return {begin(), end()}; }
    bool operator==(Bytes other) const { return std::ranges::equal(*this, other); }
    bool operator==(const FrameBytes& other) const { return *this == Bytes(other); }

private:
    std::shared_ptr<std::byte> memory_;
    size_t size_ = 0;
};

/// An Image in a frame's memory. Making an Image of it copies the bytes.
struct FrameImage {
    Size size{};
    Format format = Format::rgba8;
    FrameBytes bytes{};

    operator ImageView() const { return {size, format, bytes}; }
    operator Image() const { return {size, format, bytes}; }
};

/// The pictures of one view, or those of a batch's views from top to bottom. Those not asked for are empty.
struct VERSO_API Frame {
    FrameImage color{};   ///< `rgba8`: sRGB with straight alpha. If the view is `linear`, premultiplied `rgba16f`.
    FrameImage depth{};   ///< `r32f`: distance along the camera's axis, in model units.
    FrameImage ids{};     ///< `r32ui`: the node's index plus 1, after its object's `first_node`.
    FrameImage normals{}; ///< `rgba32f`: the mesh's unit normal in world space, on the side that is seen. Alpha is 0.
    FrameImage albedo{};  ///< `rgba8`: the base color with its map and the vertices' colors, as opaque sRGB.
    FrameImage uvs{};     ///< `rg32f`: the mesh's first texture coordinates, before any map's transform.
    FrameImage triangle_ids{}; ///< `r32ui`: the number of the triangle, line or point plus 1. See `Primitive::runs`.
    /// `r32ui`: from 1, through the nodes that draw a mesh and each of their instances, after `first_instance`.
    FrameImage instance_ids{};
    FrameImage object_ids{}; ///< `r32ui`
    uint32_t view_count = 1;

    /// One view's pictures, in this frame's own memory, which they keep. They are empty past the last view.
    Frame view(uint32_t index) const;
};

/// A frame on its way from the device. Keep a few of these to overlap drawing with reading.
class VERSO_API PendingFrame {
public:
    /// Whether `finish` would return without waiting.
    bool ready() const;
    Result<Frame> finish() &&;

private:
    friend class FrameReader;
    struct Piece {
        FrameImage Frame::* output;
        Region region{};
        std::shared_ptr<std::byte> destination{}; ///< Before the ticket, so that it outlasts the read.
        Readback ticket{};
    };
    Result<void> collect();

    Frame frame_;
    std::vector<Piece> pieces_;
};

} // namespace verso::scene

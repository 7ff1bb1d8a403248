// Draws Dear ImGui, and is tested with 1.86. Link verso::imgui, or verso::kit and an ImGui of your own. All of it is
// here, so that it is compiled with your ImGui's version and settings.
#pragma once

#include <verso/kit/overlay.h>
#include <verso/pixels/convert.h>

#include <imgui.h>

#include <algorithm>

namespace verso {

/// Serves the ImGui context that is current at each call. The device must outlive the renderer, unmoved.
class ImGuiRenderer {
public:
    explicit ImGuiRenderer(Device& device) : device_(&device), overlay_(device) {}

    /// Call this before the first `ImGui::NewFrame`, and again after adding fonts.
    Result<void> upload_fonts() {
        ImGuiIO& io = ImGui::GetIO();
        io.BackendRendererName = "Verso";
        io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
        unsigned char* straight = nullptr;
        int width = 0, height = 0;
        io.Fonts->GetTexDataAsRGBA32(&straight, &width, &height);
        const Bytes atlas = std::as_bytes(std::span(straight, size_t(4) * size_t(width) * size_t(height)));
        std::vector<std::byte> pixels(atlas.begin(), atlas.end());
        premultiply(pixels);
        Result<Texture> fonts = device_->create_texture_from_pixels(
            {.size = {uint32_t(width), uint32_t(height)}, .pixels = pixels, .label = "ImGui's fonts"});
        if (!fonts) return fonts.error();
        fonts_ = std::move(*fonts);
        io.Fonts->SetTexID(id_from(fonts_number));
        return {};
    }

    /// For `ImGui::Image` and its like, in this frame only. Keep the texture until the frame is drawn.
    ImTextureID id_of(const TextureHandle& texture) {
        if (std::exchange(frame_count_, ImGui::GetFrameCount()) != ImGui::GetFrameCount()) textures_.clear();
        textures_.push_back(texture);
        return id_from(fonts_number + textures_.size());
    }

    /// Blends the UI over the target, after `ImGui::Render`. Draw callbacks are called before any of it is drawn.
    Result<void> draw(const TextureHandle& target, const ImDrawData& data = *ImGui::GetDrawData()) {
        frame_.vertices.clear(), frame_.indices.clear(), frame_.draws.clear();
        for (int index = 0; index < data.CmdListsCount; ++index)
            if (Result<void> added = add(*data.CmdLists[index], data); !added) return added;
        return overlay_.draw(target, frame_);
    }

private:
    static constexpr uintptr_t fonts_number = 1; ///< The frame's textures follow it.

    // An ImTextureID is a pointer in some versions, and an integer in others.
    static ImTextureID id_from(uintptr_t number) { return (ImTextureID)number; } // NOLINT(performance-no-int-to-ptr)

    TextureHandle texture_of(ImTextureID id) const {
        const auto number = (uintptr_t)id;
        if (number == fonts_number) return fonts_.handle();
        const bool is_known = frame_count_ == ImGui::GetFrameCount() && number - fonts_number - 1 < textures_.size();
        return is_known ? textures_[number - fonts_number - 1] : TextureHandle();
    }

    static ImVec2 pixel_at(float x, float y, const ImDrawData& data) {
        return {(x - data.DisplayPos.x) * data.FramebufferScale.x, (y - data.DisplayPos.y) * data.FramebufferScale.y};
    }

    static Region clip_of(const ImVec4& corners, const ImDrawData& data) {
        const auto whole_pixels = [](float length) { return length > 0 ? uint32_t(std::min(length, 1e9f)) : 0; };
        const ImVec2 least = pixel_at(corners.x, corners.y, data), most = pixel_at(corners.z, corners.w, data);
        const uint32_t x = whole_pixels(least.x), y = whole_pixels(least.y);
        return {x, y, std::max(whole_pixels(most.x), x) - x, std::max(whole_pixels(most.y), y) - y};
    }

    Result<void> add(const ImDrawList& list, const ImDrawData& data) {
        const auto first_vertex = uint32_t(frame_.vertices.size());
        for (const ImDrawVert& vertex : list.VtxBuffer) {
            const ImVec2 pixel = pixel_at(vertex.pos.x, vertex.pos.y, data);
            const std::array color{uint8_t(vertex.col >> IM_COL32_R_SHIFT), uint8_t(vertex.col >> IM_COL32_G_SHIFT),
                                   uint8_t(vertex.col >> IM_COL32_B_SHIFT), uint8_t(vertex.col >> IM_COL32_A_SHIFT)};
            frame_.vertices.push_back({pixel.x, pixel.y, vertex.uv.x, vertex.uv.y, color});
        }
        for (const ImDrawCmd& command : list.CmdBuffer) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            if (command.UserCallback && command.UserCallback != ImDrawCallback_ResetRenderState)
                command.UserCallback(&list, &command);
            if (command.UserCallback || command.ElemCount == 0) continue;
            const TextureHandle texture = texture_of(command.GetTexID());
            if (!texture)
                return Error{ErrorCode::stale_handle, "ImGui names a texture that its renderer does not know: call "
                                                      "upload_fonts first, and id_of in each frame"};
            frame_.draws.push_back(
                {texture, clip_of(command.ClipRect, data), uint32_t(frame_.indices.size()), command.ElemCount});
            for (const ImDrawIdx index : std::span(list.IdxBuffer.Data + command.IdxOffset, command.ElemCount))
                frame_.indices.push_back(first_vertex + command.VtxOffset + index);
        }
        return {};
    }

    Device* device_;
    Overlay overlay_;
    OverlayFrame frame_;
    Texture fonts_;
    std::vector<TextureHandle> textures_;
    int frame_count_ = -1; ///< ImGui's, when `textures_` were named.
};

} // namespace verso

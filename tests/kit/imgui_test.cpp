#include <verso/kit/compare.h>
#include <verso/kit/imgui_renderer.h>

#include "kit/on_each_backend.h"

namespace verso {
namespace {

using Rgba = std::array<uint8_t, 4>;
constexpr Size size{160, 96};
constexpr Rgba blue{0, 0, 255, 255}, red{255, 0, 0, 255};

class DearImGui : public OnEachBackend {
protected:
    DearImGui() {
        ImGui::CreateContext();
        ImGui::GetIO().IniFilename = nullptr;
        ImGui::GetIO().DisplaySize = {size.width, size.height};
    }
    ~DearImGui() override { ImGui::DestroyContext(); }

    /// Draws what `build` makes over blue.
    template <class Build>
    Result<std::vector<Rgba>> frame(const Build& build, Format format = Format::rgba8) {
        if (!renderer) renderer.emplace(device()).upload_fonts().value();
        ImGui::NewFrame();
        build(*ImGui::GetBackgroundDrawList());
        ImGui::Render();
        const Texture target =
            device().create_texture({.size = size, .format = format, .usage = Usage::target}).value();
        device().submit(device().begin_pass({.color = {{.texture = target, .clear = Color{0, 0, 1, 1}}}})).value();
        if (const Result<void> drawn = renderer->draw(target); !drawn) return drawn.error();
        return download<Rgba>(target);
    }

    static Rgba at(const std::vector<Rgba>& pixels, uint32_t x, uint32_t y) { return pixels[y * size.width + x]; }
    static void expect_near(const Rgba& actual, const Rgba& expected) {
        for (size_t channel = 0; channel < 4; ++channel) EXPECT_NEAR(actual[channel], expected[channel], 1) << channel;
    }

    std::optional<ImGuiRenderer> renderer;
};

TEST_P(DearImGui, ShapesAreBlendedAndClippedFromTheTopLeft) {
    const auto pixels = frame([](ImDrawList& list) {
                            list.AddRectFilled({10, 2}, {20, 4}, IM_COL32(255, 0, 0, 102));
                            list.PushClipRect({150, -50}, {900, 8});
                            list.AddRectFilled({0, 0}, {999, 999}, IM_COL32(255, 0, 0, 255));
                            list.PushClipRect({500, 500}, {900, 900});
                            list.AddRectFilled({0, 0}, {999, 999}, IM_COL32(0, 255, 0, 255));
                        }).value();
    expect_near(at(pixels, 10, 2), {102, 0, 153, 255});
    EXPECT_EQ(at(pixels, 150, 7), red);
    EXPECT_EQ(std::ranges::count(pixels, red), 10 * 8);
    EXPECT_EQ(std::ranges::count(pixels, blue), std::ssize(pixels) - 10 * 8 - 10 * 2);
}

TEST_P(DearImGui, TextHasTheFontsOwnPixels) {
    const auto pixels = frame([](ImDrawList& list) { list.AddText({8, 8}, IM_COL32(255, 0, 0, 255), "F"); }).value();
    unsigned char* atlas = nullptr;
    int width = 0, height = 0;
    ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&atlas, &width, &height);
    const ImFontGlyph& glyph = *ImGui::GetIO().Fonts->Fonts[0]->FindGlyph('F');
    for (int y = 0; y < int(glyph.Y1 - glyph.Y0); ++y)
        for (int x = 0; x < int(glyph.X1 - glyph.X0); ++x) {
            const int coverage = atlas[(int(glyph.V0 * float(height)) + y) * width + int(glyph.U0 * float(width)) + x];
            EXPECT_NEAR(at(pixels, 8 + int(glyph.X0) + x, 8 + int(glyph.Y0) + y)[0], coverage, 1);
        }
    EXPECT_GT(std::ranges::count(pixels, red), 8);
}

TEST_P(DearImGui, PicturesAndColorsLookTheSameInAnyEncoding) {
    const std::vector<Rgba> shade{{30, 120, 200, 255}};
    const Texture plain = upload({1, 1}, Format::rgba8, shade), srgb = upload({1, 1}, Format::rgba8_srgb, shade);
    for (const Format format : {Format::rgba8, Format::rgba8_srgb}) {
        const auto build = [&](ImDrawList& list) {
            list.AddImage(renderer->id_of(plain), {0, 0}, {1, 1});
            list.AddImage(renderer->id_of(srgb), {1, 0}, {2, 1});
            list.AddRectFilled({2, 0}, {3, 1}, IM_COL32(30, 120, 200, 255));
        };
        const auto pixels = frame(build, format).value();
        for (uint32_t x = 0; x < 3; ++x) expect_near(at(pixels, x, 0), shade[0]);
    }
}

TEST_P(DearImGui, AListMayPassSixteenBitsOfVerticesAndBeScaled) {
    ImGui::GetIO().DisplayFramebufferScale = {2, 2};
    const auto build = [](ImDrawList& list) {
        for (int count = 0; count < 17000; ++count) list.AddRectFilled({0, 0}, {1, 1}, IM_COL32_BLACK);
        list.AddRectFilled({5, 6}, {7, 7}, IM_COL32(255, 0, 0, 255));
    };
    EXPECT_EQ(at(frame([](ImDrawList&) {}).value(), 0, 0), blue);
    const auto pixels = frame(build).value();
    EXPECT_EQ(at(pixels, 13, 13), red);
    EXPECT_EQ(std::ranges::count(pixels, red), 4 * 2);
}

TEST_P(DearImGui, ATextureIsNamedAndKeptForOneFrame) {
    frame([](ImDrawList& list) { list.AddText({0, 0}, IM_COL32_WHITE, "warm"); }).value();
    ImTextureID id{};
    Texture picture = upload({64, 64}, Format::rgba8, std::vector<Rgba>(64 * 64));
    frame([&](ImDrawList& list) { list.AddImage(id = renderer->id_of(picture), {0, 0}, {9, 9}); }).value();
    picture = {};
    EXPECT_EQ(frame([&](ImDrawList& list) { list.AddImage(id, {0, 0}, {9, 9}); }).error().code,
              ErrorCode::stale_handle);
}

TEST_P(DearImGui, AWindowLooksAsItDoesInSoftware) {
    const auto build = [](ImDrawList&) {
        ImGui::SetNextWindowPos({4, 4});
        ImGui::SetNextWindowSize({150, 88});
        ImGui::Begin("Title");
        float value = 0.25f;
        ImGui::SliderFloat("value", &value, 0, 1);
        ImGui::RadioButton("round", true);
        ImGui::End();
    };
    frame(build).value(); // A window takes a frame to lay itself out.
    const auto pixels = frame(build).value();

    Device soft = open_device({.backend = Backend::soft}).value();
    ImGuiRenderer reference(soft);
    reference.upload_fonts().value();
    const std::vector<Rgba> backdrop(pixels.size(), blue);
    const Texture target =
        soft.create_texture_from_pixels({.size = size, .pixels = bytes_of(backdrop), .usage = Usage::target}).value();
    reference.draw(target).value();
    const Comparison comparison =
        compare_images(soft.readback(target)->pixels().value(), {size, Format::rgba8, bytes_of(pixels)}).value();
    EXPECT_TRUE(comparison.matches) << comparison.summary();
    EXPECT_LT(std::ranges::count(pixels, blue), std::ssize(pixels) / 4);
}

INSTANTIATE_TEST_SUITE_P(Backends, DearImGui, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso

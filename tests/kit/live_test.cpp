// The exposure meter and the picker.
#include <verso/backends/fake.h>
#include <verso/kit/exposure.h>
#include <verso/kit/picker.h>

#include "kit/on_each_backend.h"
#include "kit/quad.h"

#include <cmath>

namespace verso {
namespace {

using Rgba = std::array<float, 4>;
constexpr Rgba gray(float level) { return {level, level, level, 1}; }

class Exposure : public OnEachBackend {
protected:
    float meter_of(ExposureMeter& meter, Size size, const std::vector<Rgba>& pixels) {
        meter.measure(upload(size, Format::rgba32f, pixels)).value();
        return meter.settle().value();
    }
};

TEST_P(Exposure, IgnoresWildPixelsAndSurvivesEmptyFrames) {
    ExposureMeter meter = ExposureMeter::create(device(), {.low_percentile = 0, .high_percentile = 1}).value();
    EXPECT_NEAR(meter_of(meter, {3, 2}, {gray(0.18f), gray(NAN), gray(INFINITY), gray(-4), gray(0), {1, NAN, 1, 1}}), 0,
                0.002);
    EXPECT_NEAR(meter_of(meter, {1, 1}, {gray(0.045f)}), 2, 0.002);
    EXPECT_NEAR(meter_of(meter, {1, 1}, {gray(NAN)}), 2, 0.002);
    EXPECT_EQ(meter_of(meter, {1, 1}, {gray(0)}), 16);
}

TEST_P(Exposure, MetersOnlyItsBandOfWhatIsDrawn) {
    ExposureMeter meter = ExposureMeter::create(device(), {.weigh_by_alpha = true}).value();
    std::vector<Rgba> pixels(100, {5, 5, 5, 0});
    std::fill_n(pixels.begin(), 40, Rgba{0.36f, 0.36f, 0.36f, 0.5f});
    pixels[98] = gray(1e4f), pixels[99] = gray(1e-4f);
    EXPECT_NEAR(meter_of(meter, {10, 10}, pixels), -2, 0.002);
}

TEST_P(Exposure, FavorsNoCorner) {
    ExposureMeter meter = ExposureMeter::create(device()).value();
    std::vector<float> stops;
    for (uint32_t corner = 0; corner < 4; ++corner) {
        std::vector<Rgba> pixels(257 * 131, gray(0.18f));
        for (uint32_t y = 0; y < 65; ++y)
            std::fill_n(&pixels[(y + corner / 2 * 66) * 257 + corner % 2 * 129], 128, gray(0.18f * 256));
        stops.push_back(meter_of(meter, {257, 131}, pixels));
    }
    EXPECT_NEAR(stops[0], -8 * 0.15 / 0.8, 0.05);
    EXPECT_EQ(stops, std::vector(4, stops[0]));
}

TEST_P(Exposure, AdaptsAlikeAtAnyFrameRate) {
    ExposureMeter meter = ExposureMeter::create(device(), {.time_constant = 1}).value();
    for (int steps : {1, 24, 240}) {
        meter_of(meter, {1, 1}, {gray(0.18f)});
        meter.measure(upload({1, 1}, Format::rgba32f, std::vector{gray(0.18f / 16)})).value();
        while (*meter.target_stops() < 1) meter.update(0).value();
        for (int step = 0; step < steps; ++step) meter.update(1.0f / float(steps)).value();
        EXPECT_NEAR(meter.stops(), 2.53, 0.005);
    }
}

TEST_P(Exposure, ReadingsThatHaveArrivedBlockNoNewOne) {
    ExposureMeter meter = ExposureMeter::create(device()).value();
    for (int i = 0; i < 3; ++i) meter.measure(upload({1, 1}, Format::rgba32f, std::vector{gray(0.18f)})).value();
    device().work_done().wait();
    EXPECT_NEAR(meter_of(meter, {1, 1}, {gray(0.045f)}), 2, 0.002);
}

INSTANTIATE_TEST_SUITE_P(, Exposure, OnEachBackend::backends(), OnEachBackend::name);

TEST(ExposureOnFake, NeverWaitsAndSnapsToTheFirstReading) {
    Fake fake;
    Device device = fake.open().value();
    const Texture frame = device.create_texture({.size = {1, 1}, .format = Format::rgba16f}).value();
    ExposureMeter meter = ExposureMeter::create(device, {.key = 0.25f}).value();
    fake.hold();
    fake.script(bytes_of(std::array<uint8_t, 4>{128, 0, 255, 0})); // A luminance of 1.
    for (int i = 0; i < 10; ++i) {
        meter.measure(frame).value();
        EXPECT_EQ(meter.update(0.01f).value(), 0);
    }
    fake.release();
    EXPECT_NEAR(meter.update(0.01f).value(), -2, 0.001);
}

class Picking : public OnEachBackend {
protected:
    /// 20 pixels square. A world unit is a pixel, from the center with +Y up, and depth 1 is 100 units away.
    PickFrame draw(const std::vector<Quad>& quads) {
        ids_ = device().create_texture({.size = {20, 20}, .format = Format::r32ui, .usage = Usage::target}).value();
        depth_ =
            device().create_texture({.size = {20, 20}, .format = Format::depth32f, .usage = Usage::target}).value();
        const Pipeline pipeline = device()
                                      .create_pipeline({.vertex = shader("quad.vert"),
                                                        .fragment = shader("id.frag"),
                                                        .topology = Topology::triangle_strip,
                                                        .color = {{.format = Format::r32ui}},
                                                        .depth = {.format = Format::depth32f}})
                                      .value();
        RenderPass pass = device().begin_pass(
            {.color = {{.texture = ids_, .clear = Color{}}}, .depth = {.texture = depth_, .clear = 1}});
        for (const Quad& quad : quads)
            pass.draw({.pipeline = pipeline, .constants = bytes_of(quad), .mesh = {.count = 4}});
        device().submit(std::move(pass)).value();
        return {ids_, depth_, {20, 0, 0, 0, 0, 20, 0, 0, 0, 0, -200, 0, 0, 0, 0, 2}};
    }

    static Quad dot(float x, float y, uint32_t id) {
        return {{(x + 0.5f) / 10 - 1, 1 - (y + 0.5f) / 10, 0.25f, 1}, {0.05f, 0, 0, 0}, {0, -0.05f, 0, 0}, id};
    }

    static Pick answer(Picker& picker) {
        std::optional<Pick> pick;
        while (!pick) pick = picker.take_click().value();
        return *pick;
    }

    Pick pick(const PickFrame& frame, const PickPoint& point) {
        Picker picker(device());
        picker.click(frame, point).value();
        return answer(picker);
    }

private:
    Texture ids_, depth_;
};

TEST_P(Picking, FindsTranslucentSurfacesAndLooksThroughHoles) {
    const PickFrame frame =
        draw({{.center = {0, 0, 0.25f, 1}, .id = 0xffffffff, .alpha = 0.2f, .hole = 0.3f}, {.id = 16777217}});
    EXPECT_EQ(pick(frame, {2, 2}).id, 0xffffffff);
    EXPECT_EQ(pick(frame, {10, 10}).id, 16777217);
    EXPECT_EQ(pick(frame, {10, 10}).depth, 0.5f);
}

TEST_P(Picking, ARadiusFindsTheNearestAndIsClipped) {
    const PickFrame frame = draw({dot(12, 5, 1), dot(7, 5, 2), dot(0, 19, 3)});
    EXPECT_EQ(pick(frame, {10, 5}).id, 0);
    EXPECT_EQ(pick(frame, {10, 5, 3}).id, 1);
    EXPECT_EQ(pick(frame, {15, 8, 3}).id, 0);
    EXPECT_EQ(pick(frame, {-1, 20, 3}).id, 3);
    EXPECT_EQ(pick(frame, {INT32_MAX, INT32_MIN, 256}).id, 0);
}

TEST_P(Picking, AnAnswerBelongsToTheFrameThatWasAskedAbout) {
    PickFrame frame = draw({dot(12, 5, 1)});
    frame.tag = 7;
    Picker picker(device());
    picker.click(frame, {10, 5, 3}).value();
    frame = draw({dot(12, 5, 2)});
    frame.world_from_clip[12] = 2000;
    picker.click(frame, {12, 5}).value();

    const Pick first = answer(picker), second = answer(picker);
    EXPECT_TRUE(first.id == 1 && first.tag == 7 && first.x == 12 && first.y == 5);
    EXPECT_EQ(first.position, (Vector3{2.5f, 4.5f, -25}));
    EXPECT_EQ(second.id, 2);
    EXPECT_EQ(second.position[0], 1002.5f);
}

INSTANTIATE_TEST_SUITE_P(, Picking, OnEachBackend::backends(), OnEachBackend::name);

TEST(PickingOnFake, HoverKeepsTheNewestAndClicksKeepTheirOrder) {
    Fake fake;
    Device device = fake.open().value();
    const Texture ids = device.create_texture({.size = {4, 4}, .format = Format::r32ui}).value();
    const Texture depth = device.create_texture({.size = {4, 4}, .format = Format::r32f}).value();
    Picker picker(device);
    EXPECT_EQ(picker.click({depth, depth}, {}).error().code, ErrorCode::unreadable_format);
    fake.hold();
    for (uint64_t tag = 0; tag < 20; ++tag) {
        picker.hover({ids, depth, {}, tag}, {}).value();
        picker.click({ids, depth, {}, tag}, {}).value();
        EXPECT_FALSE(picker.take_hover().value() || picker.take_click().value());
    }
    fake.release();
    EXPECT_EQ(picker.take_hover().value()->tag, 19);
    EXPECT_FALSE(picker.take_hover().value());
    for (uint64_t tag = 0; tag < 20; ++tag) EXPECT_EQ(picker.take_click().value()->tag, tag);
    EXPECT_EQ(picker.pending(), 0);
}

} // namespace
} // namespace verso

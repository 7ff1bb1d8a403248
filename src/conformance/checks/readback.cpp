// Device::readback: its bytes, its place in the queue, and its refusals.
#include "conformance/check.h"

#include <algorithm>

namespace verso::conformance {
namespace {

constexpr Rgba slate{10, 20, 30, 255};
constexpr Size postcard{4, 3};

Task<void> gives_the_cleared_color(Trial& t) {
    for (Format format : readback_formats) {
        t.about(name_of(format));
        Texture target = t.target(canvas, format);
        t.clear(target, slate);
        co_await t.expect_texture(target, filled(canvas, slate));
        co_await t.expect_read(t.device.readback(target, Region{5, 2, 1, 1}), filled({1, 1}, slate));
    }
}

Task<void> starts_at_the_top_row(Trial& t) {
    Picture picture = sketch("wwww/kkkk/....");
    Texture texture = t.upload(picture);
    co_await t.expect_texture(texture, picture);
}

Task<void> gives_red_first_from_rgba_and_bgra(Trial& t) {
    Picture picture = filled(postcard, slate);
    Texture rgba = t.upload(picture), bgra = t.upload(picture.blue_first(), Format::bgra8);
    co_await t.expect_texture(rgba, picture);
    co_await t.expect_texture(bgra, picture);
    co_await t.expect_read(t.device.readback(bgra, Region{3, 2, 1, 1}), filled({1, 1}, slate));
}

Task<void> rows_are_tight(Trial& t) {
    for (uint32_t width : {1, 3, 63, 64, 65, 100, 257}) {
        t.about("width", width);
        Picture picture = pattern({width, 3});
        Texture rgba = t.upload(picture), bgra = t.upload(picture.blue_first(), Format::bgra8);
        co_await t.expect_texture(rgba, picture);
        co_await t.expect_texture(bgra, picture);
    }
}

Task<void> keeps_color_that_exceeds_alpha(Trial& t) {
    Picture picture = strip({{200, 100, 50, 0}, {255, 255, 255, 1}, {3, 2, 1, 128}});
    Texture texture = t.upload(picture);
    co_await t.expect_texture(texture, picture);
}

Task<void> needs_no_usage_flag(Trial& t) {
    Texture texture = t.texture({.size = postcard, .usage = Usage::none});
    t.device.write_texture(texture, {}, pattern(postcard).bytes()).value();
    co_await t.expect_texture(texture, pattern(postcard));
}

Task<void> reads_the_base_level(Trial& t) {
    Texture texture = t.texture({.size = {2, 2}, .levels = 2});
    t.device.write_texture(texture, {}, pattern({2, 2}).bytes()).value();
    t.device.write_texture(texture, {.level = 1}, bytes_of(red)).value();
    co_await t.expect_texture(texture, pattern({2, 2}));
}

Task<void> expect_every_region(Trial& t, const TextureHandle& texture, const Picture& picture) {
    std::vector<std::pair<Region, Readback>> reads;
    for (uint32_t y = 0; y < picture.size.height; ++y)
        for (uint32_t x = 0; x < picture.size.width; ++x)
            for (uint32_t height = 1; y + height <= picture.size.height; ++height)
                for (uint32_t width = 1; x + width <= picture.size.width; ++width) {
                    Region region{x, y, width, height};
                    reads.emplace_back(region, t.device.readback(texture, region).value());
                }
    for (auto& read : reads) co_await t.expect_read(std::move(read.second), picture.crop(read.first));
}

Task<void> gives_each_region_of_an_upload(Trial& t) {
    Texture texture = t.upload(pattern(postcard));
    co_await expect_every_region(t, texture, pattern(postcard));
}

Task<void> gives_each_region_of_a_drawing(Trial& t) {
    Picture picture = pattern(postcard);
    Vertices pixels;
    for (uint32_t y = 0; y < postcard.height; ++y)
        for (uint32_t x = 0; x < postcard.width; ++x)
            pixels = pixels + rectangle({x, y, 1, 1}, picture.at(x, y), 0, postcard);
    for (Format format : readback_formats) {
        t.about(name_of(format));
        Texture target = t.target(postcard, format);
        t.render(onto(target), {{.pipeline = t.pipeline({.color = {{format}}}), .mesh = t.mesh(pixels)}});
        co_await expect_every_region(t, target, picture);
    }
}

Task<void> gives_each_region_of_a_copy(Trial& t) {
    Texture source = t.upload(pattern(postcard)), copy = t.texture({.size = postcard});
    t.device.copy_texture(source, {}, copy).value();
    co_await expect_every_region(t, copy, pattern(postcard));
}

Task<void> sees_the_frame_before(Trial& t) {
    Texture target = t.target();
    t.clear(target, red);
    Readback ticket = t.device.readback(target).value();
    t.clear(target, blue);
    co_await t.expect_read(std::move(ticket), filled(canvas, red));
}

Task<void> sees_earlier_uploads_and_no_later_ones(Trial& t) {
    Texture texture = t.upload(filled(canvas, green));
    t.device.write_texture(texture, {}, pattern(canvas).bytes()).value();
    Readback ticket = t.device.readback(texture).value();
    t.device.write_texture(texture, {}, filled(canvas, blue).bytes()).value();
    co_await t.expect_read(std::move(ticket), pattern(canvas));
}

Task<void> may_be_collected_out_of_order(Trial& t) {
    Texture target = t.target();
    t.clear(target, red);
    Readback first = t.device.readback(target).value();
    t.clear(target, blue);
    Readback second = t.device.readback(target).value();
    co_await t.expect_read(std::move(second), filled(canvas, blue));
    co_await t.expect_read(std::move(first), filled(canvas, red));
}

Task<void> shows_each_of_100_frames(Trial& t) {
    Texture target = t.target();
    std::vector<Readback> frames;
    for (uint32_t frame = 0; frame < 100; ++frame) {
        t.clear(target, numbered(frame));
        frames.push_back(t.device.readback(target).value());
        if (frame % 7 == 0) t.device.flush();
    }
    for (uint32_t frame = 0; frame < 100; ++frame)
        co_await t.expect_read(std::move(frames[frame]), filled(canvas, numbered(frame)));
}

Task<void> keeps_many_single_pixels_apart(Trial& t) {
    constexpr Size size{20, 15};
    Texture rgba = t.target(size), bgra = t.target(size, Format::bgra8);
    std::vector<Readback> tickets;
    std::vector<Rgba> expected;
    for (uint32_t round = 0; round < 2; ++round) {
        Picture first = pattern(size, round), second = pattern(size, 10 + round);
        t.device.write_texture(rgba, {}, first.bytes()).value();
        t.device.write_texture(bgra, {}, second.blue_first().bytes()).value();
        for (uint32_t i = 0; i < 300; ++i) {
            Region pixel{i * 7 % size.width, i * 4 % size.height, 1, 1};
            bool from_first = i / 100 != 1;
            tickets.push_back(t.device.readback(from_first ? rgba : bgra, pixel).value());
            expected.push_back((from_first ? first : second).at(pixel.x, pixel.y));
        }
    }
    for (size_t i = 0; i < tickets.size(); ++i) co_await t.expect_read(std::move(tickets[i]), bytes_of(expected[i]));
}

// Large reads may travel by another route, such as a second queue.
Task<void> large_pictures_keep_their_place_in_the_queue(Trial& t) {
    constexpr Size size{1025, 600};
    constexpr Region inner{1, 7, 1021, 590};
    Blob stored = noise(image_bytes(Format::rgba8, size), 1), swapped = stored;
    for (size_t i = 0; i < swapped.size(); i += 4) std::swap(swapped[i], swapped[i + 2]);

    for (Format format : readback_formats) {
        t.about(name_of(format));
        const Blob& expected = format == Format::rgba8 ? stored : swapped;
        Texture target = t.target(size, format);
        t.device.write_texture(target, {}, stored).value();
        Readback all = t.device.readback(target).value(), part = t.device.readback(target, inner).value();
        t.clear(target, blue);
        Readback later = t.device.readback(target).value();
        co_await t.expect_read(std::move(later), filled(size, blue).bytes());
        co_await t.expect_read(std::move(all), expected);
        co_await t.expect_read(std::move(part), crop(expected, size.width, 4, inner));
    }
}

void expect_refusal(Trial& t, const TextureHandle& texture, std::optional<Region> region, ErrorCode code,
                    std::string_view mention = {}, Where where = Where::current()) {
    t.expect_error(t.device.readback(texture, region), code, mention, where);
    t.expect_error(readback_region_of(texture, region), code, mention, where);
}

void refuses_a_transient_texture(Trial& t) {
    Texture texture = t.texture({.size = canvas, .usage = Usage::target, .storage = Storage::transient});
    expect_refusal(t, texture, {}, ErrorCode::transient_texture, "transient");
}

void refuses_a_multisampled_texture(Trial& t) {
    expect_refusal(t, t.target(canvas, Format::rgba8, 4), {}, ErrorCode::multisampled_texture, "resolve");
}

void refuses_cubes_arrays_and_volumes(Trial& t) {
    for (TextureType type : {TextureType::cube, TextureType::array, TextureType::volume})
        expect_refusal(t, t.texture({.size = {4, 4}, .type = type}), {}, ErrorCode::not_2d_texture);
}

void refuses_an_empty_region(Trial& t) {
    Texture target = t.target();
    for (Region region : {Region{}, Region{1, 1, 0, 1}, Region{1, 1, 1, 0}})
        expect_refusal(t, target, region, ErrorCode::empty_region);
}

void refuses_a_region_that_leaves_the_texture(Trial& t) {
    constexpr uint32_t most = UINT32_MAX;
    constexpr std::array<Region, 8> regions{{{0, 0, 9, 4},
                                             {0, 0, 8, 5},
                                             {8, 0, 1, 1},
                                             {0, 4, 1, 1},
                                             {most, 0, 2, 1},
                                             {0, most, 1, 2},
                                             {2, 0, most, 1},
                                             {0, 2, 1, most}}};
    Texture target = t.target();
    for (Region region : regions) expect_refusal(t, target, region, ErrorCode::region_out_of_bounds);
}

void refuses_every_other_format(Trial& t) {
    for (const FormatInfo& info : all_formats()) {
        if (info.is_compressed() || info.encoding == Encoding::srgb) continue;
        t.about(info.name);
        Texture texture = t.texture({.size = canvas, .format = info.format});
        if (std::ranges::count(readback_formats, info.format))
            t.expect(t.device.readback(texture).has_value(), "a listed format to be read");
        else
            expect_refusal(t, texture, {}, ErrorCode::unreadable_format,
                           info.encoding == Encoding::floating ? "read_pixels" : info.name);
    }
}

void refuses_srgb_and_points_to_the_linear_view(Trial& t) {
    for (Format format : {Format::rgba8_srgb, Format::bgra8_srgb}) {
        Texture texture = t.texture({.size = canvas, .format = format});
        expect_refusal(t, texture, {}, ErrorCode::srgb_format, "linear");
        expect_refusal(t, texture, {}, ErrorCode::srgb_format, "read_texels");
    }
}

void refusals_name_the_label_and_the_values(Trial& t) {
    Texture texture = t.texture({.size = {37, 4}, .label = "minimap"});
    for (std::string_view mention : {"minimap", "37", "59"})
        t.expect_error(t.device.readback(texture, Region{0, 0, 59, 1}), ErrorCode::region_out_of_bounds, mention);
}

void can_be_foreseen_from_the_handle(Trial& t) {
    Texture plain = t.target();
    t.expect(readback_region_of(plain).value() == whole(canvas), "the whole texture by default");
    t.expect(readback_region_of(plain, Region{7, 3, 1, 1}).value() == Region{7, 3, 1, 1}, "the region as given");

    Texture texture = t.texture(
        {.size = canvas, .format = Format::bgra8, .samples = 4, .usage = Usage::target, .storage = Storage::transient});
    TextureInfo info = texture.handle().info;
    t.expect(info.size == canvas && info.format == Format::bgra8, "the handle to carry size and format");
    t.expect(info.type == TextureType::flat && info.samples == 4 && info.storage == Storage::transient,
             "the handle to carry type, samples and storage");
}

} // namespace

Chapter readback_checks() {
    return {"readback",
            {
                VERSO_CHECK(gives_the_cleared_color),
                VERSO_CHECK(starts_at_the_top_row),
                VERSO_CHECK(gives_red_first_from_rgba_and_bgra),
                VERSO_CHECK(rows_are_tight),
                VERSO_CHECK(keeps_color_that_exceeds_alpha),
                VERSO_CHECK(needs_no_usage_flag),
                VERSO_CHECK(reads_the_base_level),
                VERSO_CHECK(gives_each_region_of_an_upload),
                VERSO_CHECK(gives_each_region_of_a_drawing),
                VERSO_CHECK(gives_each_region_of_a_copy),
                VERSO_CHECK(sees_the_frame_before),
                VERSO_CHECK(sees_earlier_uploads_and_no_later_ones),
                VERSO_CHECK(may_be_collected_out_of_order),
                VERSO_CHECK(shows_each_of_100_frames),
                VERSO_CHECK(keeps_many_single_pixels_apart),
                VERSO_CHECK(large_pictures_keep_their_place_in_the_queue),
                VERSO_CHECK(refuses_a_transient_texture),
                VERSO_CHECK(refuses_a_multisampled_texture),
                VERSO_CHECK(refuses_cubes_arrays_and_volumes, .needs = {Feature::cube_textures}),
                VERSO_CHECK(refuses_an_empty_region),
                VERSO_CHECK(refuses_a_region_that_leaves_the_texture),
                VERSO_CHECK(refuses_every_other_format),
                VERSO_CHECK(refuses_srgb_and_points_to_the_linear_view),
                VERSO_CHECK(refusals_name_the_label_and_the_values),
                VERSO_CHECK(can_be_foreseen_from_the_handle),
            }};
}

} // namespace verso::conformance

// Compute shaders, storage buffers and storage images.
#include "conformance/check.h"

#include <numeric>

namespace verso::conformance {
namespace {

using Numbers = std::vector<uint32_t>;

Buffer storage(Trial& t, Bytes contents, Usage also = Usage::readback) {
    return t.buffer(contents, Usage::storage | also);
}

void dispatch(Trial& t, std::string_view name, std::vector<Binding> bindings, uint32_t x = 1, uint32_t y = 1,
              uint32_t z = 1) {
    t.device
        .dispatch(
            {.pipeline = t.compute_pipeline(name), .groups = {t.group(std::move(bindings))}, .x = x, .y = y, .z = z})
        .value();
}

Task<void> expect_numbers(Trial& t, const BufferHandle& buffer, const Numbers& expected,
                          Where where = Where::current()) {
    return t.expect_read(t.device.read_buffer(buffer, 0, 4 * expected.size()), bytes_of(expected), where);
}

/// A buffer whose contents only a dispatch has written.
Buffer computed(Trial& t, Bytes contents, Usage usage) {
    Buffer source = storage(t, contents), result = storage(t, Blob(contents.size()), usage);
    dispatch(t, "copy.comp", {{.slot = 0, .buffer = source}, {.slot = 1, .buffer = result}},
             uint32_t(contents.size() / 4));
    return result;
}

/// What ids.comp writes in 5 by 3 by 2 workgroups.
Numbers expected_ids() {
    Numbers expected;
    for (uint32_t z = 0; z < 3 * 2; ++z)
        for (uint32_t y = 0; y < 2 * 3; ++y)
            for (uint32_t x = 0; x < 4 * 5; ++x)
                expected.insert(expected.end(), {x % 4 + y % 2 * 10 + z % 3 * 100, x / 4 + y / 2 * 10 + z / 3 * 100,
                                                 x % 4 + y % 2 * 4 + z % 3 * 8, 235});
    return expected;
}

Task<void> each_invocation_knows_its_ids(Trial& t) {
    Numbers expected = expected_ids();
    Buffer ids = storage(t, Blob(4 * expected.size()));
    dispatch(t, "ids.comp", {{.buffer = ids}}, 5, 3, 2);
    co_await expect_numbers(t, ids, expected);
}

Task<void> a_dispatch_may_write_the_counts_of_another(Trial& t) {
    Numbers expected = expected_ids(), none(expected.size());
    std::array<IndirectDispatch, 2> both{{{4, 0, 1}, {5, 3, 2}}};
    Buffer counts = computed(t, bytes_of(both), Usage::indirect), ids = storage(t, bytes_of(none));
    Dispatch indirect{
        .pipeline = t.compute_pipeline("ids.comp"), .groups = {t.group({{.buffer = ids}})}, .indirect = counts};
    t.device.dispatch(indirect).value();
    co_await expect_numbers(t, ids, none);
    indirect.indirect.offset = sizeof(IndirectDispatch);
    t.device.dispatch(indirect).value();
    co_await expect_numbers(t, ids, expected);
}

void wrong_indirect_dispatches_are_refused(Trial& t) {
    Buffer counts = storage(t, Blob(256), Usage::indirect), ids = storage(t, Blob(256));
    Dispatch indirect{.pipeline = t.compute_pipeline("ids.comp"), .groups = {t.group({{.buffer = ids}})}};
    indirect.indirect = {counts, 248};
    t.expect_error(t.device.dispatch(indirect), ErrorCode::bad_range);
    indirect.indirect = ids;
    t.expect_error(t.device.dispatch(indirect), ErrorCode::missing_usage, "Usage::indirect");
    indirect.indirect = counts;
    indirect.groups = {t.group({{.buffer = counts}})};
    t.expect_error(t.device.dispatch(indirect), ErrorCode::feedback_loop);
}

Task<void> dispatches_take_long_constants(Trial& t) {
    Blob first = noise(1024, 1), second = noise(1024, 2);
    Buffer first_copy = storage(t, Blob(1024)), second_copy = storage(t, Blob(1024));
    ComputePipelineHandle copying = t.compute_pipeline("long_constants.comp");
    t.device.dispatch({copying, {t.group({{.buffer = first_copy}})}, first}).value();
    t.device.dispatch({copying, {t.group({{.buffer = second_copy}})}, second}).value();
    co_await t.expect_read(t.device.read_buffer(first_copy, 0, 1024), first);
    co_await t.expect_read(t.device.read_buffer(second_copy, 0, 1024), second);
}

Task<void> dispatches_see_those_before_them(Trial& t) {
    Buffer numbers = storage(t, Blob(4 * 100));
    Dispatch append{
        .pipeline = t.compute_pipeline("append_digit.comp"), .groups = {t.group({{.buffer = numbers}})}, .x = 2};
    Readback midway;
    for (uint32_t digit = 1; digit <= 5; ++digit) {
        append.constants = bytes_of(digit);
        t.device.dispatch(append).value();
        if (digit == 3) midway = t.device.read_buffer(numbers, 0, 400).value();
    }
    append.x = 0;
    t.device.dispatch(append).value();
    Numbers after_three(100, 123), after_five(100, 12345);
    co_await expect_numbers(t, numbers, after_five);
    co_await t.expect_read(std::move(midway), bytes_of(after_three));
}

Task<void> an_array_is_as_long_as_its_binding(Trial& t) {
    Buffer numbers = storage(t, Blob(4 * 200));
    uint32_t digit = 7;
    t.device
        .dispatch({.pipeline = t.compute_pipeline("append_digit.comp"),
                   .groups = {t.group({{.buffer = numbers, .offset = 256, .size = 20}})},
                   .constants = bytes_of(digit)})
        .value();
    Numbers expected(200);
    std::fill_n(&expected[64], 5, digit);
    co_await expect_numbers(t, numbers, expected);
}

Task<void> barriers_order_shared_memory(Trial& t) {
    Numbers numbers(3 * 128);
    std::iota(numbers.begin(), numbers.end(), 1);
    Buffer sums = storage(t, bytes_of(numbers));
    dispatch(t, "prefix_sum.comp", {{.buffer = sums}}, 3);
    for (size_t i = 1; i < numbers.size(); ++i)
        if (i % 128 != 0) numbers[i] += numbers[i - 1];
    co_await expect_numbers(t, sums, numbers);
}

Task<void> atomics_lose_no_update(Trial& t) {
    Numbers before{0, 9999, 0, 0, UINT32_MAX, 0, 0, 0, 0, 0, 0, 0};
    Numbers after{640 * 641 / 2, 1, 640, 1023, ~1023u, 640, 7, 1, 9, 1, 640, uint32_t(-540)};
    Buffer totals = storage(t, bytes_of(before));
    dispatch(t, "atomics.comp", {{.buffer = totals}}, 10);
    co_await expect_numbers(t, totals, after);
}

Task<void> samples_a_drawing_and_stores_an_image(Trial& t) {
    Texture drawing = t.drawn({{.pipeline = t.pipeline(), .mesh = t.mesh(rectangle({0, 0, 3, 1}, red))}});
    Texture image = t.texture({.size = {16, 8}, .levels = 2, .usage = Usage::storage | Usage::sampled});
    dispatch(t, "store_image.comp",
             {{.slot = 0, .texture = drawing, .sampler = t.sampler()}, {.slot = 1, .texture = image, .first_level = 1}},
             4, 2);
    Texture seen = t.probe("sample_flat.frag", {{.texture = image, .sampler = t.sampler()}},
                           {{0, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 0, 0}});
    co_await t.expect_texture(seen, sketch("r.."));
    co_await t.expect_read(t.device.read_texels(image, {.level = 1}), sketch("rrr...../......../......../........"));
}

/// Three levels, of which one is green.
Texture chain_with_green(Trial& t, uint32_t level) {
    Texture chain = t.texture({.size = {16, 8}, .levels = 3, .usage = Usage::storage | Usage::sampled});
    t.device.write_texture(chain, {.level = level}, filled(level_size({16, 8}, level), green).bytes()).value();
    return chain;
}

std::vector<Binding> from_level_to_level(Trial& t, const Texture& chain, uint32_t from, uint32_t to) {
    return {{.slot = 0, .texture = chain, .sampler = t.sampler(), .first_level = from, .levels = 1},
            {.slot = 1, .texture = chain, .first_level = to}};
}

Task<void> samples_one_level_and_stores_to_another(Trial& t) {
    for (const uint32_t from : {0, 2}) {
        t.about("from level", from);
        Texture chain = chain_with_green(t, from);
        dispatch(t, "store_image.comp", from_level_to_level(t, chain, from, 1), 4, 2);
        dispatch(t, "store_image.comp", from_level_to_level(t, chain, 1, 2 - from), from == 0 ? 2 : 8,
                 from == 0 ? 1 : 4);
        Result<Readback> last = t.device.read_texels(chain, {.level = 2 - from});
        Picture expected = filled(level_size({16, 8}, 2 - from), green);
        co_await t.expect_read(std::move(last), expected);
    }
}

Task<void> stores_to_a_level_after_sampling_another(Trial& t) {
    Texture chain = chain_with_green(t, 0), reds = t.upload(filled(canvas, red));
    t.probe("sample_flat.frag", {{.texture = chain, .sampler = t.sampler(), .levels = 1}}, {{}});
    dispatch(t, "store_image.comp",
             {{.slot = 0, .texture = reds, .sampler = t.sampler()}, {.slot = 1, .texture = chain, .first_level = 1}}, 4,
             2);
    co_await t.expect_read(t.device.read_texels(chain, {.level = 1}), filled(canvas, red));
}

Task<void> a_draw_samples_one_level_and_stores_to_another(Trial& t) {
    Texture chain = chain_with_green(t, 2);
    Texture seen = t.drawn({{.pipeline = t.pipeline({.fragment = shader("store_sample.frag")}),
                             .groups = {t.group(from_level_to_level(t, chain, 2, 1))},
                             .mesh = t.mesh(cover(blank)),
                             .scissor = Region{5, 1, 2, 1}}});
    Picture expected = sketch("......../.....gg./......../........");
    co_await t.expect_texture(seen, expected);
    co_await t.expect_read(t.device.read_texels(chain, {.level = 1}), expected);
}

Task<void> indices_past_shared_memory_do_not_fault(Trial& t) {
    Numbers numbers{4, 1 << 20, 1 << 28, UINT32_MAX, 0};
    Buffer places = storage(t, bytes_of(numbers));
    dispatch(t, "stray_indices.comp", {{.buffer = places}});
    numbers.back() = 4;
    co_await expect_numbers(t, places, numbers);
}

Task<void> loads_and_stores_one_image(Trial& t) {
    Numbers before{0, 1, 2, 1000, 1 << 30, 5}, after{3, 7, 11, 4003, 3, 23};
    Texture counts = t.texture({.size = {3, 2}, .format = Format::r32ui, .usage = Usage::storage});
    t.device.write_texture(counts, {}, bytes_of(before)).value();
    for (int round = 0; round < 2; ++round) dispatch(t, "update_image.comp", {{.texture = counts}}, 3, 2);
    co_await t.expect_read(t.device.read_texels(counts), bytes_of(after));
}

Task<void> measuring_an_image_only_reads_it(Trial& t) {
    Texture image = t.texture({.size = {2, 2}, .usage = Usage::storage});
    t.device.write_texture(image, {}, sketch("rr/rg").bytes()).value();
    Buffer found = storage(t, Blob(4));
    dispatch(t, "measure_and_load.comp",
             {{.slot = 0, .texture = image}, {.slot = 1, .texture = image}, {.slot = 2, .buffer = found}});
    co_await t.expect_read(t.device.read_buffer(found, 0, 4), bytes_of(green));
}

Task<void> one_pass_stores_to_an_image_and_updates_it(Trial& t) {
    Texture counts = t.texture({.size = {2, 1}, .format = Format::r32ui, .usage = Usage::storage});
    const auto at_pixel = [&](uint32_t x, std::string_view fragment) {
        return Draw{.pipeline = t.pipeline({.fragment = shader(fragment)}),
                    .groups = {t.group({{.texture = counts}})},
                    .mesh = t.mesh(rectangle({x, 0, 1, 1}, red))};
    };
    t.drawn({at_pixel(0, "store_count.frag"), at_pixel(1, "update_count.frag")});
    Numbers expected{5, 1};
    co_await t.expect_read(t.device.read_texels(counts), bytes_of(expected));
}

Task<void> draws_see_what_a_dispatch_wrote(Trial& t) {
    Buffer vertices = computed(t, bytes_of(rectangle({0, 0, 8, 1}, blank)), Usage::vertex);
    Buffer color = computed(t, bytes_of(value_of(green)), Usage::uniform);
    Buffer pixels = computed(t, pattern(canvas).bytes(), Usage::none);
    Texture seen = t.drawn({{.pipeline = t.pipeline({.fragment = shader("storage_read.frag")}),
                             .groups = {t.group({{.buffer = pixels}})},
                             .mesh = t.mesh(cover(blank))},
                            {.pipeline = t.pipeline({.fragment = shader("uniform.frag")}),
                             .groups = {t.group({{.buffer = color}})},
                             .mesh = {.vertices = {vertices}, .count = 6}}});
    co_await t.expect_texture(seen, pattern(canvas).with(sketch("gggggggg"), 0, 0));
}

Task<void> vertex_shaders_see_what_a_dispatch_wrote(Trial& t) {
    Buffer colors = computed(t, sketch("br").bytes(), Usage::none);
    Texture seen =
        t.drawn({{.pipeline = t.pipeline({.vertex = shader("storage_read.vert"), .vertex_buffers = {vertex_layout()}}),
                  .groups = {t.group({{.buffer = colors}})},
                  .mesh = t.mesh(cover(blank) + rectangle({0, 0, 8, 1}, blank))}});
    co_await t.expect_texture(seen, sketch("rrrrrrrr/bbbbbbbb/bbbbbbbb/bbbbbbbb"));
}

Task<void> a_dispatch_may_write_an_indirect_draw(Trial& t) {
    Buffer counts = computed(t, bytes_of(IndirectDraw{6, 1, 6, 0}), Usage::indirect);
    Texture seen = t.drawn(
        {{.pipeline = t.pipeline(), .mesh = t.mesh(cover(blue) + rectangle({0, 0, 8, 1}, red)), .indirect = counts}});
    co_await t.expect_texture(seen, sketch("rrrrrrrr/......../......../........"));
}

Task<void> a_dispatch_may_write_indices(Trial& t) {
    Numbers top_row{6, 7, 8, 9, 10, 11}, bottom_row{12, 13, 14, 15, 16, 17};
    Buffer indices = computed(t, bytes_of(top_row), Usage::index), later = storage(t, bytes_of(bottom_row));
    Draw draw{.pipeline = t.pipeline(),
              .mesh = t.mesh(cover(blue) + rectangle({0, 0, 8, 1}, red) + rectangle({0, 3, 8, 1}, green))};
    draw.mesh.indices = indices;
    draw.mesh.count = 6;
    Texture seen = t.drawn({draw});
    dispatch(t, "copy.comp", {{.slot = 0, .buffer = later}, {.slot = 1, .buffer = indices}}, 6);
    t.render(over(seen), {draw});
    co_await t.expect_texture(seen, sketch("rrrrrrrr/......../......../gggggggg"));
}

Task<void> each_fragment_writes_storage_once(Trial& t) {
    Buffer counter = storage(t, Blob(4));
    t.drawn({{.pipeline = t.pipeline({.fragment = shader("storage_count.frag")}),
              .groups = {t.group({{.buffer = counter}})},
              .mesh = t.mesh(rectangle({1, 1, 3, 1}, red) + cover(green))}});
    Numbers expected{3 + 32};
    co_await expect_numbers(t, counter, expected);
}

void wrong_dispatches_are_refused(Trial& t) {
    Buffer buffer = storage(t, Blob(256));
    Dispatch copy{.pipeline = t.compute_pipeline("copy.comp")};
    t.expect_error(t.device.dispatch(copy), ErrorCode::missing_binding);
    copy.groups = {t.group({{.slot = 0, .buffer = buffer}, {.slot = 1, .buffer = buffer}})};
    t.expect_error(t.device.dispatch(copy), ErrorCode::feedback_loop);
    copy.groups = {
        t.group({{.slot = 0, .buffer = buffer}, {.slot = 1, .buffer = t.buffer(Blob(256), Usage::uniform)}})};
    t.expect_error(t.device.dispatch(copy), ErrorCode::missing_usage);
    copy.groups = {t.group({{.slot = 0, .buffer = buffer}, {.slot = 1, .buffer = storage(t, Blob(256))}})};
    copy.y = UINT32_MAX;
    t.expect_error(t.device.dispatch(copy), ErrorCode::limit_exceeded);
}

} // namespace

Chapter compute_checks() {
    Chapter chapter{
        "compute",
        {
            VERSO_CHECK(each_invocation_knows_its_ids),
            VERSO_CHECK(dispatches_see_those_before_them),
            VERSO_CHECK(an_array_is_as_long_as_its_binding),
            VERSO_CHECK(barriers_order_shared_memory),
            VERSO_CHECK(atomics_lose_no_update),
            VERSO_CHECK(samples_a_drawing_and_stores_an_image),
            VERSO_CHECK(samples_one_level_and_stores_to_another),
            VERSO_CHECK(stores_to_a_level_after_sampling_another),
            VERSO_CHECK(a_draw_samples_one_level_and_stores_to_another, .needs = {Feature::fragment_storage}),
            VERSO_CHECK(indices_past_shared_memory_do_not_fault),
            VERSO_CHECK(loads_and_stores_one_image),
            VERSO_CHECK(measuring_an_image_only_reads_it),
            VERSO_CHECK(one_pass_stores_to_an_image_and_updates_it, .needs = {Feature::fragment_storage}),
            VERSO_CHECK(draws_see_what_a_dispatch_wrote, .needs = {Feature::fragment_storage}),
            VERSO_CHECK(vertex_shaders_see_what_a_dispatch_wrote, .needs = {Feature::vertex_storage}),
            VERSO_CHECK(a_dispatch_may_write_an_indirect_draw, .needs = {Feature::indirect_draws}),
            VERSO_CHECK(a_dispatch_may_write_the_counts_of_another, .needs = {Feature::indirect_draws}),
            VERSO_CHECK(wrong_indirect_dispatches_are_refused, .needs = {Feature::indirect_draws}),
            VERSO_CHECK(a_dispatch_may_write_indices),
            VERSO_CHECK(dispatches_take_long_constants),
            VERSO_CHECK(each_fragment_writes_storage_once, .needs = {Feature::fragment_storage}),
            VERSO_CHECK(wrong_dispatches_are_refused),
        }};
    for (Check& check : chapter.checks) check.needs.set(Feature::compute);
    return chapter;
}

} // namespace verso::conformance

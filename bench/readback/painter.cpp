#include "painter.h"

#include "readback_shaders.h"

namespace bench {
namespace {

using namespace verso;

Shader shader(std::string_view name) { return readback_shaders().shader(name).value(); }

} // namespace

Painter::Painter(const Job& job, Device& device, Format format) : job_(job), device_(device) {
    const Usage usage = Usage::sampled | (job.painted ? Usage::storage : Usage::target);
    target_ = device.create_texture({.size = {job.width, job.height}, .format = format, .usage = usage}).value();
    if (job.painted)
        prepare_paint();
    else if (job.task == Task::draws)
        prepare_pixel_draws();
    else
        pipeline_ = device.create_pipeline({.vertex = shader("cover.vert"), .fragment = shader("bar.frag")}).value();
}

void Painter::prepare_paint() {
    const char* name = target_.format() == Format::rgba8 ? "paint_rgba8.comp" : "paint_rgba16f.comp";
    paint_ = device_.create_compute_pipeline({.shader = shader(name)}).value();
    groups_.push_back(device_.create_group({.bindings = {{.texture = target_}}}).value());
}

void Painter::prepare_pixel_draws() {
    const PipelineDesc desc{.vertex = shader("pixel.vert"),
                            .fragment = shader("pixel.frag"),
                            .vertex_buffers = {{.attributes = {{.format = VertexFormat::float32x2}}}}};
    pipeline_ = device_.create_pipeline(desc).value();
    constexpr std::array<uint32_t, 3> indices{0, 1, 2};
    vertices_ = device_.create_buffer({.usage = Usage::vertex, .contents = bytes_of(pixel_triangle)}).value();
    indices_ = device_.create_buffer({.usage = Usage::index, .contents = bytes_of(indices)}).value();
    for (uint32_t key = 0; key < material_count; ++key) {
        const Buffer material =
            device_.create_buffer({.size = 16, .usage = Usage::uniform, .contents = bytes_of(key)}).value();
        groups_.push_back(device_.create_group({.bindings = {{.buffer = material}}}).value());
    }
}

void Painter::draw(uint32_t frame) {
    const uint32_t pixel = frame_pixel(frame);
    if (job_.painted) {
        const Dispatch dispatch{.pipeline = paint_,
                                .groups = {groups_.front()},
                                .constants = bytes_of(pixel),
                                .x = (job_.width + 15) / 16,
                                .y = (job_.height + 15) / 16};
        return device_.dispatch(dispatch).value();
    }

    const auto [red, green, blue, alpha] = to_floats(job_.task == Task::draws ? 0 : pixel);
    RenderPass pass = device_.begin_pass({.color = {{.texture = target_, .clear = Color{red, green, blue, alpha}}}});
    if (job_.task == Task::draws)
        draw_each_pixel(pass, frame);
    else
        pass.draw(
            {.pipeline = pipeline_, .mesh = {.count = 3}, .scissor = Region{bar_left, 0, bar_width, job_.height / 2}});
    device_.submit(std::move(pass)).value();
}

void Painter::draw_each_pixel(RenderPass& pass, uint32_t frame) const {
    const Mesh mesh{.vertices = {vertices_}, .indices = indices_, .count = 3};
    for (uint32_t y = 0; y < job_.height; ++y) {
        for (uint32_t x = 0; x < job_.width; ++x) {
            const DrawConstants constants = job_.draw_constants(frame, {x, y});
            pass.draw({.pipeline = pipeline_,
                       .groups = {groups_[Job::material_of({x, y})]},
                       .constants = bytes_of(constants),
                       .mesh = mesh});
        }
    }
}

} // namespace bench

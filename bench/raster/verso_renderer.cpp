#include "verso_renderer.h"

namespace bench {
namespace {

using verso::bytes_of;
using verso::Format;
using verso::Usage;

class SceneRenderer final : public VersoRenderer {
public:
    SceneRenderer(const Scene& scene, const verso::ShaderBundle& shaders, const VersoOptions& options)
        : VersoRenderer(options), scene_(scene), passes_(scene.passes.size()) {
        // Pipelines come first, so that they compile while the rest is uploaded.
        for (size_t i = 0; i < passes_.size(); ++i) passes_[i].pipeline = make_pipeline(scene.passes[i], shaders);

        vertices_ = device_.create_buffer({.usage = Usage::vertex, .contents = bytes_of(scene.vertices)}).value();
        indices_ = device_.create_buffer({.usage = Usage::index, .contents = bytes_of(scene.indices)}).value();
        clamp_ = device_.create_sampler({.mip = verso::Filter::nearest}).value();
        cube_ = device_.create_sampler().value();
        repeat_ = device_.create_sampler({.wrap_u = verso::Wrap::repeat, .wrap_v = verso::Wrap::repeat}).value();
        for (const Texture& texture : scene.textures) textures_.push_back(upload(device_, texture, byte_format()));
        for (size_t i = 0; i < passes_.size(); ++i) {
            make_targets(scene.passes[i], passes_[i]);
            if (!scene.passes[i].textures.empty()) passes_[i].group = make_group(i);
        }
    }

private:
    struct PassObjects {
        verso::Pipeline pipeline;
        verso::Group group;
        verso::Texture output, multisampled, depth;
    };

    Format byte_format() const { return scene_.bgra ? Format::bgra8 : Format::rgba8; }
    Format format_of(const Pass& pass) const { return pass.half_float ? Format::rgba16f : byte_format(); }

    verso::Pipeline make_pipeline(const Pass& pass, const verso::ShaderBundle& shaders) {
        verso::ColorTarget target{.format = format_of(pass)};
        if (pass.blend) target.blend = verso::blend_over;
        const verso::PipelineDesc desc{.vertex = shaders.shader(pass.vertex_shader + ".vert").value(),
                                       .fragment = shaders.shader(pass.fragment_shader + ".frag").value(),
                                       .vertex_buffers = {vertex_layout()},
                                       .cull = pass.cull ? verso::Cull::back : verso::Cull::none,
                                       .color = {target},
                                       .depth = {.format = pass.depth ? Format::depth32f : Format::none},
                                       .samples = uint32_t(pass.samples)};
        return device_.create_pipeline(desc).value();
    }

    void make_targets(const Pass& pass, PassObjects& objects) {
        verso::TextureDesc desc{.size = {uint32_t(scene_.width), uint32_t(scene_.height)},
                                .format = format_of(pass),
                                .usage = Usage::target | Usage::sampled};
        objects.output = device_.create_texture(desc).value();

        desc.usage = Usage::target;
        desc.storage = verso::Storage::transient; // The peers do not store these either.
        desc.samples = pass.samples;
        if (pass.samples > 1) objects.multisampled = device_.create_texture(desc).value();
        desc.format = Format::depth32f;
        if (pass.depth) objects.depth = device_.create_texture(desc).value();
    }

    verso::Group make_group(size_t pass) {
        verso::GroupDesc desc;
        for (int index : scene_.passes[pass].textures) {
            const verso::TextureHandle& texture =
                index == Pass::previous_pass ? passes_[pass - 1].output : textures_[index];
            const verso::Sampler& mipmapped = texture.info.type == verso::TextureType::cube ? cube_ : repeat_;
            desc.bindings.push_back({.slot = uint32_t(desc.bindings.size()),
                                     .texture = texture,
                                     .sampler = texture.info.levels > 1 ? mipmapped : clamp_});
        }
        return device_.create_group(desc).value();
    }

    verso::TextureHandle draw() override {
        for (size_t i = 0; i < passes_.size(); ++i) draw_pass(scene_.passes[i], passes_[i]);
        return passes_.back().output;
    }

    void draw_pass(const Pass& pass, const PassObjects& objects) {
        const auto [r, g, b, a] = pass.clear_color;
        verso::ColorAttachment color{.texture = objects.output, .clear = verso::Color{r, g, b, a}};
        if (objects.multisampled) {
            color.texture = objects.multisampled;
            color.resolve = objects.output;
        }
        verso::PassDesc desc{.color = {color}};
        if (objects.depth) desc.depth = {.texture = objects.depth, .clear = 1.f};

        verso::RenderPass recording = device_.begin_pass(desc);
        record(recording,
               {.pipeline = objects.pipeline,
                .groups = {objects.group},
                .mesh = {.vertices = {vertices_}, .indices = indices_}},
               pass.draws);
        device_.submit(std::move(recording)).value();
    }

    const Scene& scene_;
    verso::Buffer vertices_, indices_;
    verso::Sampler clamp_, cube_, repeat_;
    std::vector<verso::Texture> textures_;
    std::vector<PassObjects> passes_;
};

} // namespace

VersoRenderer::VersoRenderer(const VersoOptions& options)
    : device_(verso::open_device(options.device).value()), copy_out_(options.copy_out) {}

std::string VersoRenderer::device() const {
    return "Verso on " + device_.adapter().name + (copy_out_ ? ", copied out" : ", borrowed");
}

void VersoRenderer::frame(bool read_back) {
    if (!read_back) {
        draw();
        const verso::Readback done = device_.work_done();
        done.wait();
        done.bytes().value();
        return;
    }
    ticket_ = {}; // A caller is done with one frame's bytes before drawing the next.
    const verso::TextureHandle output = draw();
    // The peers leave BGRA in its stored order, and so does read_texels.
    ticket_ = (output.format() == Format::rgba8 ? device_.readback(output) : device_.read_texels(output)).value();
    ticket_.wait();
    verso::Bytes bytes = ticket_.bytes().value();
    if (copy_out_) {
        copy_.resize(bytes.size());
        ticket_.copy_to(copy_).value();
        bytes = copy_;
    }
    picture_ = {int(output.size().width), int(output.size().height), reinterpret_cast<const uint8_t*>(bytes.data())};
}

std::unique_ptr<Renderer> make_verso_renderer(const Scene& scene, const verso::ShaderBundle& shaders,
                                              const VersoOptions& options) {
    return std::make_unique<SceneRenderer>(scene, shaders, options);
}

void record(verso::RenderPass& pass, verso::Draw common, std::span<const Draw> draws) {
    for (const Draw& draw : draws) {
        common.constants = bytes_of(draw.uniforms);
        common.mesh.first = draw.first_index;
        common.mesh.count = draw.index_count;
        pass.draw(common);
    }
}

verso::VertexBufferLayout vertex_layout() {
    using enum verso::VertexFormat;
    return {.attributes = {{0, float32x3, offsetof(Vertex, position)},
                           {1, float32x3, offsetof(Vertex, normal)},
                           {2, float32x3, offsetof(Vertex, tangent)},
                           {3, float32x2, offsetof(Vertex, uv)}}};
}

verso::Texture upload(verso::Device& device, const Texture& texture, Format format) {
    const auto side = uint32_t(texture.size);
    const std::span smaller = std::span(texture.levels).subspan(1);
    if (texture.faces == 1) {
        verso::TexturePixels desc{.size = {side, side}, .format = format, .pixels = bytes_of(texture.levels[0])};
        for (const auto& level : smaller) desc.mip_levels.push_back(bytes_of(level));
        return device.create_texture_from_pixels(desc).value();
    }
    auto faces_of = [](verso::Bytes level) {
        std::vector<verso::Bytes> faces(6);
        for (size_t face = 0; face < 6; ++face) faces[face] = level.subspan(face * level.size() / 6, level.size() / 6);
        return faces;
    };
    verso::CubePixels desc{.size = side, .format = format, .faces = faces_of(bytes_of(texture.levels[0]))};
    for (const auto& level : smaller) desc.mip_levels.push_back(faces_of(bytes_of(level)));
    return device.create_cube_texture_from_pixels(desc).value();
}

} // namespace bench

// The calls are chosen so that APIs leave drivers no freedom but rounding: corners lie on sixteenths of a pixel and
// inside the viewport, each triangle has one depth, and no sample falls between two texels.
#include "player.h"

#include "conformance/trial.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

namespace verso::streams {
namespace {

using conformance::noise;
using Kind = Performance::Kind;

constexpr uint32_t buffer_bytes = 48 << 10, query_count = 4;
constexpr Usage anything = Usage::target | Usage::sampled;

// The cast of textures.
enum Role : uint8_t { chain, plain, array, volume, bgra, narrow, halves, samples, depth, stencil, stencil_samples };
constexpr size_t role_count = stencil_samples + 1;
constexpr std::array role_names{"chain",  "plain",   "array", "volume",  "bgra",           "narrow",
                                "halves", "samples", "depth", "stencil", "stencil_samples"};

TextureDesc describe(Role role, Size size) {
    switch (role) {
    case chain: return {.size = size, .levels = 2, .usage = anything};
    case plain: return {.size = size, .usage = anything};
    case array: return {.size = size, .type = TextureType::array, .layers = 3, .levels = 2, .usage = anything};
    case volume: return {.size = size, .type = TextureType::volume, .layers = 2, .usage = anything};
    case bgra: return {.size = size, .format = Format::bgra8, .usage = anything};
    case narrow: return {.size = size, .format = Format::rg8, .usage = anything};
    case halves: return {.size = size, .format = Format::rgba16f, .usage = anything};
    case samples: return {.size = size, .samples = 4, .usage = Usage::target};
    case depth: return {.size = size, .format = Format::depth32f, .usage = Usage::target};
    case stencil: return {.size = size, .format = Format::depth24_stencil8, .usage = Usage::target};
    case stencil_samples: break;
    }
    return {.size = size, .format = Format::depth24_stencil8, .samples = 4, .usage = Usage::target};
}

std::string text(Region region) { return fmt::format("{}x{}+{}+{}", region.width, region.height, region.x, region.y); }

struct Place {
    Role role;
    TexturePart part;

    Region region() const { return *part.region; }
    std::string text() const {
        return fmt::format("{} level {} layer {} {}", role_names[role], part.level, part.layer,
                           streams::text(region()));
    }
};

class Player {
public:
    Player(Device& device, uint32_t seed) : device_(device), dice_(seed) {
        size_ = {2 + dice_.below(90), 2 + dice_.below(90)};
        log(fmt::format("textures are {}x{}; those of 8-bit color and the buffers start with noise", size_.width,
                        size_.height));
        for (size_t role = 0; role < role_count; ++role) renew(Role(role));
        for (Role role : {chain, plain, array, volume, bgra, narrow})
            device_.write_texture(textures_[role], {}, noise(image_bytes(textures_[role].format(), size_), role))
                .value();
        for (Buffer& buffer : buffers_)
            buffer = device_.create_buffer({.usage = Usage::readback, .contents = noise(buffer_bytes, dice_.next())})
                         .value();
        queries_ = device_.create_query_set({.count = query_count}).value();
    }

    void perform(const Step& step) {
        dice_ = Dice(step.seed);
        switch (dice_.below(16)) {
        case 0: return write_texture();
        case 1: return write_buffer();
        case 2: return copy_texture();
        case 3: return copy_buffer();
        case 4: return copy_rows();
        case 5:
        case 6:
        case 7: return read();
        case 8: return interrupt();
        default: return pass(step.draws);
        }
    }

    Performance finish() && {
        for (Role role : {chain, plain, array, volume, bgra, narrow, halves, depth, stencil}) {
            const TextureInfo& info = textures_[role].info;
            for (uint32_t level = 0; level < info.levels; ++level)
                for (uint32_t layer = 0; layer < info.layers; ++layer)
                    read_place({role, {whole(level_size(size_, level)), level, layer}}, "at the end, ");
        }
        for (const Buffer& buffer : buffers_)
            ask("at the end, a buffer", Kind::colors, device_.read_buffer(buffer, 0, buffer_bytes));
        for (size_t i = tickets_.size(); i-- > 0;) {
            tickets_[i].wait();
            performance_.answers[i].bytes = conformance::blob_of(tickets_[i].bytes().value());
        }
        return std::move(performance_);
    }

private:
    void log(std::string_view line) { performance_.calls.append(line).append("\n"); }

    void ask(std::string question, Kind kind, Result<Readback> read) {
        if (!question.starts_with("at the end")) log(question);
        performance_.answers.push_back({std::move(question), kind});
        tickets_.push_back(std::move(read).value());
    }

    void renew(Role role) { textures_[role] = device_.create_texture(describe(role, size_)).value(); }

    Role among(std::initializer_list<Role> roles) { return roles.begin()[dice_.below(roles.size())]; }

    Region region_in(Size size) {
        if (dice_.one_in(4)) return whole(size);
        const uint32_t x = dice_.below(size.width), y = dice_.below(size.height);
        if (dice_.one_in(6)) return {x, y, 1, 1};
        return {x, y, 1 + dice_.below(size.width - x), 1 + dice_.below(size.height - y)};
    }

    Place place_in(Role role) {
        const TextureInfo& info = textures_[role].info;
        const uint32_t level = dice_.below(info.levels), layer = dice_.below(info.layers);
        return {role, {region_in(level_size(size_, level)), level, layer}};
    }

    std::pair<uint32_t, uint32_t> range() {
        const uint32_t offset = 8 * dice_.below(buffer_bytes / 8);
        return {offset, 4 + 4 * dice_.below((buffer_bytes - offset) / 4)};
    }

    void write_texture() {
        const Place to = place_in(among({chain, plain, array, volume, bgra, narrow}));
        log("write " + to.text());
        const TextureHandle& texture = textures_[to.role];
        device_.write_texture(texture, to.part, noise(image_bytes(texture.format(), to.region().size()), dice_.next()))
            .value();
    }

    void write_buffer() {
        const uint32_t to = dice_.below(2);
        const auto [offset, size] = range();
        log(fmt::format("write {} bytes at {} of buffer {}", size, offset, to));
        device_.write_buffer(buffers_[to], offset, noise(size, dice_.next())).value();
    }

    void copy_texture() {
        Place from = place_in(among({chain, plain, array, volume})),
              to = place_in(among({chain, plain, array, volume}));
        const bool same_image =
            from.part.level == to.part.level && (from.part.layer == to.part.layer || to.role == volume);
        if (from.role == to.role && same_image) return;
        Region &source = *from.part.region, &target = *to.part.region;
        source.width = target.width = std::min(source.width, target.width);
        source.height = target.height = std::min(source.height, target.height);
        log("copy " + from.text() + " to " + to.text());
        device_
            .copy_texture(textures_[from.role], from.part, textures_[to.role],
                          {target.x, target.y, to.part.level, to.part.layer})
            .value();
    }

    void copy_buffer() {
        const uint32_t from = dice_.below(2);
        const auto [offset, size] = range();
        const uint32_t target = 4 * dice_.below((buffer_bytes - size) / 4 + 1);
        log(fmt::format("copy {} bytes at {} of buffer {} to {} of the other", size, offset, from, target));
        device_.copy_buffer({buffers_[from], offset}, {buffers_[1 - from], target}, size).value();
    }

    void copy_rows() {
        const Place place = place_in(among({chain, plain, array, volume, bgra}));
        const uint32_t index = dice_.below(2), stride = place.region().width > 64 || dice_.one_in(2) ? 512 : 256;
        const BufferSlice rows{buffers_[index], 256 * uint64_t(dice_.below(4))};
        const bool upward = dice_.one_in(2);
        log(fmt::format("copy {} {} buffer {} at {}, stride {}", place.text(), upward ? "from" : "to", index,
                        rows.offset, stride));
        if (upward) return device_.copy_buffer_to_texture(rows, stride, textures_[place.role], place.part).value();
        device_.copy_texture_to_buffer(textures_[place.role], place.part, rows, stride).value();
    }

    void read_place(const Place& place, const std::string& when = "") {
        const TextureHandle& texture = textures_[place.role];
        if (place.role == halves) return ask(when + "read_pixels halves", Kind::colors, device_.read_pixels(texture));
        ask(when + "read_texels " + place.text(), place.role >= depth ? Kind::depths : Kind::colors,
            device_.read_texels(texture, place.part));
    }

    void read() {
        if (dice_.one_in(5)) {
            const uint32_t from = dice_.below(2);
            const auto [offset, size] = range();
            return ask(fmt::format("read {} bytes at {} of buffer {}", size, offset, from), Kind::colors,
                       device_.read_buffer(buffers_[from], offset, size));
        }
        if (dice_.one_in(2))
            return read_place(place_in(among({chain, array, volume, bgra, narrow, halves, depth, stencil})));
        const Role role = among({plain, bgra});
        for (uint32_t count = 1 + dice_.below(6); count > 0; --count) {
            const Place place = place_in(role);
            ask("readback " + place.text(), Kind::colors, device_.readback(textures_[role], place.region()));
        }
    }

    void interrupt() {
        const Role role = dice_.up_to(stencil_samples);
        if (dice_.one_in(2)) {
            log("flush");
            return device_.flush();
        }
        log(fmt::format("replace {}", role_names[role]));
        renew(role);
    }

    conformance::Rgba color() {
        const uint32_t bits = dice_.next();
        return {uint8_t(bits), uint8_t(bits >> 8), uint8_t(bits >> 16), uint8_t(bits >> 24)};
    }

    ColorAttachment color_attachment(Role role) {
        const Place place = place_in(role);
        ColorAttachment attachment{.texture = textures_[role], .level = place.part.level, .layer = place.part.layer};
        if (dice_.one_in(3)) attachment.clear = conformance::color_of(color());
        if (dice_.one_in(12)) attachment.store = Store::discard;
        const Role resolve = among({plain, chain});
        if (role == samples && !dice_.one_in(4)) attachment.resolve = textures_[resolve];
        log(fmt::format("pass on {} level {} layer {}: clear={} keep={} resolve={}", role_names[role], attachment.level,
                        attachment.layer, attachment.clear.has_value(), attachment.store == Store::keep,
                        attachment.resolve ? role_names[resolve] : "none"));
        return attachment;
    }

    DepthAttachment depth_attachment(Role role) {
        DepthAttachment attachment{textures_[role]};
        // Between the depths of triangles, since a clear and a draw may round one depth differently.
        if (!dice_.one_in(3)) attachment.clear = float(2 * dice_.below(8) + 1) / 16;
        if (role != depth && dice_.one_in(2))
            attachment.clear_stencil = std::array<uint8_t, 4>{0, 1, 2, 255}[dice_.below(4)];
        if (dice_.one_in(12)) attachment.store = Store::discard;
        log(fmt::format("  with {}: clear={} clear_stencil={} keep={}", role_names[role], attachment.clear.value_or(-1),
                        attachment.clear_stencil ? int(*attachment.clear_stencil) : -1,
                        attachment.store == Store::keep));
        return attachment;
    }

    void pass(const std::vector<uint32_t>& draws) {
        const Role role = among({chain, plain, array, volume, bgra, narrow, halves, samples, samples, samples});
        PassDesc desc{.color = {color_attachment(role)}, .occlusion = queries_};
        if (desc.color[0].level == 0 && !dice_.one_in(3))
            desc.depth = depth_attachment(role == samples ? stencil_samples : among({depth, stencil}));

        RenderPass pass = device_.begin_pass(desc);
        uint32_t queries = 0;
        for (uint32_t seed : draws) {
            dice_ = Dice(seed);
            draw(pass, desc, queries);
        }
        device_.submit(std::move(pass)).value();
        if (queries > 0) ask("read_queries", Kind::exact, device_.read_queries(queries_, 0, query_count));
    }

    BlendEquation equation() {
        return {dice_.up_to(BlendFactor::source_alpha_saturated), dice_.up_to(BlendFactor::source_alpha_saturated),
                dice_.one_in(2) ? BlendOp::add : dice_.up_to(BlendOp::max)};
    }

    Compare comparison() { return dice_.one_in(3) ? Compare::always : dice_.up_to(Compare::always); }

    StencilFace face() {
        constexpr StencilOp last = StencilOp::decrement_wrap;
        return {comparison(), dice_.up_to(last), dice_.up_to(last), dice_.up_to(last)};
    }

    PipelineDesc state(const PassDesc& pass) {
        const TextureInfo& target = pass.color[0].texture.info;
        PipelineDesc desc{.vertex = conformance::shader("plain.vert"),
                          .vertex_buffers = {conformance::vertex_layout()},
                          .topology = dice_.one_in(4) ? Topology::triangle_strip : Topology::triangles,
                          .cull = dice_.one_in(2) ? Cull::none : dice_.up_to(Cull::front),
                          .front = dice_.up_to(Winding::clockwise),
                          .color = {{target.format, {}, uint8_t(dice_.one_in(4) ? dice_.below(16) : 15)}},
                          .samples = target.samples};
        std::string line = fmt::format("  draw topology={} cull={} front={} mask={}", int(desc.topology),
                                       int(desc.cull), int(desc.front), desc.color[0].write_mask);
        // Floats are not clamped, so blending them would magnify rounding without bound.
        if (dice_.one_in(2)) {
            const Blend blend = target.format == Format::rgba16f ? blend_over : Blend{equation(), equation()};
            desc.color[0].blend = blend;
            for (const BlendEquation& part : {blend.color, blend.alpha})
                line += fmt::format(" blend={},{},{}", int(part.source), int(part.target), int(part.op));
        }
        if (pass.depth.texture) {
            desc.depth = {pass.depth.texture.format(), comparison(), !dice_.one_in(4)};
            line += fmt::format(" depth={},{}", int(desc.depth.compare), desc.depth.write);
        }
        if (desc.depth.format == Format::depth24_stencil8 && !dice_.one_in(4)) {
            desc.stencil = {face(), face(), uint8_t(dice_.one_in(3) ? dice_.next() : 255),
                            uint8_t(dice_.one_in(3) ? dice_.next() : 255)};
            for (const StencilFace& side : {desc.stencil.front, desc.stencil.back})
                line += fmt::format(" stencil={},{},{},{}", int(side.compare), int(side.fail), int(side.depth_fail),
                                    int(side.pass));
            line += fmt::format(" masks={},{}", desc.stencil.read_mask, desc.stencil.write_mask);
        }
        log(line);
        return desc;
    }

    /// A triangle's value is its color, or the center of the texel that it samples.
    conformance::Vertices triangles(Size viewport, bool strip, bool textured) {
        conformance::Vertices vertices(3 + 3 * dice_.below(3));
        const uint32_t grid = dice_.one_in(3) ? 2 : 16;
        std::string line = "   ";
        conformance::Vec4 value{};
        float z = 0;
        for (size_t i = 0; i < vertices.size(); ++i) {
            if (strip ? i == 0 : i % 3 == 0) {
                z = float(1 + dice_.below(7)) / 8;
                value = conformance::value_of(color());
                if (textured)
                    value = {(float(dice_.below(size_.width)) + 0.5f) / float(size_.width),
                             (float(dice_.below(size_.height)) + 0.5f) / float(size_.height)};
                line += fmt::format(" z={}", z);
            }
            const float x = float(dice_.below(viewport.width * grid + 1)) / float(grid);
            const float y = float(dice_.below(viewport.height * grid + 1)) / float(grid);
            vertices[i] = {conformance::at(x, y, {}, z, viewport).position, value};
            line += fmt::format(" ({}, {})", x, y);
        }
        log(line);
        return vertices;
    }

    void draw(RenderPass& pass, const PassDesc& desc, uint32_t& queries) {
        const ColorAttachment& target = desc.color[0];
        const Size size = level_size(size_, target.level);
        const Role source = among({plain, bgra, narrow});
        const ResourceId source_id = textures_[source].id;
        const bool textured = dice_.one_in(4) && source_id != target.texture.id && source_id != target.resolve.id;
        PipelineDesc pipeline_desc = state(desc);
        pipeline_desc.fragment = conformance::shader(textured          ? "sample_flat.frag"
                                                     : dice_.one_in(5) ? "cutout.frag"
                                                                       : "plain.frag");
        const Pipeline pipeline = device_.create_pipeline(pipeline_desc).value();

        Draw draw{.pipeline = pipeline,
                  .blend_constant = conformance::value_of(color()),
                  .stencil_reference = uint8_t(dice_.below(3))};
        if (dice_.one_in(4)) draw.viewport = Viewport{region_in(size)};
        if (dice_.one_in(3)) draw.scissor = region_in(size);
        if (dice_.one_in(4)) draw.query = queries++;
        const Region viewport = draw.viewport ? draw.viewport->region : whole(size);
        log(fmt::format("    {} {} viewport={} scissor={} reference={} query={}", pipeline_desc.fragment.name(),
                        textured ? role_names[source] : "", text(viewport), text(draw.scissor.value_or(whole(size))),
                        draw.stencil_reference, draw.query.has_value()));

        const conformance::Vertices vertices =
            triangles(viewport.size(), pipeline_desc.topology == Topology::triangle_strip, textured);
        const Buffer buffer = device_.create_buffer({.usage = Usage::vertex, .contents = bytes_of(vertices)}).value();
        const Sampler sampler = device_.create_sampler({Filter::nearest, Filter::nearest, Filter::nearest}).value();
        const Group group = device_.create_group({{{.texture = textures_[source], .sampler = sampler}}}).value();
        draw.mesh = {.vertices = {buffer}, .count = uint32_t(vertices.size())};
        if (textured) draw.groups = {group};
        pass.draw(draw);
    }

    Device& device_;
    Dice dice_;
    Size size_;
    std::array<Texture, role_count> textures_;
    std::array<Buffer, 2> buffers_;
    QuerySet queries_;
    std::vector<Readback> tickets_;
    Performance performance_;
};

double element(const Performance::Answer& answer, size_t index) {
    if (answer.kind != Kind::depths) return double(answer.bytes[index]);
    float value = 0;
    std::memcpy(&value, &answer.bytes[index * sizeof value], sizeof value);
    return value;
}

} // namespace

Performance play(Device& device, const Script& script) {
    Player player(device, script.seed);
    for (const Step& step : script.steps) player.perform(step);
    return std::move(player).finish();
}

std::string difference(const Performance& actual, const Performance& expected) {
    for (size_t i = 0; i < expected.answers.size(); ++i) {
        const Performance::Answer &got = actual.answers.at(i), &wanted = expected.answers[i];
        if (got.bytes == wanted.bytes) continue;
        if (got.bytes.size() != wanted.bytes.size()) return wanted.question + ": the lengths differ";
        // Each blend may round by a step or two, and a pixel may be blended several times.
        const double tolerance = wanted.kind == Kind::colors ? 6 : wanted.kind == Kind::depths ? 1e-6 : 0;
        for (size_t at = 0; at < wanted.bytes.size() / (wanted.kind == Kind::depths ? 4 : 1); ++at)
            if (!(std::abs(element(got, at) - element(wanted, at)) <= tolerance))
                return fmt::format("{}: element {} is {}, not {}", wanted.question, at, element(got, at),
                                   element(wanted, at));
    }
    return {};
}

} // namespace verso::streams

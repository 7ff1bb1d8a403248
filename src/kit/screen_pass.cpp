#include "kit/screen_pass.h"

#include "base/fail.h"
#include "base/ranges.h"
#include "kit_shaders.h"

namespace verso::kit {

Result<void> check_screen_source(const TextureHandle& texture, std::string_view user) {
    const TextureInfo& info = texture.info;
    if (!texture)
        return fail(ErrorCode::stale_handle, "{} was given an empty texture handle: create the texture first", user);
    if (info.samples != 1)
        return fail(ErrorCode::multisampled_texture, "{} takes no multisampled texture: give it the resolve target",
                    user);
    if (info.storage == Storage::transient)
        return fail(ErrorCode::transient_texture, "{} takes no transient texture: give it one that is stored", user);
    if (info.type != TextureType::flat)
        return fail(ErrorCode::not_2d_texture, "{} takes only 2D textures: copy the layer to one", user);
    if (info_of(info.format).is_depth() || info_of(info.format).is_integer())
        return fail(ErrorCode::unreadable_format, "{} takes color, not {}: use read_texels", user,
                    name_of(info.format));
    if (!has(info.usage, Usage::sampled))
        return fail(ErrorCode::missing_usage, "{} samples its texture: create that with Usage::sampled", user);
    return {};
}

Result<void> ScreenPass::prepare(Device& device) {
    if (draws_ || computes_) return {};
    VERSO_TRY_ASSIGN(sampler_, device.create_sampler(
                                   {.magnify = Filter::nearest, .minify = Filter::nearest, .mip = Filter::nearest}));
    VERSO_TRY_ASSIGN(const Shader shader, kit_shaders().shader(shader_));
    if (shader.stage() == Stage::compute) {
        VERSO_TRY_ASSIGN(computes_, device.create_compute_pipeline({shader, specialization_, shader_}));
        return {};
    }
    VERSO_TRY_ASSIGN(const Shader vertex, kit_shaders().shader("screen.vert"));
    VERSO_TRY_ASSIGN(draws_,
                     device.create_pipeline(
                         {.vertex = vertex, .fragment = shader, .specialization = specialization_, .label = shader_}));
    return {};
}

Result<GroupHandle> ScreenPass::group_for(Device& device, const TextureHandle& source) {
    for (const Bound& bound : recent_)
        if (bound.source.id == source.id && bound.source.format() == source.format()) return bound.group.handle();

    // A group keeps its texture alive, so those from before a resize go at once.
    constexpr size_t kept = 8;
    std::erase_if(recent_, [&](const Bound& bound) { return bound.source.size() != source.size(); });
    if (recent_.size() == kept) recent_.erase(recent_.begin());
    GroupDesc desc{.bindings = {{.texture = source, .sampler = sampler_}}, .label = shader_};
    if (computes_) desc.bindings.push_back({.slot = 1, .texture = target_});
    VERSO_TRY_ASSIGN(Group group, device.create_group(desc));
    return recent_.emplace_back(Bound{source, std::move(group)}).group.handle();
}

Result<TextureHandle> ScreenPass::run(Device& device, const TextureHandle& source, Size size, Bytes constants,
                                      std::optional<Size> invocations) {
    VERSO_TRY(prepare(device));
    if (target_.size() != size) {
        recent_.clear();
        const Usage usage = Usage::sampled | (computes_ ? Usage::storage : Usage::target);
        VERSO_TRY_ASSIGN(target_, device.create_texture({.size = size, .usage = usage, .label = shader_}));
    }
    VERSO_TRY_ASSIGN(const GroupHandle group, group_for(device, source));
    if (computes_) {
        constexpr Size workgroup{32, 4}; // As in screen_target.glsl.
        const auto [x, y] = invocations.value_or(size);
        VERSO_TRY(device.dispatch(
            {computes_, {group}, constants, divide_up(x, workgroup.width), divide_up(y, workgroup.height)}));
    } else {
        RenderPass pass = device.begin_pass({.color = {{.texture = target_, .clear = Color{}}}, .label = shader_});
        pass.draw({.pipeline = draws_, .groups = {group}, .constants = constants, .mesh = {.count = 3}});
        VERSO_TRY(device.submit(std::move(pass)));
    }
    return target_.handle();
}

} // namespace verso::kit

#include "backends/gles/bindings.h"

#include "base/ranges.h"

#include <algorithm>

namespace verso::gles {
namespace {

const core::BindingSetRecord::Entry& entry_at(const BindingSets& sets, Program::Place place) {
    return sets[place.set]->entries[place.entry];
}

} // namespace

Bindings::Bindings(DeviceContext& gpu)
    : context_(gpu.context),
      gl_(gpu.gl),
      nearest_sampler_(gpu, {.magnify = Filter::nearest, .minify = Filter::nearest, .mip = Filter::nearest}) {
    nearest_sampler_.allocate();
}

void Bindings::forget() {
    copies_in_use_.clear();
    units_.clear();
    uniform_ranges_.clear();
}

std::vector<core::TextureView> Bindings::views_to_copy(const Program& program, const BindingSets& sets) const {
    std::vector<core::TextureView> views;
    if (gl_.TextureView || program.images.empty()) return views;
    for (const Program::TextureUnit& unit : program.textures) {
        const core::TextureView& sampled = entry_at(sets, unit.texture).view;
        const auto is_hidden = [&](Program::Place place) {
            const core::TextureView& image = entry_at(sets, place).view;
            return image.texture == sampled.texture && (image.first_level < sampled.first_level ||
                                                        image.first_level >= sampled.first_level + sampled.levels);
        };
        if (std::ranges::any_of(program.images, is_hidden) &&
            std::ranges::count(views, sampled.texture, &core::TextureView::texture) == 0)
            views.push_back(sampled);
    }
    return views;
}

void Bindings::sample_from(std::unique_ptr<Texture> copy, const core::TextureRecord* original) {
    copies_[original] = std::move(copy);
}

void Bindings::apply(const Program& program, const BindingSets& sets) {
    if (!copies_.empty() || !copies_in_use_.empty()) {
        copies_in_use_ = std::exchange(copies_, {});
        units_.clear();
    }
    context_.will_bind(uint32_t(program.textures.size()), uint32_t(program.uniform_buffers.size()));
    if (uniform_ranges_.size() < program.uniform_buffers.size()) uniform_ranges_.resize(program.uniform_buffers.size());
    for (GLuint point = 0; point < program.uniform_buffers.size(); ++point) {
        const auto& entry = entry_at(sets, program.uniform_buffers[point]);
        const Range range{object_of<Buffer>(entry.buffer).name(), entry.offset, round_up<uint64_t>(entry.size, 16)};
        if (std::exchange(uniform_ranges_[point], range) != range)
            gl_.BindBufferRange(GL_UNIFORM_BUFFER, point, range.buffer, GLintptr(range.offset), GLsizeiptr(range.size));
    }
    reveal_storage_levels(program, sets);
    apply_textures(program, sets);
    apply_storage(program, sets);
}

/// Earlier sampling may have left them hidden.
void Bindings::reveal_storage_levels(const Program& program, const BindingSets& sets) {
    for (const Program::Place place : program.images) {
        const core::TextureView& image = entry_at(sets, place).view;
        Texture& texture = object_of<Texture>(image.texture);
        if (texture.shows_level(image.first_level)) continue;
        gl_.BindTexture(texture.target(), texture.name());
        texture.show_levels(texture.whole_view());
        units_.clear();
    }
}

void Bindings::apply_textures(const Program& program, const BindingSets& sets) {
    if (units_.size() < program.textures.size()) units_.resize(program.textures.size());
    bool moved = false;
    for (GLuint index = 0; index < program.textures.size(); ++index) {
        const Program::TextureUnit& wanted = program.textures[index];
        const core::TextureView& bound = entry_at(sets, wanted.texture).view;
        const auto copy = copies_in_use_.find(bound.texture);
        const bool is_copied = copy != copies_in_use_.end();
        Texture& texture = is_copied ? *copy->second : object_of<Texture>(bound.texture);
        const core::TextureView view = is_copied ? texture.whole_view() : bound;
        const GLuint name = texture.name_for(view);
        if (std::exchange(units_[index].texture, name) != name || !texture.shows_levels(view)) {
            gl_.ActiveTexture(GL_TEXTURE0 + index);
            gl_.BindTexture(texture.target_for(view), name);
            texture.show_levels(view);
            moved = index != 0;
        }
        const GLuint sampler =
            (wanted.sampler ? object_of<Sampler>(entry_at(sets, *wanted.sampler).sampler) : nearest_sampler_).name();
        if (std::exchange(units_[index].sampler, sampler) != sampler) gl_.BindSampler(index, sampler);
    }
    if (moved) gl_.ActiveTexture(GL_TEXTURE0); // Transfers use this one.
}

void Bindings::apply_storage(const Program& program, const BindingSets& sets) const {
    for (GLuint point = 0; point < program.storage_buffers.size(); ++point) {
        const auto& entry = entry_at(sets, program.storage_buffers[point]);
        gl_.BindBufferRange(GL_SHADER_STORAGE_BUFFER, point, object_of<Buffer>(entry.buffer).name(),
                            GLintptr(entry.offset), GLsizeiptr(entry.size));
    }
    for (GLuint unit = 0; unit < program.images.size(); ++unit) {
        const Program::Place place = program.images[unit];
        const bundle::BindingUse& use = sets[place.set]->layout->entries[place.entry].use;
        const core::TextureView& view = entry_at(sets, place).view;
        const GLenum access = !use.written ? GL_READ_ONLY : use.read ? GL_READ_WRITE : GL_WRITE_ONLY;
        // An image unit picks a level and a layer by itself, so only another format takes a view.
        const GLuint name = object_of<Texture>(view.texture).attachment(0, 0, view.format).name;
        gl_.BindImageTexture(unit, name, GLint(view.first_level), view.type != TextureType::flat,
                             GLint(view.first_layer), access, info_of(view.format).gl);
    }
}

} // namespace verso::gles

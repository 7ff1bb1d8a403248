#include "scene/gltf/textures.h"

#include "scene/names.h"

#include <algorithm>

namespace verso::scene::gltf {
namespace {

/// One of OpenGL's numbers. The first is the default, which also stands for the 0 or -1 of a field that was never set.
uint64_t sampler_code(const Json& json, std::initializer_list<uint64_t> codes) {
    const double code = json.number(double(*codes.begin()));
    if (std::ranges::count(codes, code) != 0) return uint64_t(code);
    json.warn("is {}, which is none of its choices, and is ignored", code);
    return *codes.begin();
}

Wrap wrap_of(const Json& json) {
    // OpenGL's older clamp, and its clamp to a border, are nearest to clamping.
    const uint64_t code = sampler_code(json, {10497, 33648, 33071, 10496, 33069});
    return code == 10497 ? Wrap::repeat : code == 33648 ? Wrap::mirror : Wrap::clamp;
}

} // namespace

Sampling TextureImporter::sampling_of(const Json& texture) {
    Sampling sampling;
    source_.warnings().tolerate("a sampler", [&] {
        const Json reference = texture.reference("sampler");
        if (!reference) return;
        const Json& sampler = source_.follow(reference, "samplers");
        // The odd filters are linear within a level; 9984 up use mips, and 9986 up blend them.
        const uint64_t magnify = sampler_code(sampler["magFilter"], {9729, 9728, 9984, 9985, 9986, 9987});
        const uint64_t minify = sampler_code(sampler["minFilter"], {9987, 9728, 9729, 9984, 9985, 9986});
        const auto linear_if = [](bool linear) { return linear ? Filter::linear : Filter::nearest; };
        sampling = {.magnify = linear_if(magnify % 2 == 1),
                    .minify = linear_if(minify % 2 == 1),
                    .mip = minify >= 9984 ? std::optional(linear_if(minify >= 9986)) : std::nullopt,
                    .wrap_u = wrap_of(sampler["wrapS"]),
                    .wrap_v = wrap_of(sampler["wrapT"])};
    });
    return sampling;
}

std::optional<TextureMap> TextureImporter::import(const Json& use) {
    if (!use) return std::nullopt;
    const Json reference = use.reference("index");
    if (!reference) {
        use.warn("names no texture, and is left out");
        return std::nullopt;
    }
    const Json& texture = source_.follow(reference, "textures");
    // Each stands in for the one before, if that cannot be read.
    std::vector<Json> images;
    for (const char* extension : {"EXT_texture_webp", "KHR_texture_basisu"})
        if (const Json image = texture.extension(extension).reference("source")) images.push_back(image);
    if (const Json image = texture.reference("source")) images.push_back(image);
    if (images.empty()) {
        texture.warn("has no image, and is left out");
        return std::nullopt;
    }

    TextureMap map{.sampling = sampling_of(texture)};
    for (const Json& image : images) {
        const auto read = [&] { map.picture = picture_of(image); };
        if (&image == &images.back())
            read();
        else if (!source_.warnings().tolerate(image.path(), read))
            break;
    }

    const Json transform = use.extension("KHR_texture_transform");
    const uint64_t set = transform.reference("texCoord").whole(use.reference("texCoord").whole(0));
    map.uv = {.set = uint32_t(std::min<uint64_t>(set, UINT32_MAX)),
              .offset = transform["offset"].vector(glm::vec2(0)),
              .scale = transform["scale"].vector(glm::vec2(1)),
              .rotation = float(transform["rotation"].number(0))};
    return map;
}

uint32_t TextureImporter::picture_of(const Json& reference) {
    const Json& image = source_.follow(reference, "images");
    std::shared_future<uint32_t>& picture = images_[&image];
    if (!picture.valid()) picture = std::async(std::launch::deferred, [this, &image] { return read_picture(image); });
    return picture.get();
}

uint32_t TextureImporter::read_picture(const Json& image) {
    // An image with both was packed by a tool that left its old name.
    const Json uri = image["uri"], in_view = image.reference("bufferView");
    const BufferView* view = in_view ? &source_.view(in_view) : nullptr;
    const std::string path = view ? "" : source_.locate(uri);
    const std::string& origin = view ? view->json->path() : path.empty() ? uri.path() : path;
    if (const auto known = pictures_.find(origin); known != pictures_.end()) return known->second;

    Picture picture{.name = path.empty() ? image.path() : image.path() + " " + quote(uri.text())};
    if (view) {
        source_.budget().spend(view->bytes.size(), 1, image.path());
        if (view->decoding.valid()) view->decoding.get();
        if (view->bytes.empty()) source_.require_whole(*view);
        picture.file.assign(view->bytes.begin(), view->bytes.end());
    } else {
        picture.file = read_uri(uri, path, source_.budget());
    }
    if (picture.file.empty()) image.reject("is empty");
    model_.pictures.push_back(std::move(picture));
    return pictures_[origin] = uint32_t(model_.pictures.size() - 1);
}

} // namespace verso::scene::gltf

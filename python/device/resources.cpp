// Making buffers, textures, samplers, groups, pipelines, query sets and surfaces.
#include "device/descriptors.h"
#include "device/records.h"

namespace verso::python {
namespace {

/// TexturePixels, whose size and format the array may tell.
struct FlatArrays {
    Texels pixels;
    std::optional<Size> size;
    std::optional<Format> format;
    std::vector<Texels> mip_levels;
    Usage usage = TexturePixels().usage;
    std::string_view label;
};

/// CubePixels, likewise.
struct CubeArrays {
    std::vector<Texels> faces;
    std::optional<uint32_t> size;
    std::optional<Format> format;
    std::vector<std::vector<Texels>> mip_levels;
    Usage usage = CubePixels().usage;
    std::string_view label;
};

HeldTexture create_flat(SharedDevice& device, const FlatArrays& given) {
    TexturePixels desc{.size = given.size ? *given.size : given.pixels.size(),
                       .format = given.format ? *given.format : given.pixels.format(),
                       .usage = given.usage,
                       .label = given.label};
    desc.pixels = given.pixels.bytes_as(desc.size, desc.format);
    for (uint32_t level = 1; const Texels& pixels : given.mip_levels)
        desc.mip_levels.push_back(pixels.bytes_as(level_size(desc.size, level++), desc.format));
    return HeldTexture(device.call(&Device::create_texture_from_pixels, desc));
}

HeldTexture create_cube(SharedDevice& device, const CubeArrays& given) {
    if (given.faces.empty()) throw py::value_error("`faces` is empty; give six");
    CubePixels desc{.size = given.size ? *given.size : given.faces[0].size().width,
                    .format = given.format ? *given.format : given.faces[0].format(),
                    .usage = given.usage,
                    .label = given.label};
    const auto bytes_of_level = [&](const std::vector<Texels>& faces, uint32_t level) {
        std::vector<Bytes> all(faces.size());
        for (size_t face = 0; face < faces.size(); ++face)
            all[face] = faces[face].bytes_as(level_size({desc.size, desc.size}, level), desc.format);
        return all;
    };
    desc.faces = bytes_of_level(given.faces, 0);
    for (uint32_t level = 1; const std::vector<Texels>& faces : given.mip_levels)
        desc.mip_levels.push_back(bytes_of_level(faces, level++));
    return HeldTexture(device.call(&Device::create_cube_texture_from_pixels, desc));
}

/// From a resource, a texture with its sampler, or a dict.
Binding binding_from(const Given& given) {
    Binding binding;
    if (py::isinstance<HeldBuffer>(given.value)) {
        read(given, binding.buffer);
    } else if (py::isinstance<HeldTexture>(given.value)) {
        read(given, binding.texture);
    } else if (py::isinstance<Held<Sampler>>(given.value)) {
        read(given, binding.sampler);
    } else if (py::isinstance<py::tuple>(given.value)) {
        const py::tuple both = given.items(2, 2);
        read(given.part(both[0].ptr()), binding.texture);
        read(given.part(both[1].ptr()), binding.sampler);
    } else if (py::isinstance<py::dict>(given.value)) {
        read(given, binding);
    } else {
        given.refuse_type("a buffer, a texture, a sampler, (texture, sampler) or a dict at each slot");
    }
    return binding;
}

/// A copy of a mapping, which no conversion of its values can change.
py::dict dict_from(const Given& given, std::string_view wanted) {
    if (!py::hasattr(given.value, "keys")) given.refuse_type(wanted);
    return py::type::of(py::dict())(given.value);
}

void into_bindings(const Given& given, GroupDesc& desc) {
    for (const auto [slot, resource] : dict_from(given, "a dict by slot"))
        desc.bindings.emplace_back(binding_from(given.part(resource))).slot = given.part(slot).as<uint32_t>();
}

/// Python's numbers have no width or sign, so each takes the type that the shader declares.
Specialization specialization_from(const Given& value, const ShaderConstant& constant) {
    switch (constant.type) {
    case ScalarType::floating: return {constant.id, value.as<float>()};
    case ScalarType::signed_integer: return {constant.id, value.as<int32_t>()};
    case ScalarType::unsigned_integer: return {constant.id, value.as<uint32_t>()};
    default: return {constant.id, value.as<bool>()};
    }
}

std::vector<Specialization> specializations_from(const Given& given, std::initializer_list<Shader> shaders) {
    std::vector<ShaderConstant> declared;
    for (const Shader& shader : shaders)
        if (shader) std::ranges::copy(shader.reflection().specialization, std::back_inserter(declared));

    std::vector<Specialization> values;
    for (const auto [key, value] : dict_from(given, "a dict by name or by constant_id")) {
        const Given which = given.part(key);
        const auto constant = py::isinstance<py::str>(key)
                                  ? std::ranges::find(declared, which.as<std::string>(), &ShaderConstant::name)
                                  : std::ranges::find(declared, which.as<uint32_t>(), &ShaderConstant::id);
        if (constant == declared.end())
            throw py::value_error(
                py::str("the shaders have no specialization constant {!r}; leave it out").format(key));
        values.push_back(specialization_from(given.part(value), *constant));
    }
    return values;
}

// Fields are read in their table's order, so the shaders are there by now.

void into_specialization(const Given& given, PipelineDesc& desc) {
    desc.specialization = specializations_from(given, {desc.vertex, desc.fragment});
}

void into_specialization(const Given& given, ComputePipelineDesc& desc) {
    desc.specialization = specializations_from(given, {desc.shader});
}

} // namespace

template <>
inline constexpr auto fields_of<BufferDesc> = std::to_array<Field<BufferDesc>>({
    {"size", into<&BufferDesc::size>},
    {"usage", into<&BufferDesc::usage>},
    {"contents", into<&BufferDesc::contents>},
    {"label", into<&BufferDesc::label>},
});

template <>
inline constexpr auto fields_of<TextureDesc> = std::to_array<Field<TextureDesc>>({
    {"size", into<&TextureDesc::size>, Passing::required},
    {"format", into<&TextureDesc::format>, Passing::positional},
    {"type", into<&TextureDesc::type>},
    {"layers", into<&TextureDesc::layers>},
    {"levels", into<&TextureDesc::levels>},
    {"samples", into<&TextureDesc::samples>},
    {"usage", into<&TextureDesc::usage>},
    {"storage", into<&TextureDesc::storage>},
    {"label", into<&TextureDesc::label>},
});

template <>
inline constexpr auto fields_of<FlatArrays> = std::to_array<Field<FlatArrays>>({
    {"pixels", into<&FlatArrays::pixels>, Passing::required},
    {"size", into<&FlatArrays::size>},
    {"format", into<&FlatArrays::format>},
    {"mip_levels", into<&FlatArrays::mip_levels>},
    {"usage", into<&FlatArrays::usage>},
    {"label", into<&FlatArrays::label>},
});

template <>
inline constexpr auto fields_of<CubeArrays> = std::to_array<Field<CubeArrays>>({
    {"faces", into<&CubeArrays::faces>, Passing::required},
    {"size", into<&CubeArrays::size>},
    {"format", into<&CubeArrays::format>},
    {"mip_levels", into<&CubeArrays::mip_levels>},
    {"usage", into<&CubeArrays::usage>},
    {"label", into<&CubeArrays::label>},
});

template <>
inline constexpr auto fields_of<SamplerDesc> = std::to_array<Field<SamplerDesc>>({
    {"magnify", into<&SamplerDesc::magnify>},
    {"minify", into<&SamplerDesc::minify>},
    {"mip", into<&SamplerDesc::mip>},
    {"wrap_u", into<&SamplerDesc::wrap_u>},
    {"wrap_v", into<&SamplerDesc::wrap_v>},
    {"wrap_w", into<&SamplerDesc::wrap_w>},
    {"min_level", into<&SamplerDesc::min_level>},
    {"max_level", into<&SamplerDesc::max_level>},
    {"compare", into<&SamplerDesc::compare>},
    {"anisotropy", into<&SamplerDesc::anisotropy>},
    {"label", into<&SamplerDesc::label>},
});

template <>
inline constexpr auto fields_of<GroupDesc> = std::to_array<Field<GroupDesc>>({
    {"bindings", into_bindings, Passing::required},
    {"label", into<&GroupDesc::label>},
});

template <>
inline constexpr auto fields_of<PipelineDesc> = std::to_array<Field<PipelineDesc>>({
    {"vertex", into<&PipelineDesc::vertex>, Passing::required},
    {"fragment", into<&PipelineDesc::fragment>, Passing::positional},
    {"vertex_buffers", into<&PipelineDesc::vertex_buffers>},
    {"topology", into<&PipelineDesc::topology>},
    {"cull", into<&PipelineDesc::cull>},
    {"front", into<&PipelineDesc::front>},
    {"color", into<&PipelineDesc::color>},
    {"depth", into<&PipelineDesc::depth>},
    {"stencil", into<&PipelineDesc::stencil>},
    {"samples", into<&PipelineDesc::samples>},
    {"alpha_to_coverage", into<&PipelineDesc::alpha_to_coverage>},
    {"specialization", into_specialization},
    {"label", into<&PipelineDesc::label>},
});

template <>
inline constexpr auto fields_of<ComputePipelineDesc> = std::to_array<Field<ComputePipelineDesc>>({
    {"shader", into<&ComputePipelineDesc::shader>, Passing::required},
    {"specialization", into_specialization},
    {"label", into<&ComputePipelineDesc::label>},
});

template <>
inline constexpr auto fields_of<QuerySetDesc> = std::to_array<Field<QuerySetDesc>>({
    {"type", into<&QuerySetDesc::type>, Passing::positional},
    {"count", into<&QuerySetDesc::count>, Passing::positional},
    {"label", into<&QuerySetDesc::label>},
});

template <>
inline constexpr auto fields_of<SurfaceDesc> = std::to_array<Field<SurfaceDesc>>({
    {"window", into<&SurfaceDesc::window>, Passing::required},
    {"vsync", into<&SurfaceDesc::vsync>},
    {"label", into<&SurfaceDesc::label>},
});

namespace {

template <class Resource, class Desc>
void bind_plain(py::module_& module, py::handle device, const char* type_name, const char* method, const char* help,
                Result<Resource> (Device::*create)(const Desc&)) {
    static const auto kept_create = create; // A call's lambda can capture nothing.
    const py::class_<Held<Resource>> type(module, type_name, help);
    define_method(device, method, {}, help,
                  [](SharedDevice& self, const Keywords<Desc>& desc) { return Held(self.call(kept_create, desc)); });
}

void bind_buffers(py::module_& module, py::handle device) {
    const py::class_<HeldBuffer> buffer(module, "Buffer", "Bytes on a device.");
    define_method(buffer, "size", {}, "In bytes.", [](const HeldBuffer& self) { return self.size; });
    define_method(device, "create_buffer", {}, "Give a `size` in bytes, `contents` or both. The rest reads as zero.",
                  [](SharedDevice& self, const Keywords<BufferDesc>& desc) {
                      return HeldBuffer{Held(self.call(&Device::create_buffer, desc)),
                                        desc.size != 0 ? desc.size : desc.contents.size()};
                  });
}

HeldTexture view_of(HeldTexture texture, const TextureHandle& view) {
    texture.handle = view;
    return texture;
}

void bind_textures(py::module_& module, py::handle device) {
    const py::class_<HeldTexture> texture(module, "Texture", "Texels on a device.");
    define_method(texture, "size", {}, "(width, height)", [](const HeldTexture& self) {
        return std::pair(self.handle.size().width, self.handle.size().height);
    });
    define_method(texture, "format", {}, "As this view sees it.",
                  [](const HeldTexture& self) { return to_python(self.handle.format()); });
    define_method(texture, "info", {}, "All that it was made with.",
                  [](const HeldTexture& self) { return record_of(self.handle.info); });
    define_method(texture, "linear_view", {}, "The same texels without sRGB decoding. It keeps the texture alive.",
                  [](const HeldTexture& self) { return view_of(self, self.handle.linear_view()); });
    define_method(texture, "srgb_view", {}, "The same texels with sRGB decoding. It keeps the texture alive.",
                  [](const HeldTexture& self) { return view_of(self, self.handle.srgb_view()); });

    define_method(device, "create_texture", {}, "`size` is (width, height). It reads as zero.",
                  [](SharedDevice& self, const Keywords<TextureDesc>& desc) {
                      return HeldTexture(self.call(&Device::create_texture, desc));
                  });
    define_method(device, "create_texture_from_pixels", {},
                  "An array of (height, width) or (height, width, channels) tells its own size and format.",
                  [](SharedDevice& self, const Keywords<FlatArrays>& desc) { return create_flat(self, desc); });
    define_method(device, "create_cube_texture_from_pixels", {},
                  "The same for six faces, in the order +X, -X, +Y, -Y, +Z, -Z.",
                  [](SharedDevice& self, const Keywords<CubeArrays>& desc) { return create_cube(self, desc); });
}

} // namespace

void bind_resources(py::module_& module, py::handle device) {
    bind_buffers(module, device);
    bind_textures(module, device);
    bind_plain(module, device, "Sampler", "create_sampler", "How a texture is filtered, wrapped and compared.",
               &Device::create_sampler);
    bind_plain(module, device, "Group", "create_group",
               "One descriptor set. Each slot has a buffer, a texture, a sampler, (texture, sampler) or a Binding.",
               &Device::create_group);
    bind_plain(module, device, "Pipeline", "create_pipeline", "Shaders and settings for drawing.",
               &Device::create_pipeline);
    bind_plain(module, device, "ComputePipeline", "create_compute_pipeline", "A compute shader, ready to dispatch.",
               &Device::create_compute_pipeline);
    bind_plain(module, device, "QuerySet", "create_query_set", "Occlusion answers or timestamps.",
               &Device::create_query_set);
    bind_plain(module, device, "Surface", "create_surface", "A window to present to, which must outlive this.",
               &Device::create_surface);
}

} // namespace verso::python

// What Python holds of a device's, and how calls take it.
#pragma once

#include "device/arguments.h"
#include "device/shared_device.h"

namespace verso::python {

struct HeldBuffer {
    Held<Buffer> buffer;
    uint64_t size;
};

/// A texture, or a view that shares it.
struct HeldTexture {
    explicit HeldTexture(Texture texture)
        : handle(texture), owner(std::make_shared<Held<Texture>>(std::move(texture))) {}

    TextureHandle handle;
    std::shared_ptr<Held<Texture>> owner;
};

struct HeldMemory {
    py::object array; ///< First, so that it goes last.
    Held<HostMemory> memory;
};

template <class HandleType>
inline constexpr std::string_view python_name_of = {};
// clang-format off
template <> inline constexpr std::string_view python_name_of<SamplerHandle> = "a verso.Sampler";
template <> inline constexpr std::string_view python_name_of<GroupHandle> = "a verso.Group";
template <> inline constexpr std::string_view python_name_of<PipelineHandle> = "a verso.Pipeline";
template <> inline constexpr std::string_view python_name_of<ComputePipelineHandle> = "a verso.ComputePipeline";
template <> inline constexpr std::string_view python_name_of<QuerySetHandle> = "a verso.QuerySet";
template <> inline constexpr std::string_view python_name_of<SurfaceHandle> = "a verso.Surface";
// clang-format on

template <class Kind>
void read(const Given& given, Handle<Kind>& handle) {
    handle = given.instance<Held<Owned<Handle<Kind>>>>(python_name_of<Handle<Kind>>)->handle();
}

inline void read(const Given& given, const HeldBuffer*& buffer) {
    buffer = &given.instance<HeldBuffer>("a verso.Buffer");
}
inline void read(const Given& given, BufferHandle& buffer) { buffer = given.as<const HeldBuffer*>()->buffer->handle(); }
inline void read(const Given& given, TextureHandle& texture) {
    texture = given.instance<HeldTexture>("a verso.Texture").handle;
}
inline void read(const Given& given, Shader& shader) { shader = given.instance<Shader>("a verso.Shader"); }

/// Splits `(object, offset)`. An object alone has offset 0.
inline std::pair<Given, uint64_t> split_slice(const Given& given) {
    if (!py::isinstance<py::tuple>(given.value)) return {given, 0};
    const py::tuple both = given.items(2, 2);
    return {given.part(both[0].ptr()), given.part(both[1].ptr()).as<uint64_t>()};
}

inline void read(const Given& given, BufferSlice& slice) {
    const auto [buffer, offset] = split_slice(given);
    slice = {buffer.as<BufferHandle>(), offset};
}

// Each part adds its classes to the module, and its methods to the class Device.

void bind_shaders(py::module_& module);
void bind_resources(py::module_& module, py::handle device);
void bind_commands(py::module_& module, py::handle device);
void bind_mips(py::module_& module);
void bind_reads(py::module_& module, py::handle device);
void bind_readers(py::module_& module, py::handle device);

} // namespace verso::python

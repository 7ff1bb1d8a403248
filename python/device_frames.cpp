#include "device_frames.h"

#include <verso/interop/cuda.h>

#include "base/ranges.h"

namespace verso::python {
namespace {

struct DeviceArray {
    std::shared_ptr<Studio> studio;
    dlpack::Tensor tensor;
};

#ifdef VERSO_HAS_CUDA

using dlpack::DataType;

constexpr uint32_t row_alignment = 256; ///< As `copy_texture_to_buffer` asks.

dlpack::Tensor copy_to_tensor(Studio& studio, std::span<const scene::DrawnAtlas> atlases,
                              const scene::OutputInfo& output, Size size) {
    const FormatInfo& format = info_of((atlases.front().*output.drawn).info.format);
    const uint32_t row = round_up(size.width * format.block_bytes, row_alignment);
    const uint64_t view_bytes = uint64_t(row) * size.height,
                   views = atlases.back().first_view + atlases.back().view_count;
    const auto [buffer, memory] = studio.lent_buffers.lend(studio.device, views * view_bytes);
    for (const scene::DrawnAtlas& atlas : atlases)
        studio.device
            .copy_texture_to_buffer(atlas.*output.drawn,
                                    {.region = Region{0, 0, size.width, atlas.view_count * size.height}},
                                    {buffer, atlas.first_view * view_bytes}, row)
            .value();

    const uint32_t element = format.block_bytes / format.channels;
    // The texture of a label holds the bits of its floats, and that of linear color is of floats itself.
    const bool floats = format.encoding == Encoding::floating || info_of(output.format).encoding == Encoding::floating;
    dlpack::Tensor tensor{memory.pointer,
                          memory.card,
                          {floats ? DataType::floating : DataType::unsigned_integer, uint8_t(8 * element)},
                          {int64_t(views), size.height, size.width},
                          {int64_t(view_bytes / element), row / element, format.channels}};
    if (output.channels > 1) tensor.shape.push_back(output.channels), tensor.strides.push_back(1);
    return tensor;
}

/// DLPack numbers the default streams as CUDA does, and says with -1 that the consumer keeps the order itself.
py::capsule export_array(const DeviceArray& self, std::optional<intptr_t> stream, const py::object& /*max_version*/,
                         const std::optional<std::pair<int32_t, int32_t>>& device, std::optional<bool> copy) {
    if (copy == true || (device && *device != std::pair(dlpack::cuda, self.tensor.card)))
        throw py::buffer_error("this array can only be taken as it is, on its card; copy the tensor that it gives");
    if (stream != -1)
        self.studio->take_turn([&] {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): Python passes streams so.
            signal_cuda_stream(self.studio->device, reinterpret_cast<CudaStream>(stream.value_or(0))).value();
        });
    return dlpack::capsule_of(self.tensor);
}

#endif

} // namespace

#ifdef VERSO_HAS_CUDA

DeviceTensors draw_to_tensors(Studio& studio, const scene::Scene& scene, const scene::Batch& batch) {
    const std::vector<scene::DrawnAtlas> atlases = studio.renderer.draw_batch(scene, batch).value();
    DeviceTensors tensors;
    for (size_t index = 0; index < scene::output_count; ++index)
        if (atlases.front().*scene::all_outputs[index].drawn)
            tensors[index] = copy_to_tensor(studio, atlases, scene::all_outputs[index], batch.views.front().size);
    studio.lent_buffers.trim();
    studio.device.flush();
    return tensors;
}

DeviceFrame frame_of(DeviceTensors tensors, const std::shared_ptr<Studio>& studio) {
    DeviceFrame frame;
    for (size_t index = 0; index < scene::output_count; ++index)
        if (tensors[index]) frame.arrays[index] = py::cast(DeviceArray{studio, std::move(*tensors[index])});
    return frame;
}

#endif

void bind_device_frames(py::module_& module) {
    const py::class_<DeviceFrame, Frame> frame(
        module, "DeviceFrame",
        "A batch's pictures, for `torch.from_dlpack` and its like. On the CUDA back end they are "
        "DeviceArrays, and on any other NumPy's.");
    py::class_<DeviceArray> array(module, "DeviceArray",
                                  "An array on a card, which DLPack passes on with no copy and no wait.");
    array.def_property_readonly("shape", [](const DeviceArray& self) { return py::tuple(py::cast(self.tensor.shape)); })
        .def("__dlpack_device__", [](const DeviceArray& self) { return std::pair(dlpack::cuda, self.tensor.card); });
#ifdef VERSO_HAS_CUDA
    array.def("__dlpack__", export_array, py::kw_only(), "stream"_a = py::none(), "max_version"_a = py::none(),
              "dl_device"_a = py::none(), "copy"_a = py::none());
#endif
}

} // namespace verso::python

// Pictures as arrays: loading, saving and comparing them.
#include <verso/image/decode.h>
#include <verso/image/encode.h>
#include <verso/kit/compare.h>

#include "binding.h"

#include <cstring>

namespace verso::python {
namespace {

Comparison compare(const py::array& first, const py::array& second, std::string_view name) {
    const auto tolerance = choose<Tolerance>(name, "tolerance", {{"gpu", Tolerance::gpu}, {"exact", Tolerance::exact}});
    const Image a = image_from(first, "a"), b = image_from(second, "b");
    const WithoutGil unlocked;
    return compare_images(a, b, tolerance, Alpha::straight).value();
}

py::array load(const py::object& file) {
    const std::string path = path_from(file);
    const auto image = [&] {
        const WithoutGil unlocked;
        return std::make_shared<Image>(load_image(path, {.deep = DeepSamples::integers}).value());
    }();
    return array_over(*image, image, info_of(image->format).channels);
}

/// Bytes are refused: they are sRGB, which readers of the file would take for linear light.
Image light_from(const py::array& array) {
    expect_shape(array, "image", {{-1, -1, 4}});
    if (array.dtype().kind() != 'f')
        throw py::value_error("OpenEXR holds floats of linear light; render with View(linear=True), or save a .png");
    const bool halves = array.itemsize() == 2;
    const py::array tight = array.attr("astype")(halves ? "float16" : "float32", "order"_a = "C", "copy"_a = false);
    const auto* bytes = static_cast<const std::byte*>(tight.data());
    return {{uint32_t(tight.shape(1)), uint32_t(tight.shape(0))},
            halves ? Format::rgba16f : Format::rgba32f,
            {bytes, bytes + tight.nbytes()}};
}

void save(const py::object& file, const py::array& pixels) {
    const std::string path = path_from(file);
    const std::optional<FileType> type = file_type_of(path);
    if (!type || type == FileType::npy)
        throw py::value_error("end the path in .png, .jpg, .webp or .exr; numpy.save writes other arrays");
    const bool light = type == FileType::exr;
    const Image image =
        light ? light_from(pixels) : (type == FileType::png ? image_from : byte_image_from)(pixels, "image");
    const WithoutGil unlocked;
    save_image(path, image, {.alpha = light ? Alpha::premultiplied : Alpha::straight}).value();
}

py::dtype type_of(const FormatInfo& format) {
    if (format.format == Format::rgb10a2 || format.format == Format::rg11b10f || format.blue_first)
        throw Exception(
            {ErrorCode::unreadable_format, fmt::format("{} has no array form; save the picture as RGBA", format.name)});
    const char kind = format.encoding == Encoding::floating || format.is_depth() ? 'f'
                      : format.encoding == Encoding::signed_integer              ? 'i'
                                                                                 : 'u';
    return py::dtype(fmt::format("{}{}", kind, format.block_bytes / format.channels));
}

template <class Sample>
Image rgba_from(const Array<Sample>& array, Format format) {
    const auto channels = size_t(array.shape(2));
    Image image{{uint32_t(array.shape(1)), uint32_t(array.shape(0))}, format};
    image.bytes.assign(image_bytes(format, image.size), std::byte{255});
    const Sample* from = array.data();
    for (size_t at = 0; at < image.bytes.size(); at += 4 * sizeof(Sample), from += channels) {
        std::memcpy(&image.bytes[at], from, 3 * sizeof(Sample));
        if (channels == 4) std::memcpy(&image.bytes[at + 3 * sizeof(Sample)], from + 3, sizeof(Sample));
    }
    return image;
}

bool is_deep(const py::array& array) { return py::isinstance<py::array_t<uint16_t>>(array); }

} // namespace

Image image_from(const py::array& array, const char* name) {
    expect_shape(array, name, {{-1, -1, 3}, {-1, -1, 4}});
    if (is_deep(array)) return rgba_from<uint16_t>(array, Format::rgba16ui);
    if (!py::isinstance<py::array_t<uint8_t>>(array))
        throw py::value_error(fmt::format("{} must be of uint8 or uint16", name));
    return rgba_from<uint8_t>(array, Format::rgba8);
}

Image byte_image_from(const py::array& array, const char* name) {
    if (!is_deep(array)) return image_from(array, name);
    return image_from((array / py::float_(257.0)).attr("round")().attr("astype")("uint8"), name);
}

py::array array_over(ImageView image, std::shared_ptr<void> owner, uint32_t channels, std::optional<uint32_t> views) {
    const FormatInfo& format = info_of(image.format);
    const py::dtype type = type_of(format);
    const py::ssize_t height = image.size.height / views.value_or(1);
    const auto row = py::ssize_t(row_bytes(image.format, image.size.width));
    std::vector<py::ssize_t> shape{height, image.size.width}, strides{row, format.block_bytes};
    if (channels > 1) shape.push_back(channels), strides.push_back(type.itemsize());
    if (views) shape.insert(shape.begin(), *views), strides.insert(strides.begin(), height * row);

    const py::capsule keeper(new std::shared_ptr(std::move(owner)),
                             [](void* kept) { delete static_cast<std::shared_ptr<void>*>(kept); });
    return {type, shape, strides, image.bytes.data(), keeper};
}

void bind_images(py::module_& module) {
    py::class_<Comparison>(module, "Comparison",
                           "True if the pictures match. `str()` gives the verdict and its figures.")
        .def_readonly("matches", &Comparison::matches)
        .def_readonly("different", &Comparison::different, "Pixels that are not equal.")
        .def_readonly("unexplained", &Comparison::unexplained, "Those of them that the tolerance does not explain.")
        .def_readonly("max_difference", &Comparison::max_difference, "In any channel, of 255.")
        .def_readonly("psnr", &Comparison::psnr, "In dB.")
        .def("__bool__", [](const Comparison& comparison) { return comparison.matches; })
        .def("__repr__", &Comparison::summary);
    module.def("compare", compare, "a"_a, "b"_a, "tolerance"_a = "gpu",
               "Compares two RGB or RGBA pictures, exactly or as far as GPUs agree.");
    module.def("load_image", load, "path"_a,
               "Reads PNG, JPEG, WebP, TGA or BMP as RGBA bytes, a 16-bit PNG as uint16, HDR or OpenEXR as RGBA "
               "floats, or KTX2.");
    module.def("save_image", save, "path"_a, "image"_a,
               "Writes RGB or RGBA uint8 or uint16 as PNG, JPEG or WebP, or premultiplied RGBA floats as OpenEXR.\n\n"
               "The file appears whole or not at all.");
}

} // namespace verso::python

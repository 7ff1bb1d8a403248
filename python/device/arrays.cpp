#include "device/arrays.h"

#include <algorithm>

namespace verso::python {
namespace {

struct TexelLayout {
    char kind; ///< NumPy's letter.
    py::ssize_t value_bytes, values;
    bool operator==(const TexelLayout&) const = default;
};

TexelLayout layout_of(const FormatInfo& format) {
    if (format.format == Format::rgb10a2 || format.format == Format::rg11b10f) return {'u', 4, 1};
    const char kind = format.encoding == Encoding::floating || format.is_depth() ? 'f'
                      : format.encoding == Encoding::signed_integer              ? 'i'
                                                                                 : 'u';
    return {kind, format.block_bytes / format.channels, format.channels};
}

TexelLayout layout_of(const py::array& picture) {
    return {picture.dtype().kind(), picture.itemsize(), picture.ndim() == 2 ? 1 : picture.shape(2)};
}

std::string describe(const py::array& array) { return py::str("{} of {}").format(array.attr("shape"), array.dtype()); }

/// Over the object's own memory, if it has any on the host.
py::array array_of(const Given& given) {
    if (py::isinstance<py::array>(given.value)) return given.as<py::object>();
    if (PyObject_CheckBuffer(given.value.ptr()) != 0) return py::object(py::memoryview(given.as<py::object>()));
    if (!py::hasattr(given.value, "__array__")) given.refuse_type("a NumPy array or bytes");
    return dlpack::on_host(given.value);
}

py::array input_array_of(const Given& given) {
    py::array array = array_of(given);
    const py::dtype type = array.dtype();
    const char kind = type.kind();
    const bool too_wide = type.itemsize() > (kind == 'c' ? 8 : 4) && kind != 'V' && kind != 'S';
    if (too_wide || kind == 'b' || kind == 'U' || type.byteorder() == '>')
        throw py::type_error(fmt::format("`{}` is of {}, which no shader reads; convert it, as with astype('f4'), or "
                                         "pass its bytes as they are with view('u1')",
                                         given.name, py::str(py::handle(type)).cast<std::string>()));
    if ((array.flags() & py::array::c_style) == 0) array = array.attr("copy")();
    return array;
}

Bytes bytes_in(const py::array& array) { return {static_cast<const std::byte*>(array.data()), size_t(array.nbytes())}; }

} // namespace

void read(const Given& given, Bytes& bytes) {
    if (py::isinstance<py::bytes>(given.value)) {
        bytes = bytes_of(std::string_view(py::bytes(given.kept.emplace_back(given.as<py::object>()))));
    } else {
        bytes = bytes_in(given.kept.emplace_back(input_array_of(given)));
    }
}

void read(const Given& given, Output& output) {
    if (PyObject_CheckBuffer(given.value.ptr()) == 0) given.refuse_type("a NumPy array or a bytearray");
    py::array array = array_of(given);
    if (!array.writeable() || (array.flags() & py::array::c_style) == 0 || array.dtype().attr("hasobject").cast<bool>())
        throw py::value_error(fmt::format("`{}` must be writable, C-contiguous and hold no objects", given.name));
    output = {array, {static_cast<std::byte*>(array.mutable_data()), size_t(array.nbytes())}};
}

void read(const Given& given, Texels& texels) {
    texels.array_ = input_array_of(given);
    texels.name_ = given.name;
}

py::array Texels::picture() const {
    py::array array = array_;
    if (array.ndim() != 2 && array.ndim() != 3)
        throw py::value_error(fmt::format("`{}` is {}; shape it (height, width, channels), or give a size and a format",
                                          name_, describe(array)));
    return array;
}

Size Texels::size() const { return {uint32_t(picture().shape(1)), uint32_t(picture().shape(0))}; }

Format Texels::format() const {
    const TexelLayout layout = layout_of(picture());
    // Of the formats that hold such texels, the table has the plainest first.
    for (const FormatInfo& format : all_formats())
        if (!format.is_compressed() && format.channels == layout.values && layout_of(format) == layout)
            return format.format;
    throw py::value_error(fmt::format("no format holds `{}`, which is {}; {}", name_, describe(picture()),
                                      layout.values == 3 ? "add a fourth channel" : "convert it to uint8 or float32"));
}

Bytes Texels::bytes_as(Size wanted_size, Format wanted_format) const {
    const py::array array = array_;
    const FormatInfo& format = info_of(wanted_format);
    if (array.ndim() < 2 || format.is_compressed() || wanted_format == Format::none) return bytes_in(array);
    if (size() == wanted_size && layout_of(array) == layout_of(format)) return bytes_in(array);
    const auto [type, shape] = python::layout_of(wanted_size, wanted_format);
    throw py::value_error(py::str("`{}` is {}, but {}x{} {} is {} of {}")
                              .format(name_, describe(array), wanted_size.width, wanted_size.height, format.name,
                                      py::tuple(py::cast(shape)), type));
}

ArrayLayout layout_of(Size size, Format format) {
    const auto [kind, value_bytes, values] = layout_of(info_of(format));
    ArrayLayout layout{py::dtype(fmt::format("{}{}", kind, value_bytes)), {size.height, size.width}};
    if (values > 1) layout.shape.push_back(values);
    return layout;
}

} // namespace verso::python

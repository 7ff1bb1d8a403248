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

/// The first part of `type` that no shader reads or writes, if any. NumPy's default numbers, of 64 bits, are such.
std::optional<py::dtype> foreign_part_of(const py::dtype& type) {
    const char kind = type.kind();
    if (kind == 'V') {
        if (const py::dtype item = type.attr("base"); !item.is(type)) return foreign_part_of(item);
        if (!type.has_fields()) return std::nullopt;
        for (const py::handle field : type.attr("names"))
            if (std::optional<py::dtype> part = foreign_part_of(py::object(type[field]))) return part;
        return std::nullopt;
    }
    const bool too_wide = type.itemsize() > (kind == 'c' ? 8 : 4) && kind != 'S';
    if (too_wide || kind == 'b' || kind == 'U' || kind == 'O' || type.byteorder() == '>') return type;
    return std::nullopt;
}

py::array input_array_of(const Given& given) {
    py::array array = array_of(given);
    if (const std::optional<py::dtype> part = foreign_part_of(array.dtype()))
        throw py::type_error(py::str("`{}` holds {}, which no shader reads; convert it, as with astype('f4'), or pass "
                                     "its bytes as they are with view('u1')")
                                 .format(given.name, *part));
    return array;
}

bool is_in_c_order(const py::array& array) { return (array.flags() & py::array::c_style) != 0; }

Bytes bytes_in(const py::array& array) { return {static_cast<const std::byte*>(array.data()), size_t(array.nbytes())}; }

} // namespace

void expect_device_type(const py::dtype& type, std::string_view name) {
    if (type.equal(py::dtype::of<uint64_t>())) return; // The answers to queries.
    if (const std::optional<py::dtype> part = foreign_part_of(type))
        throw py::type_error(py::str("`{}` holds {}, which no shader writes, and bytes are not converted; use the "
                                     "type that they have, such as 'f4', 'u4' or 'u1'")
                                 .format(name, *part));
}

void expect_picture(const py::array& array, std::string_view name, Size size, Format format) {
    const FormatInfo& info = info_of(format);
    if (array.ndim() < 2 || info.is_compressed() || format == Format::none) return;
    if (array.ndim() <= 3 && array.shape(0) == size.height && array.shape(1) == size.width &&
        layout_of(array) == layout_of(info))
        return;
    const auto [type, shape] = layout_of(size, format);
    throw py::value_error(
        py::str("`{}` is {}, but {}x{} {} is {} of {}")
            .format(name, describe(array), size.width, size.height, info.name, py::tuple(py::cast(shape)), type));
}

void read(const Given& given, Bytes& bytes) {
    if (py::isinstance<py::bytes>(given.value)) {
        bytes = bytes_of(std::string_view(py::bytes(given.kept.emplace_back(given.as<py::object>()))));
        return;
    }
    py::array array = input_array_of(given);
    if (!is_in_c_order(array)) {
        // A matrix of PyGLM lies in columns, as GLSL wants it, and C's order would transpose it.
        const bool is_plain_buffer = !py::hasattr(given.value, "__array__");
        array = array.attr("flatten")(is_plain_buffer ? "K" : "C");
    }
    bytes = bytes_in(given.kept.emplace_back(std::move(array)));
}

void read(const Given& given, Output& output) {
    if (PyObject_CheckBuffer(given.value.ptr()) == 0) given.refuse_type("a NumPy array or a bytearray");
    py::array array = array_of(given);
    if (!array.writeable() || !is_in_c_order(array))
        throw py::value_error(fmt::format("`{}` must be writable and C-contiguous", given.name));
    expect_device_type(array.dtype(), given.name);
    output = {array, {static_cast<std::byte*>(array.mutable_data()), size_t(array.nbytes())}};
}

void read(const Given& given, Texels& texels) {
    const py::array array = input_array_of(given);
    texels.array_ = is_in_c_order(array) ? py::object(array) : array.attr("copy")();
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
    expect_picture(array_, name_, wanted_size, wanted_format);
    return bytes_in(array_);
}

ArrayLayout layout_of(Size size, Format format) {
    const auto [kind, value_bytes, values] = layout_of(info_of(format));
    ArrayLayout layout{py::dtype(fmt::format("{}{}", kind, value_bytes)), {size.height, size.width}};
    if (values > 1) layout.shape.push_back(values);
    return layout;
}

} // namespace verso::python

// NumPy's arrays as bytes and as texels, on their way in and out.
#pragma once

#include "device/arguments.h"

namespace verso::python {

/// From an array or a tensor in C's order, and from any other buffer as it lies in memory. Refuses 64-bit numbers,
/// which NumPy makes by default and no shader reads.
void read(const Given& given, Bytes& bytes);

/// Refuses the same for bytes that come from the device.
void expect_device_type(const py::dtype& type, std::string_view name);
/// Refuses an array of another shape or type than the picture, even where its length would do. One axis is any bytes.
void expect_picture(const py::array& array, std::string_view name, Size size, Format format);

/// Memory that can be written in place, and what keeps it where it is.
struct Output {
    py::object owner;
    MutableBytes bytes;
};
void read(const Given& given, Output& output);

/// A picture as (height, width) or (height, width, channels), or its bytes on one axis.
class Texels {
public:
    /// What the array's shape and type say, for a call that is not told.
    Size size() const;
    Format format() const;
    /// Refuses what `expect_picture` does.
    Bytes bytes_as(Size size, Format format) const;

private:
    friend void read(const Given& given, Texels& texels);
    py::array picture() const;

    py::object array_;
    std::string_view name_;
};
void read(const Given& given, Texels& texels);

/// How an array holds its values.
struct ArrayLayout {
    py::dtype type;
    std::vector<py::ssize_t> shape;
};
/// One channel has no axis of its own, and a packed texel is one uint32.
ArrayLayout layout_of(Size size, Format format);

} // namespace verso::python

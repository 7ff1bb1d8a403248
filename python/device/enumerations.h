// Each enumeration is an `enum.Enum` whose members are also their own names, so a call takes a member or a plain str.
#pragma once

#include "device/arguments.h"

namespace verso::python {

struct Enumeration {
    std::vector<std::string_view> names; ///< In the order of their numbers.
    py::handle type;

    size_t number_of(const Given& given) const;
};

template <class Enum>
inline Enumeration enumeration_of;

template <class Enum>
    requires std::is_enum_v<Enum>
void read(const Given& given, Enum& value) {
    value = Enum(enumeration_of<Enum>.number_of(given));
}

template <class Enum>
    requires std::is_enum_v<Enum>
py::object to_python(Enum value) {
    return enumeration_of<Enum>.type(enumeration_of<Enum>.names.at(size_t(value)));
}

/// This one is an `enum.Flag`.
void read(const Given& given, Usage& usage);
py::object to_python(Usage usage);

/// From any collection of them, and to a frozenset.
void read(const Given& given, Features& features);
py::object to_python(Features features);

void bind_enumerations(py::module_& module);

} // namespace verso::python

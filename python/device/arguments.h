// The device from Python. Its calls take the C++ descriptors' fields as keywords, and a descriptor inside another as a
// dict, so one table of fields for each descriptor is all that binds it. This header turns Python's values into C++'s.
// calls.h makes methods of it, and descriptors.h has the tables.
//
// pybind11's own dispatch is not used, since it takes longer over a draw's keywords than the device does over the draw.
#pragma once

#include "binding.h"

#include <limits>

namespace verso::python {

/// An argument, or a part of one.
struct Given {
    py::handle value;
    std::string_view name;
    std::vector<py::object>& kept; ///< Until the call returns: what its views of text and bytes point into.

    Given part(py::handle other) const { return {other, name, kept}; }
    [[noreturn]] void refuse_type(std::string_view wanted) const;
    /// Of a list, a tuple, an array or the like, whose length is in the range.
    py::tuple items(size_t fewest = 0, size_t most = SIZE_MAX) const;
    uint64_t whole_number(int64_t least, uint64_t most) const;

    template <class T>
    T as() const {
        T result{};
        read(*this, result);
        return result;
    }
    /// The C++ object of a bound class.
    template <class T>
    T& instance(std::string_view wanted) const {
        py::detail::make_caster<T> caster;
        if (value.is_none() || !caster.load(value, false)) refuse_type(wanted);
        return py::detail::cast_op<T&>(caster);
    }
};

// Plain values.

void read(const Given& given, py::object& value);
void read(const Given& given, bool& value);
void read(const Given& given, double& value);
void read(const Given& given, float& value);
void read(const Given& given, std::string_view& text);
void read(const Given& given, std::string& text);
/// From an address, as window toolkits give them.
void read(const Given& given, void*& pointer);
/// From seconds.
void read(const Given& given, Duration& time);
void read(const Given& given, Size& size);
void read(const Given& given, Region& region);
void read(const Given& given, Color& color);

template <std::integral T>
void read(const Given& given, T& value) {
    value = T(given.whole_number(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// Containers.

template <class T>
void read(const Given& given, std::optional<T>& value) {
    value = given.as<T>();
}

template <class T>
void read(const Given& given, std::vector<T>& values) {
    for (const py::handle item : given.items()) values.push_back(given.part(item).as<T>());
}

template <class T, size_t Capacity>
void read(const Given& given, ShortList<T, Capacity>& values) {
    values = {};
    for (const py::handle item : given.items()) values.push_back(given.part(item).as<T>());
}

/// Numbers must fill it. Resources need not, and None leaves a gap among them.
template <class T, size_t Length>
void read(const Given& given, std::array<T, Length>& values) {
    constexpr bool is_number = std::is_arithmetic_v<T>;
    T* next = values.data();
    for (const py::handle item : given.items(is_number ? Length : 0, Length)) {
        if (is_number || !item.is_none()) read(given.part(item), *next);
        ++next;
    }
}

// Descriptors.

enum class Passing : uint8_t {
    keyword,
    positional, ///< Or by keyword. If it is a descriptor's first field, it can stand for the whole dict.
    required,   ///< The same, and it has no default.
};

struct Parameter {
    std::string_view name;
    Passing passing;
};

template <class Descriptor>
struct Field {
    std::string_view name;
    void (*read)(const Given&, Descriptor&);
    Passing passing = Passing::keyword;
};

/// Reads a member, or a member's member.
template <auto... Path, class Descriptor>
void into(const Given& given, Descriptor& descriptor) {
    read(given, (descriptor.*....*Path));
}

template <class Descriptor>
inline constexpr auto fields_of = nullptr;

template <class T>
concept Described = !std::is_null_pointer_v<decltype(fields_of<T>)>;

/// Arguments, put in the order of their parameters. What does not match raises TypeError, which names the `receiver`.
class MatchedArguments {
public:
    MatchedArguments(std::string_view receiver, std::span<const Parameter> parameters, std::vector<py::object>& kept);

    /// As Python's vectorcall protocol gives them.
    void match(PyObject* const* arguments, size_t positional_count, PyObject* keywords);
    /// From a dict, or from the first field alone.
    void match(const Given& descriptor);

    /// Leaves `value` alone where the argument is absent or None.
    template <class T>
    void read_next(T& value) {
        if (const std::optional<Given> given = next()) read(*given, value);
    }
    template <Described T>
    void read_fields(T& descriptor) {
        for (const auto& field : fields_of<T>)
            if (const std::optional<Given> given = next()) field.read(*given, descriptor);
    }

private:
    void match_keyword(PyObject* keyword, PyObject* value);
    void expect_required() const;
    std::optional<Given> next() {
        const size_t index = next_++;
        if (!values_[index] || (values_[index] == Py_None && parameters_[index].passing != Passing::required))
            return std::nullopt;
        return Given{values_[index], parameters_[index].name, kept_};
    }

    std::string_view receiver_;
    std::span<const Parameter> parameters_;
    std::vector<py::object>& kept_;
    std::array<PyObject*, 32> values_{};
    size_t next_ = 0;
};

template <Described T>
inline constexpr auto parameters_of = [] {
    std::array<Parameter, fields_of<T>.size()> parameters{};
    for (size_t index = 0; index < parameters.size(); ++index)
        parameters[index] = {fields_of<T>[index].name, fields_of<T>[index].passing};
    return parameters;
}();

template <Described T>
void read(const Given& given, T& descriptor) {
    MatchedArguments fields(given.name, parameters_of<T>, given.kept);
    fields.match(given);
    fields.read_fields(descriptor);
}

} // namespace verso::python

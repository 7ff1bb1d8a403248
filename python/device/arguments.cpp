#include "device/arguments.h"

#include <algorithm>

namespace verso::python {
namespace {

std::string names_of(std::span<const Parameter> parameters) {
    std::string names;
    for (const Parameter& parameter : parameters) names.append(names.empty() ? "" : ", ").append(parameter.name);
    return names.empty() ? "none" : names;
}

std::string_view utf8_of(PyObject* text) {
    Py_ssize_t length = 0;
    const char* bytes = PyUnicode_AsUTF8AndSize(text, &length);
    if (!bytes) throw py::error_already_set();
    return {bytes, size_t(length)};
}

} // namespace

void Given::refuse_type(std::string_view wanted) const {
    throw py::type_error(fmt::format("`{}` takes {}, not {}", name, wanted, Py_TYPE(value.ptr())->tp_name));
}

py::tuple Given::items(size_t fewest, size_t most) const {
    if (PySequence_Check(value.ptr()) == 0 || py::isinstance<py::str>(value) || py::isinstance<py::bytes>(value))
        refuse_type("a list or a tuple");
    py::tuple all = py::reinterpret_borrow<py::object>(value);
    if (all.size() < fewest || all.size() > most)
        throw py::value_error(
            fmt::format("`{}` has {} items; give {}{}", name, all.size(), fewest == most ? "" : "at most ", most));
    return all;
}

uint64_t Given::whole_number(int64_t least, uint64_t most) const {
    if (PyIndex_Check(value.ptr()) == 0) refuse_type("an int");
    const auto number = py::reinterpret_steal<py::object>(PyNumber_Index(value.ptr()));
    if (!number) throw py::error_already_set();
    int overflow = 0;
    const int64_t narrow = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
    if (overflow == 0 && narrow >= least && (narrow < 0 || uint64_t(narrow) <= most)) return uint64_t(narrow);
    if (overflow > 0 && number <= py::int_(most)) return PyLong_AsUnsignedLongLong(number.ptr());
    throw py::value_error(
        fmt::format("`{}` holds {}; keep it from {} to {}", name, std::string(py::str(number)), least, most));
}

void read(const Given& given, py::object& value) { value = py::reinterpret_borrow<py::object>(given.value); }

void read(const Given& given, bool& value) {
    py::detail::make_caster<bool> caster;
    if (!caster.load(given.value, true)) given.refuse_type("a bool");
    value = caster;
}

void read(const Given& given, double& value) {
    py::detail::make_caster<double> caster;
    if (!caster.load(given.value, true)) given.refuse_type("a number");
    value = caster;
}

void read(const Given& given, float& value) { value = float(given.as<double>()); }

void read(const Given& given, std::string_view& text) {
    if (!py::isinstance<py::str>(given.value)) given.refuse_type("a str");
    text = utf8_of(given.kept.emplace_back(given.as<py::object>()).ptr());
}

void read(const Given& given, std::string& text) { text = given.as<std::string_view>(); }

void read(const Given& given, void*& pointer) {
    pointer = reinterpret_cast<void*>(given.as<uintptr_t>()); // NOLINT(performance-no-int-to-ptr)
}

void read(const Given& given, Duration& time) { time = Duration::of_milliseconds(1000 * given.as<double>()); }

void read(const Given& given, Size& size) {
    const auto [width, height] = given.as<std::array<uint32_t, 2>>();
    size = {width, height};
}

void read(const Given& given, Region& region) {
    const auto [x, y, width, height] = given.as<std::array<uint32_t, 4>>();
    region = {x, y, width, height};
}

void read(const Given& given, Color& color) {
    std::array<double, 4> channels{};
    if (PySequence_Check(given.value.ptr()) != 0)
        read(given, channels);
    else
        channels.fill(given.as<double>());
    color = {channels[0], channels[1], channels[2], channels[3]};
}

MatchedArguments::MatchedArguments(std::string_view receiver, std::span<const Parameter> parameters,
                                   std::vector<py::object>& kept)
    : receiver_(receiver), parameters_(parameters), kept_(kept) {
    if (parameters.size() > values_.size()) throw std::logic_error("MatchedArguments needs room for more parameters");
}

void MatchedArguments::match(PyObject* const* arguments, size_t positional_count, PyObject* keywords) {
    for (size_t index = 0; index < positional_count; ++index) {
        if (index == parameters_.size() || parameters_[index].passing == Passing::keyword)
            throw py::type_error(fmt::format("`{}` takes {} arguments by position, not {}; its keywords are: {}",
                                             receiver_, index, positional_count, names_of(parameters_.subspan(index))));
        values_[index] = arguments[index];
    }
    for (Py_ssize_t index = 0; keywords && index < PyTuple_GET_SIZE(keywords); ++index)
        match_keyword(PyTuple_GET_ITEM(keywords, index), arguments[positional_count + size_t(index)]);
    expect_required();
}

void MatchedArguments::match(const Given& descriptor) {
    if (py::isinstance<py::dict>(descriptor.value)) {
        for (const auto [keyword, value] : py::reinterpret_borrow<py::dict>(descriptor.value)) {
            if (!py::isinstance<py::str>(keyword)) descriptor.part(keyword).refuse_type("keys of str");
            match_keyword(keyword.ptr(), kept_.emplace_back(py::reinterpret_borrow<py::object>(value)).ptr());
        }
    } else {
        if (parameters_.front().passing == Passing::keyword) descriptor.refuse_type("a dict");
        values_.front() = descriptor.value.ptr();
    }
    expect_required();
}

void MatchedArguments::match_keyword(PyObject* keyword, PyObject* value) {
    const std::string_view name = utf8_of(keyword);
    const auto found = std::ranges::find(parameters_, name, &Parameter::name);
    if (found == parameters_.end())
        throw py::type_error(
            fmt::format("`{}` has no `{}`; its keywords are: {}", receiver_, name, names_of(parameters_)));
    if (std::exchange(values_[size_t(found - parameters_.begin())], value))
        throw py::type_error(fmt::format("`{}` was given `{}` twice", receiver_, name));
}

void MatchedArguments::expect_required() const {
    for (size_t index = 0; index < parameters_.size(); ++index)
        if (parameters_[index].passing == Passing::required && !values_[index])
            throw py::type_error(fmt::format("`{}` needs `{}`", receiver_, parameters_[index].name));
}

} // namespace verso::python

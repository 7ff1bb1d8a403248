// Makes Python's functions and methods of lambdas, whose parameters are read as arguments.h says.
#pragma once

#include "device/arguments.h"

#include <tuple>

namespace verso::python {

/// As a call's last parameter, this makes each of the descriptor's fields a keyword of the call.
template <Described T>
struct Keywords : T {};

/// What Python needs of a function for as long as the process lasts.
struct Definition {
    std::vector<Parameter> parameters;
    std::string help;
    PyMethodDef method{};
};

using VectorCall = PyObject* (*)(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords);

/// Puts the call in a class or a module, with a signature for `help` and `inspect`.
void install(py::handle scope, Definition& definition, const char* name, const char* help, VectorCall call);
/// From a catch block. It gives the null that tells Python of the exception.
PyObject* raise_in_python();

/// `Self` is void for a function.
template <class Lambda, class Self, class... Arguments>
class Call {
public:
    static void define(py::handle scope, const char* name, std::initializer_list<const char*> names, const char* help) {
        [[maybe_unused]] const char* const* next_name = names.begin();
        (declare(std::type_identity<std::remove_cvref_t<Arguments>>(), next_name), ...);
        install(scope, definition_, name, help, call);
    }

private:
    template <class T>
    static void declare(std::type_identity<T>, const char* const*& name) {
        definition_.parameters.push_back({*name++, Passing::required});
    }
    template <class T>
    static void declare(std::type_identity<std::optional<T>>, const char* const*& name) {
        definition_.parameters.push_back({*name++, Passing::positional});
    }
    template <class T>
    static void declare(std::type_identity<Keywords<T>>, const char* const*&) {
        for (const Parameter& field : parameters_of<T>) definition_.parameters.push_back(field);
    }

    template <class T>
    static void take(MatchedArguments& given, T& value) {
        given.read_next(value);
    }
    template <class T>
    static void take(MatchedArguments& given, Keywords<T>& descriptor) {
        given.read_fields<T>(descriptor);
    }

    static decltype(auto) invoke([[maybe_unused]] py::handle self, std::remove_cvref_t<Arguments>&... values) {
        if constexpr (std::is_void_v<Self>)
            return Lambda()(values...);
        else
            return Lambda()(self.cast<Self&>(), values...);
    }

    static PyObject* call(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) try {
        std::vector<py::object> kept;
        MatchedArguments given(definition_.method.ml_name, definition_.parameters, kept);
        given.match(arguments, size_t(count), keywords);
        std::tuple<std::remove_cvref_t<Arguments>...> all;
        const auto read_and_invoke = [&](auto&... values) -> py::object {
            (take(given, values), ...);
            using Answer = decltype(invoke(self, values...));
            if constexpr (std::is_void_v<Answer>)
                return invoke(self, values...), py::none();
            else if constexpr (std::is_base_of_v<py::object, Answer>)
                return invoke(self, values...);
            else
                return py::cast(invoke(self, values...));
        };
        return std::apply(read_and_invoke, all).release().ptr();
    } catch (const std::exception&) {
        return raise_in_python();
    }

    static inline Definition definition_;
};

template <class Lambda, class Answer, class... Arguments>
Call<Lambda, void, Arguments...> as_function(Answer (Lambda::*)(Arguments...) const);
template <class Lambda, class Answer, class Self, class... Arguments>
Call<Lambda, Self, Arguments...> as_method(Answer (Lambda::*)(Self&, Arguments...) const);

// `names` are those of the lambda's parameters, but for a method's object and any Keywords. An optional one may be
// left out.

template <class Lambda>
void define_function(py::handle module, const char* name, std::initializer_list<const char*> names, const char* help,
                     Lambda /*call*/) {
    decltype(as_function(&Lambda::operator()))::define(module, name, names, help);
}

template <class Lambda>
void define_method(py::handle type, const char* name, std::initializer_list<const char*> names, const char* help,
                   Lambda /*call*/) {
    decltype(as_method(&Lambda::operator()))::define(type, name, names, help);
}

} // namespace verso::python

// The WGSL text as it grows, and the names of types and values in it.
#pragma once

#include "bundle/shader_code.h"
#include "spirv/module.h"

#include <fmt/core.h>

#include <set>

namespace verso::compiler::wgsl {

using bundle::ScalarType;
using spirv::Id;
using spirv::Instruction;
using spirv::TypeKind;
using Texts = std::vector<std::string>;

/// Ends the translation. `what` is the object of "WGSL lacks".
[[noreturn]] void refuse(std::string_view what);

std::string joined(const Texts& texts, std::string_view separator = ", ");
std::string call(std::string_view function, const Texts& arguments);
std::string numeric_type(ScalarType scalar, uint32_t components = 1);
/// As in ".yz".
std::string swizzle(uint32_t first, uint32_t count);

class Program {
public:
    Program(const spirv::Module& module, const bundle::Reflection& reflection)
        : module(module), reflection(reflection) {}

    const spirv::Module& module;
    const bundle::Reflection& reflection;

    // Types, by their ids.

    std::string type(Id id);
    ScalarType scalar_of(Id id) const;
    /// 1 for a scalar.
    uint32_t components_of(Id id) const;
    /// What follows a composite to reach one of its parts.
    std::string part(Id composite, uint32_t index) const;

    // Values. Each has a name, so that no expression needs parentheses or is evaluated twice.

    void define(Id id, const std::string& expression);
    /// WGSL evaluates literals while compiling, and refuses a division by zero or an overflow even in code that never
    /// runs. So constants are named too.
    void define_constant(Id id);
    std::string value(Id id);
    /// WGSL's operators take their signedness from their operands, and SPIR-V's have their own.
    std::string value_as(Id id, ScalarType scalar);
    /// For the few places where WGSL demands a constant expression.
    std::string literal(Id constant);
    /// An array's length or a workgroup's side, which the back end may rewrite.
    std::string size(Id constant) const;
    /// The value of a constant that no specialization can change.
    const std::vector<uint32_t>* fixed_value(Id id) const;
    std::string fresh_name(std::string_view stem) { return fmt::format("{}{}", stem, ++fresh_names_); }
    /// Names an intermediate result.
    std::string let(const std::string& expression);

    // Text.

    /// At module scope, and once however often it is asked for.
    void declare(const std::string& text);
    /// At the top of the function.
    void declare_variable(const std::string& text) { variables_.push_back(text); }
    /// Returns a mark for `rewrite`. An empty line is left out.
    size_t line(const std::string& text);
    void rewrite(size_t mark, const std::string& text) { lines_[mark].text = text; }
    void open(const std::string& header);
    void close();
    std::string finish(const std::string& signature) const;

    const bundle::NamedBinding& binding_of(Id variable) const;

private:
    struct Line {
        size_t depth;
        std::string text;
    };
    struct Definition {
        size_t line = 0, depth = 0, scope = 0;
        bool hoisted = false;
        std::string unused_constant; ///< Its line, which stays empty until something uses it.
    };

    std::string literal(Id type_id, std::span<const uint32_t> scalars);
    std::string scalar_literal(ScalarType scalar, uint32_t bits);

    Texts declarations_, variables_;
    std::set<std::string> declared_;
    std::set<Id> declared_structs_;
    std::vector<Line> lines_;
    std::vector<size_t> scopes_{0}; ///< The open blocks, each known by the line that it starts at.
    std::map<Id, Definition> definitions_;
    uint32_t fresh_names_ = 0;
};

} // namespace verso::compiler::wgsl

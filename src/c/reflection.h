#pragma once

#include "c/values.h"

#include <memory>

namespace verso::c {

/// A shader's reflection in C's structs, and all that those point to. Moving it moves none of that.
class HeldReflection {
public:
    explicit HeldReflection(const Shader& shader);

    const verso_shader_reflection& get() const { return described_; }

private:
    /// Keeps a list of what `describe` makes of each item, and gives its start.
    template <class Item>
    auto keep(const std::vector<Item>& items);

    verso_shader_variable describe(const ShaderVariable& variable);
    verso_shader_array describe(const ShaderArray& array);
    verso_shader_member describe(const ShaderMember& member);
    verso_shader_struct describe(const ShaderStruct& layout);
    verso_shader_binding describe(const ShaderBinding& binding);
    verso_shader_constant describe(const ShaderConstant& constant);
    verso_shader_reflection describe(const ShaderReflection& reflection);

    std::unique_ptr<const ShaderReflection> source_; ///< Holds the names.
    std::vector<std::shared_ptr<void>> lists_;
    verso_shader_reflection described_;
};

} // namespace verso::c

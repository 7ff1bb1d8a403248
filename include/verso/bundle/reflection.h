// What a shader takes and gives, under the names of its source. `Shader::reflection` returns it.
#pragma once

#include <verso/pixels/format.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace verso {

/// Each is 32 bits wide. Only a specialization constant is `boolean`: a block holds a Boolean as an unsigned integer.
enum class ScalarType : uint8_t { floating, signed_integer, unsigned_integer, boolean };

/// A `combined_sampler` is a texture with its sampler: one variable, or two that share a slot.
enum class BindingKind : uint8_t { uniform_buffer, storage_buffer, combined_sampler, texture, sampler, storage_image };

/// One location of a stage's input or output. A matrix, array or struct has one for each location that it takes.
struct ShaderVariable {
    std::string name{}; ///< As in "model[2]" or "light.color".
    uint32_t location = 0;
    uint32_t components = 4;
    ScalarType type = ScalarType::floating;
};

struct ShaderArray {
    uint32_t length = 0; ///< 0 runs to the end of the buffer. A specialization constant gives its default.
    uint32_t stride = 0;
};

/// A scalar, a vector, a matrix or a struct, or an array of one of those.
struct ShaderMember {
    std::string name{};
    uint32_t offset = 0; ///< In bytes, from the start of its struct.
    ScalarType type = ScalarType::floating;
    uint32_t components = 1, columns = 1; ///< A matrix has `components` rows.
    uint32_t matrix_stride = 0;           ///< From column to column, or from row to row if `row_major`.
    bool row_major = false;
    std::optional<uint32_t> struct_index{}; ///< Its place in `ShaderReflection::structs`, if it is a struct.
    std::vector<ShaderArray> arrays{};      ///< Outermost first.
};

/// The layout of a block, or of a struct inside one.
struct ShaderStruct {
    std::string name{};
    std::vector<ShaderMember> members{};
};

/// What a shader needs at one slot of one set.
struct ShaderBinding {
    std::string name{}; ///< The variable's, or the block's where that has no variable.
    uint32_t set = 0, slot = 0;
    BindingKind kind = BindingKind::uniform_buffer;
    bool written = false;

    uint32_t min_bytes = 0;                 ///< Of a buffer. An array that runs to its end counts as one element.
    std::optional<uint32_t> struct_index{}; ///< Of a buffer's block.

    TextureType texture_type = TextureType::flat;
    ScalarType texel_type = ScalarType::floating;
    bool shadow = false; ///< The texture or sampler is used for depth comparison.
    Format storage_format = Format::none;
    bool multisampled = false;
};

/// A specialization constant.
struct ShaderConstant {
    std::string name{};
    uint32_t id = 0;
    ScalarType type = ScalarType::floating;
    uint32_t bits = 0; ///< Of its default.
};

/// Inputs and bindings that the shader never mentions are left out. Sizes are those that the specialization constants'
/// defaults give. A bundle of version 1 recorded no structs, nor the names and defaults of specialization constants.
struct ShaderReflection {
    std::vector<ShaderVariable> inputs{}, outputs{}; ///< By location, without built-in variables.
    std::vector<ShaderBinding> bindings{};           ///< By set, then slot.
    std::vector<ShaderConstant> specialization{};
    std::vector<ShaderStruct> structs{}; ///< Each comes after those that it holds.

    uint32_t constants_bytes = 0; ///< Of the push-constant block.
    std::optional<uint32_t> constants_struct_index{};

    std::array<uint32_t, 3> workgroup_size{}; ///< Zeros, but for a compute shader.
    uint32_t shared_memory_bytes = 0;
};

} // namespace verso

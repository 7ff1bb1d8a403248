#include "compiler/essl/lower.h"

#include "base/ranges.h"
#include "bundle/limits.h"

#include <algorithm>

namespace verso::compiler {
namespace {

constexpr uint32_t row_bytes = 16;

class ConstantsUnpacker {
public:
    explicit ConstantsUnpacker(Module& module) : module_(module) {
        const Id row = module.declare(spv::OpTypeVector, 0, {module.uint_type(), 4});
        const Id length = module.uint_constant(bundle::constants_capacity / row_bytes);
        const Id rows = module.add_global(spv::OpTypeArray, 0, {row, length});
        const Id block = module.add_global(spv::OpTypeStruct, 0, {rows});
        module.decorate(rows, spv::DecorationArrayStride, {row_bytes});
        module.decorate(block, spv::DecorationBlock);
        module.decorate({block, 0}, spv::DecorationOffset, {0});
        words_ = module.add_variable(spv::StorageClassPushConstant, block);
    }

    /// `member` is the innermost struct member, which holds a matrix's layout.
    Id value_at(uint32_t offset, Id type_id, Subject member) {
        const Instruction& type = module_[type_id];
        if (type.op == spv::OpTypeVector) return vector_at(offset, type, 4);
        const std::vector<Id> part_types = module_.parts(type_id, bundle::constants_capacity);
        if (part_types.empty()) return scalar_at(offset, type_id);

        Words parts;
        for (uint32_t index = 0; index < part_types.size(); ++index) {
            const Id part = part_types[index];
            if (type.op == spv::OpTypeStruct) {
                const Subject inner(type_id, index);
                parts.push_back(value_at(offset + *module_.decoration(inner, spv::DecorationOffset), part, inner));
            } else if (type.op == spv::OpTypeArray) {
                const uint32_t stride = *module_.decoration(type_id, spv::DecorationArrayStride);
                parts.push_back(value_at(offset + index * stride, part, member));
            } else {
                uint32_t column_step = *module_.decoration(member, spv::DecorationMatrixStride), row_step = 4;
                if (module_.decoration(member, spv::DecorationRowMajor)) std::swap(column_step, row_step);
                parts.push_back(vector_at(offset + index * column_step, module_[part], row_step));
            }
        }
        return module_.emit(spv::OpCompositeConstruct, type_id, parts);
    }

private:
    Id scalar_at(uint32_t offset, Id type) {
        const Id uint = module_.uint_type();
        const Id word = module_.load(module_.access(words_, {0, offset / row_bytes, offset % row_bytes / 4}, uint));
        return type == uint ? word : module_.emit(spv::OpBitcast, type, {word});
    }

    Id vector_at(uint32_t offset, const Instruction& type, uint32_t step) {
        Words components;
        for (uint32_t index = 0; index < type[1]; ++index)
            components.push_back(scalar_at(offset + index * step, type[0]));
        return module_.emit(spv::OpCompositeConstruct, type.id, components);
    }

    Module& module_;
    Id words_;
};

/// Gives each member's new index.
Words pad_block(Module& module, Instruction& block, Id filler) {
    constexpr uint32_t widest_gap = 4096;
    Words members, new_index;
    std::vector<std::pair<uint32_t, uint32_t>> filler_offsets;
    uint64_t end = 0;
    for (uint32_t index = 0; index < block.operands.size(); ++index) {
        const Instruction& type = module[block[index]];
        const bool is_scalar = type.op == spv::OpTypeInt || type.op == spv::OpTypeFloat;
        const uint32_t alignment = is_scalar ? 4 : type.op == spv::OpTypeVector && type[1] == 2 ? 8 : row_bytes;
        const uint64_t offset = *module.decoration({block.id, index}, spv::DecorationOffset);
        if (offset >= end + alignment && offset - end <= widest_gap) {
            for (; end < offset; end += 4) {
                filler_offsets.emplace_back(members.size(), end);
                members.push_back(filler);
            }
        }
        new_index.push_back(uint32_t(members.size()));
        members.push_back(type.id);
        end = offset + module.byte_size(type.id, {block.id, index});
        if (type.op == spv::OpTypeStruct) end = round_up(end, row_bytes);
    }
    block.operands = members;
    for (Instruction& note : module.decorations)
        if (note.op == spv::OpMemberDecorate && note[0] == block.id) note.operands[1] = new_index[note[1]];
    for (const auto& [index, offset] : filler_offsets)
        module.decorate({block.id, index}, spv::DecorationOffset, {offset});
    return new_index;
}

constexpr std::string_view packing_functions =
    R"(uint packBytes(uvec4 b) { return b.x | b.y << 8 | b.z << 16 | b.w << 24; }
uint packUnorm4x8(vec4 v) { return packBytes(uvec4(round(clamp(v, 0.0, 1.0) * 255.0))); }
uint packSnorm4x8(vec4 v) { return packBytes(uvec4(ivec4(round(clamp(v, -1.0, 1.0) * 127.0))) & 255u); }
vec4 unpackUnorm4x8(uint p) { return vec4(uvec4(p) >> uvec4(0, 8, 16, 24) & 255u) / 255.0; }
vec4 unpackSnorm4x8(uint p) { return max(vec4(ivec4(uvec4(p) << uvec4(24, 16, 8, 0)) >> 24) / 127.0, -1.0); }
)";

// Written once for each width, with U, I and F for its unsigned, signed and float types.
constexpr std::string_view bit_functions = R"($I bitCount($U v) {
    v -= v >> 1 & 0x55555555u;
    v = (v & 0x33333333u) + (v >> 2 & 0x33333333u);
    return $I((v + (v >> 4) & 0x0f0f0f0fu) * 0x01010101u >> 24);
}
$I bitCount($I v) { return bitCount($U(v)); }
$I findLSB($U v) { $I n = bitCount(~v & v - 1u); return n - 33 * (n >> 5); }
$I findLSB($I v) { return findLSB($U(v)); }
$I findMSB($U v) { v |= v >> 1; v |= v >> 2; v |= v >> 4; v |= v >> 8; return bitCount(v | v >> 16) - 1; }
$I findMSB($I v) { return findMSB($U(v ^ v >> 31)); }
$U bitfieldExtract($U v, int at, int n) { return n == 0 ? $U(0) : v << 32 - at - n >> 32 - n; }
$I bitfieldExtract($I v, int at, int n) { return n == 0 ? $I(0) : v << 32 - at - n >> 32 - n; }
$U bitfieldInsert($U v, $U bits, int at, int n) { return n == 0 ? v : v ^ (v ^ bits << at) & ~0u >> 32 - n << at; }
$I bitfieldInsert($I v, $I bits, int at, int n) { return $I(bitfieldInsert($U(v), $U(bits), at, n)); }
$U bitfieldReverse($U v) {
    v = v >> 1 & 0x55555555u | (v & 0x55555555u) << 1;
    v = v >> 2 & 0x33333333u | (v & 0x33333333u) << 2;
    v = v >> 4 & 0x0f0f0f0fu | (v & 0x0f0f0f0fu) << 4;
    v = v >> 8 & 0x00ff00ffu | (v & 0x00ff00ffu) << 8;
    return v >> 16 | v << 16;
}
$I bitfieldReverse($I v) { return $I(bitfieldReverse($U(v))); }
)";

constexpr std::string_view wide_functions = R"($U uaddCarry($U a, $U b, out $U carry) {
    $U sum = a + b;
    carry = (a & b | (a | b) & ~sum) >> 31;
    return sum;
}
$U usubBorrow($U a, $U b, out $U borrow) {
    $U difference = a - b;
    borrow = (~a & b | (~a | b) & difference) >> 31;
    return difference;
}
void umulExtended($U a, $U b, out $U high, out $U low) {
    $U first = (a >> 16) * (b & 0xffffu) + ((a & 0xffffu) * (b & 0xffffu) >> 16);
    $U second = (a & 0xffffu) * (b >> 16) + (first & 0xffffu);
    high = (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
    low = a * b;
}
void imulExtended($I a, $I b, out $I high, out $I low) {
    $U upper, lower;
    umulExtended($U(a), $U(b), upper, lower);
    high = $I(upper) - (a >> 31 & b) - (b >> 31 & a);
    low = $I(lower);
}
)";

constexpr std::string_view exponent_functions = R"($F ldexp($F x, $I e) {
    e = clamp(e, -252, 254);
    return x * intBitsToFloat((e >> 1) + 127 << 23) * intBitsToFloat(e - (e >> 1) + 127 << 23);
}
$F frexp($F x, out $I e) {
    $I bits = floatBitsToInt(x), normal = min(bits >> 23 & 255, 1);
    e = ((bits >> 23 & 255) - 126) * normal;
    return intBitsToFloat(bits & ~0x7fffffff | (bits & 0x7fffff | 0x3f000000) * normal);
}
)";

std::string for_each_width(std::string_view pattern) {
    std::string text;
    for (const char width : {'1', '2', '3', '4'}) {
        for (size_t at = 0; at < pattern.size(); ++at) {
            if (pattern[at] != '$') {
                text += pattern[at];
                continue;
            }
            const char kind = pattern[++at];
            if (width == '1')
                text += kind == 'U' ? "uint" : kind == 'I' ? "int" : "float";
            else
                text.append(kind == 'U' ? "uvec" : kind == 'I' ? "ivec" : "vec").push_back(width);
        }
    }
    return text;
}

} // namespace

void unpack_constants_from_words(Module& module) {
    const auto block = std::ranges::find_if(module.globals, [](const Instruction& global) {
        return global.op == spv::OpVariable && global[0] == spv::StorageClassPushConstant;
    });
    if (block == module.globals.end()) return;
    const Id variable = block->id, type = module.pointee(variable);
    module.move_variable(variable, spv::StorageClassPrivate);
    module.undecorate({type}, [](spv::Decoration decoration) { return decoration == spv::DecorationBlock; });

    ConstantsUnpacker unpacker(module);
    module.wrap_entry_point([&] { module.store(variable, unpacker.value_at(0, type, type)); }, [] {});
}

void split_constant_logic(Module& module) {
    for (auto at = module.globals.begin(); at != module.globals.end(); ++at) {
        if (at->op != spv::OpSpecConstantOp || (*at)[0] < spv::OpLogicalEqual || (*at)[0] > spv::OpSLessThanEqual)
            continue;
        const Instruction& type = module[at->type];
        if (type.op != spv::OpTypeVector) continue;
        const auto add = [&](Id scalar_type, const Words& operands) {
            const Id id = module.add_global(spv::OpSpecConstantOp, scalar_type, operands);
            module.globals.splice(at, module.globals, std::prev(module.globals.end()));
            return id;
        };
        Words components;
        for (uint32_t i = 0; i < type[1]; ++i) {
            Words operands = at->operands;
            for (Id& operand : std::span(operands).subspan(1))
                if (const Instruction& whole = module[module[operand].type]; whole.op == spv::OpTypeVector)
                    operand = add(whole[0], {spv::OpCompositeExtract, operand, i});
            components.push_back(add(type[0], operands));
        }
        at->op = spv::OpSpecConstantComposite;
        at->operands = components;
    }
}

void pad_blocks(Module& module) {
    const Id filler = module.uint_type();
    module.globals.splice(module.globals.begin(), module.globals,
                          std::ranges::find(module.globals, filler, &Instruction::id)); // Before the blocks.
    std::unordered_map<Id, Words> new_indices;
    for (Instruction& type : module.globals)
        if (type.op == spv::OpTypeStruct && module.decoration(type.id, spv::DecorationBlock))
            new_indices[type.id] = pad_block(module, type, filler);

    for (Instruction& user : module.code) {
        const bool is_chain = user.op == spv::OpAccessChain || user.op == spv::OpInBoundsAccessChain;
        const bool is_literal = user.op == spv::OpArrayLength || user.op == spv::OpCompositeExtract;
        if ((!is_chain && !is_literal) || user.operands.size() < 2) continue;
        const auto found =
            new_indices.find(user.op == spv::OpCompositeExtract ? module[user[0]].type : module.pointee(user[0]));
        if (found == new_indices.end()) continue;
        user.operands[1] = is_chain ? module.uint_constant(found->second[module[user[1]][0]]) : found->second[user[1]];
    }
}

std::string missing_functions(std::string_view text) {
    std::string functions;
    const auto supply = [&](std::initializer_list<std::string> names, const std::string& definitions) {
        if (std::ranges::none_of(names, [&](const std::string& name) { return text.find(name + '(') != text.npos; }))
            return;
        // Renamed, since NVIDIA knows some of them in 3.00, and forbids defining those.
        for (const std::string& name : names) functions.append("#define " + name).append(" own_" + name + '\n');
        functions += definitions;
    };
    supply({"bitCount", "findLSB", "findMSB", "bitfieldExtract", "bitfieldInsert", "bitfieldReverse"},
           for_each_width(bit_functions));
    supply({"ldexp", "frexp"}, for_each_width(exponent_functions));
    if (!functions.empty()) functions = "#if __VERSION__ < 310\n" + functions + "#endif\n";
    // In 3.10 too, where they are mediump.
    supply({"packUnorm4x8", "packSnorm4x8", "unpackUnorm4x8", "unpackSnorm4x8"}, std::string(packing_functions));
    // In 3.10 too, where Mesa 22 folds the wide product of constant vectors wrongly.
    supply({"uaddCarry", "usubBorrow", "umulExtended", "imulExtended"}, for_each_width(wide_functions));
    return functions;
}

} // namespace verso::compiler

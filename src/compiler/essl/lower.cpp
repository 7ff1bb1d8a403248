#include "compiler/essl/lower.h"

#include <algorithm>
#include <set>

namespace verso::compiler {
namespace {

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
void imulExtended($U a, $U b, out $U high, out $U low) {
    $I upper, lower;
    imulExtended($I(a), $I(b), upper, lower);
    high = $U(upper);
    low = $U(lower);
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

void drop_control_hints(Module& module) {
    for (Instruction& instruction : module.code) {
        if (instruction.op == spv::OpLoopMerge) instruction.operands[2] = spv::LoopControlMaskNone;
        if (instruction.op == spv::OpSelectionMerge) instruction.operands[1] = spv::SelectionControlMaskNone;
    }
}

void drop_depth_marks(Module& module) {
    std::set<Id> held;
    for (const Instruction& global : module.globals)
        if (global.op == spv::OpVariable) held.insert(module.pointee(global.id));
    for (Instruction& type : module.globals)
        if (type.op == spv::OpTypeImage && type[2] == 1 && held.contains(type.id)) type.operands[2] = 0;
}

void zero_undefined_values(Module& module) {
    for (Instruction& global : module.globals)
        if (global.op == spv::OpUndef) global.op = spv::OpConstantNull;
}

void spell_out_shadow_gradients(Module& module) {
    for (auto at = module.code.begin(); at != module.code.end(); ++at) {
        if (at->op != spv::OpImageSampleDrefImplicitLod || at->operands.size() != 5 ||
            (*at)[3] != spv::ImageOperandsConstOffsetMask)
            continue;
        const Id sampled = (*at)[0], coordinates = (*at)[1], reference = (*at)[2], offset = (*at)[4];
        const Instruction& image = module[module[module[sampled].type][0]];
        if (const bool is_array = image[3]; !is_array) continue;
        const Id pair = module.declare(spv::OpTypeVector, 0, {at->type, 2});
        const Id position = module.emit_before(at, spv::OpVectorShuffle, pair, {coordinates, coordinates, 0, 1});
        const Id across = module.emit_before(at, spv::OpDPdx, pair, {position});
        const Id down = module.emit_before(at, spv::OpDPdy, pair, {position});
        const uint32_t mask = spv::ImageOperandsGradMask | spv::ImageOperandsConstOffsetMask;
        at->op = spv::OpImageSampleDrefExplicitLod;
        at->operands = {sampled, coordinates, reference, mask, across, down, offset};
    }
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

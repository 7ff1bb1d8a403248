#include "differential/shaders/grammar.h"

namespace verso::test {
namespace {

constexpr std::string_view vectors = "234", one = "1";

// clang-format off
constexpr Rule float_leaves[]{
    {"fa.$R"}, {"fb.$R"}, {"fa.$R"}, {"$F(#8.25)"}, {"$F(-#8.5)"}, {"pushed.f.$R"}, {"block.f[#4].$R"}, {"record.f.$R"},
    {"$F(special_f)"}, {"$F(k#3)"}, {"$F(block.lone[#3])"}, {"block.items[#2].f.$R"},
};
constexpr Rule int_leaves[]{
    {"ia.$R"}, {"ib.$R"}, {"ia.$R"}, {"$I(#9)"}, {"$I(-#9)"}, {"pushed.i.$R"}, {"block.i.$R"}, {"$I(k#3)"}, {"$I(k#2)"},
    {"$I(n#2)"}, {"$I(n#2)"}, {"$I(list[#6])"}, {"$I(record.i[#3])"}, {"$I(special_i)"}, {"$I(derived_i)"},
};
constexpr Rule uint_leaves[]{{"ua.$R"}, {"ub.$R"}, {"$U(#9u)"}, {"$U(0x#9f#9c#9e#9#9u)"}, {"$U(id)"}, {"$U(pushed.i.$R)"}};
constexpr Rule bool_leaves[]{
    {"ba.$R"}, {"$B(special_b)"}, {"$B(n#2 > #3)"}, {"$B(k#3 == #3)"}, {"$B(pushed.i[#4] > 0)"}, {"$B(record.b)"},
    {"$B((id >> #7 & 1u) == 0u)"}, {"$B((id >> #7 & 1u) == 0u)"}, {"$B(id % 7u == #7u)"}, {"$B(id > #9u * 13u)"},
};
constexpr Rule matrix_leaves[]{{"$M(ma)", vectors}, {"$M(block.by_column)", vectors}, {"$M(block.by_row)", vectors},
                               {"$M(block.small)", vectors}, {"$M(block.wide)", vectors}, {"$M(#4.5)", vectors}};

// Packing has `id` in it because lavapipe 22.3 gets it wrong for constants.
constexpr Rule float_rules[]{
    {"($f + $f)"}, {"($f - $f)"}, {"(-$f)"}, {"tame($f * $f)"}, {"tame($f * $f1 + $f)"}, {"tame($f - $f * $f)"},
    {"tame($f / 4.0)"}, {"tame(fma($f, $f, $f))"}, {"abs($f)"}, {"sign($f)"}, {"floor($f)"}, {"ceil($f)"}, {"trunc($f)"},
    {"roundEven($f)"}, {"round($f + 0.125)"}, {"fract($f)"}, {"mod($f, 2.0)"}, {"min($f, $f)"}, {"max($f, $f1)"},
    {"clamp($f, -#4.5, #4.0)"}, {"step($f, $f)"}, {"tame(mix($f, $f, 0.25))"}, {"mix($f, $f, $b)"}, {"($b1 ? $f : $f)"},
    {"tame(ldexp($f, $i & 3))"}, {"$F($i >> 28)"}, {"$F($u & 7u)"}, {"$F($b)"}, {"$F($f1)"}, {"$f4.$R"},
    {"$f4[$i1 & 3]", one}, {"tame(dot($f2, $f2))", one}, {"tame(dot($f4, $f4))", one}, {"vec2($f1, $f1)", "2"},
    {"vec4($f1, $f2, $f1)", "4"}, {"tame(cross($f, $f))", "3"}, {"faceforward($f, $f, $f)"},
    {"tame(reflect(tame($f), tame($f)))"}, {"tame($m * $f)", vectors}, {"tame($f * $m)", vectors},
    {"tame(mat2x3($m4) * $f2)", "3"}, {"tame($f2 * transpose(mat2x4($m4)))", "4"}, {"$m[$i1 & 1]", vectors},
    {"tame(determinant($m2))", one}, {"tame(determinant($m3) / 16.0)", one}, {"uintBitsToFloat(floatBitsToUint($f))"},
    {"tame(unpackHalf2x16(packHalf2x16($f + float(id & 1u))))", "2"}, {"block.f[$i1 & 3].$R"}, {"$F(block.lone[$u1 % 3u])"},
    {"block.by_row[$i1 & 3].$R"}, {"block.by_column[$i1 & 3][$i1 & 3]", one}, {"block.items[$i1 & 1].f.$R"},
    {"weights[$u1 % 5u]", one}, {"path[$u1 % 3u].$R"}, {"ma[$i1 & 3][$i1 & 3]", one},
    {"source.quads[id + #4u].$R", "1234", in_compute}, {"source.triples[id]", "3", in_compute},
    {"source.quads[$u1 & 255u].$R", "1234", in_compute}, {"source.quads[id].y", one, in_compute},
    {"own.quads[id].$R", "1234", in_compute},
};

constexpr Rule int_rules[]{
    {"($i + $i)"}, {"($i - $i)"}, {"($i * $i)"}, {"(-$i)"}, {"(~$i)"}, {"($i & $i)"}, {"($i | $i)"}, {"($i ^ $i)"},
    {"($i << ($i & 31))"}, {"($i >> ($i1 & 31))"}, {"(($i >> 1) / (($i & 63) + 1))"}, {"(($i >> 1) / 1#9)"},
    {"(($i & 0xffffff) % (($i & 63) + 1))"}, {"(($i & 0xffff) % 8)"}, {"abs($i >> 1)"}, {"sign($i)"}, {"min($i, $i)"},
    {"max($i, $i1)"}, {"clamp($i, -#9, #9)"}, {"($b1 ? $i : $i)"}, {"mix($i, $i, $b)"}, {"$I($f)"}, {"$I($u)"}, {"$I($b)"},
    {"$i4.$R"}, {"$i4[$i1 & 3]", one}, {"ivec3($i2, $i1)", "3"}, {"bitCount($u)"}, {"findLSB($i)"}, {"findMSB($i)"},
    {"findMSB($u)"}, {"bitfieldReverse($i)"}, {"bitfieldExtract($i, $i1 & 15, $i1 & 15)"},
    {"bitfieldInsert($i, $i, $i1 & 15, $i1 & 15)"}, {"floatBitsToInt(abs($f))"}, {"list[$u1 % 6u]", one},
    {"list[k#3 % 6]", one}, {"record.i[$u1 % 3u]", one}, {"block.items[$i1 & 1].i[$i1 & 1]", one},
    {"textureSize(flat_map, $i1 & 3)", "2"}, {"textureSize(array_map, n#2 & 1)", "3"}, {"textureSize(volume_map, 0)", "3"},
    {"textureSize(cube_map, 1)", "2"}, {"bytes(texelFetch(flat_map, $i2 & 3, $i1 & 1)).$R"},
    {"bytes(texelFetch(array_map, $i3 & 3, 0)).$R"}, {"bytes(texelFetch(volume_map, $i3 & 3, 1)).$R"},
    {"bytes(texelFetchOffset(flat_map, $i2 & 3, 0, ivec2(#4, #4))).$R"},
    {"bytes(textureGather(flat_map, vec2($i2 & 15) / 8.0, #4)).$R"},
    {"source.words.length()", one, in_compute},
};

constexpr Rule uint_rules[]{
    {"($u + $u)"}, {"($u - $u)"}, {"($u * $u)"}, {"(~$u)"}, {"($u & $u)"}, {"($u | $u)"}, {"($u ^ $u)"},
    {"($u << ($u1 & 31u))"}, {"($u >> ($u & 31u))"}, {"($u / ($u | 1u))"}, {"($u % ($u >> 2#9 | 1u))"}, {"($u / 1#9u)"},
    {"($u % 1#9u)"}, {"min($u, $u)"}, {"max($u, $u)"}, {"clamp($u, #9u, 0x#9#9ffffffu | 15u)"}, {"($b1 ? $u : $u)"},
    {"$U($i)"}, {"$U(abs($f))"}, {"$U($F($u & 0xffffff00u))"}, {"$u4.$R"}, {"bitfieldReverse($u)"},
    {"bitfieldExtract($u, #9, 2#4)"}, {"bitfieldInsert($u, $u, $i1 & 15, 1#7)"}, {"packHalf2x16(abs($f2) + float(id & 1u))", one},
    {"packUnorm4x8(unpackUnorm4x8($u))", one}, {"packSnorm4x8(unpackSnorm4x8($u + id | 0x01010101u))", one},
    {"packUnorm2x16(unpackUnorm2x16($u))", one}, {"packSnorm2x16(unpackSnorm2x16($u + id | 0x00010001u))", one},
    {"packUnorm4x8(floor($f4))", one}, {"texelFetch(integer_map, $i2 & 7, 0).$R"},
    {"source.words[id + (uint(n#2) & 7u)]", one, in_compute}, {"source.words[$u & 255u]", one, in_compute},
    {"source.words[clamp(int(id) - #9, 0, 99)]", one, in_compute}, {"source.words[id * 2u]", one, in_compute},
    {"source.pairs[id]", "2", in_compute}, {"own.words[id]", one, in_compute},
    {"gl_LocalInvocationID", "3", in_compute}, {"gl_GlobalInvocationID", "3", in_compute},
    {"(gl_WorkGroupID + gl_NumWorkGroups * gl_WorkGroupSize)", "3", in_compute},
};

constexpr Rule bool_rules[]{
    {"($f < $f)", one}, {"($f >= $f)", one}, {"($i > $i)", one}, {"($i <= $i)", one}, {"($u < $u)", one},
    {"($u >= $u)", one}, {"($f2 == $f2)", one}, {"($i3 != $i3)", one}, {"(($i & 3) == #4)", one}, {"($b && $b)", one},
    {"($b || $b)", one}, {"($b ^^ $b)", one}, {"($b == $b)", one}, {"(!$b)", one}, {"any($b3)", one}, {"all($b2)", one},
    {"lessThan($f, $f)", vectors}, {"lessThanEqual($u, $u)", vectors}, {"greaterThan($f, $f)", vectors},
    {"greaterThanEqual($i, $i)", vectors}, {"equal($b, $b)", vectors}, {"notEqual($f, $f)", vectors},
    {"not($b)", vectors}, {"$B($i & 1)"}, {"$B($f)"}, {"$b4.$R"}, {"isnan($f)"}, {"isinf($f)"},
};

constexpr Rule matrix_rules[]{
    {"tame($m * $m)", vectors}, {"tame($m + $m)", vectors}, {"tame($m * $f1)", vectors}, {"transpose($m)", vectors},
    {"tame(matrixCompMult($m, $m))", vectors}, {"tame(outerProduct($f, $f))", vectors}, {"$M($m3)", vectors},
    {"($b1 ? $m : $m)", vectors}, {"(-$m)", vectors},
};

constexpr Rule statement_leaves[]{{""}};

constexpr Rule statement_rules[]{
    {"fa.$W = tame($f);"}, {"fb.$W = tame($f);"}, {"ia.$W += $i;"}, {"ib.$W = $i;"}, {"ua.$W ^= $u;"}, {"ub.$W = $u;"},
    {"ba.$W = $b;"}, {"ma = tame($m4);"}, {"keep(ivec4($i4));"}, {"keep(ivec4($f4 * 4.0));"}, {"keep(ivec4($u4));"},
    {"n#2 = (n#2 + #4) & 7;"}, {"n#2 = k#3 & 3;"}, {"n#2 = pushed.i[#4] & 3;"}, {"list[$u1 % 6u] = $i1;"},
    {"list[k#3 % 6] += $i1;"}, {"record.i[#3] = $i1;"}, {"record = Record(tame($f4), int[](n0, $i1, 2), $b1);"},
    {"path[$u1 % 3u].$W = tame($f);"}, {"fb[$i1 & 3] = tame($f1);"}, {"ma[$i1 & 3] = tame($f4);"},
    {"{ ivec4 swap = ia; ia = ib; ib = swap; }"}, {"{ $U carry; ua.$W += uaddCarry($u, $u, carry); ub.$W ^= carry; }"},
    {"{ $U borrow; ua.$W += usubBorrow($u, $u, borrow); ub.$W ^= borrow; }"},
    {"{ $U high, low; umulExtended($u, $u, high, low); ua.$W ^= high + low; }"},
    {"{ $I high, low; imulExtended($i, $i, high, low); ia.$W ^= high + low; }"},
    {"{ $F whole; fa.$W = modf($f, whole); fb.$W = tame(whole); }"},
    {"{ $I exponent; ia.$W += $I(frexp($f, exponent) * 256.0); ib.$W ^= exponent; }"},

    {"if ($b1) {\n$s}"}, {"if ($b1) {\n$s}"}, {"if ($b1) {\n$s} else {\n$s}"}, {"if ($b1) {\n$s} else {\n$s}"},
    {"for ($K = 0; $K < #4 + 1; ++$K) {\n$l}"}, {"for ($K = 0; $K < (pushed.i[#4] & 3); ++$K) {\n$l}"},
    {"for ($K = $i1 & 3; $K < 4; ++$K) {\n$l}"}, {"$K = 0; while (++$K < 4 && $b1) {\n$l}"},
    {"$K = 0; do {\n$l} while (++$K < 3 && $b1);"}, {"$K = 0; while (true) { if (++$K > #4) break;\n$l}"},
    {"switch ($i1 & 3) {\ncase 0: {\n$s} break;\ncase 2: {\n$s}\ncase 1: {\n$s} break;\n}"},
    {"switch ($i1 & 7) {\ncase 1: case 4: {\n$s}\ndefault: {\n$s} if ($b1) break;\ncase 2: {\n$s}\n}"},
    {"switch (n#2) {\ncase 0: {\n$s} break;\ndefault: {\n$s}\n}"},
    {"if ($b1) break;", one, in_loop}, {"if ($b1) continue;", one, in_loop}, {"if ($b1) {\n$sbreak; }", one, in_loop},
    {"if ($b1) {\n$scontinue; }", one, in_loop}, {"if ($b1) { if ($b1) break; else continue; }", one, in_loop},
    {"if ($b1) return $i1;", one, in_helper}, {"if ($b1) {\n$sreturn n#2; }", one, in_helper},
    {"{ int result = helper(); ia[#4] ^= result; }", one, in_main},
    {"if ($b1 && $b1) { finish(); return; }", one, in_main | may_stop},
    {"if ($b1 && id % 5u == #5u) discard;", one, in_fragment | may_stop},
    {"own.words[id] += $u1;", one, in_compute}, {"own.quads[id].$W = tame($f);", "1234", in_compute},
    {"atomicAdd(own.totals[$u1 & 1u], $u1);", one, in_compute}, {"atomicMax(own.totals[2], $u1);", one, in_compute},
    {"atomicXor(own.totals[3], $u1);", one, in_compute}, {"ub.x ^= atomicExchange(own.words[id], $u1);", one, in_compute},
    {"ub.y ^= atomicCompSwap(own.words[id], $u1 & 1u, $u1);", one, in_compute},

    {"note(sin($f4 / 4.0) + cos($f4 / 4.0), 2e-3);"}, {"note(tan(tame($f4) / 8.0), 4e-3);"},
    {"note(asin(tame($f4) / 8.5) + acos(tame($f4) / 8.5), 2e-3);"}, {"note(atan($f4) + atan($f4 + 0.125, $f4 + 0.125), 2e-3);"},
    {"note(sinh(tame($f4) / 4.0) + cosh(tame($f4) / 4.0) + tanh(tame($f4)), 1e-4);"},
    {"note(asinh(tame($f4)) + acosh(abs($f4) + 1.5) + atanh(tame($f4) / 9.0), 2e-4);"},
    {"note(exp(tame($f4) / 4.0) + exp2(tame($f4) / 4.0), 1e-4);"}, {"note(log(abs($f4) + 0.25) + log2(abs($f4) + 0.25), 1e-4);"},
    {"note(pow(abs(tame($f4)) / 4.0 + 0.25, tame($f4) / 4.0), 1e-4);"}, {"note(pow(abs(tame($f4)) / 8.0 + 0.25, vec4(#6.0)), 1e-4);"},
    {"note(sqrt(abs($f4)) + inversesqrt(abs($f4) + 0.25) + $f4 / (abs($f4) + 1.0), 1e-4);"},
    {"note(vec4(length($f), distance($f, $f), radians($f1), degrees($f1) / 64.0), 1e-4);"},
    {"note(normalize($f4 + 0.125) + smoothstep(-#4.5, #4.0, $f4) + mod($f4 + 0.125, 1.5), 1e-4);"},
    {"note(refract(normalize($f4 + 0.125), normalize($f4 + 0.125), 0.#9), 1e-4);"},
    {"note(mat4(inverse($m + $M(40.0))) * $f4 * 8.0, 1e-4);", vectors},
    {"note(textureLod(flat_map, $f2 / 4.5, $f1 / 2.0), filtering);"}, {"note(textureLod(array_map, vec3($f2 / 4.5, $i1 & 3), #3.0), filtering);"},
    {"note(textureLod(volume_map, $f3 / 4.5, $f1), filtering);"}, {"note(textureLod(cube_map, vec3($f2 / 128.0, 1.0), #2.0), filtering);"},
    {"note(textureLodOffset(flat_map, $f2 / 4.5, #3.0, ivec2(#8, -#8)), filtering);"},
    {"note(textureProjLod(flat_map, vec3($f2, #4.0 + 2.0), 0.0), filtering);"},
    {"note(textureGrad(flat_map, $f2 / 4.5, vec2(0.25, 0.0), vec2(0.0, 0.25)), filtering);"},
    {"note(vec4(textureLod(shadow_map, vec3($f2, $f1 + 0.125), 0.0)), filtering);"},
};

// Texture coordinates have gradients that are powers of two, where devices agree on the level.
constexpr Rule together_rules[]{
    {"$s"}, {"$s"}, {"$s"},
    {"for (int $T = 0; $T < (pushed.i[#4] & 1) + #3; ++$T) {\n$tif ($T == (block.i[#4] & 3)) break;\n$t}"},
    {"if (pushed.i[#4] > 0) {\n$t} else {\n$t}"}, {"if (special_b) {\n$t}"},
    {"fb.xyz = tame(vec3(dFdx(dot(pixel, pushed.f.xy)), dFdy(dot(pixel, pushed.f.zw)), fwidth(pixel.y * #4.0 - pixel.x)));", one, in_fragment},
    {"note(texture(flat_map, pixel / float(4 << #3)), filtering);", one, in_fragment},
    {"note(texture(flat_map, pixel / 8.0, #3.0) + texture(array_map, vec3(pixel / 8.0, $i1 & 3)), 2.0 * filtering);", one, in_fragment},
    {"note(textureProj(flat_map, vec3(pixel, 8.0)) + textureOffset(flat_map, pixel / 4.0, ivec2(#4, -#4)), 2.0 * filtering);", one, in_fragment},
    {"note(texture(volume_map, vec3(pixel / 8.0, block.f[#4].x)), filtering);", one, in_fragment},
    {"note(vec4(texture(shadow_map, vec3(pixel / 16.0, $f1 + 0.125))), filtering);", one, in_fragment},
    {"words[local] = $u1; barrier(); ua[#4] += words[$u1 % invocations]; barrier();", one, in_compute},
    {"quads[local] = tame($f4); barrier(); if (local >= #9u + 9u) fb = quads[local - #9u]; barrier();", one, in_compute},
    {"records[local % 2u][local / 2u] = record; barrier(); record.i = records[$u1 & 1u][$u1 % 8u].i; fa[#4] = records[1][#8].f[$i1 & 3]; "
     "record.b = records[n#2 & 1][#8].b; fb = records[0][n#2].f; barrier();", one, in_compute},
    {"words[local] = 0u; barrier(); atomicAdd(words[$u1 & 7u], $u1); barrier(); ub[#4] = words[local & 7u]; barrier();", one, in_compute},
    {"words[local] = $u1; for (uint gap = 1u; gap < invocations; gap *= 2u) { barrier(); uint term = local >= gap ? "
     "words[local - gap] : 0u; barrier(); words[local] += term; } ua[#4] ^= words[local];", one, in_compute},
};
// clang-format on

} // namespace

std::span<const Rule> leaves_for(char symbol) {
    switch (symbol) {
    case 'f': return float_leaves;
    case 'i': return int_leaves;
    case 'u': return uint_leaves;
    case 'b': return bool_leaves;
    case 'm': return matrix_leaves;
    default: return statement_leaves;
    }
}

std::span<const Rule> rules_for(char symbol) {
    switch (symbol) {
    case 'f': return float_rules;
    case 'i': return int_rules;
    case 'u': return uint_rules;
    case 'b': return bool_rules;
    case 'm': return matrix_rules;
    case 't': return together_rules;
    default: return statement_rules;
    }
}

} // namespace verso::test

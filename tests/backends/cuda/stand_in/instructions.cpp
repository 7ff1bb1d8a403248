// What each instruction does, after NVIDIA's "Parallel Thread Execution ISA". Only those that we use are here, and none
// that approximates or flushes.
#include "warp.h"

#include <verso/pixels/convert.h>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <unordered_map>

namespace stand_in {
namespace {

using Run = decltype(Instruction::run);
using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;

template <class T>
constexpr u32 bits_in = 8 * sizeof(T);

/// The first operand becomes `Function` of the others, whose types are `Arguments`.
template <auto Function, class... Arguments>
[[gnu::flatten]] void compute(Warp& warp, const Instruction& instruction) {
    [&]<size_t... Index>(std::index_sequence<Index...>) {
        Lanes<decltype(Function(Arguments()...))> results;
        for (u32 lane = 0; lane < warp_size; ++lane)
            results[lane] = Function(warp.get<Arguments>(instruction.operands[Index + 1], lane)...);
        warp.set(instruction.operands[0], results);
    }(std::index_sequence_for<Arguments...>());
}

/// A card's arithmetic makes one NaN, which is not the host's.
float as_card(float value) {
    return value == value ? value : std::bit_cast<float>(0x7fff'ffff);
} // NOLINT(misc-redundant-expression)
double as_card(double value) { return value; }

/// NaN loses, and -0 is below +0.
template <class T>
T lesser(T a, T b) {
    return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

template <class T>
int32_t saturated(T whole) {
    return std::isnan(whole) ? 0 : whole >= T(0x1p31) ? INT32_MAX : int32_t(std::max(whole, T(-0x1p31)));
}

u32 permuted(u32 low, u32 high, u32 pattern) {
    u32 result = 0;
    for (u32 byte = 0; byte < 4; ++byte, pattern >>= 4) {
        const auto chosen = u8((u64(high) << 32 | low) >> 8 * (pattern & 7));
        result |= u32((pattern & 8) == 0 ? chosen : u8(int8_t(chosen) >> 7)) << 8 * byte;
    }
    return result;
}

// Memory.

template <class T>
void load(Warp& warp, const Instruction& access) {
    const u32 count = access.operand_count - 1;
    warp.for_each_lane([&](u32 lane) {
        const auto* from =
            reinterpret_cast<const T*>(warp.locate(access, access.last_operand(), lane, count * sizeof(T)));
        for (u32 k = 0; k < count; ++k) warp.set(access.operands[k], lane, from[k]);
    });
}

template <class T>
void store(Warp& warp, const Instruction& access) {
    const u32 count = access.operand_count - 1;
    warp.for_each_lane([&](u32 lane) {
        auto* to = reinterpret_cast<T*>(warp.locate(access, access.operands[0], lane, count * sizeof(T)));
        for (u32 k = 0; k < count; ++k) to[k] = warp.get<T>(access.operands[k + 1], lane);
    });
}

/// `Function` takes what is stored, and up to two operands.
template <class T, auto Function, bool Returns>
void atomic(Warp& warp, const Instruction& access) {
    warp.for_each_lane([&](u32 lane) {
        T& stored = *reinterpret_cast<T*>(warp.locate(access, access.operands[Returns], lane, sizeof(T)));
        const T old = std::exchange(stored, Function(stored, warp.get<T>(access.operands[Returns + 1], lane),
                                                     warp.get<T>(access.last_operand(), lane)));
        if (Returns) warp.set(access.operands[0], lane, old);
    });
}

// Between threads.

/// `function(lane, members)` gives each thread's result.
template <class Function>
void among_members(Warp& warp, const Instruction& instruction, const Function& function) {
    Lanes<u32> results{};
    warp.for_each_lane([&](u32 lane) {
        const u32 members = warp.get<u32>(instruction.last_operand(), lane) & warp.enabled();
        if ((members >> lane & 1) == 0) throw std::runtime_error("a thread is not among its own members");
        results[lane] = function(lane, members);
    });
    warp.set(instruction.operands[0], results);
}

void shuffle(Warp& warp, const Instruction& instruction) {
    among_members(warp, instruction, [&](u32 lane, u32 members) {
        const u32 segment = warp.get<u32>(instruction.operands[3], lane) >> 8 & 31;
        const u32 source = (lane & segment) | (warp.get<u32>(instruction.operands[2], lane) & 31 & ~segment);
        if ((members >> source & 1) == 0) throw std::runtime_error("a shuffle reads from a thread that is not there");
        return warp.get<u32>(instruction.operands[1], source);
    });
}

template <bool Ballot>
void vote(Warp& warp, const Instruction& instruction) {
    const u32 ayes = warp.lanes_where(instruction.operands[1]);
    among_members(warp, instruction, [&](u32, u32 members) { return Ballot ? ayes & members : (ayes & members) != 0; });
}

void match(Warp& warp, const Instruction& instruction) {
    among_members(warp, instruction, [&](u32 lane, u32 members) {
        u32 same = 0;
        for (u32 other = 0; other < warp_size; ++other)
            same |= u32(warp.get<u32>(instruction.operands[1], other) == warp.get<u32>(instruction.operands[1], lane))
                    << other;
        return same & members;
    });
}

/// Between one register and two of half its width.
template <class Whole, class Half, bool Packs>
void repack(Warp& warp, const Instruction& move) {
    warp.for_each_lane([&](u32 lane) {
        if (Packs)
            return warp.set(move.operands[0], lane,
                            Whole(warp.get<Half>(move.operands[2], lane)) << bits_in<Half> |
                                warp.get<Half>(move.operands[1], lane));
        const auto whole = warp.get<Whole>(move.operands[2], lane);
        warp.set(move.operands[0], lane, Half(whole));
        warp.set(move.operands[1], lane, Half(whole >> bits_in<Half>));
    });
}

void read_clock(Warp& warp, const Instruction& instruction) {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    warp.for_each_lane([&](u32 lane) { warp.set(instruction.operands[0], lane, now.count()); });
}

void do_nothing(Warp&, const Instruction&) {}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OF_1(A, ...) compute<[](A a) { return __VA_ARGS__; }, A>
#define OF_2(A, B, ...) compute<[](A a, B b) { return __VA_ARGS__; }, A, B>
#define OF_3(A, B, C, ...) compute<[](A a, B b, C c) { return __VA_ARGS__; }, A, B, C>
#define ATOMIC(T, Returns, ...)                                                                                        \
    atomic<T, []([[maybe_unused]] T a, T b, [[maybe_unused]] T c) { return T(__VA_ARGS__); }, Returns>
// NOLINTEND(bugprone-macro-parentheses)

/// By the name of an instruction, without the parts that say where it reaches or how many words it moves.
class Table : public std::unordered_map<std::string, Run> {
public:
    Table() {
        add_integers<u16>(), add_integers<u32>(), add_integers<u64>();
        add_floats<float>(), add_floats<double>();
        add_conversions<u8>(), add_conversions<u16>(), add_conversions<u32>(), add_conversions<u64>();
        add_others();
    }

private:
    template <class T>
    void add(std::string_view name, std::string_view kinds, Run run) {
        for (const char kind : kinds) emplace(fmt::format("{}.{}{}", name, kind, bits_in<T>), run);
    }

    template <class T>
    void add_comparisons(std::string_view kind) {
        add<T>("setp.lt", kind, OF_2(T, T, u32(a < b)));
        add<T>("setp.le", kind, OF_2(T, T, u32(a <= b)));
        add<T>("setp.gt", kind, OF_2(T, T, u32(a > b)));
        add<T>("setp.ge", kind, OF_2(T, T, u32(a >= b)));
    }

    template <class U>
    void add_integers() {
        using S = std::make_signed_t<U>;
        add<U>("mov", "busf", OF_1(U, a));
        add<U>("selp", "busf", OF_3(U, U, u32, (c & 1) != 0 ? a : b));
        add<U>("add", "us", OF_2(U, U, U(a + b)));
        add<U>("sub", "us", OF_2(U, U, U(a - b)));
        add<U>("mul.lo", "us", OF_2(U, U, U(1u * a * b)));
        add<U>("mad.lo", "us", OF_3(U, U, U, U(1u * a * b + c)));
        add<U>("div", "u", OF_2(U, U, U(b == 0 ? ~U(0) : a / b)));
        add<U>("rem", "u", OF_2(U, U, U(b == 0 ? a : a % b)));
        add<U>("neg", "s", OF_1(U, U(-a)));
        add<U>("abs", "s", OF_1(U, U(S(a) < 0 ? -a : a)));
        add<U>("min", "u", OF_2(U, U, U(std::min(a, b))));
        add<U>("max", "u", OF_2(U, U, U(std::max(a, b))));
        add<U>("min", "s", OF_2(S, S, S(std::min(a, b))));
        add<U>("max", "s", OF_2(S, S, S(std::max(a, b))));
        add<U>("and", "b", OF_2(U, U, U(a & b)));
        add<U>("or", "b", OF_2(U, U, U(a | b)));
        add<U>("xor", "b", OF_2(U, U, U(a ^ b)));
        add<U>("not", "b", OF_1(U, U(~a)));
        add<U>("shl", "b", OF_2(U, u32, U(b < bits_in<U> ? a << b : 0)));
        add<U>("shr", "bu", OF_2(U, u32, U(b < bits_in<U> ? a >> b : 0)));
        add<U>("shr", "s", OF_2(S, u32, S(a >> std::min(b, bits_in<U> - 1))));
        add<U>("bfe", "u",
               OF_3(U, u32, u32,
                    U(b >= bits_in<U>   ? 0
                      : c >= bits_in<U> ? a >> b
                                        : a >> b & ((U(1) << c) - 1))));
        add<U>("setp.eq", "bus", OF_2(U, U, u32(a == b)));
        add<U>("setp.ne", "bus", OF_2(U, U, u32(a != b)));
        add_comparisons<U>("u"), add_comparisons<S>("s");
    }

    template <class F>
    void add_floats() {
        const auto add_rounding = [&](const char* mode, Run run) {
            add<F>(fmt::format("cvt.{}.f{}", mode, bits_in<F>), "f", run);
        };
        add<F>("add.rn", "f", OF_2(F, F, as_card(a + b)));
        add<F>("sub.rn", "f", OF_2(F, F, as_card(a - b)));
        add<F>("mul.rn", "f", OF_2(F, F, as_card(a * b)));
        add<F>("div.rn", "f", OF_2(F, F, as_card(a / b)));
        add<F>("fma.rn", "f", OF_3(F, F, F, as_card(std::fma(a, b, c))));
        add<F>("rcp.rn", "f", OF_1(F, as_card(1 / a)));
        add<F>("sqrt.rn", "f", OF_1(F, as_card(std::sqrt(a))));
        add<F>("neg", "f", OF_1(F, as_card(-a)));
        add<F>("abs", "f", OF_1(F, as_card(std::abs(a))));
        add<F>("min", "f", OF_2(F, F, as_card(lesser(a, b))));
        add<F>("max", "f", OF_2(F, F, as_card(-lesser(-a, -b))));
        add_rounding("rni", OF_1(F, as_card(std::nearbyint(a))));
        add_rounding("rzi", OF_1(F, as_card(std::trunc(a))));
        add_rounding("rmi", OF_1(F, as_card(std::floor(a))));
        add_rounding("rpi", OF_1(F, as_card(std::ceil(a))));
        add_comparisons<F>("f");
        add<F>("setp.eq", "f", OF_2(F, F, u32(a == b)));
        add<F>("setp.ne", "f", OF_2(F, F, u32(std::islessgreater(a, b))));
        add<F>("setp.equ", "f", OF_2(F, F, u32(!std::islessgreater(a, b))));
        add<F>("setp.neu", "f", OF_2(F, F, u32(a != b)));
        add<F>("setp.ltu", "f", OF_2(F, F, u32(!(a >= b))));
        add<F>("setp.leu", "f", OF_2(F, F, u32(!(a > b))));
        add<F>("setp.gtu", "f", OF_2(F, F, u32(!(a <= b))));
        add<F>("setp.geu", "f", OF_2(F, F, u32(!(a < b))));
        add<F>("setp.nan", "f", OF_2(F, F, u32(std::isunordered(a, b))));
        add<F>("setp.num", "f", OF_2(F, F, u32(!std::isunordered(a, b))));
    }

    template <class U>
    void add_conversions() {
        using S = std::make_signed_t<U>;
        for (const char* to : {"cvt.u16", "cvt.s16", "cvt.u32", "cvt.s32"})
            add<U>(to, "u", OF_1(U, u32(a))), add<U>(to, "s", OF_1(S, u32(int64_t(a))));
        for (const char* to : {"cvt.u64", "cvt.s64"})
            add<U>(to, "u", OF_1(U, u64(a))), add<U>(to, "s", OF_1(S, int64_t(a)));
        add<U>("cvt.rn.f32", "u", OF_1(U, float(a))), add<U>("cvt.rn.f32", "s", OF_1(S, float(a)));
        add<U>("ld", "buf", load<U>), add<U>("ld", "s", load<S>), add<U>("st", "busf", store<U>);
    }

    void add_others() {
        insert({
            {"mov.pred", at("mov.b32")},
            {"and.pred", at("and.b32")},
            {"or.pred", at("or.b32")},
            {"xor.pred", at("xor.b32")},
            {"not.pred", at("not.b32")},
            {"cvta.u64", at("mov.b64")},
            {"cvta.to.u64", at("mov.b64")},
            {"mul.hi.u32", OF_2(u32, u32, u32(u64(a) * b >> 32))},
            {"mul.wide.u16", OF_2(u16, u16, u32(a) * b)},
            {"mul.wide.u32", OF_2(u32, u32, u64(a) * b)},
            {"mul.wide.s32", OF_2(int32_t, int32_t, int64_t(a) * b)},
            {"mad.wide.u32", OF_3(u32, u32, u64, u64(a) * b + c)},
            {"mad.wide.s32", OF_3(int32_t, int32_t, u64, u64(int64_t(a) * b) + c)},
            {"bfe.s32", OF_3(u32, u32, u32, u32(int32_t(a << (32 - b - c)) >> (32 - c)))},
            {"popc.b32", OF_1(u32, std::popcount(a))},
            {"clz.b32", OF_1(u32, std::countl_zero(a))},
            {"dp2a.lo.s32.u32", OF_3(u32, u32, u32, c + int16_t(a) * u8(b) + int16_t(a >> 16) * u8(b >> 8))},
            {"prmt.b32", OF_3(u32, u32, u32, permuted(a, b, c))},
            {"cvt.rni.s32.f32", OF_1(float, saturated(std::nearbyint(a)))},
            {"cvt.rzi.s32.f32", OF_1(float, saturated(std::trunc(a)))},
            {"cvt.f64.f32", OF_1(float, double(a))},
            {"cvt.rn.f32.f64", OF_1(double, as_card(float(a)))},
            {"cvt.f32.f16", OF_1(u16, as_card(verso::float_from_half(a)))},
            {"cvt.rn.f16.f32", OF_1(float, std::isnan(a) ? u16(0x7fff) : verso::half_from_float(a))},
            {"atom.add.u32", ATOMIC(u32, true, a + b)},
            {"atom.add.u64", ATOMIC(u64, true, a + b)},
            {"atom.min.s32", ATOMIC(int32_t, true, std::min(a, b))},
            {"atom.max.s32", ATOMIC(int32_t, true, std::max(a, b))},
            {"atom.min.u32", ATOMIC(u32, true, std::min(a, b))},
            {"atom.max.u32", ATOMIC(u32, true, std::max(a, b))},
            {"atom.and.b32", ATOMIC(u32, true, a & b)},
            {"atom.or.b32", ATOMIC(u32, true, a | b)},
            {"atom.xor.b32", ATOMIC(u32, true, a ^ b)},
            {"atom.exch.b32", ATOMIC(u32, true, b)},
            {"atom.exch.b64", ATOMIC(u64, true, b)},
            {"atom.cas.b32", ATOMIC(u32, true, a == b ? c : a)},
            {"red.min.u64", ATOMIC(u64, false, std::min(a, b))},
            {"shfl.sync.idx.b32", shuffle},
            {"vote.sync.ballot.b32", vote<true>},
            {"vote.sync.any.pred", vote<false>},
            {"match.any.sync.b32", match},
            {"bar.warp.sync", do_nothing},
            {"membar.gl", do_nothing},
            {"membar.cta", do_nothing},
            {"clock", read_clock},
            {"pack.b32", repack<u32, u16, true>},
            {"pack.b64", repack<u64, u32, true>},
            {"unpack.b32", repack<u32, u16, false>},
            {"unpack.b64", repack<u64, u32, false>},
        });
    }
};

constexpr u8 bit_of(Space space) { return 1 << int(space); }

} // namespace

void decode(std::string_view opcode, Instruction& instruction) {
    using Flow = Instruction::Flow;
    constexpr u8 global = bit_of(Space::card) | bit_of(Space::pinned);
    static const Table& table = *new Table;
    static const auto& flows = *new std::map<std::string_view, Flow>{{"bra", Flow::branch},
                                                                     {"bra.uni", Flow::branch},
                                                                     {"call", Flow::call},
                                                                     {"ret", Flow::leave},
                                                                     {"barrier.sync", Flow::barrier}};
    if (const auto found = flows.find(opcode); found != flows.end()) return void(instruction.flow = found->second);

    std::string name(opcode);
    const auto drop = [&](std::string_view part) {
        const size_t at = name.find(part);
        return at != std::string::npos && (name.erase(at, part.size() - 1), true);
    };
    drop(".volatile."), drop(".nc."), drop(".v2."), drop(".v4.");
    instruction.spaces = drop(".global.") || drop(".const.") ? global
                         : drop(".shared.")                  ? bit_of(Space::shared)
                         : drop(".local.")                   ? bit_of(Space::local)
                         : drop(".param.")                   ? bit_of(Space::local) | bit_of(Space::parameter)
                                                             : global | bit_of(Space::shared) | bit_of(Space::local);
    const auto found = table.find(name);
    if (found == table.end())
        throw std::runtime_error(fmt::format("{} is not among the stand-in's instructions", opcode));
    instruction.run = found->second;
    instruction.flow = name.find(".sync") != std::string::npos ? Flow::together : Flow::plain;
}

} // namespace stand_in

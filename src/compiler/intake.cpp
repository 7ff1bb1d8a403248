#include "compiler/intake.h"

#include "base/fail.h"
#include "compiler/debug_info.h"
#include "compiler/names.h"
#include "compiler/optimize.h"

#include <algorithm>
#include <functional>
#include <set>

namespace verso::compiler {
namespace {

constexpr size_t header_words = 5;
constexpr uint32_t newest_version = 0x10600;
constexpr size_t max_entry_points = 256; // Each is compiled from the whole module.

/// An instruction as bare words. Word 0 holds its opcode and its length.
struct Raw {
    std::span<const uint32_t> words;

    spv::Op op() const { return spv::Op(words[0] & spv::OpCodeMask); }
    /// 0 past the end.
    uint32_t operator[](size_t word) const { return word < words.size() ? words[word] : 0; }
    std::string_view text(size_t word) const {
        const std::span rest = words.subspan(std::min(word, words.size()));
        const std::string_view all(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
        return all.substr(0, all.find('\0'));
    }
};

/// Stops at the first instruction whose length is wrong.
std::vector<Raw> instructions_of(std::span<const uint32_t> words) {
    std::vector<Raw> all;
    for (words = words.subspan(header_words); !words.empty();) {
        const uint32_t length = words[0] >> spv::WordCountShift;
        if (length == 0 || length > words.size()) break;
        all.push_back({words.first(length)});
        words = words.subspan(length);
    }
    return all;
}

/// `write` appends what becomes of each instruction. What follows the last whole one stays, for the validator to find.
Words rewritten(std::span<const uint32_t> words, const std::function<void(const Raw&, Words&)>& write) {
    Words kept(words.begin(), words.begin() + header_words);
    auto rest = words.begin() + header_words;
    for (const Raw& instruction : instructions_of(words)) {
        write(instruction, kept);
        rest += ptrdiff_t(instruction.words.size());
    }
    kept.insert(kept.end(), rest, words.end());
    return kept;
}

Words without(std::span<const uint32_t> words, const std::function<bool(const Raw&)>& goes) {
    return rewritten(words, [&](const Raw& raw, Words& kept) {
        if (!goes(raw)) kept.insert(kept.end(), raw.words.begin(), raw.words.end());
    });
}

/// Full debug information, as from `-g` or glslang's `-gV`, may state its lines only in instructions of its own.
Words with_plain_lines(std::span<const uint32_t> words) {
    constexpr uint32_t debug_source = 35, debug_line = 103;
    Id debug_set = 0;
    std::unordered_map<Id, uint32_t> numbers, files; // By a constant, and by a DebugSource.
    return rewritten(words, [&](const Raw& raw, Words& kept) {
        if (raw.op() == spv::OpExtInstImport && raw.text(2) == "NonSemantic.Shader.DebugInfo.100") debug_set = raw[1];
        if (raw.op() == spv::OpConstant) numbers[raw[2]] = raw[3];
        const bool is_debug = raw.op() == spv::OpExtInst && raw[3] == debug_set;
        if (is_debug && raw[4] == debug_source) files[raw[2]] = raw[5];
        if (is_debug && raw[4] == debug_line && files.contains(raw[5]))
            kept.insert(kept.end(), {4u << spv::WordCountShift | spv::OpLine, files[raw[5]], numbers[raw[6]], 0});
        else
            kept.insert(kept.end(), raw.words.begin(), raw.words.end());
    });
}

std::string listed(const auto& names) {
    std::string all;
    for (const auto& name : names) all.append(all.empty() ? "" : ", ").append(name);
    return all;
}

Result<void> check_capabilities(std::span<const Raw> instructions, std::string_view path) {
    std::set<uint32_t> capabilities;
    std::set<std::string_view> extensions;
    for (const Raw& raw : instructions) {
        if (raw.op() == spv::OpCapability && raw[1] != spv::CapabilityShader) capabilities.insert(raw[1]);
        if (raw.op() == spv::OpExtension) extensions.insert(raw.text(1));
    }
    if (std::ranges::none_of(capabilities, [](uint32_t number) { return capability_name(number).empty(); })) return {};
    if (extensions.empty()) return {}; // Only an extension brings a capability, so the validator will call it invalid.
    return fail(ErrorCode::bad_shader,
                "{}: a capability from {} cannot run on every back end. Write the shader without it.", path,
                listed(extensions));
}

} // namespace

Result<Words> take_in(std::span<const uint32_t> words, std::string_view path) {
    if (const uint32_t version = words[1]; version > newest_version)
        return fail(ErrorCode::bad_shader, "{} is SPIR-V {}.{}. Compile it for 1.6 or older.", path, version >> 16,
                    version >> 8 & 0xff);
    const std::vector<Raw> instructions = instructions_of(words);
    VERSO_TRY(check_capabilities(instructions, path));
    if (const size_t count = std::ranges::count(instructions, spv::OpEntryPoint, &Raw::op); count > max_entry_points)
        return fail(ErrorCode::limit_exceeded, "{} has {} entry points, past the limit of {}. Split it.", path, count,
                    max_entry_points);

    constexpr auto ext_inst_with_forward_refs = spv::Op(4433);
    std::set<Id> unread; // Sets of debug instructions, and their results.
    for (const Raw& raw : instructions) {
        const bool imports_notes =
            raw.op() == spv::OpExtInstImport && raw.text(2) != print_instructions &&
            (raw.text(2).starts_with("NonSemantic.") || raw.text(2).find("DebugInfo") != std::string_view::npos);
        if (imports_notes) unread.insert(raw[1]);
        if ((raw.op() == spv::OpExtInst || raw.op() == ext_inst_with_forward_refs) && unread.contains(raw[3]))
            unread.insert(raw[2]);
    }
    return without(with_plain_lines(words), [&](const Raw& raw) {
        if (raw.op() == spv::OpExtInst || raw.op() == ext_inst_with_forward_refs) return unread.contains(raw[3]);
        switch (raw.op()) {
        case spv::OpSource:
        case spv::OpSourceContinued:
        case spv::OpDecorateString:
        case spv::OpMemberDecorateString: return true;
        case spv::OpDecorateId: return raw[2] == spv::DecorationCounterBuffer;
        case spv::OpExtInstImport:
        case spv::OpName: return unread.contains(raw[1]);
        default: return false;
        }
    });
}

std::vector<std::string> entry_point_names(std::span<const uint32_t> words) {
    std::vector<Raw> entry_points = instructions_of(words);
    std::erase_if(entry_points, [](const Raw& raw) { return raw.op() != spv::OpEntryPoint; });
    entry_points.resize(std::min(entry_points.size(), max_entry_points)); // `take_in` refuses more.
    std::vector<std::string> names;
    for (const Raw& raw : entry_points) {
        std::string& name = names.emplace_back(raw.text(3));
        // Stages may share a name, as when modules of GLSL are linked.
        if (std::ranges::count(entry_points, raw.text(3), [](const Raw& other) { return other.text(3); }) > 1)
            name += '.' + execution_model_name(raw[1]);
    }
    return names;
}

Result<Words> keep_entry_point(Words words, std::string_view name, std::string_view path) {
    const std::vector<std::string> names = entry_point_names(words);
    if (names.size() == 1 && (name.empty() || name == names[0])) return words;
    const auto chosen = std::ranges::find(names, name);
    if (chosen == names.end())
        return fail(ErrorCode::bad_shader, "{} has these entry points: {}. Name one of them in `entry_point`.", path,
                    listed(names));

    auto next_name = names.begin();
    Id function = 0; // Entry points come before execution modes.
    const Words alone = without(words, [&](const Raw& raw) {
        if (raw.op() == spv::OpEntryPoint) {
            if (next_name++ != chosen) return true;
            function = raw[2];
        }
        return (raw.op() == spv::OpExecutionMode || raw.op() == spv::OpExecutionModeId) && raw[1] != function;
    });
    return remove_unreachable(alone, path);
}

} // namespace verso::compiler

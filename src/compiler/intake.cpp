#include "compiler/intake.h"

#include "base/fail.h"
#include "compiler/names.h"
#include "compiler/optimize.h"

#include <algorithm>
#include <set>

namespace verso::compiler {
namespace {

constexpr size_t header_words = 5;
constexpr uint32_t newest_version = 0x10600;

/// One instruction's words, the first included.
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

/// Up to the first whose length is wrong.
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

/// What follows the last whole instruction stays, for the validator to find.
Words without(std::span<const uint32_t> words, const std::function<bool(const Raw&)>& goes) {
    Words kept(words.begin(), words.begin() + header_words);
    auto rest = words.begin() + header_words;
    for (const Raw& instruction : instructions_of(words)) {
        if (!goes(instruction)) kept.insert(kept.end(), instruction.words.begin(), instruction.words.end());
        rest += ptrdiff_t(instruction.words.size());
    }
    kept.insert(kept.end(), rest, words.end());
    return kept;
}

std::string listed(const auto& names) {
    std::string all;
    for (const auto& name : names) all.append(all.empty() ? "" : ", ").append(name);
    return all;
}

Result<void> check_capabilities(std::span<const Raw> instructions, std::string_view path) {
    const auto is_unknown = [](const Raw& raw) {
        return raw.op() == spv::OpCapability && raw[1] != spv::CapabilityShader && capability_name(raw[1]).empty();
    };
    if (std::ranges::none_of(instructions, is_unknown)) return {};
    std::vector<std::string_view> extensions;
    for (const Raw& raw : instructions)
        if (raw.op() == spv::OpExtension) extensions.push_back(raw.text(1));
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

    constexpr auto ext_inst_with_forward_refs = spv::Op(4433);
    std::set<Id> unread; // Sets of debug instructions, and their results.
    for (const Raw& raw : instructions) {
        const bool imports_notes =
            raw.op() == spv::OpExtInstImport &&
            (raw.text(2).starts_with("NonSemantic.") || raw.text(2).find("DebugInfo") != std::string_view::npos);
        if (imports_notes) unread.insert(raw[1]);
        if ((raw.op() == spv::OpExtInst || raw.op() == ext_inst_with_forward_refs) && unread.contains(raw[3]))
            unread.insert(raw[2]);
    }
    return without(words, [&](const Raw& raw) {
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
    std::vector<std::string> names;
    for (const Raw& raw : instructions_of(words))
        if (raw.op() == spv::OpEntryPoint) names.emplace_back(raw.text(3));
    return names;
}

Result<Words> keep_entry_point(Words words, std::string_view name, std::string_view path) {
    const std::vector<std::string> names = entry_point_names(words);
    if (names.size() == 1 && (name.empty() || name == names[0])) return words;
    if (std::ranges::count(names, name) != 1)
        return fail(ErrorCode::bad_shader,
                    "{} has {} entry points: {}. Name one of them, and no other, in `entry_point`.", path, names.size(),
                    listed(names));

    Id function = 0; // Entry points come before execution modes.
    const Words alone = without(words, [&](const Raw& raw) {
        if (raw.op() == spv::OpEntryPoint && raw.text(3) == name) function = raw[2];
        if (raw.op() == spv::OpEntryPoint) return raw.text(3) != name;
        return (raw.op() == spv::OpExecutionMode || raw.op() == spv::OpExecutionModeId) && raw[1] != function;
    });
    return remove_unreachable(alone, path);
}

} // namespace verso::compiler

// The bundle format: a header, then each shader's fields in the order that `transfer` names them. Integers are
// little-endian, enums and flags are a byte, and a string or list follows its 32-bit length. One `transfer` for each
// type serves both directions, so the reader and the writer cannot disagree. A version only adds fields, which
// follow those of the one before.
#include "base/fail.h"
#include "bundle/limits.h"
#include "bundle/shader_code.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

namespace verso {
namespace bundle {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint32_t format_version = 2;
constexpr uint64_t max_bundle_bytes = 1 << 30;
constexpr std::array<char, 8> signature{'V', 'E', 'R', 'S', 'O', '\r', '\n', '\x1a'};

/// The same in every version, so that damage is never taken for a later one.
struct Header {
    std::array<char, 8> signature;
    uint32_t version;
    uint32_t shader_count;
    uint64_t body_bytes;
    uint64_t checksum;
};

// Bundles store these numbers. The last of each is the bound that `transfer` is given.
template <class... Enum>
constexpr bool count_from_zero(Enum... values) {
    int next = 0;
    return ((int(values) == next++) && ...);
}
static_assert(count_from_zero(Stage::vertex, Stage::fragment, Stage::compute));
static_assert(count_from_zero(TextureType::flat, TextureType::array, TextureType::volume, TextureType::cube,
                              TextureType::cube_array));
static_assert(count_from_zero(Interpolation::smooth, Interpolation::centroid, Interpolation::flat));
static_assert(count_from_zero(ScalarType::floating, ScalarType::signed_integer, ScalarType::unsigned_integer,
                              ScalarType::boolean));
static_assert(count_from_zero(BindingKind::uniform_buffer, BindingKind::storage_buffer, BindingKind::combined_sampler,
                              BindingKind::texture, BindingKind::sampler, BindingKind::storage_image));
static_assert(count_from_zero(SizedArray::Home::invocation, SizedArray::Home::workgroup, SizedArray::Home::buffer));

/// Eight bytes a step, since loading is on the way to the first frame. Each step can be undone, so damage within one
/// word always shows. After one product, a change to the top bit would still be one bit, for the next word to cancel.
uint64_t checksum_of(const Header& header, Bytes body) {
    constexpr uint64_t factor = 0x9e3779b97f4a7c15;
    uint64_t sum = 0;
    const auto add = [&](uint64_t word) {
        sum = (sum ^ word) * factor;
        sum = (sum ^ sum >> 32) * factor;
    };
    add(uint64_t(header.shader_count) << 32 | header.version);
    for (size_t at = 0; at < body.size(); at += sizeof sum) {
        uint64_t word = 0;
        std::memcpy(&word, &body[at], std::min(sizeof word, body.size() - at));
        add(word);
    }
    return sum;
}

class Writer {
public:
    explicit Writer(std::vector<std::byte>& output) : output_(output) {}

    static constexpr uint32_t version = format_version;

    void raw(MutableBytes bytes) { output_.insert(output_.end(), bytes.begin(), bytes.end()); }
    void require(bool /*condition*/) {}
    bool may_hold(size_t /*count*/, size_t /*bytes_each*/) { return true; }

private:
    std::vector<std::byte>& output_;
};

/// After the first fault, it reads nothing more.
class Reader {
public:
    Reader(Bytes input, uint32_t version) : version(version), input_(input) {}

    const uint32_t version;

    void raw(MutableBytes bytes) {
        if (!may_hold(bytes.size(), 1)) return;
        std::ranges::copy(input_.first(bytes.size()), bytes.begin());
        input_ = input_.subspan(bytes.size());
    }
    void require(bool condition) { sound_ = sound_ && condition; }
    bool may_hold(size_t count, size_t bytes_each) {
        require(count <= input_.size() / bytes_each);
        return sound_;
    }
    bool read_whole() const { return sound_ && input_.empty(); }

private:
    Bytes input_;
    bool sound_ = true;
};

void transfer(auto& archive, uint32_t& value, uint32_t most = UINT32_MAX) {
    archive.raw(mutable_bytes_of(value));
    archive.require(value <= most);
}

template <class Small>
    requires(sizeof(Small) == 1)
void transfer(auto& archive, Small& value, Small last) {
    auto byte = uint8_t(value);
    archive.raw(mutable_bytes_of(byte));
    archive.require(byte <= uint8_t(last));
    value = Small(std::min(byte, uint8_t(last)));
}

void transfer_flags(auto& archive, auto&... flags) { (transfer(archive, flags, true), ...); }

/// A string or a vector of words.
void transfer_run(auto& archive, auto& run) {
    auto length = uint32_t(run.size());
    transfer(archive, length);
    if (!archive.may_hold(length, sizeof run[0])) return;
    run.resize(length);
    archive.raw(mutable_bytes_of(run));
}

void transfer(auto& archive, Variable& variable) {
    transfer_run(archive, variable.name);
    transfer(archive, variable.location, location_count - 1);
    transfer(archive, variable.components, 4);
    archive.require(variable.components != 0);
    transfer(archive, variable.type, ScalarType::unsigned_integer);
    transfer(archive, variable.interpolation, Interpolation::flat);
}

void transfer_storage_format(auto& archive, Format& format) {
    auto place = uint8_t(std::ranges::find(storage_formats, format) - storage_formats.begin());
    transfer(archive, place, uint8_t(storage_formats.size() - 1));
    format = storage_formats[place];
}

void transfer(auto& archive, NamedBinding& binding) {
    transfer_run(archive, binding.name);
    transfer(archive, binding.set, set_count - 1);
    transfer(archive, binding.slot, slot_count - 1);
    transfer(archive, binding.kind, BindingKind::storage_image);
    transfer(archive, binding.min_bytes);
    transfer(archive, binding.texture_type, TextureType::cube_array);
    transfer(archive, binding.texel_type, ScalarType::unsigned_integer);
    transfer_flags(archive, binding.shadow, binding.sampled, binding.read, binding.written);
    transfer_storage_format(archive, binding.storage_format);
}

void transfer(auto& archive, SamplerPair& pair) {
    transfer(archive, pair.texture_set, set_count - 1);
    transfer(archive, pair.texture_slot, slot_count - 1);
    transfer(archive, pair.sampler_set, set_count - 1);
    transfer(archive, pair.sampler_slot, slot_count - 1);
}

void transfer(auto& archive, ShaderConstant& constant) {
    transfer(archive, constant.id);
    transfer(archive, constant.type, ScalarType::boolean);
}

void transfer_list(auto& archive, auto& list, const auto& transfer_item) {
    auto length = uint32_t(list.size());
    transfer(archive, length);
    for (size_t i = 0; i < length && archive.may_hold(1, 1); ++i)
        transfer_item(i < list.size() ? list[i] : list.emplace_back(), i);
}

void transfer_list(auto& archive, auto& list) {
    transfer_list(archive, list, [&](auto& item, size_t /*place*/) { transfer(archive, item); });
}

/// A place in a list of `count` things, stored as one more than it is, so that 0 is none.
void transfer_place(auto& archive, std::optional<uint32_t>& place, size_t count) {
    uint32_t stored = place ? *place + 1 : 0;
    transfer(archive, stored, uint32_t(count));
    if (stored != 0) place = stored - 1;
}

void transfer_member(auto& archive, ShaderMember& member, size_t earlier_structs) {
    transfer_run(archive, member.name);
    transfer(archive, member.offset);
    transfer(archive, member.type, ScalarType::unsigned_integer);
    transfer(archive, member.components, 4);
    transfer(archive, member.columns, 4);
    transfer(archive, member.matrix_stride);
    transfer_flags(archive, member.row_major);
    transfer_place(archive, member.struct_index, earlier_structs);
    transfer_list(archive, member.arrays, [&](ShaderArray& array, size_t /*place*/) {
        transfer(archive, array.length);
        transfer(archive, array.stride);
    });
}

void transfer_step(auto& archive, SizeStep& step, size_t earlier_steps) {
    auto op = uint32_t(step.op);
    transfer(archive, op);
    step.op = IntegerOp(op);
    const bool takes_steps = step.op != IntegerOp::literal && step.op != IntegerOp::constant;
    archive.require(!takes_steps || evaluate(step.op, 0));
    for (uint32_t& operand : step.operands) {
        transfer(archive, operand);
        archive.require(!takes_steps || operand < earlier_steps);
    }
}

void transfer(auto& archive, Sizing& sizing) {
    transfer_list(archive, sizing.steps, [&](SizeStep& step, size_t place) { transfer_step(archive, step, place); });
    const auto transfer_places = [&](std::vector<uint32_t>& places) {
        transfer_run(archive, places);
        for (const uint32_t place : places) archive.require(place < sizing.steps.size());
    };
    transfer_places(sizing.sizes);
    transfer_list(archive, sizing.arrays, [&](SizedArray& array, size_t /*place*/) {
        transfer_run(archive, array.name);
        transfer(archive, array.home, SizedArray::Home::buffer);
        for (uint32_t* number : {&array.set, &array.slot, &array.offset, &array.stride}) transfer(archive, *number);
        transfer_places(array.lengths);
    });
    transfer_places(sizing.workgroup);
    archive.require(sizing.workgroup.size() <= 3);
}

void transfer_version_2(auto& archive, Reflection& reflection) {
    transfer_list(archive, reflection.structs, [&](ShaderStruct& layout, size_t earlier) {
        transfer_run(archive, layout.name);
        transfer_list(archive, layout.members,
                      [&](ShaderMember& member, size_t /*place*/) { transfer_member(archive, member, earlier); });
    });
    for (NamedBinding& binding : reflection.bindings) {
        transfer_place(archive, binding.struct_index, reflection.structs.size());
        transfer_flags(archive, binding.lends_sampler, binding.multisampled);
        archive.require(!binding.lends_sampler || binding.kind == BindingKind::combined_sampler);
    }
    for (ShaderConstant& constant : reflection.specialization) {
        transfer_run(archive, constant.name);
        transfer(archive, constant.bits);
    }
    transfer(archive, reflection.sizing);
    transfer_place(archive, reflection.constants_struct_index, reflection.structs.size());
    transfer(archive, reflection.own_constants_bytes, reflection.constants_bytes);
    transfer(archive, reflection.clip_distances, clip_distance_count);
    transfer_flags(archive, reflection.reads_primitive_id, reflection.reads_base_vertex,
                   reflection.reads_base_instance);
    const bool reads_bases = reflection.reads_base_vertex || reflection.reads_base_instance;
    archive.require(reflection.constants_bytes == (reads_bases ? bases_end : reflection.own_constants_bytes));
}

void transfer(auto& archive, Reflection& reflection) {
    transfer_list(archive, reflection.inputs);
    transfer_list(archive, reflection.outputs);
    transfer_list(archive, reflection.bindings);
    transfer_list(archive, reflection.sampler_pairs);
    transfer_list(archive, reflection.specialization);
    transfer(archive, reflection.constants_bytes, constants_capacity);
    for (uint32_t& side : reflection.workgroup_size) transfer(archive, side);
    transfer(archive, reflection.shared_memory_bytes);
    transfer_flags(archive, reflection.reads_frag_coord, reflection.reads_front_facing, reflection.takes_derivatives,
                   reflection.discards, reflection.writes_depth, reflection.early_fragment_tests,
                   reflection.writes_storage);
    if (archive.version >= 2)
        transfer_version_2(archive, reflection);
    else
        reflection.own_constants_bytes = reflection.constants_bytes;
}

void transfer(auto& archive, DebugInfo& debug) {
    transfer_run(archive, debug.spirv);
    transfer_list(archive, debug.prints, [&](Print& print, size_t /*place*/) {
        transfer_run(archive, print.format);
        transfer_list(archive, print.scalars,
                      [&](ScalarType& type, size_t /*place*/) { transfer(archive, type, ScalarType::boolean); });
    });
    transfer_list(archive, debug.files, [&](std::string& name, size_t /*place*/) { transfer_run(archive, name); });
    transfer_run(archive, debug.lines);
    for (const LineRun& run : debug.lines) archive.require(run.line == 0 || run.file < debug.files.size());
}

void transfer(auto& archive, ShaderCode& code) {
    transfer_run(archive, code.name);
    transfer(archive, code.stage, Stage::compute);
    transfer(archive, code.reflection);
    transfer_run(archive, code.spirv);
    for (std::string* text : {&code.essl, &code.essl_refusal, &code.wgsl, &code.wgsl_refusal})
        transfer_run(archive, *text);
    transfer(archive, code.essl_version, 320);
    if (archive.version >= 2) transfer(archive, code.debug);
}

Error damaged(std::string_view symptom) {
    return fail(ErrorCode::bad_file, "The shader bundle is damaged: {}. Bake it again with verso-bake.", symptom);
}

Result<Header> read_header(Bytes bytes) {
    Header header{};
    std::ranges::copy(bytes.first(std::min(bytes.size(), sizeof header)), mutable_bytes_of(header).begin());
    const std::string_view start(header.signature.data(), signature.size());
    if (start.starts_with("VERSO\n\x1a") || start == "VERSO\r\r\n")
        return damaged("its line endings were converted, so store it as a binary file");
    if (header.signature != signature)
        return fail(ErrorCode::bad_file, "These {} bytes are not a shader bundle. Make one with verso-bake.",
                    bytes.size());
    if (bytes.size() > max_bundle_bytes)
        return fail(ErrorCode::limit_exceeded, "The shader bundle has {} bytes, past the limit of {} MiB. Split it.",
                    bytes.size(), max_bundle_bytes >> 20);
    if (bytes.size() < sizeof header || header.body_bytes != bytes.size() - sizeof header)
        return damaged("its length is not the one that it states, as when a copy is cut short or made as text");
    if (header.version == 0 || header.checksum != checksum_of(header, bytes.subspan(sizeof header)))
        return damaged("its checksum is wrong");
    if (header.version > format_version)
        return fail(ErrorCode::bad_file,
                    "The shader bundle has format version {}, and this Verso reads up to {}. Update Verso, or bake the "
                    "bundle with this release's verso-bake.",
                    header.version, format_version);
    return header;
}

} // namespace
} // namespace bundle

std::string_view Shader::name() const { return code_ ? code_->name : std::string_view(); }
Stage Shader::stage() const { return code_ ? code_->stage : Stage::vertex; }

ShaderBundle::ShaderBundle() = default;
ShaderBundle::ShaderBundle(std::vector<Shader> shaders) : shaders_(std::move(shaders)) {}

std::span<const Shader> ShaderBundle::shaders() const { return shaders_; }

Result<ShaderBundle> ShaderBundle::load(Bytes bytes) {
    VERSO_TRY_ASSIGN(const bundle::Header header, bundle::read_header(bytes));
    bundle::Reader reader(bytes.subspan(sizeof header), header.version);
    std::vector<Shader> shaders;
    while (shaders.size() < header.shader_count && reader.may_hold(1, 1)) {
        auto code = std::make_shared<bundle::ShaderCode>();
        bundle::transfer(reader, *code);
        shaders.emplace_back(std::move(code));
    }
    // The checksum was right, so this is no accident. A later release may store a new format or flag in an old field.
    if (!reader.read_whole())
        return fail(ErrorCode::bad_file, "The shader bundle holds a value that this Verso does not know. Update Verso, "
                                         "or bake the bundle with this release's verso-bake.");
#ifndef __EMSCRIPTEN__
    if (std::ranges::any_of(shaders, [](const Shader& shader) { return shader.code().spirv.empty(); }))
        return fail(ErrorCode::bad_file, "The shader bundle is for browsers. Bake it again without --for-browser.");
#endif
    return ShaderBundle(std::move(shaders));
}

std::vector<std::byte> ShaderBundle::save() const {
    bundle::Header header{bundle::signature, bundle::format_version, 0, 0, 0};
    std::vector<std::byte> bytes(sizeof header);
    bundle::Writer writer(bytes);
    for (const Shader& shader : shaders_) {
        if (!shader) continue;
        bundle::ShaderCode code = shader.code();
        bundle::transfer(writer, code);
        ++header.shader_count;
    }
    header.body_bytes = bytes.size() - sizeof header;
    header.checksum = bundle::checksum_of(header, Bytes(bytes).subspan(sizeof header));
    std::ranges::copy(bytes_of(header), bytes.begin());
    return bytes;
}

Result<Shader> ShaderBundle::shader(std::string_view name) const {
    if (auto found = std::ranges::find(shaders_, name, &Shader::name); found != shaders_.end()) return *found;
    std::string names;
    for (const Shader& shader : shaders_) names.append(names.empty() ? "" : ", ").append(shader.name());
    return fail(ErrorCode::invalid_argument, "The bundle has no shader named \"{}\". It holds: {}.", name,
                names.empty() ? "nothing" : names);
}

} // namespace verso

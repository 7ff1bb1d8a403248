#include "jit/translate/images.h"

#include "jit/translate/math.h"
#include "spirv/refuse.h"

#include <algorithm>

namespace verso::jit {
namespace {

/// Each becomes some hundreds of operations.
constexpr uint32_t max_image_instructions = 4096;

bool is_one_of(spv::Op op, std::initializer_list<spv::Op> ops) { return std::ranges::count(ops, op) != 0; }

/// Takes one instruction's operands, in the order that SPIR-V lists them.
class OperandReader {
public:
    OperandReader(Values& values, const spirv::Instruction& instruction) : values_(values), instruction_(instruction) {
        const spirv::Type& handle = values.module.type_of(instruction.operand(0));
        const spirv::ImageType& image =
            (handle.kind == spirv::TypeKind::image ? handle : values.module.type(handle.element)).image;
        axes_ = image.dim == spv::Dim2D && !image.arrayed ? 2 : 3;
        is_cube_array_ = image.dim == spv::DimCube && image.arrayed;

        const spv::Op op = instruction.op;
        if (op >= spv::OpImageSampleImplicitLod && op <= spv::OpImageSampleProjDrefExplicitLod)
            sample(ImageOp::sample);
        else if (is_one_of(op, {spv::OpImageGather, spv::OpImageDrefGather}))
            sample(ImageOp::gather);
        else if (is_one_of(op, {spv::OpImageFetch, spv::OpImageRead}))
            access(ImageOp::fetch);
        else if (op == spv::OpImageWrite)
            access(ImageOp::store);
        else if (is_one_of(op, {spv::OpImageQuerySizeLod, spv::OpImageQuerySize, spv::OpImageQueryLevels}))
            measure();
        else
            spirv::refuse("the software back end has no SPIR-V opcode {}", uint32_t(op));
    }

    ImageInstruction result;

    bool is_cube_array() const { return is_cube_array_; }

private:
    const Scalars& next() { return values_[instruction_.operand(position_++)]; }
    Value next_scalar() { return broadcast_at(next(), 0); }

    template <class Convert>
    void take_axes(Coordinates& axes, const Scalars& scalars, const Convert& convert) const {
        for (size_t i = 0; i < axes.size(); ++i)
            axes[i] = i < std::min(scalars.size(), axes_) ? convert(scalars[i]) : convert(0);
    }

    uint32_t optional_operands() {
        const uint32_t mask = position_ < instruction_.operands.size() ? instruction_.operand(position_++) : 0;
        const uint32_t known = spv::ImageOperandsBiasMask | spv::ImageOperandsLodMask | spv::ImageOperandsGradMask |
                               spv::ImageOperandsConstOffsetMask | spv::ImageOperandsSampleMask;
        if ((mask & ~known) != 0) spirv::refuse("the software back end has no image operands {:#x}", mask & ~known);
        return mask;
    }

    void sample(ImageOp op) {
        using namespace spv;
        const spv::Op code = instruction_.op;
        result.op = op;
        result.compare = is_one_of(code, {OpImageSampleDrefImplicitLod, OpImageSampleDrefExplicitLod, OpImageDrefGather,
                                          OpImageSampleProjDrefImplicitLod, OpImageSampleProjDrefExplicitLod});

        const Scalars& coordinates = next();
        const bool projected = code >= OpImageSampleProjImplicitLod && code <= OpImageSampleProjDrefExplicitLod;
        const Value divisor = projected ? as_float(broadcast_at(coordinates, axes_)) : 1.0f;
        const auto project = [&](Value x) { return as_float(x) / divisor; };
        take_axes(result.coordinates, coordinates, project);
        if (is_cube_array_) result.cube = as_float(broadcast_at(coordinates, 3));
        if (result.compare) result.reference = project(next_scalar());
        if (code == OpImageGather) result.gather_channel = next_scalar().bits % 4;

        const uint32_t mask = optional_operands();
        if (mask & (ImageOperandsBiasMask | ImageOperandsLodMask)) {
            result.op = mask & ImageOperandsBiasMask ? ImageOp::sample_biased : ImageOp::sample_level;
            result.level = as_float(next_scalar());
        }
        if (mask & ImageOperandsGradMask) {
            result.op = ImageOp::sample_gradient;
            take_axes(result.dx, next(), as_float);
            take_axes(result.dy, next(), as_float);
        }
        if (mask & ImageOperandsConstOffsetMask) {
            const Scalars& offset = next();
            for (size_t i = 0; i < std::min(offset.size(), axes_); ++i)
                result.offset[i] = sign_extended_byte(offset[i]);
        }
    }

    static int32_t sign_extended_byte(Value constant) { return int32_t(constant.bits << 24) >> 24; }

    void access(ImageOp op) {
        result.op = op;
        take_axes(result.coordinates, next(), as_integer);
        if (op == ImageOp::store) {
            const Scalars& texel = next();
            for (size_t i = 0; i < std::min<size_t>(texel.size(), 4); ++i) result.texel[i] = as_integer(texel[i]);
        }

        const uint32_t mask = optional_operands();
        result.level = mask & spv::ImageOperandsLodMask ? as_integer(next_scalar()) : 0;
        if (mask & spv::ImageOperandsConstOffsetMask) {
            const Scalars& offset = next();
            for (size_t i = 0; i < std::min(offset.size(), axes_); ++i)
                result.coordinates[i] = result.coordinates[i] + offset[i];
        }
        if (mask & spv::ImageOperandsSampleMask) result.coordinates[2] = as_integer(next_scalar());
    }

    void measure() {
        result.op = ImageOp::size;
        result.level = instruction_.op == spv::OpImageQuerySizeLod ? as_integer(next_scalar()) : 0;
    }

    Values& values_;
    const spirv::Instruction& instruction_;
    size_t position_ = 1, axes_ = 0;
    bool is_cube_array_ = false;
};

} // namespace

Images::Handle Images::handle(spirv::Id id) const {
    const auto found = handles_.find(id);
    return found == handles_.end() ? Handle{id, id} : found->second;
}

void Images::define_handle(const spirv::Instruction& instruction) {
    Handle defined = handle(instruction.operand(0));
    if (instruction.op == spv::OpSampledImage) defined.sampler = handle(instruction.operand(1)).sampler;
    handles_[instruction.result] = defined;
}

Binding Images::binding_of(spirv::Id variable, std::initializer_list<bundle::BindingKind> kinds) const {
    const bundle::BindingUse& use = storage_.binding_of(variable);
    if (std::ranges::count(kinds, use.kind) == 0)
        spirv::refuse("set {}, binding {} is used as what it is not", use.set, use.slot);
    return {use.set, use.slot};
}

/// One node that depends on every operand, which is enough to tell what the shader uses.
Texel Images::leave_unwritten(const ImageInstruction& instruction) {
    Value operands = 0;
    const auto include = [&](std::span<const Value> values) {
        for (const Value value : values) operands = operands ^ as_integer(value);
    };
    include(instruction.coordinates), include(instruction.dx), include(instruction.dy), include(instruction.texel);
    include(std::array{instruction.level, instruction.reference, instruction.cube});

    program_.images.push_back(instruction.use);
    const Value result = values_.builder.add({.op = Op::image,
                                              .type = Type::integer,
                                              .subject = uint32_t(program_.images.size() - 1),
                                              .immediate = instruction.op == ImageOp::store},
                                             {operands});
    return {result, result, result, result};
}

Texel Images::write(const ImageInstruction& instruction) {
    const std::optional<Texel> written = writer_ ? writer_(values_.builder, instruction) : std::nullopt;
    return written ? *written : leave_unwritten(instruction);
}

Value Images::is_in_image(const ImageInstruction& access) {
    const Texel size = write({.op = ImageOp::size, .use = access.use, .level = access.level});
    Value inside = below(access.level, size[3]);
    for (size_t axis = 0; axis < access.coordinates.size(); ++axis)
        inside = inside & below(access.coordinates[axis], size[axis]);
    return inside;
}

Scalars Images::translate(const spirv::Instruction& instruction, Value* is_inside) {
    using enum bundle::BindingKind;
    if (++count_ > max_image_instructions)
        spirv::refuse("it has more than {} instructions on images; put them in a loop", max_image_instructions);
    OperandReader reader(values_, instruction);
    ImageInstruction& image = reader.result;
    const bool stores = image.op == ImageOp::store;
    const Handle variables = handle(instruction.operand(0));
    image.use.image = stores ? binding_of(variables.image, {storage_image})
                             : binding_of(variables.image, {combined_sampler, texture, storage_image});
    image.is_storage = storage_.binding_of(variables.image).kind == storage_image;
    if (image.op < ImageOp::fetch) image.use.sampler = binding_of(variables.sampler, {combined_sampler, sampler});
    if (stores) image.enabled = writing_lanes(values_.builder, program_.stage);

    if (is_inside && (stores || image.op == ImageOp::fetch)) *is_inside = is_in_image(image);
    Texel texel = write(image);
    if (stores) return {};
    if (image.op == ImageOp::size && reader.is_cube_array()) texel[2] = unsigned_quotient(as_integer(texel[2]), 6);

    const std::vector<Type>& types = values_.scalar_types(instruction.type);
    const bool floats = std::ranges::count(types, Type::floating) != 0;
    Scalars channels;
    for (const Value channel : texel) {
        channels.push_back(floats ? as_float(channel) : as_integer(channel));
        values_.keep_rounding(channels.back()); // Or the difference of two equal texels might not be zero.
    }
    return slice(channels, instruction.op == spv::OpImageQueryLevels ? 3 : 0, types.size());
}

} // namespace verso::jit

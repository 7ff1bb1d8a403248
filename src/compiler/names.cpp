// SPIRV-Tools tells its names only through its disassembler, so each is read from a module of one instruction.
#include "compiler/names.h"

#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp>

#include <sstream>

namespace verso::compiler {
namespace {

/// The word at `place` in the instruction's text, counting from 0.
std::string word_of(spv::Op op, std::initializer_list<uint32_t> operands, size_t place) {
    std::vector<uint32_t> words{spv::MagicNumber, spv::Version, 0, 3, 0};
    words.push_back(uint32_t(1 + operands.size()) << spv::WordCountShift | op);
    words.insert(words.end(), operands);
    std::string text, word;
    if (!spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER))
        return {};
    std::istringstream stream(text);
    for (size_t at = 0; at <= place; ++at) stream >> word;
    return word;
}

} // namespace

std::string capability_name(uint32_t capability) { return word_of(spv::OpCapability, {capability}, 1); }

std::string built_in_name(uint32_t built_in) {
    return word_of(spv::OpDecorate, {1, spv::DecorationBuiltIn, built_in}, 3);
}

std::string image_format_name(uint32_t format) {
    return word_of(spv::OpTypeImage, {1, 2, spv::Dim2D, 0, 0, 0, 2, format}, 9);
}

std::string execution_model_name(uint32_t model) { return word_of(spv::OpEntryPoint, {model, 1, 0}, 1); }

} // namespace verso::compiler

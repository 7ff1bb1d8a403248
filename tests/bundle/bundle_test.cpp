#include "bundle/shader_code.h"

#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <fstream>
#include <random>

namespace verso {
namespace {

using ByteVector = std::vector<std::byte>;

constexpr size_t version_at = 8, count_at = 12, checksum_at = 24, header_bytes = 32;

/// The compiler's test shaders, as the first release baked them. This file is never baked again.
ByteVector version_1() {
    std::ifstream file("tests/bundle/version_1.bundle", std::ios::binary);
    const std::string text(std::istreambuf_iterator<char>(file), {});
    return {bytes_of(text).begin(), bytes_of(text).end()};
}

/// Makes the checksum right again, as someone editing a bundle on purpose would.
void reseal(ByteVector& bytes) {
    uint64_t sum = 0;
    std::memcpy(&sum, &bytes[count_at], 4);
    for (size_t at = header_bytes; at < bytes.size(); at += 8) {
        uint64_t word = 0;
        std::memcpy(&word, &bytes[at], std::min<size_t>(8, bytes.size() - at));
        sum = (std::rotl(sum, 23) ^ word) * 0x9e3779b97f4a7c15;
    }
    std::memcpy(&bytes[checksum_at], &sum, 8);
}

std::string error_of(Bytes bytes) {
    const Result<ShaderBundle> bundle = ShaderBundle::load(bytes);
    return bundle ? "no error" : bundle.error().message;
}

TEST(Bundle, Version1OpensWhole) {
    const ShaderBundle bundle = ShaderBundle::load(version_1()).value();
    ASSERT_EQ(bundle.shaders().size(), 3u);
    for (const Shader& shader : bundle.shaders()) {
        EXPECT_EQ(shader.code().spirv.at(0), 0x07230203u);
        EXPECT_NE(shader.code().essl.find("void main()"), std::string::npos);
        EXPECT_NE(shader.code().wgsl.find("fn main("), std::string::npos);
    }
    const bundle::ShaderCode& vertex = bundle.shader("shapes.vert").value().code();
    EXPECT_EQ(vertex.reflection.outputs.at(1).name, "varyings.id");
    EXPECT_EQ(vertex.reflection.outputs.at(1).interpolation, bundle::Interpolation::flat);
    EXPECT_EQ(vertex.reflection.constants_bytes, 44u);

    const bundle::ShaderCode& fragment = bundle.shader("shapes.frag").value().code();
    EXPECT_EQ(fragment.stage, Stage::fragment);
    EXPECT_EQ(fragment.reflection.bindings.at(1).texture_type, TextureType::array);
    EXPECT_EQ(fragment.reflection.sampler_pairs.at(0).sampler_set, 2u);
    EXPECT_EQ(fragment.reflection.specialization.at(0).id, 3u);
    EXPECT_TRUE(fragment.reflection.discards);

    const bundle::ShaderCode& compute = bundle.shader("sum.comp").value().code();
    EXPECT_EQ(compute.reflection.bindings.at(2).storage_format, Format::rgba16f);
    EXPECT_EQ(compute.reflection.workgroup_size[1], 2u);
    EXPECT_EQ(compute.essl_version, 310u);
}

TEST(Bundle, SavingWhatWasLoadedGivesTheSameBytes) {
    EXPECT_EQ(ShaderBundle::load(version_1()).value().save(), version_1());
    EXPECT_TRUE(ShaderBundle::load(ShaderBundle().save()).value().shaders().empty());
}

TEST(Bundle, AMissingNameListsThoseThatExist) {
    const Result<Shader> missing = ShaderBundle::load(version_1()).value().shader("shapes");
    ASSERT_FALSE(missing);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "shapes.vert, shapes.frag, sum.comp", missing.error().message);
}

TEST(Bundle, SaysWhatIsWrongWithOtherBytes) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "not a shader bundle", error_of({}));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "not a shader bundle", error_of(bytes_of("#version 450\n")));
    ByteVector later = version_1();
    later[version_at] = std::byte{2};
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "format version 2", error_of(later));
    ByteVector longer = version_1();
    longer.emplace_back();
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "its length", error_of(longer));
}

TEST(Bundle, RefusesEveryCutAndEveryChangedByte) {
    ByteVector bytes = version_1();
    for (size_t at = 0; at < bytes.size(); ++at) {
        ASSERT_FALSE(ShaderBundle::load(Bytes(bytes).first(at))) << at;
        const auto bit = std::byte(1 << at % 8);
        bytes[at] ^= bit;
        ASSERT_FALSE(ShaderBundle::load(bytes)) << at;
        bytes[at] ^= bit;
    }
}

TEST(Bundle, EditsUnderARightChecksumAreRefusedOrReadFaithfully) {
    const ByteVector original = version_1();
    std::minstd_rand random(1);
    int refused = 0, accepted = 0;
    for (int round = 0; round < 3000; ++round) {
        ByteVector bytes = original;
        // Lengths and enums are thickest among the first shader's reflection.
        const size_t reach = round % 2 ? 400 : bytes.size() - header_bytes;
        for (int edit = 0; edit <= round % 3; ++edit) bytes[header_bytes + random() % reach] = std::byte(random() >> 8);
        if (round % 100 == 0) bytes[count_at + random() % 4] = std::byte(random() >> 8);
        reseal(bytes);
        const Result<ShaderBundle> bundle = ShaderBundle::load(bytes);
        ++(bundle ? accepted : refused);
        ASSERT_TRUE(bundle ? bundle->save() == bytes : bundle.error().code == ErrorCode::bad_file) << round;
    }
    EXPECT_GT(refused, 500);
    EXPECT_GT(accepted, 500);
}

} // namespace
} // namespace verso

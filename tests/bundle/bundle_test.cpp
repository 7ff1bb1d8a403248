#include "bundle/damage.h"
#include "bundle/pipelines.h"
#include "spirv/damage.h"

#include <verso/backends/fake.h>

namespace verso::test {
namespace {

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

TEST(Bundle, Version1ReflectsWhatItRecorded) {
    const ShaderReflection vertex = ShaderBundle::load(version_1()).value().shader("shapes.vert").value().reflection();
    EXPECT_EQ(vertex.constants_bytes, 44u);
    EXPECT_EQ(vertex.inputs.at(0).name, "position");
    EXPECT_TRUE(vertex.structs.empty() && !vertex.constants_struct_index);
}

TEST(Bundle, Version2OpensWhole) {
    const ShaderBundle bundle = ShaderBundle::load(version_2()).value();
    const bundle::Reflection& sized = bundle.shader("sized.comp").value().code().reflection;
    EXPECT_EQ(sized.sizing.workgroup.size(), 3u);
    EXPECT_EQ(sized.sizing.arrays.at(0).name, "grid");
    EXPECT_EQ(sized.structs.at(0).members.at(0).arrays.at(0).stride, 4u);
    EXPECT_TRUE(bundle.shader("bases.vert").value().code().reflection.reads_base_instance);
    EXPECT_TRUE(bundle.shader("shared_slot.frag").value().code().reflection.bindings.at(0).lends_sampler);
    EXPECT_EQ(bundle.shader("clipped.vert").value().code().reflection.clip_distances, 2u);
    EXPECT_TRUE(bundle.shader("primitive_id.frag").value().code().reflection.reads_primitive_id);
    EXPECT_TRUE(bundle.shader("fetch_sample.frag").value().code().reflection.bindings.at(0).multisampled);
    const bundle::DebugInfo& debug = bundle.shader("printing.frag").value().code().debug;
    EXPECT_EQ(debug.files, std::vector<std::string>{"printing.frag"});
    EXPECT_EQ(debug.prints.at(0).format, "at %v2f");
}

TEST(Bundle, SavingWhatWasLoadedGivesTheSameBytes) {
    EXPECT_EQ(ShaderBundle::load(version_2()).value().save(), version_2());
    const ByteVector migrated = ShaderBundle::load(version_1()).value().save();
    EXPECT_EQ(ShaderBundle::load(migrated).value().save(), migrated);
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
    later[version_at] = std::byte{3};
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "damaged", error_of(later));
    reseal(later);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "format version 3", error_of(later));
    ByteVector longer = version_1();
    longer.emplace_back();
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "its length", error_of(longer));
}

TEST(Bundle, AnUnknownValueUnderARightChecksumAsksForALaterRelease) {
    ByteVector bytes = version_2();
    const size_t name_bytes = ShaderBundle::load(bytes).value().shaders()[0].name().size();
    bytes[header_bytes + 4 + name_bytes] = std::byte{3}; // The stage.
    reseal(bytes);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "Update Verso", error_of(bytes));
}

TEST(Bundle, SaysThatItsLineEndingsWereConverted) {
    ByteVector to_unix = version_1(), to_windows;
    std::erase(to_unix, std::byte{'\r'});
    for (const std::byte byte : version_1()) {
        if (byte == std::byte{'\n'}) to_windows.push_back(std::byte{'\r'});
        to_windows.push_back(byte);
    }
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "line endings", error_of(to_unix));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "line endings", error_of(to_windows));
}

TEST(Bundle, NoFlippedBitHidesAnother) {
    ByteVector bytes = version_1();
    const size_t word_at = header_bytes + (bytes.size() - header_bytes) / 16 * 8; // Amid code, which is only copied.
    const auto flip = [&](size_t bit) { bytes[word_at + bit / 8] ^= std::byte(1 << bit % 8); };
    flip(63);
    for (size_t bit = 64; bit < 128; ++bit) {
        flip(bit);
        EXPECT_PRED_FORMAT2(testing::IsSubstring, "checksum", error_of(bytes));
        flip(bit);
    }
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
    const ByteVector original = version_2();
    std::mt19937 random(fuzz_seed());
    int refused = 0;
    for (int round = 0; round < 1000; ++round) {
        ByteVector bytes = original;
        const size_t reach = round % 2 ? 400 : bytes.size(); // Lengths and enums are thickest at the start.
        for (int edit = 0; edit <= round % 3; ++edit) bytes[random() % reach] = std::byte(random());
        reseal(bytes);
        const Result<ShaderBundle> bundle = ShaderBundle::load(bytes);
        refused += !bundle;
        ASSERT_TRUE(bundle ? bundle->save() == bytes : bundle.error().code == ErrorCode::bad_file) << round;
    }
    EXPECT_GT(refused, 100);
    EXPECT_LT(refused, 900);
}

TEST(Bundle, CoreMakesOrRefusesPipelinesFromEditedReflection) {
    const ShaderBundle original = ShaderBundle::load(version_1()).value();
    Device device = Fake().open().value();
    std::mt19937 random(fuzz_seed());
    int made = 0, refused = 0;
    // Only edits that load reach core, and their share falls with each count and length that the format gains.
    for (int round = 0; made + refused < 1200; ++round) {
        ASSERT_LT(round, 20'000);
        std::vector<Shader> shaders(original.shaders().begin(), original.shaders().end());
        const Result<ShaderBundle> edited = ShaderBundle::load(with_damaged_reflection(shaders[round % 3], random));
        if (!edited) continue;
        shaders[round % 3] = edited->shaders()[0];
        const bool both =
            device.create_pipeline(shapes_pipeline(shaders)) && device.create_compute_pipeline({shaders[2]});
        ++(both ? made : refused);
    }
    EXPECT_GT(made, 300);
    EXPECT_GT(refused, 100);
}

TEST(Bundle, ASamplerPairMustLeadToATextureAndASampler) {
    const ShaderBundle original = ShaderBundle::load(version_1()).value();
    Device device = Fake().open().value();
    for (const bundle::SamplerPair& pair :
         {bundle::SamplerPair{1, 9, 2, 0}, {1, 1, 2, 9}, {2, 0, 2, 0}, {1, 1, 1, 1}}) {
        std::vector<Shader> shaders(original.shaders().begin(), original.shaders().end());
        auto code = std::make_shared<bundle::ShaderCode>(shaders[1].code());
        code->reflection.sampler_pairs = {pair};
        shaders[1] = Shader(std::move(code));
        const Result<Pipeline> pipeline = device.create_pipeline(shapes_pipeline(shaders));
        ASSERT_FALSE(pipeline);
        EXPECT_EQ(pipeline.error().code, ErrorCode::bad_shader);
    }
}

TEST(Bundle, CoreMakesOrRefusesPipelinesFromEditedSizes) {
    const Shader original = ShaderBundle::load(version_2()).value().shader("sized.comp").value();
    Device device = Fake().open().value();
    std::mt19937 random(fuzz_seed());
    int made = 0, refused = 0;
    for (int round = 0; round < 1000; ++round)
        if (const Result<ShaderBundle> edited = ShaderBundle::load(with_damaged_reflection(original, random)))
            ++(device.create_compute_pipeline({edited->shaders()[0], {{0, 4u}}}) ? made : refused);
    EXPECT_GT(made, 100);
    EXPECT_GT(refused, 10);
}

} // namespace
} // namespace verso::test

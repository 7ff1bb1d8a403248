// The header that verso_bake_shaders writes. It asserts its own offsets, so much of this is tested by compiling it.
#include "baked_shaders.h"
#include "baked_shaders_types.h"

#include <gtest/gtest.h>

#include <bit>

namespace verso::test {
namespace {

namespace blocks = baked_shaders_types::blocks_comp;
namespace shapes = baked_shaders_types::shapes_vert;

TEST(BakedTypes, PutEachValueWhereTheShaderReadsIt) {
    const blocks::Frame frame{.weights = {1.0f, 2.0f},
                              .turn = {{{{3, 4, 5}}, {{6, 7, 8}}, {{9, 10, 11}}}},
                              .skew = {{{{12, 13}}, {{14, 15}}, {{16, 17}}}},
                              .Light = {{{.toward = {18, 19, 20}, .near_ = 21}, {.cone = {22, 23}}}},
                              .delete_ = std::bit_cast<uint32_t>(24.0f)};
    const std::array<float, 49> expected{1,  0,  0, 0,  2,  0, 0, 0,  3,  4, 5,  0,  6,  7, 8, 0,  9,
                                         10, 11, 0, 12, 13, 0, 0, 14, 15, 0, 0,  16, 17, 0, 0, 18, 19,
                                         20, 21, 0, 0,  0,  0, 0, 0,  0,  0, 22, 23, 0,  0, 24};
    EXPECT_EQ((std::bit_cast<std::array<float, 49>>(frame)), expected);
    const blocks::Constants constants{.shift = {1, 2}};
    EXPECT_EQ((std::bit_cast<std::array<int32_t, 4>>(constants)), (std::array{0, 0, 1, 2}));
    EXPECT_EQ(blocks::Points::points_offset, 4u);
    EXPECT_EQ(sizeof(blocks::Points::points_element), 12u);
}

TEST(BakedTypes, NameEachSlotLocationAndConstant) {
    EXPECT_EQ(blocks::set::frame, 1u);
    EXPECT_EQ(blocks::slot::frame, 2u);
    EXPECT_EQ(blocks::slot::Points, 5u);
    EXPECT_EQ(blocks::constant_id::terms, 4u);
    EXPECT_EQ(blocks::constant_id::local_size_x, 1u);
    EXPECT_EQ(shapes::input::model_2, 3u);
    EXPECT_EQ(shapes::output::varyings_id, 1u);
}

TEST(Reflection, DescribesBlocksAfterSavingAndLoading) {
    const ShaderReflection shader = baked_shaders().shader("blocks.comp").value().reflection();
    ASSERT_EQ(shader.bindings.size(), 2u);
    EXPECT_TRUE(shader.bindings[0].written && shader.bindings[0].kind == BindingKind::storage_buffer);
    EXPECT_EQ(shader.bindings[1].min_bytes, sizeof(blocks::Frame));

    const std::vector<ShaderMember>& frame = shader.structs.at(shader.bindings[1].struct_index.value()).members;
    ASSERT_EQ(frame.size(), 5u);
    EXPECT_TRUE(frame[2].name == "skew" && frame[2].row_major && frame[2].columns == 2 && frame[2].components == 3);
    EXPECT_EQ(frame[3].arrays.at(0).stride, 32u);
    EXPECT_EQ(shader.structs.at(frame[3].struct_index.value()).members.at(2).offset, 16u);
    EXPECT_EQ(shader.structs.at(shader.constants_struct_index.value()).members.at(0).type, ScalarType::signed_integer);

    ASSERT_EQ(shader.specialization.size(), 2u);
    EXPECT_TRUE(shader.specialization[0].name == "terms" && shader.specialization[0].bits == 3);
    EXPECT_TRUE(Shader().reflection().bindings.empty());
}

} // namespace
} // namespace verso::test

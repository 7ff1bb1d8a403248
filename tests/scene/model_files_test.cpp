// OBJ, PLY and STL as files, with the libraries and pictures that they name.
#include <verso/image/encode.h>
#include <verso/image/file.h>
#include <verso/open/open_device.h>
#include <verso/scene/renderer.h>

#include "image/fuzzing.h"
#include "image/scratch_folder.h"
#include "scene/made_models.h"
#include "scene/refusals.h"

#include <glm/geometric.hpp>

#include <map>

namespace verso::scene {
namespace {

namespace fs = std::filesystem;
using namespace made;

class ModelFiles : public testing::Test {
protected:
    void save(const std::string& name, const std::string& text) {
        fs::create_directories(fs::path(folder / name).parent_path());
        write_file(folder / name, bytes_of(text)).value();
    }
    void save_texel(const std::string& name, const std::array<uint8_t, 4>& texel) {
        save(name, "");
        save_image(folder / name, {{1, 1}, Format::rgba8, bytes_of(texel)}, {.alpha = Alpha::straight}).value();
    }
    Result<Model> with_library(const std::string& text) {
        save("in/a.obj", "usemtl my paint\nvt 0 0\n" + obj + "mtllib none.mtl parts/My Library.MTL\n");
        save("in/parts/my library.mtl", text);
        return load_model(folder / "in/a.obj");
    }
    Material material(const std::string& lines) {
        return with_library("newmtl my paint\n" + lines).value().materials.at(0);
    }

    ScratchFolder folder;
};

TEST_F(ModelFiles, MaterialsMeanWhatTheirWritersDo) {
    const Material paint = material("Kd 0.4 1 0\nKs 0 0 0\nNs 30\nd 0.5\nKe 1\nnewmtl unused\nmap_Kd none.png\n");
    EXPECT_LT(glm::distance(paint.base_color, {0.1329, 1, 0, 0.5}), 1e-3);
    EXPECT_EQ(std::tuple(paint.roughness, paint.specular, paint.alpha_mode), std::tuple(0.5f, 0.0f, AlphaMode::blend));
    EXPECT_EQ(paint.emissive, glm::vec3(1));
    EXPECT_EQ(material("Ke 17 12 4").emissive, glm::vec3(17, 12, 4));
    EXPECT_EQ(material("Tr 1").alpha_mode, AlphaMode::opaque);
    EXPECT_EQ(material("Tr 0.25").base_color.a, 0.75f);
    EXPECT_EQ(material("Ns 3\nPr 0.25\nPm 1").roughness, 0.25f);
    const Material blender = with_library("# Blender 4\nnewmtl my paint\nKd 0.4 1 0\nNs 250").value().materials.at(0);
    EXPECT_EQ(std::pair(blender.base_color.r, blender.roughness), std::pair(0.4f, 0.5f));
    EXPECT_TRUE(warns(with_library("newmtl other").value(), "no library has the material \"my paint\""));
    EXPECT_TRUE(warns(with_library("\xff\xfen\0"s).value(), "Library.MTL\" is text in UTF-16"));
}

TEST_F(ModelFiles, MapsLieBesideTheirLibraryAndWithinTheRoot) {
    save_texel("in/parts/red one.png", {200, 0, 0, 255});
    save_texel("in/parts/gray.png", {70, 70, 70, 255});
    save_texel("outside.png", {});
    const Material wood = material("Kd 0 0 0\nmap_Kd -s 2 4 1 -o 0.5 1 -clamp on .\\Red One.png");
    EXPECT_EQ(wood.base_color, glm::vec4(1));
    EXPECT_EQ(wood.map(Map::base_color)->uv, (UvMapping{.offset = {0.5, -4}, .scale = {2, 4}}));
    EXPECT_EQ(wood.map(Map::base_color)->sampling.wrap_v, Wrap::clamp);

    const Model leaf = with_library("newmtl my paint\nmap_Kd red one.png\nmap_d gray.png").value();
    const Image& both = leaf.pictures.at(leaf.materials[0].map(Map::base_color)->picture).pixels;
    EXPECT_TRUE(std::ranges::equal(both.bytes, bytes_of(std::array<uint8_t, 4>{200, 0, 0, 70})));
    const std::string root = fs::canonical(folder.path()).string() + "/in/parts/";
    EXPECT_EQ(list_model_files(folder / "in/a.obj").value(),
              (std::vector{root + "my library.mtl", root + "red one.png", root + "gray.png"}));

    EXPECT_TRUE(
        refused(with_library("newmtl my paint\nmap_Kd ../../outside.png"), "map_kd of material \"my paint\" is"));
    EXPECT_TRUE(load_model(folder / "in/a.obj", {.asset_root = folder.path()}));
}

TEST_F(ModelFiles, ACommentMayFollowANameThatMayHoldAHash) {
    save_texel("red #2.png", {});
    save("a.mtl", "newmtl wood # Oak\nKd 1 0 0\nnewmtl tin\nKd 0 1 0\nmap_Kd red #2.png\t# 512 px\n");
    save("b.mtl", "newmtl Material #1\nKd 0 0 1\nnewmtl Material #2\nKd 1 0 1\n");
    const auto with = [&](const std::string& name) {
        return parse("mtllib a.mtl\tb.mtl # Both\nvt 0 0\nusemtl " + name + "\n" + obj, {.asset_root = folder.path()})
            .value();
    };
    EXPECT_EQ(with("wood").materials.at(0).base_color, glm::vec4(1, 0, 0, 1));
    EXPECT_EQ(with("Material #2").materials.at(0).base_color, glm::vec4(1, 0, 1, 1));
    EXPECT_TRUE(warns(with("Material #3"), "no library has"));
    const Model tin = with("tin #The lid");
    EXPECT_EQ(tin.pictures.size(), 1u);
    EXPECT_TRUE(tin.warnings.empty());
}

TEST_F(ModelFiles, AMapThatCannotShowLeavesTheColors) {
    for (const std::string name : {".", "textures/", "C:\\maps\\"})
        EXPECT_EQ(material("Kd 1 0 0\nmap_Kd " + name).base_color, glm::vec4(1, 0, 0, 1)) << name;

    save_texel("a.png", {});
    save("a.mtl", "newmtl m\nKd 1 0 0\nmap_Kd a.png\nmap_Ke a.png\n");
    const Model bare = parse("mtllib a.mtl\nusemtl m\n" + obj, {.asset_root = folder.path()}).value();
    EXPECT_EQ(bare.materials.at(0).base_color, glm::vec4(1, 0, 0, 1));
    EXPECT_EQ(bare.materials.at(0).emissive, glm::vec3(0));
    EXPECT_TRUE(warns(bare, "no texture coordinates"));
}

TEST_F(ModelFiles, BlendersBumpMapHoldsNormalsUnlessItIsGray) {
    save_texel("in/parts/normals.png", {128, 128, 255, 255});
    save_texel("in/parts/heights.png", {70, 70, 70, 255});
    const std::string library = "# Blender MTL File\nnewmtl my paint\nmap_Bump -bm 0.5 ";
    const Material bumpy = with_library(library + "normals.png").value().materials.at(0);
    EXPECT_TRUE(bumpy.map(Map::normal));
    EXPECT_EQ(bumpy.normal_scale, 0.5f);
    const Model smooth = with_library(library + "heights.png").value();
    EXPECT_FALSE(smooth.materials.at(0).map(Map::normal));
    EXPECT_TRUE(warns(smooth, "the bump map of material"));
}

TEST_F(ModelFiles, APlyNamesItsTextureInAComment) {
    save_texel("skin.png", {});
    save("a.ply", ply_header("ascii", "", "property list uchar float texcoord\ncomment TextureFile skin.png\n") +
                      "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0 0.25");
    const Model model = load_model(folder / "a.ply").value();
    EXPECT_TRUE(model.materials.at(0).map(Map::base_color));
    EXPECT_EQ(uvs_of(model), (std::vector<glm::vec2>{{0, 1}, {1, 1}, {0, 0.75}}));
    EXPECT_EQ(list_model_files(folder / "a.ply").value().size(), 1u);
}

TEST_F(ModelFiles, ATextureReplacesVertexColorsOnlyOnItsOwnFaces) {
    save_texel("skin.png", {});
    save("a.mtl", "newmtl skin\nmap_Kd skin.png");
    const std::string scan =
        "mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nvt 0 0\nusemtl skin\nf 1/1 2/1 3/1\n";
    const std::string mixed_ply =
        replaced(
            ply_header("ascii", "property float r\nproperty float g\nproperty float b\n",
                       "property list uchar float texcoord\nproperty int texnumber\ncomment TextureFile skin.png\n"),
            "face 1", "face 2") +
        "0 0 0 1 0 0\n1 0 0 1 0 0\n0 1 0 1 0 0\n3 0 1 2 0 0\n3 2 1 0 0 -1";
    const auto colored = [&](const std::string& file) {
        const Model model = parse(file, {.asset_root = folder.path()}).value();
        std::vector<bool> primitives;
        for (const Primitive& primitive : model.meshes.at(0).primitives)
            primitives.push_back(!model.vertices[primitive.vertices].colors.empty());
        return primitives;
    };
    EXPECT_EQ(colored(scan), std::vector{false});
    EXPECT_EQ(colored(scan + "usemtl\nf 3 2 1"), (std::vector{false, true}));
    EXPECT_EQ(colored(mixed_ply), (std::vector{false, true}));
}

TEST(Formats, AssimpsModelsLoadOrSayWhyNot) {
    const fs::path root = "/usr/share/assimp/models";
    if (!fs::exists(root)) GTEST_SKIP() << "install assimp-testmodels";
    const std::map<std::string, std::string> flawed{
        {"box_UTF16BE.obj", "UTF-16"}, {"pond.0.ply", "cut short"}, {"number_formats.obj", "\"3.1+e2\""}};
    size_t loaded = 0;
    for (const char* format : {"OBJ", "PLY", "STL"})
        for (const fs::directory_entry& entry : fs::directory_iterator(root / format)) {
            const fs::path& path = entry.path();
            if (path.extension() == ".mtl" || path.extension() == ".jpg") continue;
            const Result<Model> model = load_model(path);
            loaded += model.has_value();
            if (const auto flaw = flawed.find(path.filename()); flaw != flawed.end())
                EXPECT_TRUE(refused(model, flaw->second));
            else
                EXPECT_TRUE(model) << model.error().message;
        }
    EXPECT_GT(loaded, 30u);
}

/// Whatever a reader accepts must be safe to frame, and give the device nothing to refuse.
TEST_F(ModelFiles, DamagedFilesAreRefusedOrDrawn) {
    save_texel("a.png", {1, 2, 3, 4});
    save_texel("b.png", {});
    const std::string library =
        "newmtl m\nKd 1 0 0\nNs 9\nd 0.5\nmap_Kd -s 2 2 -clamp on a.png\nmap_d b.png\nmap_Pm a.png\n";
    const std::string rich_ply =
        ply_header(
            "ascii",
            "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty float s\nproperty float t\n",
            "property list uchar float texcoord\nproperty int texnumber\ncomment TextureFile a.png\n"
            "element tristrips 1\nproperty list int int vertex_indices\n") +
        "0 0 0 1 2 3 0 0\n1 0 0 1 2 3 0 1\n0 1 0 1 2 3 1 1\n5 0 1 2 1 0 4 0 0 1 1 0\n5 0 1 2 -1 1\n";
    const std::string rich_obj =
        "mtllib a.mtl\no a\nusemtl m\nv 0 0 0 1 1 0\nv 4 0 0\nv 4 4 0\nv 2 1 0\nv 0 4 0\nvt 0 1\nvn 0 0 1\ns 1\n"
        "f 1/1 2/1 \\\n3 4 5\ng b\nf -1//1 -2/1/1 -3//1 1\nl 1 2 3\np 4\n";
    const std::vector<std::string> seeds{rich_obj,         rich_ply,  binary_ply(false),
                                         binary_ply(true), stl + stl, binary_stl};
    const std::vector<std::string> scraps{
        "\n",   "\r",  " ",    "/",     "\\\n", "-",    "0",          "9",
        "#",    "nan", "1e39", "1e308", "\0"s,  "\xff", "4294967296", "-9223372036854775808",
        "list "};

    Device device = open_device({.backend = Backend::fake}).value();
    Renderer renderer = Renderer::create(device).value();
    std::mt19937 random(fuzz_seed());
    const auto damaged = [&](std::string file, int round) {
        for (int change = 0; change <= round % 3; ++change) {
            const std::string scrap =
                random() % 4 == 0 ? std::string(1, char(random())) : scraps[random() % scraps.size()];
            file.replace(random() % file.size(), random() % 2 * scrap.size(), scrap);
        }
        return file.substr(0, round % 11 == 0 ? random() % file.size() : file.size());
    };
    int drawn = 0;
    for (int round = 0; round < fuzz_rounds(500); ++round) {
        if (round % 5 == 0) save("a.mtl", damaged(library, round));
        for (const std::string& seed : seeds) {
            const std::string file = damaged(seed, round);
            Result<Model> model = parse(file, {.asset_root = folder.path(), .max_bytes = 1 << 20, .threads = 1});
            // Those are the words of `validate`, which a reader should never need.
            ASSERT_FALSE(refused(model, "vertex list") || refused(model, ": mesh ")) << file;
            if (!model) continue;
            const Scene scene = renderer.upload(std::move(*model)).value();
            const View view{frame_model(scene.model(), {&scene.pose(), 1}).camera, {8, 8}, {true, true, true, true}};
            const Result<Frame> frame = renderer.render(scene, view);
            EXPECT_TRUE(frame || refused(frame, "camera", ErrorCode::invalid_argument)) << frame.error().message;
            drawn += frame.has_value();
        }
    }
    EXPECT_GT(drawn, fuzz_rounds(500));
}

} // namespace
} // namespace verso::scene

// OBJ, PLY and STL.
#include <verso/image/encode.h>
#include <verso/image/file.h>
#include <verso/open/open_device.h>
#include <verso/scene/load.h>
#include <verso/scene/renderer.h>

#include "image/fuzzing.h"
#include "image/scratch_folder.h"
#include "scene/refusals.h"

#include <glm/geometric.hpp>

#include <algorithm>
#include <map>
#include <numbers>

namespace verso::scene {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using Corners = std::vector<glm::vec3>;

Result<Model> parse(const std::string& file, const LoadOptions& options = {}) {
    const std::vector<char> exact(file.begin(), file.end()); // So that a sanitizer sees a read past the end.
    return parse_model(bytes_of(exact), options);
}

/// One attribute of every corner that is drawn, in order.
template <class Attribute>
auto corners_of(const Model& model, const Attribute& attribute) {
    std::decay_t<std::invoke_result_t<Attribute, const Vertices&>> corners;
    for (const Mesh& mesh : model.meshes)
        for (const Primitive& primitive : mesh.primitives)
            for (const uint32_t index : primitive.indices)
                corners.push_back(std::invoke(attribute, model.vertices[primitive.vertices]).at(index));
    return corners;
}
Corners corners_of(const Model& model) { return corners_of(model, &Vertices::positions); }
std::vector<glm::vec2> uvs_of(const Model& model) {
    return corners_of(model, [](const Vertices& vertices) -> const auto& { return vertices.uvs[0]; });
}

double doubled_area_of(const Model& model) {
    const Corners corners = corners_of(model);
    double area = 0;
    for (size_t first = 0; first < corners.size(); first += 3) {
        const glm::dvec3 a = corners[first], b = corners[first + 1], c = corners[first + 2];
        area += glm::length(glm::cross(b - a, c - a));
    }
    return area;
}

template <class T>
std::string raw(std::initializer_list<T> values, bool big_endian = false) {
    std::string text;
    for (const T& value : values) {
        text.append(reinterpret_cast<const char*>(&value), sizeof value);
        if (big_endian) std::reverse(text.end() - sizeof value, text.end());
    }
    return text;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

const Corners triangle{{0, 0, 0}, {1.5, 0, 0}, {0, 2, 0}};
const std::string obj = "# A triangle\nv 0 0 0\nv 1.5 0 0\nv 0 2 0\nf 1 2 3\n";
const std::string stl = "solid one\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 2 0\n"
                        "endloop\nendfacet\nendsolid one\n";
const std::string binary_stl = "solid"s + std::string(75, ' ') + raw({1u}) +
                               raw<float>({0, 0, 1, 0, 0, 0, 1.5, 0, 0, 0, 2, 0}) + raw<uint16_t>({0});

std::string ply_header(const std::string& format, const std::string& more_vertex = "", const std::string& more = "") {
    return "ply\nformat " + format + " 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n" +
           more_vertex + "element face 1\nproperty list uchar int vertex_indices\n" + more + "end_header\n";
}
const std::string ply = ply_header("ascii") + "0 0 0\n1.5 0 0\n0 2 0\n3 0 1 2\n";
std::string binary_ply(bool big) {
    return ply_header(big ? "binary_big_endian" : "binary_little_endian") +
           raw<float>({0, 0, 0, 1.5, 0, 0, 0, 2, 0}, big) + "\3" + raw({0, 1, 2}, big);
}

TEST(Formats, AllGiveTheSameTriangle) {
    for (const std::string& file : {obj, stl, binary_stl, ply, binary_ply(false), binary_ply(true)}) {
        const Model model = parse(file).value();
        EXPECT_EQ(corners_of(model), triangle) << file;
        EXPECT_TRUE(model.warnings.empty()) << file;
        EXPECT_TRUE(model.materials.at(0).double_sided);
    }
}

TEST(Formats, TextIsReadAsPeopleSaveIt) {
    for (const std::string& file : {obj, stl, ply}) {
        for (const std::string& saved :
             {replaced(file, "\n", "\r\n"), replaced(file, "\n", "\r"), replaced(file, "\n", "\r\r\n"),
              replaced(file, "\n", " \n\n\t"), replaced(file, " ", " \t"), "\xef\xbb\xbf" + file, "\n" + file + "\x1a",
              file.substr(0, file.size() - 1), replaced(file, "1.5", "1,5"), replaced(file, "1.5", "+15E-1"),
              replaced(file, "1.5 0", "1.5 1e-999")})
            EXPECT_EQ(corners_of(parse(saved).value()), triangle) << saved;
    }
    EXPECT_EQ(corners_of(parse(replaced(stl, "\n", " ")).value()), triangle);
    EXPECT_EQ(corners_of(parse(replaced(replaced(stl, "vertex", "VERTEX"), "one", "vertex")).value()), triangle);
    EXPECT_EQ(corners_of(parse("# C:\\\n" + replaced(obj, "f 1 2", "f 1 \\\r\n 2 \\\n").substr(13)).value()), triangle);
    EXPECT_EQ(corners_of(parse(replaced(obj, "f 1 2 3", "f -3/ 2// -1 # 4")).value()), triangle);
}

TEST(Formats, APaddedStlIsKnownWhateverItsHeaderSays) {
    for (const char* header : {"{part", "/home", "<stl>", "solid"})
        EXPECT_EQ(corners_of(parse(replaced(binary_stl, "solid", header) + "\r\n").value()), triangle) << header;
}

TEST(Formats, RefusalsNameThePlaceAndTheCause) {
    const std::vector<std::pair<std::string, std::string>> files{
        {replaced(obj, "1.5", "wide"), "line 3 has \"wide\" where a number should be"},
        {replaced(obj, "1.5 0 0", "1.5 0"), "line 3 has too few numbers"},
        {obj + "f 1 \\\n2 3\nf 1 2 4", "line 8 refers to vertex 4, but there are 3"},
        {obj + "f 0 1 2", "vertex 0, but there are 3, counted from 1"},
        {obj + "f 1 2 -4", "vertex -4"},
        {obj + "f 1 2 3x", "\"3x\" where a vertex's index"},
        {replaced(obj, "f 1 2 3", "surf 0 1 0 1 1 2 3"), "free-form"},
        {replaced(obj, "1.5", "nan"), "every shape has a position"},
        {replaced(ply, "3 0 1 2", "3 1 2 3"), "line 13 refers to vertex 3, but there are 3"},
        {replaced(ply, "3 0 1 2", "4 0 1 2"), "line 13 has too few"},
        {replaced(ply, "face 1", "face 2"), "1 of its 2 \"face\" records"},
        {replaced(ply, "vertex 3", "vertex 900000000"), "cannot hold its 900000000"},
        {replaced(ply, "float z", "real z"), "line 6 has the type \"real\""},
        {replaced(ply, "vertex_indices", "loop"), "no list named"},
        {replaced(stl, "vertex 0 0 0\n", ""), "line 6 comes after 2 vertices"},
        {stl.substr(0, 60), "line 5 has too few"},
        {stl.substr(0, 52), "cut short"},
        {"solid\nendsolid", "nothing to draw"},
        {binary_stl.substr(0, 100), "0 of its 1 triangles"},
        {"\xff\xfev\0"s, "UTF-16"},
        {"Dear reader", "not glTF, GLB, OBJ, PLY or STL"}};
    for (const auto& [file, words] : files) EXPECT_TRUE(refused(parse(file), words)) << file;
    for (const std::string& file : {binary_ply(false), binary_stl})
        for (size_t length = 0; length < file.size(); ++length) EXPECT_FALSE(parse(file.substr(0, length))) << length;
    for (const std::string& file : {obj, stl, binary_stl, ply})
        EXPECT_TRUE(refused(parse(file, {.max_bytes = 40}), "limit", ErrorCode::limit_exceeded));
}

TEST(Formats, FlawsWithOneReadingWarn) {
    const std::vector<std::pair<std::string, std::string>> files{
        {obj + "v 1.#QNAN 0 0\nf 1 2 4", "1 of its shapes"},
        {obj + "f 1 2", "fewer than 3"},
        {replaced(ply, "face 1", "face 2") + "2 0 1", "fewer than 3"},
        {replaced(obj, "f 1 2 3", "f 1/1 2/2 3/3"), "line 5 refers to a normal or texture"},
        {"mtllib a.mtl\n" + obj, "no asset root"},
        {ply + "3 2 1 0", "1 lines after"},
        {stl.substr(0, stl.find("endsolid")), "may be cut short"},
        {binary_stl + std::string(60, 0), "room for 2"},
        {std::string(binary_stl).replace(80, 1, 1, 0), "says 0 triangles"}};
    for (const auto& [file, words] : files) {
        const Model model = parse(file).value();
        EXPECT_EQ(corners_of(model), triangle) << file;
        EXPECT_TRUE(warns(model, words)) << file;
    }
}

TEST(Formats, ThreadsReadALongFileAsOne) {
    constexpr int count = 30'000;
    std::string long_obj, long_stl = "solid\n", vertices, faces;
    Corners expected;
    for (int index = 0; index < count; ++index) {
        long_stl += "facet normal 0 0 0\nouter loop\n";
        faces += "3";
        for (int corner = 0; corner < 3; ++corner) {
            expected.emplace_back(index, corner, corner % 2);
            const std::string numbers =
                std::to_string(index) + " " + std::to_string(corner) + (corner % 2 ? " 1\n" : " 0\n");
            long_obj += "v " + numbers, long_stl += "vertex " + numbers, vertices += numbers;
            faces += " " + std::to_string(3 * index + corner);
        }
        long_obj += "f -3 -2 -1\n", long_stl += "endloop\nendfacet\n", faces += "\n";
    }
    const std::string header =
        replaced(replaced(ply_header("ascii"), "vertex 3", "vertex 90000"), "face 1", "face 30000");
    const std::string long_ply = header + vertices + faces;
    for (const std::string& file : {long_obj, long_stl + "endsolid", long_ply})
        EXPECT_EQ(corners_of(parse(file, {.threads = 3}).value()), expected);
    EXPECT_TRUE(refused(parse(long_obj + "f 1 2 x\n" + long_obj + "f 1 2 y", {.threads = 3}), "line 120001 has \"x\""));
}

/// Going over the long line or name again for each statement would take many minutes.
TEST(Formats, LongLinesAndNamesAreReadOnce) {
    const auto repeated = [](const std::string& text, size_t count) {
        std::string all;
        for (size_t index = 0; index < count; ++index) all += text;
        return all;
    };
    EXPECT_EQ(corners_of(parse(repeated("solid ", 200'000) + "outer loop\n" + stl).value()), triangle);
    const std::string name(1 << 20, 'x');
    const Model model = parse("o " + name + "\nusemtl " + name + "\n" + obj + repeated("g\np 1\n", 50'000)).value();
    EXPECT_EQ(corners_of(model).size(), 50'003u);
}

TEST(Formats, PolygonsOfAnyShapeAreCoveredOnce) {
    const auto check = [](const std::vector<glm::ivec2>& outline) {
        std::string file, face = "f";
        double area = 0;
        for (size_t index = 0; index < outline.size(); ++index) {
            const glm::ivec2 point = outline[index], next = outline[(index + 1) % outline.size()];
            file += "v " + std::to_string(point.x) + " 7 " + std::to_string(point.y) + "\n";
            face += " " + std::to_string(index + 1);
            area += double(point.x) * next.y - double(next.x) * point.y;
        }
        const Model model = parse(file + face).value();
        EXPECT_NEAR(doubled_area_of(model), std::abs(area), 0.5) << file.substr(0, 999);
        EXPECT_EQ(corners_of(model).size(), 3 * (outline.size() - 2));
    };
    check({{0, 0}, {9, 0}, {9, 9}, {0, 9}, {0, 0}, {3, 3}, {3, 6}, {6, 6}, {6, 3}, {3, 3}}); // A frame.
    check({{0, 0}, {4, 0}, {4, 4}, {2, 1}, {2, 1}, {0, 4}, {0, 2}});
    const auto with_split_sides = [](const std::vector<glm::ivec2>& outline, int pieces) {
        std::vector<glm::ivec2> split;
        for (size_t index = 0; index < outline.size(); ++index)
            for (int piece = 0; piece < pieces; ++piece)
                split.push_back(outline[index] * (pieces - piece) + outline[(index + 1) % outline.size()] * piece);
        return split;
    };
    // Testing ears against the corners within its sides would pass the limit.
    check(with_split_sides({{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}}, 40'000));
    check(with_split_sides({{0, 0}, {2, 0}, {0, 0}, {1, 0}}, 3));
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) { // Stars, each way around.
        std::vector<glm::ivec2> outline(4 + random() % 20);
        for (size_t index = 0; index < outline.size(); ++index) {
            const double angle = (round % 2 ? 6.283 : -6.283) * double(index) / double(outline.size());
            outline[index] = glm::dvec2(std::cos(angle), std::sin(angle)) * double(30 + random() % 200);
        }
        check(outline);
        check(with_split_sides(outline, 3));
    }
}

/// Testing each of its ears against each of its dents would pass the limit.
TEST(Formats, AGearOfManyTeethIsCut) {
    constexpr int count = 100'000;
    constexpr double step = 2 * std::numbers::pi / count, outer = 1e6, inner = outer - 100;
    std::string file, face = "f";
    for (int index = 0; index < count; ++index) {
        const glm::dvec2 point =
            glm::dvec2(std::cos(index * step), std::sin(index * step)) * (index % 2 ? outer : inner);
        file += "v " + std::to_string(point.x) + " " + std::to_string(point.y) + " 0\n";
        face += " " + std::to_string(index + 1);
    }
    EXPECT_NEAR(doubled_area_of(parse(file + face).value()) / (count * outer * inner * std::sin(step)), 1, 1e-6);
}

TEST(Formats, SurveysKeepTheirShapeAndUpTurnsThem) {
    const Model survey = parse("v 500000.001 4000000 100\nv 500000.002 4000000.001 100.001\nl 1 2").value();
    const Bounds box = bounds_of(survey, rest_pose(survey));
    EXPECT_LT(glm::distance(box.max, {500000.002, 4000000.001, 100.001}), 1e-8);
    const Model solid = parse(replaced(stl, " 0\n", " 4000000.01\n")).value();
    EXPECT_EQ(bounds_of(solid, rest_pose(solid)).max, glm::dvec3(1.5, 2, 4000000.01));

    for (int axis = 0; axis < 6; ++axis) {
        const std::string tip = std::array{"1 0 0", "0 1 0", "0 0 1", "-1 0 0", "0 -1 0", "0 0 -1"}[axis];
        const Model model = parse("v " + tip, {.up = Axis(axis)}).value();
        EXPECT_LT(glm::distance(bounds_of(model, rest_pose(model)).max, {0, 1, 0}), 1e-12) << axis;
    }
}

TEST(Obj, ObjectsAreNodesAndCornersKeepTheirOwnAttributes) {
    const std::string lists = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0.25\nvn 0 0 1\nvn 1 0 0\n";
    const Model model =
        parse(lists + "o a\ng x\nf 1/1/1 2/1/1 3/2/1\no b c\nf 1/2/2 2/1/2 3\no a\nf 1/1/1 3/2/1 2/1/1").value();
    ASSERT_EQ(model.nodes.size(), 2u);
    EXPECT_EQ(model.nodes[1].name, "b c");
    const glm::vec2 a(0, 1), b(1, 0.75);
    EXPECT_EQ(uvs_of(model), (std::vector{a, a, b, a, b, a, b, a, a}));
    const Corners normals = corners_of(model, &Vertices::normals);
    EXPECT_EQ(Corners(normals.begin() + 5, normals.end()), (Corners{{0, 0, 1}, {1, 0, 0}, {1, 0, 0}, {0, 0, 0}}));

    const Model groups = parse(lists + "g x\nl 1 2 3\np 1\ng y\nf 1 2 3").value();
    EXPECT_EQ(groups.nodes.at(1).name, "y");
    EXPECT_EQ(groups.meshes[0].primitives.at(0).indices, (std::vector<uint32_t>{0, 1, 1, 2}));
    EXPECT_EQ(groups.meshes[0].primitives.at(1).shape, Shape::points);
}

TEST(Obj, SmoothingGroupsShareNormalsAcrossSeams) {
    const std::string roof = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\nvt 0 0\nvt 1 1\ns 1\nf 1/1 2/1 3/1\n";
    EXPECT_EQ(corners_of(parse(roof + "f 2/2 1/2 4/2").value(), &Vertices::normals)[0], glm::vec3(0, 1, 0));
    EXPECT_NEAR(corners_of(parse(roof + "s 2\nf 2/2 1/2 4/2").value(), &Vertices::normals)[0].x, 0.7071, 1e-4);
}

TEST(Formats, ColorsAreSrgbInAnyUnit) {
    const std::string bytes = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    const auto cloud = [](const std::string& properties, const std::string& color) {
        return "ply\nformat ascii 1.0\nelement vertex 1\nproperty double x\nproperty double y\nproperty double z\n" +
               properties + "element face 0\nend_header\n1 2 3 " + color;
    };
    for (const std::string& file :
         {"v 1 2 3 1 0.4 0"s, "// Some exporters' comment.\nv 1 2 3 255 102 0"s, cloud(bytes, "255 102 0"),
          cloud(replaced(bytes, "uchar", "float"), "1 0.4 0"),
          cloud(replaced(bytes, "uchar", "ushort"), "65535 26214 0"),
          cloud(replaced(bytes, "uchar", "ushort"), "255 102 0"),
          cloud(replaced(bytes + "property uchar a\n", "uchar", "ushort"), "255 102 0 255"),
          cloud(bytes + "property uchar alpha\n", "255 102 0 0"),
          cloud("property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\n", "2 -0.3545 -9"),
          ply_header("ascii", "", bytes) + "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 255 102 0"}) {
        const Model model = parse(file).value();
        EXPECT_LT(glm::distance(corners_of(model, &Vertices::colors).at(0), {1, 0.1329, 0, 1}), 1e-3) << file;
        EXPECT_EQ(model.materials.at(0).base_color, glm::vec4(1));
    }
}

TEST(Ply, ReadsStripsEdgesAndWhatItDoesNotKnow) {
    const std::string start = "ply\nformat ascii 1.0\nelement camera 1\nproperty list uchar float x\nelement vertex 4\n"
                              "property int x\nproperty float quality\nproperty int y\n";
    const std::string body = "end_header\n2 5 5\n0 9 0\n1 9 0\n0 9 1\n1 9 1\n";
    const auto indices = [&](const std::string& element, const std::string& record) {
        return parse(start + element + body + record).value().meshes[0].primitives.at(0).indices;
    };
    using Indices = std::vector<uint32_t>;
    EXPECT_EQ(indices("element tristrips 1\nproperty list int int vertex_indices\n", "8 0 1 2 3 -1 1 2 3"),
              (Indices{0, 1, 2, 2, 1, 3, 1, 2, 3}));
    EXPECT_EQ(indices("element edge 1\nproperty int vertex1\nproperty int vertex2\n", "3 1"), (Indices{3, 1}));
    EXPECT_EQ(indices("", ""), (Indices{0, 1, 2, 3}));
}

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

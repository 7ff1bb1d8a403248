// OBJ, PLY and STL, from bytes.
#include "scene/made_models.h"
#include "scene/refusals.h"

#include <verso/scene/pose.h>

#include <glm/geometric.hpp>

#include <numbers>
#include <random>

namespace verso::scene {
namespace {

using namespace made;

double doubled_area_of(const Model& model) {
    const Corners corners = corners_of(model);
    double area = 0;
    for (size_t first = 0; first < corners.size(); first += 3) {
        const glm::dvec3 a = corners[first], b = corners[first + 1], c = corners[first + 2];
        area += glm::length(glm::cross(b - a, c - a));
    }
    return area;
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
          cloud("property uint rgba\n", "4294927872"), cloud("property float rgb\n", "16737792"),
          cloud("property float rgb\n", "2.3454642e-38"),
          replaced(cloud("property float rgb\n", ""), "ascii", "binary_big_endian") + std::string(18, 0) +
              "\xff\xff\x66\0"s,
          ply_header("ascii", "", "property int rgb\n") + "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 -39424",
          ply_header("ascii", "", bytes) + "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 255 102 0"}) {
        const Model model = parse(file).value();
        EXPECT_LT(glm::distance(corners_of(model, &Vertices::colors).at(0), {1, 0.1329, 0, 1}), 1e-3) << file;
        EXPECT_EQ(model.materials.at(0).base_color, glm::vec4(1));
    }
    EXPECT_NE(parse(cloud("property float rgb\n", "nan")).error().message.find("as binary"), std::string::npos);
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

} // namespace
} // namespace verso::scene

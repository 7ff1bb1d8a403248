// The MTL files of an OBJ. Only the materials that it uses are read, and only their pictures.
#pragma once

#include "scene/formats/import.h"
#include "scene/formats/lines.h"

#include <deque>
#include <set>

namespace verso::scene {

class MaterialLibrary {
public:
    /// What the OBJ's vertices have.
    struct Attributes {
        bool colors, uvs;
    };

    explicit MaterialLibrary(Import& import) : import_(import) {}

    /// Takes what follows "mtllib". An OBJ is often passed on without its library, so a missing one is only a warning.
    void add_libraries(std::string_view names);
    /// The index among the model's materials. A name that no library has gives a plain one.
    uint32_t index_of(std::string_view name, Attributes attributes);
    /// The libraries, and every picture that they name and can reach.
    std::vector<std::string> list_files();

    struct File {
        std::vector<std::byte> bytes;
        Text text;
        std::string path;
        std::string folder; ///< As the OBJ spells it, with its slash.
        bool is_from_blender;
    };
    /// What took decoding to find, kept for the other materials with the same pictures.
    struct PictureNotes {
        std::map<std::array<uint32_t, 3>, uint32_t> packed; ///< By the two pictures that it joins, and the channel.
        std::map<uint32_t, bool> is_gray;
    };

private:
    struct Definition {
        const File* file;
        std::string_view lines;
        std::optional<uint32_t> index{}; ///< Among the model's materials, once it is used.
    };

    void add_library(std::string_view name);
    /// Null if no library has it.
    Definition* find(std::string_view name);

    Import& import_;
    std::set<std::string_view> named_;
    std::deque<File> files_;
    std::map<std::string, Definition> definitions_; ///< By name, in UTF-8.
    /// By those names without what may be a comment. Null where several then have one name.
    std::map<std::string, Definition*> by_bare_name_;
    std::optional<uint32_t> plain_;
    PictureNotes notes_;
};

} // namespace verso::scene

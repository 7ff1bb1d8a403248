// The MTL files of an OBJ. Only the materials that it uses are read, and only their pictures.
#pragma once

#include "scene/formats/import.h"
#include "scene/formats/lines.h"

#include <deque>
#include <set>

namespace verso::scene {

class MaterialLibrary {
public:
    explicit MaterialLibrary(Import& import) : import_(import) {}

    /// Takes what follows "mtllib". An OBJ is often passed on without its library, so a missing one is only a warning.
    void add_libraries(std::string_view names);
    /// The index among the model's materials. A name that no library has gives a plain one.
    uint32_t index_of(std::string_view name, bool has_colors);
    /// The libraries, and every picture that they name and can reach.
    std::vector<std::string> list_files();

    struct File {
        std::vector<std::byte> bytes;
        Text text;
        std::string path;
        std::string folder; ///< As the OBJ spells it, with its slash.
        bool is_from_blender;
    };

private:
    struct Definition {
        const File* file;
        std::string_view lines;
    };

    void add_library(std::string_view name);

    Import& import_;
    std::set<std::string_view> named_;
    std::deque<File> files_;
    std::map<std::string, Definition> definitions_; ///< By name, in UTF-8.
    std::map<std::string_view, uint32_t> indices_;
    std::optional<uint32_t> plain_;
    std::map<std::array<uint32_t, 3>, uint32_t> packed_; ///< Pictures that were made of two, by those and the channel.
};

} // namespace verso::scene

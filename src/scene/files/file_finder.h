// From a URI to the file that its author meant, which has often been through an archive and another system since.
#pragma once

#include "scene/files/flaws.h"

#include <filesystem>

namespace verso::scene {

struct AssetFolders {
    std::string base; ///< Where relative URIs start.
    std::string root; ///< What they may not leave. Empty allows no file at all.
};

/// The model's own folder as the base, and as the root unless one is given.
AssetFolders folders_of(const std::string& model_path, const std::string& root);

/// A URI or a path, as a model spells it.
struct FileName {
    std::string_view text;
    std::string place; ///< Where it stands, as the subject of a sentence.

    template <class... Arguments>
    [[noreturn]] void reject(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        refuse(ErrorCode::bad_file, "{} {}", place, fmt::format(format, std::forward<Arguments>(arguments)...));
    }
};

class FileFinder {
public:
    FileFinder(AssetFolders folders, Warnings& warnings) : folders_(std::move(folders)), warnings_(warnings) {}

    /// The path of a file within the root, after symbolic links. If the URI does not lead to one, the end of its path
    /// is sought beside the model, with a warning.
    std::string find(const FileName& uri);

private:
    using Path = std::filesystem::path;

    Path search(const FileName& uri);
    /// Where `name` leads from the base, with every symbolic link followed. It need not exist.
    Path follow(const Path& name);
    /// The entry of a folder that `name` is a spelling of, unless there are several.
    Path match(const Path& folder, const Path& name);
    std::optional<Path> find_moved(const Path& name);
    /// Refuses a guess that would make two files into one, as flattening a/wood.png and b/wood.png does.
    void claim(const FileName& uri, const Path& file, const Path& name, bool guessed);

    struct Claim {
        std::string name_key, uri;
        bool guessed;
    };

    AssetFolders folders_;
    Warnings& warnings_;
    Path base_, root_;
    std::map<Path, std::multimap<std::string, Path>> listings_; ///< Each folder's entries, by `name_key`.
    std::map<Path, Claim> claims_;
};

} // namespace verso::scene

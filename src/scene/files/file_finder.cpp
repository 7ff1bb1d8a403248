#include "scene/files/file_finder.h"

#include "platform/paths.h"
#include "scene/files/text.h"
#include "scene/names.h"

#include <algorithm>

namespace verso::scene {
namespace {

namespace fs = std::filesystem;
using platform::path_of;
using platform::text_of;

fs::path real_path(const fs::path& path) {
    std::error_code error;
    fs::path real = platform::real_path(path, error);
    if (error) throw fs::filesystem_error("cannot follow", path, error);
    return real;
}

bool lies_within(const fs::path& path, const fs::path& root) {
    return std::mismatch(root.begin(), root.end(), path.begin(), path.end()).first == root.end();
}

/// A name that is too long for this system, or a folder that is closed, is one more that is not there.
bool is_there(const fs::path& path) {
    std::error_code unreachable;
    return fs::exists(path, unreachable);
}

/// A Windows path that was pasted into JSON: its \t and \n have become control characters.
std::string with_backslashes_restored(std::string_view text) {
    constexpr std::string_view controls = "\b\f\n\r\t", letters = "bfnrt";
    std::string restored;
    for (const char letter : text) {
        const size_t control = controls.find(letter);
        restored += control == std::string_view::npos ? std::string{letter} : std::string{'\\', letters[control]};
    }
    return restored;
}

/// The paths that a URI may stand for, the correct reading first.
std::vector<fs::path> readings_of(std::string_view uri) {
    if (ascii_lower(uri).starts_with("file://")) uri.remove_prefix(7);
    std::string form_encoded(uri);
    std::ranges::replace(form_encoded, '+', ' ');
    std::vector<fs::path> readings;
    for (std::string name :
         {unescape_uri(uri), std::string(uri), unescape_uri(form_encoded), unescape_uri(unescape_uri(uri)),
          unescape_uri(uri.substr(0, uri.find_first_of("?#"))),
          unescape_uri(uri.substr(0, uri.find_last_not_of(" \r\n") + 1)), with_backslashes_restored(uri)}) {
        std::ranges::replace(name, '\\', '/');
        // On Windows this would name another machine, and even asking for the file would log in there.
        if (name.starts_with("//")) name.erase(0, std::min(name.find_first_not_of('/'), name.size()) - 1);
        const fs::path path = path_of(name).lexically_normal();
        if (!name.empty() && name.find('\0') == std::string::npos && std::ranges::count(readings, path) == 0)
            readings.push_back(path);
    }
    return readings;
}

} // namespace

AssetFolders folders_of(const std::string& model_path, const std::string& root) {
    const std::string folder = text_of(path_of(model_path).parent_path() / ".");
    return {folder, root.empty() ? folder : root};
}

std::string FileFinder::find(const FileName& uri) {
    const std::string_view text = uri.text;
    if (folders_.root.empty()) uri.reject("is {}, but no asset root was given to look in", quote(text));
    constexpr size_t longest_path = 4096;
    if (text.size() > longest_path) uri.reject("is a path longer than the limit of {} bytes", longest_path);
    try {
        if (root_.empty()) base_ = real_path(path_of(folders_.base)), root_ = real_path(path_of(folders_.root));
        return text_of(search(uri));
    } catch (const fs::filesystem_error& error) {
        uri.reject("is {}, which cannot be reached: {}: {}", quote(text), quote(text_of(error.path1())),
                   error.code().message());
    }
}

fs::path FileFinder::search(const FileName& uri) {
    const std::vector<fs::path> readings = readings_of(uri.text);
    bool leads_outside = false;
    for (const fs::path& name : readings) {
        fs::path file = follow(name);
        if (!lies_within(file, root_)) {
            leads_outside = true;
        } else if (is_there(file)) {
            claim(uri, file, name, false);
            return file;
        }
    }
    for (const fs::path& name : readings) {
        if (const std::optional<fs::path> file = find_moved(name)) {
            claim(uri, *file, name, true);
            warnings_.add("moved file", fmt::format("{} is {}, which {}, so {} is read", uri.place, quote(uri.text),
                                                    leads_outside ? "is outside the asset root" : "is not there",
                                                    quote(text_of(file->lexically_relative(base_)))));
            return *file;
        }
    }
    if (leads_outside)
        uri.reject("is {}, which leads outside {}; put the file beside the model, or name a wider folder with "
                   "--asset-root",
                   quote(uri.text), quote(text_of(root_)));
    if (uri.text.find("://") != std::string_view::npos)
        uri.reject("is {}, and nothing is fetched; put the file beside the model", quote(uri.text));
    uri.reject("is {}, and there is no such file in {}; put it there", quote(uri.text), quote(text_of(base_)));
}

fs::path FileFinder::follow(const fs::path& name) {
    fs::path whole = (base_ / name).lexically_normal();
    if (is_there(whole)) return real_path(whole);
    fs::path path;
    for (const fs::path& part : whole) {
        path = is_there(path / part) || !lies_within(path, root_) ? path / part : match(path, part);
        if (!is_there(path)) return lies_within(whole, root_) ? path : whole;
        path = real_path(path);
    }
    return path;
}

fs::path FileFinder::match(const fs::path& folder, const fs::path& name) {
    const auto [listing, is_new] = listings_.try_emplace(folder);
    if (std::error_code unreadable; is_new)
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable))
            listing->second.emplace(name_key(text_of(entry.path().filename())), entry.path());
    const std::string key = name_key(text_of(name));
    return listing->second.count(key) == 1 ? listing->second.find(key)->second : folder / name;
}

std::optional<fs::path> FileFinder::find_moved(const fs::path& name) {
    // The longest ending first, since it says the most. Then the folders that pictures are gathered in.
    constexpr size_t deepest = 8;
    std::vector<fs::path> places{"images" / name.filename(), "textures" / name.filename(), name.filename()};
    for (fs::path folder = name.parent_path(); folder.has_filename() && places.size() < deepest;
         folder = folder.parent_path())
        if (folder.filename() != "..") places.push_back(folder.filename() / places.back());
    for (; !places.empty(); places.pop_back()) {
        std::error_code unreachable;
        if (fs::path file = follow(places.back()); lies_within(file, root_) && fs::is_regular_file(file, unreachable))
            return file;
    }
    return std::nullopt;
}

void FileFinder::claim(const FileName& uri, const fs::path& file, const fs::path& name, bool guessed) {
    const std::string key = name_key(text_of(name));
    const Claim& first = claims_.try_emplace(file, Claim{key, std::string(uri.text), guessed}).first->second;
    if ((guessed || first.guessed) && first.name_key != key)
        uri.reject("is {} and another is {}, but there is only {}; put each in its folder", quote(uri.text),
                   quote(first.uri), quote(text_of(file)));
}

} // namespace verso::scene

#include "raster/gpu/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace verso::raster::gpu {

/// Written by the build: each file of kernels, one after another.
extern const char* const compiled_kernels;

namespace {

std::string replaced(std::string_view text, std::string_view what, std::string_view with) {
    std::string result;
    for (size_t at = text.find(what); at != std::string_view::npos; at = text.find(what)) {
        result.append(text.substr(0, at)).append(with);
        text.remove_prefix(at + what.size());
    }
    return result.append(text);
}

/// It relies on how Clang lays PTX out: only a function's own braces, and what is outside them, start a line.
class Library {
public:
    struct Function {
        std::string head, body; ///< The body has no braces.
    };

    explicit Library(std::string_view text) {
        Function function;
        bool in_body = false;
        while (!text.empty()) {
            const std::string_view whole_line = text.substr(0, text.find('\n'));
            text.remove_prefix(std::min(whole_line.size() + 1, text.size()));
            const std::string_view line = whole_line.substr(0, whole_line.find("//"));
            if (line.find_first_not_of(" \t") == std::string_view::npos) continue;
            if (line == "{") {
                in_body = true;
            } else if (line == "}") {
                add(std::exchange(function, {}));
                in_body = false;
            } else if (in_body) {
                function.body.append(line) += '\n';
            } else if (!function.head.empty() || starts_function(line)) {
                line == ";" ? function.head.clear() : void(function.head.append(line) += '\n');
            } else if (declarations_.emplace(line).second) {
                preamble.append(line) += '\n';
            }
        }
    }

    std::string preamble; ///< The version, the target and the module's variables.
    std::map<std::string, Function, std::less<>> kernels, called;
    std::map<std::string, std::string, std::less<>> routines;

private:
    static bool starts_function(std::string_view line) {
        return line.find(".func ") != std::string_view::npos || line.find(".entry ") != std::string_view::npos;
    }

    void add(Function function) {
        const std::string_view first_line = std::string_view(function.head).substr(0, function.head.find('\n'));
        const size_t end = first_line.rfind('('), start = first_line.rfind(' ', end) + 1;
        const std::string name(first_line.substr(start, end - start));
        if (first_line.find(".entry ") != std::string_view::npos) {
            kernels.try_emplace(name, std::move(function));
        } else if (name.starts_with("_Z")) {
            function.head.erase(0, function.head.find(".func ")); // The driver may then fit it to its callers.
            called.try_emplace(name, std::move(function));
        } else {
            // Its labels must differ from those of the kernel that it goes into.
            const std::string body = replaced(replaced(function.body, "$L__", "$R__"), "\tret;", "\tbra $R__end;");
            routines.try_emplace(name, fmt::format("{{\n{}$R__end:\n}}\n", body));
        }
    }

    std::set<std::string, std::less<>> declarations_;
};

const Library& library() {
    static const Library& once = *new Library(compiled_kernels); // Threads may still compile as the process exits.
    return once;
}

/// Each goes before its first caller.
void add_callees(std::string_view caller, std::string_view unreached, std::set<std::string_view>& added,
                 std::string& module) {
    for (const auto& [name, function] : library().called) {
        if (caller.find(name) == std::string_view::npos || !added.insert(name).second) continue;
        const bool is_reached = unreached.empty() || name.find(unreached) == std::string::npos;
        const std::string_view body = is_reached ? std::string_view(function.body) : "\tret;\n";
        add_callees(body, unreached, added, module);
        module += fmt::format("{}{{\n{}}}\n", function.head, body);
    }
}

} // namespace

std::string with_pastes(std::string_view text, const Pastes& pastes) {
    constexpr std::string_view keyword = "paste ";
    std::string result;
    for (size_t at = text.find(keyword); at != std::string_view::npos; at = text.find(keyword)) {
        const size_t name = at + keyword.size(), end = text.find(';', name);
        result.append(text.substr(0, at)).append(pastes.at(std::string(text.substr(name, end - name))));
        text.remove_prefix(end + 1);
    }
    return result.append(text);
}

const std::string& routine(std::string_view name) { return library().routines.at(std::string(name)); }

std::string module_of(const ModuleParts& parts) {
    std::string module = library().preamble + parts.globals;
    std::set<std::string_view> added;
    for (const char* name : parts.kernels) {
        const Library::Function& kernel = library().kernels.at(name);
        const std::string body = with_pastes(kernel.body, parts.pastes);
        add_callees(body, parts.unreached, added, module);
        const bool has_bounds = kernel.head.find(".maxntid") != std::string::npos;
        module += fmt::format("{}{}{{\n{}{}}}\n", kernel.head, has_bounds ? "" : parts.bounds, parts.prologue, body);
    }
    return module;
}

} // namespace verso::raster::gpu

// What a flaw in a file costs. One in a part that is drawn, and that could be read in several ways, refuses the file.
// Any other costs a warning.
//
// Nearly every line of a reader can meet a bad file. They all throw `Exception`, which `Warnings::tolerate` catches
// around a part that the picture may not need, and `load_model` around the rest.
#pragma once

#include "base/fail.h"

#include <map>
#include <optional>
#include <vector>

namespace verso::scene {

template <class... Arguments>
[[noreturn]] void refuse(ErrorCode code, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw Exception(fail(code, format, std::forward<Arguments>(arguments)...));
}

/// Why a part could not be read, if it could not.
using Flaw = std::optional<Error>;

/// For a part that turns out to be drawn.
inline void refuse_if(const Flaw& flaw) {
    if (flaw) throw Exception(*flaw);
}

/// Runs `read`, and gives what it was refused for. A limit is the whole model's, so passing one is no part's flaw.
template <class Read>
Flaw flaw_in(const Read& read) {
    try {
        read();
        return std::nullopt;
    } catch (const Exception& refusal) {
        if (refusal.code() == ErrorCode::limit_exceeded) throw;
        return Error{refusal.code(), refusal.what()};
    }
}

/// An exporter repeats its mistake in every mesh, so only the first few lines of each kind are kept.
class Warnings {
public:
    /// `kind` must outlive this.
    void add(std::string_view kind, std::string line);

    /// Runs `read`, and warns that `part` is left out if it is refused.
    template <class Read>
    Flaw tolerate(std::string_view part, const Read& read) {
        Flaw flaw = flaw_in(read);
        if (flaw) leave_out(part, *flaw);
        return flaw;
    }
    void leave_out(std::string_view part, const Error& flaw);

    std::vector<std::string> take() { return std::move(lines_); }

private:
    std::vector<std::string> lines_;
    std::map<std::string_view, size_t> counts_;
};

} // namespace verso::scene

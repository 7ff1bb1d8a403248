#include "raster/debugger.h"

#include "jit/batch.h"
#include "raster/pass.h"
#include "raster/print_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace verso::raster {
namespace {

using jit::Batch;
using jit::Event;

constexpr size_t most_prints = 1000; // For one pass or dispatch.
constexpr size_t record_words = sizeof(jit::LogRecord) / sizeof(uint32_t);

/// As in "lit.frag:12", or the shader's name alone.
std::string place_of(const bundle::ShaderCode& code, uint32_t instruction) {
    uint64_t end = 0;
    const auto run = std::ranges::find_if(
        code.debug.lines, [&](const bundle::LineRun& one) { return (end += one.instructions) > instruction; });
    if (instruction == 0 || run == code.debug.lines.end() || run->line == 0) return code.name;
    const std::string& file = code.debug.files[run->file];
    return file == code.name ? fmt::format("{}:{}", file, run->line)
                             : fmt::format("{}:{}, in {}", file, run->line, code.name);
}

std::string name_of_invocation(Stage stage, const std::array<uint32_t, 3>& invocation) {
    const auto [x, y, z] = invocation;
    if (stage == Stage::vertex) return fmt::format("vertex {} of instance {}", x, y);
    return stage == Stage::fragment ? fmt::format("pixel ({}, {})", x, y)
                                    : fmt::format("invocation ({}, {}, {})", x, y, z);
}

std::string name_at(size_t location, std::span<const bundle::Variable> variables, std::string_view kind) {
    const auto found = std::ranges::find(variables, location, &bundle::Variable::location);
    const bool is_named = found != variables.end() && !found->name.empty();
    return is_named ? '`' + found->name + '`' : fmt::format("the {} at location {}", kind, location);
}

std::string name_of_output(const bundle::Reflection& reflection, size_t offset) {
    if (offset == offsetof(Batch, position)) return "gl_Position";
    if (offset == offsetof(Batch, depth)) return "gl_FragDepth";
    if (offset == offsetof(Batch, clip_distances)) return "gl_ClipDistance";
    return name_at((offset - offsetof(Batch, outputs)) / (4 * sizeof(jit::Lanes)), reflection.outputs, "output");
}

} // namespace

uint32_t Debugger::id_of(const Shader& shader) {
    const std::lock_guard lock(mutex_);
    shaders_.reserve(shaders_.size() + 1);
    const auto [entry, is_new] = ids_.try_emplace(&shader.code(), uint32_t(shaders_.size()));
    if (is_new) shaders_.push_back(shader);
    return entry->second;
}

void Debugger::collect(std::span<uint32_t> print_log, std::span<uint32_t> fault_log) {
    if (print_log[0] == 0 && fault_log[0] == 0) return;
    const std::lock_guard lock(mutex_);
    dropped_prints_ |= !take_records(print_log);
    take_records(fault_log);
}

void Debugger::check_vertices(const DrawState& state, std::span<const uint32_t> vertices, const uint32_t* instances) {
    for (const AttributeFetch& attribute : state.pipeline->attributes) {
        const uint32_t elements = attribute.elements_in(state.vertex_buffers[attribute.buffer].size);
        for (size_t at = 0; at < vertices.size(); ++at) {
            if ((attribute.per_instance ? instances[at] : vertices[at]) < elements) continue;
            jit::LogRecord record{};
            record.shader = state.pipeline->vertex_debug_id;
            record.event = Event::stray_vertex;
            record.invocation = {vertices[at], instances[at], 0};
            record.detail = attribute.first_input / 4;
            const std::lock_guard lock(mutex_);
            add({record, Stage::vertex, {}});
        }
    }
}

void Debugger::add_stray_indices(const DrawState& state, uint32_t count, uint32_t first, uint32_t held) {
    jit::LogRecord record{};
    record.shader = state.pipeline->vertex_debug_id;
    record.event = Event::stray_indices;
    record.invocation = {count, first, held};
    const std::lock_guard lock(mutex_);
    add({record, Stage::vertex, {}});
}

bool Debugger::take_records(std::span<uint32_t> log) {
    const size_t asked = std::exchange(log[0], 0);
    const std::span written = log.subspan(1, std::min(asked, log.size() - 1));
    // A record that did not fit was not begun, and so has no length.
    std::span rest = written;
    for (; !rest.empty() && rest[0] != 0; rest = rest.subspan(rest[0])) {
        jit::LogRecord record{};
        std::memcpy(&record, rest.data(), sizeof record);
        add({record, shaders_[record.shader].stage(), {rest.begin() + record_words, rest.begin() + record.words}});
    }
    std::ranges::fill(written, 0);
    return written.size() - rest.size() == asked;
}

/// The prints of one pixel or invocation keep their order. Those of a vertex are sorted, since it may be shaded twice.
bool Debugger::comes_before(const Entry& a, const Entry& b) {
    const auto place = [](const Entry& entry) {
        return std::tuple(entry.stage, entry.invocation[2], entry.invocation[1], entry.invocation[0]);
    };
    if (place(a) != place(b) || a.stage != Stage::vertex) return place(a) < place(b);
    return std::tie(a.shader, a.earlier_prints, a.instruction, a.scalars) <
           std::tie(b.shader, b.earlier_prints, b.instruction, b.scalars);
}

void Debugger::add(Entry entry) {
    if (entry.event == Event::print) {
        entry.arrival = arrivals_++;
        prints_.push_back(std::move(entry));
        if (prints_.size() == 4 * most_prints) keep_first_prints();
    } else if (const Fault fault(entry.shader, entry.event); !reported_.contains(fault)) {
        Entry& first = faults_.try_emplace(fault, entry).first->second;
        if (comes_before(entry, first)) first = std::move(entry);
    }
}

void Debugger::keep_first_prints() {
    std::ranges::sort(prints_, [](const Entry& a, const Entry& b) {
        return comes_before(a, b) || (!comes_before(b, a) && a.arrival < b.arrival);
    });
    const auto repeats = [](const Entry& a, const Entry& b) { return b.stage == Stage::vertex && !comes_before(a, b); };
    prints_.erase(std::ranges::unique(prints_, repeats).begin(), prints_.end());
    if (prints_.size() <= most_prints) return;
    prints_.resize(most_prints);
    dropped_prints_ = true;
}

std::string Debugger::describe(const Entry& entry) const {
    const bundle::ShaderCode& code = shaders_[entry.shader].code();
    if (entry.event == Event::stray_indices)
        return fmt::format("{}: an indirect draw asks for {} indices from index {}, but its buffer has {}. "
                           "Here that draws nothing; a GPU may do otherwise.",
                           code.name, entry.invocation[0], entry.invocation[1], entry.invocation[2]);
    std::string text;
    if (entry.event == Event::nan_output)
        text = fmt::format("{} is NaN. This is where its first NaN was made or read.",
                           name_of_output(code.reflection, entry.detail));
    else if (entry.event == Event::nan_store)
        text = "a NaN is stored in a buffer or an image. This is where its first NaN was made or read.";
    else if (entry.event == Event::out_of_range)
        text = "an index or a texel is out of range. Here that reads zero or writes nothing; a GPU may do otherwise.";
    else if (entry.event == Event::stray_vertex)
        text = fmt::format("{} lies past the end of its vertex buffer. Here that reads zero; a GPU may do otherwise.",
                           name_at(entry.detail, code.reflection.inputs, "input"));
    else if (entry.detail < code.debug.prints.size())
        text = format_print(code.debug.prints[entry.detail], entry.scalars);
    return fmt::format("{}: {}: {}", place_of(code, entry.instruction),
                       name_of_invocation(entry.stage, entry.invocation), text);
}

void Debugger::report() {
    const std::lock_guard lock(mutex_);
    keep_first_prints();
    for (const Entry& print : std::exchange(prints_, {})) listener_(describe(print));
    if (std::exchange(dropped_prints_, false))
        listener_(fmt::format("Shaders logged more than is shown, which is at most {} prints for a pass or dispatch. "
                              "Print under an `if` that picks a pixel or an invocation.",
                              most_prints));
    for (const auto& [fault, entry] : std::exchange(faults_, {})) {
        reported_.insert(fault);
        listener_(describe(entry));
    }
}

} // namespace verso::raster

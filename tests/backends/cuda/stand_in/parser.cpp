// Reads the PTX that Clang and `jit/ptx` write. It is no checker: `ptxas` is.
#include "module.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <unordered_map>
#include <utility>

namespace stand_in {
namespace {

using Word = std::string_view;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

uint64_t number_of(Word word) {
    if (word.starts_with('-')) return -number_of(word.substr(1));
    const bool is_hex = word.size() > 2 && word[0] == '0' && !is_digit(word[1]); // 0x, or 0f and 0d for floats' bits.
    uint64_t value = 0;
    if (std::from_chars(word.data() + (is_hex ? 2 : 0), word.data() + word.size(), value, is_hex ? 16 : 10).ec !=
        std::errc())
        throw std::runtime_error(fmt::format("\"{}\" is not a number", word));
    return value;
}

uint32_t bytes_of(Word type) { return type == ".pred" ? 1 : uint32_t(number_of(type.substr(2))) / 8; }

/// Cuts the text into words and single marks. Commas count as spaces.
class Words {
public:
    explicit Words(std::string_view text) : rest_(text) { take(); }

    Word peek() const { return next_; }
    uint32_t line() const { return line_; }

    Word take() {
        for (; !rest_.empty() && (rest_[0] <= ' ' || rest_[0] == ','); rest_.remove_prefix(1))
            line_ += rest_[0] == '\n';
        size_t length = 0;
        while (length < rest_.size() && is_in_word(rest_[length])) ++length;
        const Word word = rest_.substr(0, std::max<size_t>(length, 1));
        rest_.remove_prefix(word.size());
        if (word.empty() && next_.empty() && line_ > 1) throw std::runtime_error("the text ends too soon");
        return std::exchange(next_, word);
    }
    bool take_if(Word word) { return next_ == word && (take(), true); }
    void expect(Word word) {
        if (!take_if(word)) throw std::runtime_error(fmt::format("\"{}\" stands where \"{}\" should", next_, word));
    }

private:
    static bool is_in_word(char letter) {
        return is_digit(letter) || ((letter | 32) >= 'a' && (letter | 32) <= 'z') || letter == '.' || letter == '_' ||
               letter == '%' || letter == '$' || letter == '-';
    }

    std::string_view rest_;
    Word next_;
    uint32_t line_ = 1;
};

class Parser {
public:
    explicit Parser(Module& module) : module_(module), words_(module.text) {
        auto& registers = scopes_.emplace_back().registers;
        registers = {{"%tid.x", {thread_id}},          {"%laneid", {lane_id}},           {"%ctaid.x", {block_id}},
                     {"%ctaid.y", {block_id + 1}},     {"%ctaid.z", {block_id + 2}},     {"%nctaid.x", {block_count}},
                     {"%nctaid.y", {block_count + 1}}, {"%nctaid.z", {block_count + 2}}, {"%ntid.x", {thread_count}}};
    }

    void run() try {
        while (!words_.peek().empty()) {
            const Word word = words_.take();
            if (word == ".version" || word == ".target" || word == ".address_size")
                words_.take();
            else if (word == ".entry" || word == ".func")
                function(word == ".entry");
            else if (word != ".visible" && word != ".weak" && word != ".extern")
                variable(word), words_.expect(";");
        }
    } catch (const std::exception& failure) {
        throw std::runtime_error(fmt::format("line {}: {}", words_.line(), failure.what()));
    }

private:
    struct Variable {
        uint64_t address;
        uint32_t bytes;
    };
    struct Scope {
        std::unordered_map<Word, Operand> registers;
        std::unordered_map<Word, bool> families; ///< As in `%r<9>`, and whether they are wide. Each is made when used.
        std::unordered_map<Word, Variable> variables;
        std::unordered_map<Word, uint32_t> labels;
        std::vector<std::pair<uint32_t, Word>> branches; ///< Those that have yet to find their labels.
    };
    struct Function {
        uint32_t start = 0;
        Operand way_back;
        std::vector<Variable> results, parameters;
    };

    Operand new_register(bool is_wide) {
        return {std::exchange(module_.planes, module_.planes + 1 + is_wide), is_wide};
    }

    Operand constant(uint64_t value) {
        const auto [found, is_new] = module_.constants.try_emplace(value);
        return is_new ? found->second = new_register(true) : found->second;
    }

    static uint32_t reserve(uint32_t& used, uint32_t bytes) {
        used = (used + 15) / 16 * 16 + bytes;
        return used - bytes;
    }

    /// The parameters of a call are local memory like any other.
    Variable variable(Word space, bool is_kernels = false) {
        if (words_.take_if(".align")) words_.take();
        const uint32_t element = bytes_of(words_.take());
        const Word name = words_.take();
        Variable made{0, element};
        if (words_.take_if("[")) {
            made.bytes *= words_.peek() == "]" ? 0 : uint32_t(number_of(words_.take()));
            words_.expect("]");
        }
        if (is_kernels) {
            made.address = address_in(Space::parameter, 0);
        } else if (space == ".shared") {
            made.address = address_in(Space::shared, made.bytes == 0 ? Module::dynamic_shared_start
                                                                     : reserve(module_.shared_bytes, made.bytes));
        } else if (space == ".local" || space == ".param") {
            made.address = address_in(Space::local, reserve(module_.local_bytes, made.bytes));
        } else {
            made.address = module_.variables.emplace_back(module_.heap.allocate(Space::card, made.bytes));
            fill(module_.heap.bytes_at(made.address, made.bytes), element);
        }
        return scopes_.back().variables[name] = made;
    }

    void fill(std::span<std::byte> bytes, uint32_t element) {
        std::ranges::fill(bytes, std::byte());
        if (!words_.take_if("=")) return;
        words_.expect("{");
        for (std::byte* next = bytes.data(); !words_.take_if("}"); next += element) {
            const uint64_t value = number_of(words_.take());
            std::memcpy(next, &value, element);
        }
    }

    std::vector<Variable> parameters(bool is_kernels) {
        std::vector<Variable> list;
        if (words_.take_if("("))
            while (!words_.take_if(")")) list.push_back(variable(words_.take(), is_kernels));
        return list;
    }

    void function(bool is_kernel) {
        scopes_.emplace_back();
        Function made{uint32_t(module_.code.size()), new_register(false), parameters(false)};
        const Word name = words_.take();
        made.parameters = parameters(is_kernel);
        Kernel kernel{made.start, made.parameters.empty() ? 0 : made.parameters[0].bytes};
        while (!words_.take_if("{"))
            if (const Word word = words_.take(); word == ".maxntid" || word == ".reqntid")
                kernel.most_threads = uint32_t(number_of(words_.take()));
        if (is_kernel) module_.kernels.emplace(name, kernel);
        function_ = is_kernel ? nullptr : &(functions_[name] = made);
        block();
        if (!scopes_.back().branches.empty()) throw std::runtime_error("a branch has no label");
        scopes_.pop_back();
    }

    void block() {
        scopes_.emplace_back();
        for (Word word = words_.take(); word != "}"; word = words_.take()) {
            if (word == "{")
                block();
            else if (word[0] == '.')
                declaration(word);
            else if (words_.take_if(":"))
                scopes_.back().labels[word] = uint32_t(module_.code.size());
            else
                instruction(word);
        }
        const Scope ended = std::move(scopes_.back());
        scopes_.pop_back();
        for (const auto& [branch, label] : ended.branches) {
            if (const auto found = ended.labels.find(label); found != ended.labels.end())
                module_.code[branch].target = found->second;
            else
                scopes_.back().branches.emplace_back(branch, label);
        }
    }

    void declaration(Word kind) {
        if (kind == ".pragma") {
            while (words_.take() != ";") {
            }
            return;
        }
        if (kind != ".reg") return variable(kind), words_.expect(";");
        const bool is_wide = bytes_of(words_.take()) == 8;
        for (Word name = words_.take(); name != ";"; name = words_.take()) {
            if (words_.take_if("<"))
                scopes_.back().families[name] = is_wide, words_.take(), words_.expect(">");
            else
                scopes_.back().registers[name] = new_register(is_wide);
        }
    }

    Operand operand(Word word) {
        if (is_digit(word[0]) || word[0] == '-') return constant(number_of(word));
        const Word family = word.substr(0, word.find_last_not_of("0123456789") + 1);
        for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
            if (const auto found = scope->registers.find(word); found != scope->registers.end()) return found->second;
            if (const auto found = scope->families.find(family); found != scope->families.end())
                return scope->registers[word] = new_register(found->second);
            if (const auto found = scope->variables.find(word); found != scope->variables.end())
                return constant(found->second.address);
        }
        throw std::runtime_error(fmt::format("{} is not declared", word));
    }

    void instruction(Word opcode) {
        Instruction made{.line = words_.line()};
        if (opcode == "@") {
            made.guard = words_.take_if("!") ? Instruction::Guard::if_clear : Instruction::Guard::if_set;
            made.predicate = operand(words_.take());
            opcode = words_.take();
        }
        if (opcode.starts_with("call")) return call(made);
        if (opcode == "ret" && function_ != nullptr) made.operands[made.operand_count++] = function_->way_back;
        if (opcode.starts_with("bra")) scopes_.back().branches.emplace_back(module_.code.size(), words_.take());
        for (Word word = words_.take(); word != ";"; word = words_.take()) {
            if (word == "+")
                made.offset = int32_t(number_of(words_.take()));
            else if (word == "%globaltimer")
                opcode = "clock";
            else if (word == "{" && opcode.starts_with("mov"))
                opcode = made.operand_count == 0 ? (opcode == "mov.b64" ? "unpack.b64" : "unpack.b32")
                                                 : (opcode == "mov.b64" ? "pack.b64" : "pack.b32");
            else if (word.find_first_of("[]{}") == Word::npos)
                made.operands.at(made.operand_count++) = operand(word);
        }
        add(opcode, made);
    }

    void add(Word opcode, Instruction made) {
        const auto [known, is_new] = decoded_.try_emplace(opcode);
        if (is_new) decode(opcode, known->second);
        made.run = known->second.run, made.flow = known->second.flow, made.spaces = known->second.spaces;
        module_.code.push_back(made);
    }

    std::vector<Operand> arguments() {
        std::vector<Operand> list;
        if (words_.take_if("("))
            while (!words_.take_if(")")) list.push_back(operand(words_.take()));
        return list;
    }

    void call(Instruction made) {
        const std::vector<Operand> results = arguments();
        const Function& callee = functions_.at(words_.take());
        const std::vector<Operand> given = arguments();
        words_.expect(";");
        const Operand word = new_register(false);
        const auto copy = [&](Operand from, Operand to, uint32_t bytes) {
            for (int32_t offset = 0; offset < int32_t(bytes); offset += 4) {
                add("ld.local.b32",
                    {.operand_count = 2, .operands = {word, from}, .offset = offset, .line = made.line});
                add("st.local.b32", {.operand_count = 2, .operands = {to, word}, .offset = offset, .line = made.line});
            }
        };
        for (size_t k = 0; k < given.size(); ++k)
            copy(given[k], constant(callee.parameters[k].address), callee.parameters[k].bytes);
        made.operands[made.operand_count++] = callee.way_back;
        made.target = callee.start;
        add("call", made);
        for (size_t k = 0; k < results.size(); ++k)
            copy(constant(callee.results[k].address), results[k], callee.results[k].bytes);
    }

    Module& module_;
    Words words_;
    std::vector<Scope> scopes_;
    std::unordered_map<Word, Function> functions_;
    const Function* function_ = nullptr; ///< The one being read, unless it is a kernel.
    std::unordered_map<Word, Instruction> decoded_;
};

} // namespace

Module::Module(std::string ptx, Heap& heap) : text(std::move(ptx)), heap(heap) { Parser(*this).run(); }

Module::~Module() {
    for (const uint64_t address : variables) heap.free(address);
}

} // namespace stand_in

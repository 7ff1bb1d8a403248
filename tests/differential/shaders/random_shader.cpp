#include "differential/shaders/random_shader.h"

#include "differential/shaders/grammar.h"

#include <array>
#include <random>

namespace verso::test {
namespace {

constexpr uint32_t max_expression_depth = 3, max_statement_depth = 3;

struct Context {
    uint8_t holds = anywhere;
    uint32_t expression_depth = 0, statement_depth = 0;
    uint32_t counter = 0; ///< The first that no loop around this uses.
};

std::string type_name(char symbol, char width) {
    constexpr std::string_view symbols = "FIUBM";
    constexpr std::array scalars{"float", "int", "uint", "bool", ""}, vectors{"vec", "ivec", "uvec", "bvec", "mat"};
    return width == '1' ? scalars[symbols.find(symbol)] : vectors[symbols.find(symbol)] + std::string(1, width);
}

class Generator {
public:
    explicit Generator(uint32_t seed) : random_(seed) {}

    uint32_t below(size_t limit) { return random_() % limit; }

    Phrase statements(char symbol, uint32_t count, const Context& context) {
        Phrase list;
        for (uint32_t i = 0; i < count; ++i) {
            list.children.push_back(phrase(symbol, char('1' + below(4)), context));
            list.pieces.emplace_back();
        }
        return list;
    }

private:
    Phrase phrase(char symbol, char width, const Context& context) {
        const bool is_statement = symbol == 's' || symbol == 't';
        const bool is_leaf = !is_statement && below(max_expression_depth) < context.expression_depth;
        const std::span<const Rule> rules = is_leaf ? leaves_for(symbol) : rules_for(symbol);
        while (true) {
            const Rule& rule = rules[below(rules.size())];
            if (is_statement) width = rule.widths[below(rule.widths.size())];
            const bool too_deep =
                context.statement_depth >= max_statement_depth && rule.text.find('\n') != std::string::npos;
            if (too_deep || (rule.needs & ~context.holds) != 0 || rule.widths.find(width) == std::string::npos)
                continue;
            Phrase result = expand(rule.text, width, context);
            result.symbol = is_statement ? 's' : symbol;
            if (is_statement && rule.text != "$s") result.pieces.back() += '\n';
            return result;
        }
    }

    Phrase expand(std::string_view text, char width, const Context& context) {
        Phrase result{.width = width};
        for (size_t i = 0; i < text.size(); ++i) {
            std::string& piece = result.pieces.back();
            if (text[i] == '#') {
                piece += char('0' + below(text[++i] - '0'));
            } else if (text[i] != '$') {
                piece += text[i];
            } else if (const char symbol = text[++i]; std::isupper(symbol)) {
                piece += word(symbol, width, context);
            } else {
                const bool has_width = i + 1 < text.size() && std::isdigit(text[i + 1]);
                result.children.push_back(child(symbol, has_width ? text[++i] : width, context));
                result.pieces.emplace_back();
            }
        }
        return result;
    }

    Phrase child(char symbol, char width, Context context) {
        if (symbol != 's' && symbol != 'l' && symbol != 't') {
            ++context.expression_depth;
            return phrase(symbol, width, context);
        }
        if (symbol == 'l') {
            context.holds |= in_loop;
            ++context.counter;
        }
        ++context.statement_depth;
        return statements(symbol == 't' ? 't' : 's', 1 + below(symbol == 'l' ? 4 : 2), context);
    }

    std::string word(char symbol, char width, const Context& context) {
        if (symbol == 'K') return "k" + std::to_string(context.counter);
        if (symbol == 'T') return "t" + std::to_string(context.statement_depth);
        if (symbol != 'R' && symbol != 'W') return type_name(symbol, width);
        std::string swizzle, components = "xyzw";
        while (swizzle.size() < size_t(width - '0')) {
            const size_t pick = below(components.size());
            swizzle += components[pick];
            if (symbol == 'W') components.erase(pick, 1);
        }
        return swizzle;
    }

    std::mt19937 random_;
};

std::string text_of(const Phrase& phrase) {
    std::string text = phrase.pieces[0];
    for (size_t i = 0; i < phrase.children.size(); ++i) text += text_of(phrase.children[i]) + phrase.pieces[i + 1];
    return text;
}

/// What could stand in for `phrase`, smallest first.
std::vector<Phrase> smaller_than(const Phrase& phrase) {
    std::vector<Phrase> options;
    if (phrase.symbol == 's')
        options.emplace_back();
    else
        options.push_back(
            {phrase.symbol, phrase.width, {type_name(char(std::toupper(phrase.symbol)), phrase.width) + "(1)"}});
    for (const Phrase& child : phrase.children)
        if (child.symbol == phrase.symbol && (child.symbol == 's' || child.width == phrase.width))
            options.push_back(child);
    std::erase_if(options, [&](const Phrase& option) { return text_of(option).size() >= text_of(phrase).size(); });
    return options;
}

bool shrink_phrase(Phrase& phrase, const std::function<bool()>& still_fails) {
    for (Phrase& option : smaller_than(phrase)) {
        std::swap(phrase, option);
        if (still_fails()) {
            shrink_phrase(phrase, still_fails);
            return true;
        }
        std::swap(phrase, option);
    }
    bool shrank = false;
    for (Phrase& child : phrase.children) shrank |= shrink_phrase(child, still_fails);
    return shrank;
}

} // namespace

RandomShader::RandomShader(uint32_t seed)
    : seed(seed),
      stage(std::array{Stage::fragment, Stage::compute, Stage::fragment, Stage::compute, Stage::vertex}[seed % 5]) {
    Generator generator(seed);
    std::string start = stage == Stage::vertex ? "#define VERTEX\n" : "";
    if (stage == Stage::compute) {
        constexpr std::array sizes{"64",
                                   "128",
                                   "8, local_size_y = 8",
                                   "16, local_size_y = 5",
                                   "4, local_size_y = 4",
                                   "5, local_size_y = 3, local_size_z = 2"};
        start =
            std::string("#define COMPUTE\nlayout(local_size_x = ") + sizes[generator.below(sizes.size())] + ") in;\n";
    }
    const uint8_t here = stage == Stage::compute ? in_compute : stage == Stage::fragment ? in_fragment : anywhere;
    root.pieces = {start + "#include \"frame.glsl\"\nint helper() {\n", "return ib.y;\n}\nvoid main() {\nstart();\n",
                   "", "finish();\n}\n"};
    root.children = {
        generator.statements('s', 4, {.holds = uint8_t(here | in_helper), .statement_depth = 1, .counter = 3}),
        generator.statements('t', 5, {.holds = uint8_t(here | in_main)}),
        generator.statements('s', 8, {.holds = uint8_t(here | in_main | may_stop)})};
}

std::string RandomShader::source() const { return text_of(root); }

void RandomShader::shrink(const std::function<bool(const RandomShader&)>& still_fails) {
    for (bool shrank = true; std::exchange(shrank, false);)
        for (Phrase& part : root.children) shrank |= shrink_phrase(part, [&] { return still_fails(*this); });
}

} // namespace verso::test

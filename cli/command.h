// What a subcommand of `verso` is. Each lives in its own file, and main.cpp lists them.
#pragma once

#include <verso/core/options.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace CLI {
class App;
}

namespace verso::cli {

enum class Exit : uint8_t {
    success,
    failure, ///< Bad input, a difference, or a failed check.
    bad_usage,
};

/// Declares a subcommand's arguments. It keeps CLI11, which is slow to compile, inside arguments.cpp.
class Arguments {
public:
    explicit Arguments(CLI::App& app) : app_(app) {}

    void positional(const std::string& name, std::string& value, const std::string& help);
    /// One or more.
    void positional(const std::string& name, std::vector<std::string>& values, const std::string& help);
    void flag(const std::string& names, bool& value, const std::string& help);
    /// `form` shows what the value looks like, as in "WxH". Where `parse` returns false, the usage is bad, and
    /// `help` is shown. So it states the range, and ends with the default in brackets.
    void option(const std::string& names, const std::string& form, const std::string& help,
                const std::function<bool(std::string_view)>& parse);
    /// The same, but `parse` takes each of several uses, and not only the last.
    void repeated(const std::string& names, const std::string& form, const std::string& help,
                  const std::function<bool(std::string_view)>& parse);
    void text(const std::string& names, const std::string& form, std::string& value, const std::string& help);

    template <class T>
    void choice(const std::string& names, T& value, const std::vector<std::pair<std::string_view, T>>& choices,
                const std::string& help) {
        std::string form;
        for (const auto& entry : choices) form.append(form.empty() ? "" : "|").append(entry.first);
        option(names, form, help, [&value, choices](std::string_view given) {
            for (const auto& [name, meaning] : choices) {
                if (name != given) continue;
                value = meaning;
                return true;
            }
            return false;
        });
    }

    /// --backend and --adapter.
    void device(DeviceOptions& options);
    /// The end of the help.
    void footer(const std::string& text);

private:
    CLI::App& app_;
};

class Command {
public:
    virtual ~Command() = default;

    virtual void declare(Arguments& arguments) = 0;
    /// Refuses arguments that do not go together, which is bad usage.
    virtual Result<void> check() const { return {}; }
    /// An error is printed, and is a failure.
    virtual Result<Exit> run() = 0;
};

struct Subcommand {
    const char *name, *summary;
    std::unique_ptr<Command> command;
};

/// Parses the words of `main`, and runs the subcommand that they name.
Exit run_command_line(std::span<const Subcommand> subcommands, int count, char** words);

/// Prints "verso: MESSAGE" on standard error.
void report(std::string_view message);

/// A JSON string, with its quotes. Bytes that are not UTF-8 are replaced.
std::string json_string(std::string_view text);

} // namespace verso::cli

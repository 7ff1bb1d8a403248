#include "command.h"

#include <verso/open/open_device.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <cctype>
#include <system_error>

namespace verso::cli {
namespace {

CLI::Option* add_parsed(CLI::App& app, const std::string& names, const std::string& form, const std::string& help,
                        const std::function<bool(std::string_view)>& parse) {
    const auto take = [=](const std::vector<std::string>& values) {
        for (const std::string& value : values)
            if (!parse(value))
                throw CLI::ValidationError(
                    fmt::format("{0} cannot be {1}\n  {0} {2}  {3}", names, json_string(value), form, help));
        return true;
    };
    return app.add_option(names, CLI::callback_t(take), help)->type_name(form);
}

} // namespace

void Arguments::positional(const std::string& name, std::string& value, const std::string& help) {
    app_.add_option(name, value, help)->required()->type_name("");
}

void Arguments::positional(const std::string& name, std::vector<std::string>& values, const std::string& help) {
    const auto take = [&values](const std::vector<std::string>& given) {
        values = given;
        return true;
    };
    app_.add_option(name, CLI::callback_t(take), help)->required()->expected(1, -1)->allow_extra_args();
}

void Arguments::flag(const std::string& names, bool& value, const std::string& help) {
    app_.add_flag_callback(names, [&value] { value = true; }, help);
}

void Arguments::option(const std::string& names, const std::string& form, const std::string& help,
                       const std::function<bool(std::string_view)>& parse) {
    add_parsed(app_, names, form, help, parse)->take_last();
}

void Arguments::repeated(const std::string& names, const std::string& form, const std::string& help,
                         const std::function<bool(std::string_view)>& parse) {
    add_parsed(app_, names, form, help, parse)->take_all();
}

void Arguments::text(const std::string& names, const std::string& form, std::string& value, const std::string& help) {
    option(names, form, help, [&value](std::string_view given) {
        value = given;
        return !given.empty();
    });
}

void Arguments::device(DeviceOptions& options) {
    std::vector<std::pair<std::string_view, Backend>> backends;
    backends.reserve(selectable_backends.size());
    for (const Backend backend : selectable_backends) backends.emplace_back(name_of(backend), backend);
    choice("--backend", options.backend, backends,
           "auto takes the best GPU that starts, else the software rasterizer [auto]");
    text("--adapter", "NAME", options.adapter,
         "Part of a name, a UUID or a PCI address, as `verso devices` lists them");
}

void Arguments::footer(const std::string& text) { app_.footer(text); }

void report(std::string_view message) {
    // A file's name must neither steer the terminal nor forge a line of a log. Our own further lines are indented.
    std::string line = "verso: ";
    for (; !message.empty(); message.remove_prefix(1)) {
        const auto letter = uint8_t(message[0]);
        if (std::iscntrl(letter) != 0 && !message.starts_with("\n  "))
            line += fmt::format("\\x{:02x}", letter);
        else
            line += char(letter);
    }
    std::fprintf(stderr, "%s\n", line.c_str());
}

namespace {

Result<Exit> run_checked(Command& command) {
    if (const Result<void> usage = command.check(); !usage) {
        report(usage.error().message);
        return Exit::bad_usage;
    }
    try {
        Result<Exit> exit = command.run();
        if (exit && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0))
            throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
        return exit;
    } catch (const std::bad_alloc&) {
        return Error{ErrorCode::out_of_memory, "there is not enough memory; raise the limit, or ask for less"};
    } catch (const std::system_error& error) { // As fmt::print throws at a closed pipe.
        return Error{ErrorCode::io_error, error.what()};
    }
}

} // namespace

Exit run_command_line(std::span<const Subcommand> subcommands, int count, char** words) {
    CLI::App app("Draws on any GPU or on none, and gets the pixels back.", "verso");
    app.set_version_flag("--version", "verso " VERSO_VERSION);
    app.require_subcommand(0, 1);
    app.footer("Try `verso render sample -o sample.png`. Each subcommand has its own --help.");
    for (const Subcommand& subcommand : subcommands) {
        Arguments arguments(*app.add_subcommand(subcommand.name, subcommand.summary));
        subcommand.command->declare(arguments);
    }

    try {
        app.parse(count, words);
    } catch (const CLI::Success& request) { // For help or the version.
        return Exit(app.exit(request));
    } catch (const CLI::ParseError& error) {
        if (!app.get_subcommands().empty()) {
            report(fmt::format("{}\n  See `verso {} --help`.", error.what(), app.get_subcommands()[0]->get_name()));
            return Exit::bad_usage;
        }
        report(json_string(words[1]) + " is not a subcommand"); // The help below lists them.
    }

    for (const Subcommand& subcommand : subcommands) {
        if (!app.got_subcommand(subcommand.name)) continue;
        const Result<Exit> exit = run_checked(*subcommand.command);
        if (!exit) report(exit.error().message);
        return exit.value_or(Exit::failure);
    }
    std::fputs(app.help().c_str(), stderr);
    return Exit::bad_usage;
}

} // namespace verso::cli

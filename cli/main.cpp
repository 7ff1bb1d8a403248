#include "command.h"
#include "platform/pages.h"
#include "platform/process.h"

namespace verso::cli {

// Each is defined in the file or folder of its name.
std::unique_ptr<Command> render_command();
std::unique_ptr<Command> view_command();
std::unique_ptr<Command> devices_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> conform_command();

} // namespace verso::cli

int main(int count, char** words) {
    using namespace verso::cli;
    verso::platform::prepare_program();
    // Verso chooses the adapter itself, and Mesa's layer for that complains where there is no display.
    verso::platform::default_environment_variable("NODEVICE_SELECT", "1");
    // Each texture or frame then reuses the last one's memory. Fresh pages would take a fifth of a textured model's
    // time.
    verso::platform::keep_freed_memory();
    const Subcommand subcommands[] = {
        {"render", "Draws models to pictures, sequences or video", render_command()},
        {"view", "Shows a model in a window, to orbit and pick", view_command()},
        {"devices", "Lists adapters with their features and limits, and why any is passed over", devices_command()},
        {"compare", "Compares two pictures, exactly or as far as GPUs agree", compare_command()},
        {"conform", "Checks that an adapter keeps the contract", conform_command()},
    };
    return int(run_command_line(subcommands, count, words));
}

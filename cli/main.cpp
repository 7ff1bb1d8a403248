#include "command.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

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
    // A closed pipe, or a limit on a file's size, is then an error to report.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    // An output file would otherwise take a closed stream's number, and its messages.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
    // Verso chooses the adapter itself, and Mesa's layer for that complains where there is no display.
    setenv("NODEVICE_SELECT", "1", 0);
    // Each texture or frame then reuses the last one's memory. Fresh pages would take a fifth of a textured model's
    // time.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    const Subcommand subcommands[] = {
        {"render", "Draws glTF models to pictures, sequences or video", render_command()},
        {"view", "Shows a model in a window, to orbit and pick", view_command()},
        {"devices", "Lists adapters with their features and limits, and why any is passed over", devices_command()},
        {"compare", "Compares two pictures, exactly or as far as GPUs agree", compare_command()},
        {"conform", "Checks that an adapter keeps the contract", conform_command()},
    };
    return int(run_command_line(subcommands, count, words));
}

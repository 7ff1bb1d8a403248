// bench-raster: Verso's side of the race with the raw peers.
#include "verso_program.h"

int main(int argc, char** argv) { return bench::run_verso(argc, argv); }

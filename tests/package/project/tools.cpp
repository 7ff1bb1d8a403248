// Calls into each library that the examples leave out.
#include <verso/compiler/compile.h>
#include <verso/conformance/suite.h>
#include <verso/kit/environment_file.h>

#include <cstdio>

int main() {
    std::puts(verso::compile_glsl("void main() { missing(); }", verso::Stage::compute).error().message.c_str());
    std::puts(verso::load_environment("absent.hdr").error().message.c_str());

    verso::conformance::Options options;
    options.checks.only = {"readback."};
    for (const verso::conformance::Outcome& outcome : verso::conformance::run(std::move(options)))
        std::printf("check %s\n", std::string(name_of(outcome.verdict)).c_str());
}

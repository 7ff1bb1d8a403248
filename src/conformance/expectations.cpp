#include "conformance/expectations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace verso::conformance {
namespace {

constexpr size_t findings_shown = 5;

std::string describe(Rgba color) { return fmt::format("({}, {}, {}, {})", color.r, color.g, color.b, color.a); }

std::string hex(Bytes bytes, size_t from) {
    std::string text;
    for (std::byte byte : bytes.subspan(from, std::min<size_t>(16, bytes.size() - from)))
        text += fmt::format("{:02x}", unsigned(byte));
    return text;
}

int distance(Rgba a, Rgba b) {
    return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b), std::abs(a.a - b.a)});
}

} // namespace

void Expectations::about(std::string_view subject) { subject_ = subject; }
void Expectations::about(std::string_view subject, uint64_t number) { about(fmt::format("{} {}", subject, number)); }

void Expectations::expect(bool holds, std::string_view what, Where where) {
    if (!holds) add_finding(fmt::format("expected {}", what), where);
}

void Expectations::expect_equal(uint64_t actual, uint64_t expected, std::string_view what, Where where) {
    if (actual != expected) add_finding(fmt::format("{} is {}, not {}", what, actual, expected), where);
}

void Expectations::expect_near(double actual, double expected, double tolerance, std::string_view what, Where where) {
    if (std::abs(actual - expected) <= tolerance) return;
    add_finding(fmt::format("{} is {}, not within {} of {}", what, actual, tolerance, expected), where);
}

void Expectations::expect_bytes(Bytes actual, Bytes expected, Where where) {
    if (actual.size() != expected.size()) return expect_equal(actual.size(), expected.size(), "the length", where);
    auto first = size_t(std::ranges::mismatch(actual, expected).in1 - actual.begin());
    if (first == actual.size()) return;
    first -= first % 4;
    add_finding(fmt::format("bytes from {} are {}, not {}", first, hex(actual, first), hex(expected, first)), where);
}

void Expectations::expect_picture(const Picture& actual, const Picture& expected, int tolerance, Where where) {
    Size size = expected.size;
    if (actual.size != size)
        return add_finding(fmt::format("the picture is {}x{}, not {}x{}", actual.size.width, actual.size.height,
                                       size.width, size.height),
                           where);
    size_t wrong = 0, first = 0;
    for (size_t i = 0; i < expected.pixels.size(); ++i)
        if (distance(actual.pixels[i], expected.pixels[i]) > tolerance && wrong++ == 0) first = i;
    if (wrong == 0) return;
    add_finding(fmt::format("pixel ({}, {}) is {}, not {}; {} of {}x{} differ", first % size.width, first / size.width,
                            describe(actual.pixels[first]), describe(expected.pixels[first]), wrong, size.width,
                            size.height),
                where);
}

void Expectations::expect_error(Attempt attempt, ErrorCode code, std::string_view mention, Where where) {
    const Error* error = attempt.error;
    if (!error)
        add_finding(fmt::format("expected {}, but the call succeeded", name_of(code)), where);
    else if (error->code != code)
        add_finding(fmt::format("expected {}, not {}: {}", name_of(code), name_of(error->code), error->message), where);
    else if (error->message.empty() || error->message.find(mention) == std::string::npos)
        add_finding(fmt::format("expected '{}' in the message '{}'", mention, error->message), where);
}

void Expectations::add_finding(std::string_view finding) {
    findings_.push_back(subject_.empty() ? std::string(finding) : fmt::format("{}: {}", subject_, finding));
}

void Expectations::add_finding(std::string_view finding, Where where) {
    std::string_view file = where.file_name();
    add_finding(fmt::format("{} ({}:{})", finding, file.substr(file.rfind('/') + 1), where.line()));
}

std::string Expectations::report() const {
    std::string text;
    for (size_t i = 0; i < std::min(findings_.size(), findings_shown); ++i) text += (i ? "\n" : "") + findings_[i];
    if (findings_.size() > findings_shown) text += fmt::format("\nand {} more", findings_.size() - findings_shown);
    return text;
}

} // namespace verso::conformance

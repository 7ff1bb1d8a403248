#pragma once

#include "conformance/picture.h"

#include <verso/base/result.h>

#include <source_location>

namespace verso::conformance {

using Where = std::source_location;

/// Any Result, seen only for its error.
struct Attempt {
    template <class T>
    Attempt(const Result<T>& result) : error(result ? nullptr : &result.error()) {}

    const Error* error;
};

/// Notes what a check finds wrong. The check goes on, so one run shows each format or mode that fails.
class Expectations {
public:
    /// Names the case that a loop is at, for the findings that follow.
    void about(std::string_view subject);
    void about(std::string_view subject, uint64_t number);

    void expect(bool holds, std::string_view what, Where where = Where::current());
    void expect_equal(uint64_t actual, uint64_t expected, std::string_view what, Where where = Where::current());
    void expect_near(double actual, double expected, double tolerance, std::string_view what,
                     Where where = Where::current());
    void expect_bytes(Bytes actual, Bytes expected, Where where = Where::current());
    void expect_picture(const Picture& actual, const Picture& expected, int tolerance = 0,
                        Where where = Where::current());

    /// An error with this code, whose message holds `mention`.
    void expect_error(Attempt attempt, ErrorCode code, std::string_view mention = {}, Where where = Where::current());

    void add_finding(std::string_view finding);
    /// The first few findings, or nothing if there are none.
    std::string report() const;

private:
    void add_finding(std::string_view finding, Where where);

    std::string subject_;
    std::vector<std::string> findings_;
};

} // namespace verso::conformance

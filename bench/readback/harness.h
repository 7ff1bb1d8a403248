// The timing loop, and what a consumer does with delivered bytes.
#pragma once

#include "job.h"

#include <functional>
#include <memory>

namespace bench {

/// One way to read back. The loop keeps up to the job's depth of slots in flight, and retires them in order.
class Method {
public:
    Method() = default;
    Method(const Method&) = delete;
    Method& operator=(const Method&) = delete;
    virtual ~Method() = default;

    virtual void issue(uint32_t slot, uint32_t frame) = 0; ///< Draws the frame and asks for its bytes.
    virtual void wait(uint32_t slot) = 0;                  ///< Blocks until they have arrived.
    virtual View collect(uint32_t slot) = 0;               ///< Hands them over.
    virtual void release(uint32_t /*slot*/) {}             ///< The caller is done with them.
};

/// Prints one tab-separated row for each method and job: the median of five passes.
class Harness {
public:
    /// Takes `--only TEXT`, any number of times, and `--seconds PER_PASS`.
    explicit Harness(const std::vector<std::string>& arguments);

    template <class M, class... Arguments>
    void run(const std::string& name, const Job& job, Arguments&&... arguments) {
        if (!wanted(name + " " + job.label())) return;
        M method(job, std::forward<Arguments>(arguments)...);
        measure(name, job, method);
    }

private:
    struct Pass;

    bool wanted(const std::string& row) const;
    void measure(const std::string& name, const Job& job, Method& method);
    Pass time_pass(Method& method, const Job& job, double seconds, bool check_everything);

    std::vector<std::string> only_;
    double seconds_ = 0.1;
    uint32_t next_frame_ = 1;
};

/// Touches every byte, as an encoder would.
void read_all(const uint8_t* data, size_t bytes);

/// Page-aligned memory, such as a caller would set aside for frames.
class Pages {
public:
    explicit Pages(size_t bytes);
    uint8_t* data() const { return data_.get(); }
    size_t size() const { return size_; }

private:
    size_t size_;
    std::unique_ptr<uint8_t, void (*)(void*)> data_;
};

} // namespace bench

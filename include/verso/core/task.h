#pragma once

#include <atomic>
#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace verso {

namespace core {

template <class T>
struct TaskOutcome {
    std::optional<T> value;
    void return_value(T returned) { value.emplace(std::move(returned)); }
    T take() { return std::move(*value); }
};

template <>
struct TaskOutcome<void> {
    void return_void() {}
    void take() {}
};

} // namespace core

/// A coroutine that starts at once and runs until it awaits something pending. Dropping it destroys the coroutine,
/// which cancels the reads that it owns. Verso's awaitables work with any other coroutine type too.
template <class T = void>
class [[nodiscard]] Task {
public:
    struct promise_type : core::TaskOutcome<T> {
        struct Finish : std::suspend_always {
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
                void* awaiting = self.promise().next.exchange(self.address());
                if (awaiting) return std::coroutine_handle<>::from_address(awaiting);
                return std::noop_coroutine();
            }
        };

        Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
        std::suspend_never initial_suspend() noexcept { return {}; }
        Finish final_suspend() noexcept { return {}; }
        void unhandled_exception() { exception = std::current_exception(); }

        std::atomic<void*> next = nullptr; ///< The coroutine that awaits this one, or this one once it is done.
        std::exception_ptr exception;
    };

    Task() = default;
    Task(Task&& other) noexcept : coroutine_(std::exchange(other.coroutine_, nullptr)) {}
    Task& operator=(Task&& other) noexcept {
        Task taken(std::move(other));
        std::swap(coroutine_, taken.coroutine_);
        return *this;
    }
    ~Task() {
        if (coroutine_) coroutine_.destroy();
    }

    bool done() const { return coroutine_ && coroutine_.promise().next == coroutine_.address(); }
    /// Once `done`: moves out what it returned, or throws what it threw.
    T result() {
        if (coroutine_.promise().exception) std::rethrow_exception(coroutine_.promise().exception);
        return coroutine_.promise().take();
    }

    /// `co_await` yields `result()`. One coroutine at a time may await a task, and may be destroyed before it is done.
    class Awaiter {
    public:
        explicit Awaiter(Task& task) : task_(task) {}
        Awaiter(const Awaiter&) = delete;
        Awaiter& operator=(const Awaiter&) = delete;
        ~Awaiter() {
            if (awaiting_ && task_.coroutine_) next().compare_exchange_strong(awaiting_, nullptr);
        }

        bool await_ready() const { return task_.done(); }
        bool await_suspend(std::coroutine_handle<> awaiting) {
            void* nobody = nullptr;
            awaiting_ = awaiting.address();
            return next().compare_exchange_strong(nobody, awaiting_);
        }
        T await_resume() { return task_.result(); }

    private:
        std::atomic<void*>& next() { return task_.coroutine_.promise().next; }

        Task& task_;
        void* awaiting_ = nullptr;
    };
    Awaiter operator co_await() { return Awaiter(*this); }

private:
    explicit Task(std::coroutine_handle<promise_type> coroutine) : coroutine_(coroutine) {}

    std::coroutine_handle<promise_type> coroutine_;
};

} // namespace verso

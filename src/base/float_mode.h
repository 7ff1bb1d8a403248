#pragma once

#include <cfenv>

#ifdef __MINGW64__
#include <xmmintrin.h>
#endif

namespace verso {

/// Whatever rounding or flushing the caller has chosen must not reach a picture, nor the constants that the JIT folds.
/// Threads started meanwhile inherit this.
class DefaultFloatMode {
public:
    DefaultFloatMode(const DefaultFloatMode&) = delete;
    DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

#ifdef __MINGW64__ // Its `fesetenv` resets only the x87 unit.
    DefaultFloatMode() {
        std::fesetround(FE_TONEAREST); // Its `nearbyint` runs on that unit.
        _mm_setcsr(_MM_MASK_MASK);
    }
    ~DefaultFloatMode() {
        std::fesetround(callers_rounding_);
        _mm_setcsr(callers_);
    }

private:
    int callers_rounding_ = std::fegetround();
    unsigned callers_ = _mm_getcsr();
#else
    DefaultFloatMode() {
        std::fegetenv(&callers_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultFloatMode() { std::fesetenv(&callers_); }

private:
    std::fenv_t callers_{};
#endif
};

} // namespace verso

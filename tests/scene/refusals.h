#pragma once

#include <verso/scene/model.h>

#include <gtest/gtest.h>

namespace verso::scene {

template <class T>
testing::AssertionResult refused(const Result<T>& result, const std::string& words,
                                 ErrorCode code = ErrorCode::bad_file) {
    if (result) return testing::AssertionFailure() << "it was accepted";
    if (result.error().code == code && result.error().message.find(words) != std::string::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << name_of(result.error().code) << ": " << result.error().message;
}

inline testing::AssertionResult warns(const Model& model, const std::string& words) {
    for (const std::string& warning : model.warnings)
        if (warning.find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "its warnings are " << testing::PrintToString(model.warnings);
}

} // namespace verso::scene

#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>

namespace verso {

/// Up to `Capacity` items, held in place. It remembers being given more, so that the call that takes it can refuse.
template <class T, size_t Capacity>
class ShortList {
public:
    ShortList() = default;
    ShortList(std::initializer_list<T> items) {
        for (const T& item : items) push_back(item);
    }

    void push_back(const T& item) {
        if (offered_ < Capacity) items_[offered_] = item;
        ++offered_;
    }

    bool overflowed() const { return offered_ > Capacity; }
    bool empty() const { return offered_ == 0; }
    size_t size() const { return overflowed() ? Capacity : offered_; }
    T& operator[](size_t index) { return items_[index]; }
    const T& operator[](size_t index) const { return items_[index]; }
    T* begin() { return items_.data(); }
    T* end() { return begin() + size(); }
    const T* begin() const { return items_.data(); }
    const T* end() const { return begin() + size(); }

private:
    std::array<T, Capacity> items_{};
    size_t offered_ = 0;
};

} // namespace verso

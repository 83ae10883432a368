// A vector that leaves new elements as they are, so that the threads that fill it also map it.
#pragma once

#include <memory>
#include <vector>

namespace streetform {

template <class T>
struct Uninitialized : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = Uninitialized<U>;
  };
  template <class U>
  void construct(U* at) {
    new (at) U;
  }
};

template <class T>
using Buffer = std::vector<T, Uninitialized<T>>;

}  // namespace streetform

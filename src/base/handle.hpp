#pragma once

#include <memory>

namespace headrace {

template <auto kFree>
struct Freeing {
  template <typename T>
  void operator()(T* object) const {
    kFree(object);
  }
};

/// Owns an object of a C library: `Handle<X509, X509_free>`.
template <typename T, auto kFree>
using Handle = std::unique_ptr<T, Freeing<kFree>>;

}  // namespace headrace

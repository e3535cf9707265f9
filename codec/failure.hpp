// Bad input and misuse are values all the way. Only a lack of memory and a failing GPU are thrown,
// and guarded() makes values of those too at the library's edge.
#pragma once

#include <new>
#include <sstream>
#include <stdexcept>
#include <type_traits>

#include "cuda/portable/device_error.hpp"
#include "gpujpeg/result.hpp"

/// Returns the error of a Result that has one.
#define GPUJPEG_TRY(...)                                                 \
  do {                                                                   \
    if (const auto& tried = (__VA_ARGS__); !tried) return tried.error(); \
  } while (false)

namespace gpujpeg {

inline constexpr std::monostate success;

template <typename... Parts>
[[gnu::cold]] Error error_of(ErrorKind kind, const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  return {kind, message.str()};
}

template <typename... Parts>
Error misuse(const Parts&... parts) {
  return error_of(ErrorKind::invalid_argument, parts...);
}

/// Runs `work`, which returns a Result. It is inlined so that the code of a hot caller stays
/// together.
template <typename Work>
[[gnu::always_inline]] inline std::invoke_result_t<Work> guarded(const Work& work) {
  // The outer handlers also catch a lack of memory in the inner ones. Their own message is short
  // enough to need no allocation.
  try {
    try {
      return work();
    } catch (const cuda::OutOfMemory& error) {
      return Error{ErrorKind::out_of_memory, error.what()};
    } catch (const cuda::DeviceError& error) {
      return Error{ErrorKind::device, error.what()};
    }
  } catch (const std::bad_alloc&) {
    return Error{ErrorKind::out_of_memory, "out of memory"};
  } catch (const std::length_error&) {
    return Error{ErrorKind::out_of_memory, "out of memory"};
  }
}

/// The same for a call on a public object, whose `state` is null once it has been moved from.
template <typename Pointer, typename Work>
[[gnu::always_inline]] inline std::invoke_result_t<Work> guarded(const Pointer& state,
                                                                 const char* owner,
                                                                 const Work& work) {
  return guarded([&]() -> std::invoke_result_t<Work> {
    if (!state) return misuse("the ", owner, " has been moved from");
    return work();
  });
}

}  // namespace gpujpeg

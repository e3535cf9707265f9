// Inside the library a fault is thrown; at its edge it becomes a Result.
#pragma once

#include <new>
#include <sstream>
#include <type_traits>

#include "cuda/platform/runtime.hpp"
#include "gpujpeg/result.hpp"

namespace gpujpeg {

template <typename... Parts>
[[noreturn]] void fail(ErrorKind kind, const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  throw Error{kind, message.str()};
}

/// Runs `work` and returns its value, or the Error that stopped it.
template <typename Work, typename Value = std::invoke_result_t<Work>>
std::conditional_t<std::is_void_v<Value>, Status, Result<Value>> guarded(const Work& work) {
  try {
    if constexpr (std::is_void_v<Value>) {
      work();
      return std::monostate{};
    } else {
      return work();
    }
  } catch (const Error& error) {
    return error;
  } catch (const cuda::OutOfMemory& error) {
    return Error{ErrorKind::out_of_memory, error.what()};
  } catch (const cuda::DeviceError& error) {
    return Error{ErrorKind::device, error.what()};
  } catch (const std::bad_alloc&) {
    return Error{ErrorKind::out_of_memory, "out of memory"};
  }
}

}  // namespace gpujpeg

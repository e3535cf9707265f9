// What goes wrong is thrown, and caught once for each file.
#pragma once

#include <cerrno>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

#include "gpujpeg/result.hpp"

namespace gpujpeg::console {

/// The message names the cause, in words fit for a user.
struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
  explicit Failure(const Error& error) : runtime_error(error.message), kind(error.kind) {}

  std::optional<ErrorKind> kind;  ///< If it comes from the codec.
};

/// A system call failed.
struct SystemFailure : Failure {
  using Failure::Failure;
};

/// Joins text and whole numbers.
template <typename... Parts>
std::string text(const Parts&... parts) {
  std::string joined;
  const auto add = [&]<typename Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      joined += std::to_string(part);
    } else {
      joined += part;
    }
  };
  (add(parts), ...);
  return joined;
}

template <typename... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Failure(text(parts...));
}

/// Adds what errno says.
template <typename... Parts>
[[noreturn]] void fail_system(const Parts&... parts) {
  const std::string cause = std::generic_category().message(errno);
  throw SystemFailure(text(parts..., ": ", cause));
}

template <typename T>
T value_of(Result<T> result) {
  if (!result) throw Failure(result.error());
  return *std::move(result);
}

}  // namespace gpujpeg::console

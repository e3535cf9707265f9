// Headless Chromium, driven through its DevTools pipe.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <string>

#include "tests/pipelines/shell.hpp"

namespace gpujpeg::test {

/// Keeps its files in the current folder, and can reach no host but localhost.
class Browser {
 public:
  Browser();
  ~Browser();

  void open(const std::string& url);
  void resize(int width, int height);

  /// A JavaScript expression's value, as text.
  std::string evaluate(const std::string& expression);

  /// Waits for an expression to give `value`, and calls `meanwhile` before each look.
  testing::AssertionResult comes_to(
      const std::string& expression, const std::string& value,
      const std::function<void()>& meanwhile = [] {});

 private:
  /// Gives the string at `path` in the answer, or an empty one.
  std::string call(const std::string& method, const std::string& parameters,
                   const char* path = "$.none");
  std::string receive();

  int commands_;
  int answers_;
  Process chromium_;
  std::string session_;
  int calls_ = 0;
};

}  // namespace gpujpeg::test

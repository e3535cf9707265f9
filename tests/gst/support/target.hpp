// Where this run of the tests puts the elements. It is named on the command line.
#pragma once

#include <gst/gst.h>
#include <gtest/gtest.h>

#include <string>

namespace gpujpeg::element_tests {

enum class Target {
  cpu,       ///< The cpu backend.
  emulator,  ///< The cuda backend of a plugin that is linked to the kernel emulator.
  gpu,       ///< The cuda backend.
};

Target target();

/// "cpu" or "cuda".
std::string backend();

/// A launch line's words for each element on the target.
inline std::string enc() { return "gpujpegenc name=enc backend=" + backend() + " "; }
inline std::string dec() { return "gpujpegdec name=dec backend=" + backend() + " "; }

/// For the elements of the running test, or null. A CUDA context takes a second to create on a busy
/// GPU, so the tests that are not about contexts share one.
GstContext* common_context();

/// Skips its tests if the target is a GPU and there is none.
class ElementTest : public testing::Test {
 protected:
  void SetUp() override;
};

}  // namespace gpujpeg::element_tests

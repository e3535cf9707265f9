// element-tests cpu|emulator|gpu [GoogleTest options], with the plugin on GST_PLUGIN_PATH.
#include <gst/gst.h>

#include <iostream>
#include <map>

#include "gpujpeg/device.hpp"
#include "target.hpp"

namespace gpujpeg::element_tests {
namespace {

Target chosen_target = Target::cpu;
GstContext* made_context = nullptr;

/// GLib's complaints are broken contracts. They fail the test, and let the others run.
void fail_on_complaint(const gchar* domain, GLogLevelFlags level, const gchar* text,
                       gpointer data) {
  if (level & (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING)) ADD_FAILURE() << text;
  g_log_default_handler(domain, level, text, data);
}

}  // namespace

Target target() { return chosen_target; }

std::string backend() { return target() == Target::cpu ? "cpu" : "cuda"; }

GstContext* common_context() {
  const std::string_view suite = testing::UnitTest::GetInstance()->current_test_suite()->name();
  if (target() == Target::cpu || suite.starts_with("Cuda") || suite == "BothElements")
    return nullptr;
  static GstContext* const context = [] {
    const std::shared_ptr<GstElement> maker(gst_element_factory_make("gpujpegenc", nullptr),
                                            gst_object_unref);
    gst_element_set_state(maker.get(), GST_STATE_READY);
    made_context = gst_element_get_context(maker.get(), "gst.cuda.context");
    gst_element_set_state(maker.get(), GST_STATE_NULL);
    return made_context;
  }();
  return context;
}

void ElementTest::SetUp() {
  if (target() != Target::gpu) return;
  static const std::string problem = [] {
    const Result<Device> gpu = Device::open();
    return gpu ? "" : "No GPU: " + gpu.error().message;
  }();
  if (!problem.empty()) GTEST_SKIP() << problem;
}

}  // namespace gpujpeg::element_tests

int main(int argc, char** argv) {
  using namespace gpujpeg::element_tests;
  testing::InitGoogleTest(&argc, argv);
  const std::map<std::string, Target> targets = {
      {"cpu", Target::cpu}, {"emulator", Target::emulator}, {"gpu", Target::gpu}};
  if (argc != 2 || !targets.contains(argv[1])) {
    std::cerr << "usage: element-tests cpu|emulator|gpu [GoogleTest options]\n";
    return 2;
  }
  chosen_target = targets.find(argv[1])->second;

  gst_init(nullptr, nullptr);
  g_log_set_default_handler(fail_on_complaint, nullptr);
  const int status = RUN_ALL_TESTS();
  g_clear_pointer(&made_context, gst_context_unref);
  g_log_set_always_fatal(G_LOG_LEVEL_WARNING);
  gst_deinit();  // This is when the leak tracer complains.

  constexpr int skipped = 77;  // Meson would show a run that tested nothing as a pass.
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  return tests.skipped_test_count() > 0 && tests.skipped_test_count() == tests.test_to_run_count()
             ? skipped
             : status;
}

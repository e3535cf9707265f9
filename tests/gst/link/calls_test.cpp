// Calls on the link's elements from several threads at once, while they stream.
// GPUJPEG_TEST_ROUNDS lengthens it, and GPUJPEG_TEST_SEED varies it.
#include <gst/base/gstbasesink.h>

#include <barrier>

#include "ends.hpp"
#include "support/environment.hpp"

namespace gpujpeg::element_tests {
namespace {

using LinkCalls = ElementTest;
using Turn = std::function<void(test::Random&)>;

bool pipeline_plays(GstElement* pipeline) {
  return gst_element_get_state(pipeline, nullptr, nullptr, 0) == GST_STATE_CHANGE_SUCCESS;
}

std::vector<Turn> turns_on(const Launched& pipeline, const char* name) {
  GstElement* const root = pipeline.element();
  GstElement* const element = pipeline.element(name);
  const bool is_sink = GST_IS_BASE_SINK(element);
  auto* const pad = static_cast<GstPad*>(element->pads->data);
  const Turn change_state = [=](test::Random& random) {
    if (random.one_in(8))
      gst_element_set_state(root,
                            random.among({GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED}));
    if (random.one_in(2)) return;
    gst_element_set_state(root, GST_STATE_PLAYING);
    // While a pipeline is paused, any source waits for ever to send this.
    if (random.one_in(16) && pipeline_plays(root))
      gst_element_send_event(root, gst_event_new_eos());
  };
  const Turn use_properties = [=, &pipeline](test::Random& random) {
    g_object_set(element, is_sink ? "pace" : "latency", random.among({0, 1, 1000}), nullptr);
    if (is_sink) g_object_set(element, "mtu", random.between(288, 9000), nullptr);
    EXPECT_NE(pipeline.stats(name), nullptr);
    g_free(gst_uri_handler_get_uri(GST_URI_HANDLER(element)));
  };
  const Turn ask_and_tell = [=](test::Random& /*random*/) {
    for (GstQuery* query : {gst_query_new_latency(), gst_query_new_caps(nullptr),
                            gst_query_new_position(GST_FORMAT_TIME)}) {
      gst_pad_query(pad, Owned<GstQuery>(query).get());
    }
    if (!is_sink) gst_pad_send_event(pad, gst_event_new_reconfigure());
  };
  return {change_state, use_properties, ask_and_tell};
}

TEST_F(LinkCalls, AreSafeFromManyThreadsAtOnce) {
  const ReceivingEnd end;
  gst_util_set_object_arg(G_OBJECT(end.element("src")), "port", end.port().c_str());
  const Pipeline sender(
      "videotestsrc is-live=true ! video/x-raw,format=I420,width=64,height=48,"
      "framerate=500/1 ! " +
      enc() + "! " + sink_for(end));
  std::vector<Turn> turns = turns_on(end, "src");
  std::ranges::move(turns_on(sender, "sink"), std::back_inserter(turns));
  {
    std::barrier step(std::ssize(turns));
    std::vector<std::jthread> threads;
    threads.reserve(turns.size());
    for (unsigned seed = 100 * number_from_environment("GPUJPEG_TEST_SEED", 1);
         const Turn& turn : turns) {
      threads.emplace_back([&, random = test::Random(++seed)]() mutable {
        for (int left = number_from_environment("GPUJPEG_TEST_ROUNDS", 1000); left > 0; --left) {
          step.arrive_and_wait();
          std::this_thread::sleep_for(std::chrono::microseconds(random.between(0, 500)));
          turn(random);
        }
      });
    }
  }
  for (const Pipeline* pipeline : {static_cast<const Pipeline*>(&end), &sender})
    ASSERT_TRUE(pipeline->change_state(GST_STATE_NULL));
  gst_util_set_object_arg(G_OBJECT(sender.element("sink")), "pace", "0");
  for (const Pipeline* pipeline : {static_cast<const Pipeline*>(&end), &sender})
    gst_element_set_state(pipeline->element(), GST_STATE_PLAYING);
  EXPECT_GE(end.frames(3).size(), 3);
}

}  // namespace
}  // namespace gpujpeg::element_tests

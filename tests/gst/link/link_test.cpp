// Streams between the link's elements. tests/gst/transport/link has the slow and lossy networks.
#include <gst/base/gstbasesink.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>

#include "ends.hpp"

namespace gpujpeg::element_tests {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Link : public ElementTest {
 protected:
  static Bytes scan_of(const Bytes& jpeg) { return tail(jpeg, test::scan_offset(jpeg)); }

  static void expect_same_frames(const ReceivingEnd& end, const std::string& properties) {
    SCOPED_TRACE(properties);
    constexpr int count = 4;
    const Pipeline alone(noisy_video(count) + element_tests::enc());
    alone.play();
    const std::vector<Bytes> sent = alone.buffers();
    // With a key, a frame must still leave after the receiver's challenge, even on a busy host.
    const bool has_key = properties.find("key-file") != std::string::npos;
    const Pipeline sender(noisy_video(count) + (has_key ? "identity sleep-time=250000 ! " : "") +
                          enc() + sink_for(end, properties));
    sender.play();
    const std::vector<Bytes> got = end.frames(count);
    ASSERT_EQ(got.size(), count);
    for (int at = 0; at < count; ++at) EXPECT_TRUE(scan_of(got[at]) == scan_of(sent.at(at))) << at;
    EXPECT_THAT(sender.warnings(), IsEmpty());
    EXPECT_THAT(end.warnings(), IsEmpty());
    EXPECT_EQ(number_in(sender.stats("sink"), "frames"), count);
  }

  static std::string enc() { return element_tests::enc() + "! "; }

  static bool has_ipv6() {
    const int probe = socket(AF_INET6, SOCK_DGRAM, 0);
    const sockaddr_in6 loopback{AF_INET6, 0, 0, IN6ADDR_LOOPBACK_INIT, 0};
    const bool has =
        bind(probe, reinterpret_cast<const sockaddr*>(&loopback), sizeof loopback) == 0;
    close(probe);
    return has;
  }
};

// The slower pace sends packets of many sizes, and the faster one pads them for segmentation.
TEST_F(Link, FramesArriveAsTheyWereSentFromOneSenderAfterAnother) {
  const ReceivingEnd end;
  for (const char* properties : {"", "pace=100000", "mtu=288", "mtu=1401", "mtu=65000",
                                 "skip-still=true", "skip-still=auto"})
    expect_same_frames(end, properties);
  EXPECT_EQ(end.count("frames"), 28);
  EXPECT_EQ(end.count("packets-lost") + end.count("packets-invalid"), 0);
}

TEST_F(Link, AStillPictureComesBackWholeFromAFewPackets) {
  const std::string video =
      "videotestsrc pattern=zone-plate kx2=200 ky2=200 num-buffers=10 ! video/x-raw,format=I420 "
      "! " +
      element_tests::enc() + "tune=compact restart-interval=4 ";
  const Pipeline alone(video);
  alone.play();
  const ReceivingEnd end;
  // The frames leave together, since a slow encoder would give every part time to be refreshed.
  const Pipeline sender(video + "! queue min-threshold-buffers=10 ! " +
                        sink_for(end, "skip-still=true sync=false"));
  sender.play();
  const std::vector<Bytes> sent = alone.buffers();
  EXPECT_TRUE(end.frames(sent.size()) == sent);
  EXPECT_LT(1400 * end.count("packets"), 5 * sent.at(0).size());
}

// Without checksums the kernel refuses to segment, as it does for IPsec and with some drivers.
TEST_F(Link, FramesArriveAllTheSameIfSegmentationIsRefused) {
  const ReceivingEnd end;
  const Pipeline sender(noisy_video(3) + enc() + sink_for(end));
  ASSERT_TRUE(sender.change_state(GST_STATE_PAUSED));
  int sockets = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int yes = 1;
    sockets += setsockopt(std::stoi(entry.path().filename()), SOL_SOCKET, SO_NO_CHECK, &yes,
                          sizeof yes) == 0;
  }
  if (sockets == 0) GTEST_SKIP() << "This kernel cannot leave out checksums";
  sender.play();
  EXPECT_EQ(end.frames(3).size(), 3);
  EXPECT_EQ(end.count("frames-concealed"), 0);
  EXPECT_EQ(number_in(sender.stats("sink"), "packets-unsent"), 0);
  EXPECT_THAT(sender.warnings(), IsEmpty());
}

TEST_F(Link, TheFramesCarryTheirSizeAndRate) {
  const ReceivingEnd end;
  Pipeline(noisy_video(1, "60000/1001") + enc() + sink_for(end)).play();
  end.frames(1);
  EXPECT_THAT(Owned<gchar>(gst_caps_to_string(end.caps_at("src", "src").get())).get(),
              AllOf(HasSubstr("width=(int)250, height=(int)130"), HasSubstr("60000/1001")));
}

TEST_F(Link, AVideoSinkMayLeaveTimeForDecoding) {
  const ReceivingEnd end("address=127.0.0.1 ! appsink name=sink processing-deadline=20000000");
  Pipeline(noisy_video(2) + enc() + sink_for(end)).play();
  EXPECT_EQ(end.frames(2).size(), 2);
  GstClockTime latency = 0;
  ASSERT_TRUE(gst_base_sink_query_latency(GST_BASE_SINK(end.element("sink")), nullptr, nullptr,
                                          &latency, nullptr));
  EXPECT_EQ(latency, 20 * GST_MSECOND);
  EXPECT_THAT(end.warnings(), IsEmpty());
}

// The link has room for twice the stream, but not for all of it at once.
TEST_F(Link, FilesWithoutTimesLeaveAtTheRateOfTheCaps) {
  const Pipeline camera(noisy_video(1) + element_tests::enc());
  camera.play();
  const TemporaryFile file(camera.buffers().at(0));
  const ReceivingEnd end;
  const Pipeline sender("multifilesrc num-buffers=8 caps=image/jpeg,framerate=10/1 location=" +
                        file.path() + " ! " + sink_for(end, "pace=5000"));
  sender.play();
  EXPECT_EQ(end.frames(number_in(sender.stats("sink"), "frames")).size(), 8);
}

TEST_F(Link, FramesArePutTogetherInTheMemoryThatTheDecoderOffers) {
  if (target() == Target::cpu) GTEST_SKIP() << "Needs the cuda backend";
  const Harness decoder(dec(), "image/jpeg");
  const Owned<GstAllocator> pinned = allocator_in(decoder.query_allocation("image/jpeg").get());
  struct Seen {
    GstAllocator* offer;
    std::vector<const std::uint8_t*> frames{};
  } seen{pinned.get()};

  constexpr int count = 6;
  std::vector<Owned<GstBuffer>> blocks(count);
  std::vector<const std::uint8_t*> starts;
  for (Owned<GstBuffer>& block : blocks) {
    block.reset(gst_buffer_new_allocate(pinned.get(), 50'000, nullptr));
    starts.push_back(plugin::MappedBytes(block.get()).bytes().data());
  }
  blocks.clear();  // The allocator keeps them, so nothing else can have their addresses.

  const ReceivingEnd end;
  const auto probe = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
    auto& [offer, frames] = *static_cast<Seen*>(data);
    if (GST_IS_BUFFER(info->data)) {
      frames.push_back(plugin::MappedBytes(GST_BUFFER(info->data)).bytes().data());
    } else if (GST_QUERY_TYPE(info->data) == GST_QUERY_ALLOCATION) {
      gst_query_add_allocation_param(GST_QUERY(info->data), offer, nullptr);
      return GST_PAD_PROBE_HANDLED;
    }
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(
      Owned<GstPad>(gst_element_get_static_pad(end.element("src"), "src")).get(),
      GstPadProbeType(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM), probe,
      &seen, nullptr);
  // The first sender is only there to start the negotiation.
  for (int sender = 0; sender < 2; ++sender) {
    Pipeline(noisy_video(count / 2) + enc() + sink_for(end)).play();
    end.frames(count / 2);
  }
  ASSERT_EQ(seen.frames.size(), count);
  EXPECT_THAT(starts, testing::Contains(seen.frames.back()));
}

TEST_F(Link, FeedbackComesFromTheAddressThatWasSentTo) {
  const ReceivingEnd end("");
  const Pipeline sender(noisy_video(-1) + enc() + sink_for(end, "host=127.0.0.2"));
  ASSERT_TRUE(sender.change_state(GST_STATE_PLAYING));
  EXPECT_TRUE(eventually([&] { return number_in(sender.stats("sink"), "round-trip") > 0; }));
  EXPECT_EQ(number_in(sender.stats("sink"), "feedback-refused"), 0);
}

TEST_F(Link, VideoOnTheNextPortIsNotMixedIn) {
  const ReceivingEnd end;
  const std::string next = std::to_string(std::stoi(end.port()) + 1);
  Pipeline(noisy_video(2) + enc() + sink_for(end, "port=" + next)).play();
  expect_same_frames(end, "");
  EXPECT_EQ(end.count("frames"), 4);
}

TEST_F(Link, Ipv6Works) {
  if (!has_ipv6()) GTEST_SKIP() << "There is no IPv6 on loopback";
  expect_same_frames(ReceivingEnd(""), "host=::1");
  expect_same_frames(ReceivingEnd("address=::1"), "host=::1");
}

TEST_F(Link, EveryMemberOfAGroupGetsTheStream) {
  const std::string group = "239.255.77.1 multicast-iface=lo";
  const ReceivingEnd one("address=" + group);
  const ReceivingEnd other("address=" + group + " port=" + one.port());
  expect_same_frames(one, "ttl-mc=0 host=" + group);
  EXPECT_EQ(other.frames(4).size(), 4);
}

TEST_F(Link, TheSinkSteersTheEncoderUnderItsOwnSettings) {
  const auto last_size = [&](const std::string& encoder, const std::string& sink) {
    const ReceivingEnd end;
    const Pipeline sender(noisy_video(8, "10/1") + element_tests::enc() + encoder + " ! " +
                          sink_for(end, sink));
    sender.play();
    EXPECT_THAT(sender.warnings(), IsEmpty());
    return end.frames(number_in(sender.stats("sink"), "frames")).back().size();
  };
  const std::size_t natural = last_size("", "");
  EXPECT_GT(natural, 20'000);
  EXPECT_NEAR(last_size("", "pace=1000"), 9'700, 1'000);  // Most of a tenth of a second.
  EXPECT_LE(last_size("max-frame-size=8000", "pace=1000"), 8'000);
  EXPECT_NEAR(last_size("", "pace=1000 adapt=false"), natural, 500);
  EXPECT_NEAR(last_size("", "pace=100"), 2'000, 400);  // It skips frames before it goes grey.
}

TEST_F(Link, TheSourcePlaysAStockSenderThatNeedsCaps) {
  const ReceivingEnd end(
      "address=127.0.0.1 "
      "caps=\"application/x-rtp,x-dimensions=(string)\\\"2048,16\\\","
      "a-framerate=(string)25\"");
  Pipeline(
      "videotestsrc num-buffers=3 ! video/x-raw,format=I420,width=2048,height=16 ! " + enc() +
      "rtpgpujpegpay size-extension=false ! udpsink name=sink host=127.0.0.1 port=" + end.port())
      .play();
  EXPECT_EQ(end.frames(3).size(), 3);
  EXPECT_THAT(Owned<gchar>(gst_caps_to_string(end.caps_at("src", "src").get())).get(),
              AllOf(HasSubstr("width=(int)2048"), HasSubstr("25/1")));
}

TEST_F(Link, AJpegThatRtpCannotCarryIsAnErrorThatSaysWhy) {
  const ReceivingEnd end;
  const Pipeline sender(noisy_video(3) + element_tests::enc() + "optimize-huffman=true ! " +
                        sink_for(end));
  EXPECT_FALSE(sender.reaches_eos());
  EXPECT_THAT(sender.errors_from("sink"), ElementsAre(HasSubstr("standard Huffman tables")));
}

class EncryptedLink : public Link {
 protected:
  void SetUp() override {
#ifndef HAVE_SRTP
    GTEST_SKIP() << "This build has no libsrtp2";
#endif
    Link::SetUp();
  }

  const std::string secret_ = "00112233445566778899aabbccddeeff";
  const TemporaryFile key_{bytes_of(secret_)};
};

TEST_F(EncryptedLink, AKeyIsTheSameHoweverAnEditorHasSavedIt) {
  const ReceivingEnd end("address=127.0.0.1 key-file=" + key_.path());
  for (const std::string& text :
       {secret_, secret_ + "\n", "\xEF\xBB\xBF" + secret_ + " \r\n\r\n"}) {
    const TemporaryFile copy(bytes_of(text));
    expect_same_frames(end, "mtu=1401 key-file=" + copy.path());
  }
  EXPECT_EQ(end.count("packets-refused"), 0);
}

TEST_F(EncryptedLink, AKeyMayComeSlowlyThroughAPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const std::jthread writer([&] {
    for (const std::string& part : {secret_.substr(0, 20), secret_.substr(20)}) {
      EXPECT_EQ(write(ends[1], part.data(), part.size()), std::ssize(part));
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    close(ends[1]);
  });
  const ReceivingEnd end("address=127.0.0.1 key-file=/dev/fd/" + std::to_string(ends[0]));
  expect_same_frames(end, "key-file=" + key_.path());
  close(ends[0]);
}

TEST_F(EncryptedLink, AWrongKeyIsCountedAndToldOnce) {
  const ReceivingEnd end("address=127.0.0.1 key-file=" + key_.path());
  const TemporaryFile other(bytes_of(secret_ + "0"));
  const Pipeline sender(noisy_video(3) + enc() + sink_for(end, "key-file=" + other.path()));
  sender.play();
  EXPECT_TRUE(eventually([&] {
    return end.count("packets-refused") == number_in(sender.stats("sink"), "packets") &&
           !end.warnings().empty();
  }));
  EXPECT_THAT(end.warnings(), ElementsAre(HasSubstr("another key")));
  EXPECT_EQ(end.count("frames"), 0);
}

}  // namespace
}  // namespace gpujpeg::element_tests

// The RTSP server of gpujpeg-link.
#include "fixture.hpp"

namespace gpujpeg::test {
namespace {

class Serving : public Program {
 protected:
  /// Sends what a shell command prints, and counts the first `count` answers by their status.
  std::string answers_to(const std::string& requests, int count) const {
    return run("exec 3<>/dev/tcp/127.0.0.1/" + port + "; (" + requests + ") >&3; grep -am" +
               std::to_string(count) + " ^RTSP/ <&3 | cut -c10-12 | uniq -c | xargs echo -n")
        .output;
  }

  const std::string serve = link_program + "serve --backend cpu --size 64x48 --port " + port;
  const std::string url = "rtsp://127.0.0.1:" + port + "/video";
};

TEST_F(Serving, RtspIsServedOverTlsAndOnLoopbackAlone) {
  ASSERT_TRUE(write_certificate());
  Process server(serve + " --certificate certificate.pem --certificate-key key.pem");
  ASSERT_TRUE(comes_to_say(server, "Serving rtsps://127.0.0.1:" + port));
  EXPECT_EQ(probed("-analyzeduration 1 rtsps://127.0.0.1:" + port + "/video", "stream=width"),
            "64");
  EXPECT_TRUE(says(run("echo >/dev/tcp/127.0.0.2/" + port), "refused"));
  EXPECT_TRUE(succeeded(stopped(server)));
}

// None of them asks to play, so nothing is sent to the ports that they name.
TEST_F(Serving, AViewerTooManyIsRefused) {
  const Process server(serve);
  ASSERT_TRUE(comes_to_say(server, "Serving " + url));
  EXPECT_EQ(answers_to("printf 'SETUP " + url + R"(/stream=0 RTSP/1.0\r\nCSeq: %d\r\n)" +
                           R"(Transport: RTP/AVP;unicast;client_port=2-3\r\n\r\n' $(seq 257))",
                       257),
            "256 200 1 503");
}

TEST_F(Serving, AHugeRequestIsRefusedBeforeItComes) {
  const Process server(serve);
  ASSERT_TRUE(comes_to_say(server, "Serving " + url));
  EXPECT_EQ(answers_to("printf 'SET_PARAMETER " + url +
                           R"( RTSP/1.0\r\nCSeq: 1\r\nContent-Length: 2000000000\r\n\r\n')",
                       1),
            "1 413");
  EXPECT_EQ(probed("-rtsp_transport tcp -analyzeduration 1 " + url, "stream=width"), "64");
}

}  // namespace
}  // namespace gpujpeg::test

// What gpujpeg-link sends, and what it keeps of it.
#include "fixture.hpp"

namespace gpujpeg::test {
namespace {

class Sources : public Program {
 protected:
  /// Leaves the stream in kept.mkv, and gives what the sender said.
  Outcome record(const std::string& command) const {
    std::filesystem::remove("kept.mkv");
    const auto receiver = start_receiver("--record kept.mkv");
    Outcome sent = run(command);
    EXPECT_TRUE(succeeded(sent));
    EXPECT_TRUE(succeeded(stopped(*receiver)));
    return sent;
  }

  /// A stand-in for a network camera. It serves Motion-JPEG over HTTP.
  std::string camera() const {
    return link_program + "send --backend cpu --size 160x120 --web " + port + " --port " +
           std::to_string(free_port()) + " 127.0.0.1";
  }
};

TEST_F(Sources, AFilmKeepsItsSizeRateAspectAndSound) {
  if (!has_element("avdec_h264")) GTEST_SKIP() << "GStreamer has no H.264 decoder";
  write_film("'my \"film\".mp4'", 0.5, 6,
             "-vf scale=352:198,setsar=16/11,fps=60000/1001 -pix_fmt yuv420p");
  EXPECT_TRUE(says(record(sender("--source 'my \"film\".mp4'")), "with 6 channels of sound"));
  EXPECT_EQ(probed("kept.mkv", "stream=width,height,sample_aspect_ratio"), "352,198,16:11");
  EXPECT_THAT(probed("kept.mkv", "stream=r_frame_rate"), testing::AnyOf("60000/1001", "19001/317"));
  EXPECT_EQ(probed("kept.mkv", "stream=channels", "a"), "6");
}

TEST_F(Sources, EightChannelsOfPcmArriveUnchanged) {
  ASSERT_TRUE(succeeds(ffmpeg +
                       "-f lavfi -i testsrc2=s=64x48 -f lavfi -i "
                       "'aevalsrc=0.1|0.2|0.3|0.4|-0.1|-0.2|-0.3|-0.4:s=48000' -t 0.5 -c:v mjpeg "
                       "-c:a pcm_s24le film.mkv"));
  record(sender("--source film.mkv --audio-codec pcm"));
  const std::string middle = " -ss 0.2 -t 0.01 -f s24le ";
  ASSERT_TRUE(succeeds(ffmpeg + "-i film.mkv" + middle + "sent; " + ffmpeg + "-i kept.mkv" +
                       middle + "kept"));
  EXPECT_EQ(read_file("sent").size(), 480 * 8 * 3);
  EXPECT_TRUE(read_file("kept") == read_file("sent"));
}

TEST_F(Sources, JpegsPassThroughIfRtpCanCarryThem) {
  const std::string first_frame = " -frames:v 1 -f rawvideo ";
  write_film("film.mkv", 0.2, 0, "-c:v mjpeg -huffman default -force_duplicated_matrix 1");
  EXPECT_TRUE(says(record(sender("--source film.mkv")), "pass through untouched"));
  ASSERT_TRUE(succeeds(ffmpeg + "-i film.mkv" + first_frame + "sent; " + ffmpeg + "-i kept.mkv" +
                       first_frame + "kept"));
  EXPECT_TRUE(read_file("kept") == read_file("sent"));

  write_film("film.mkv", 0.2, 0, "-c:v mjpeg -huffman optimal");
  EXPECT_THAT(record(sender("--source film.mkv")).output,
              testing::ContainsRegex("encoded again.*Huffman"));
  EXPECT_GT(frames_in("kept.mkv"), 0);
}

TEST_F(Sources, FormatsThatOnlyWeReadAreSentOnRequest) {
  for (const auto& [source, flag, format] : {std::tuple{"Y444", "", "Y42B"},
                                             {"Y444", "--subsampling 444", "Y444"},
                                             {"I420", "--subsampling gray", "GRAY8"},
                                             {"RGBA", "--alpha", "RGBA"}}) {
    const auto receiver = start_receiver("--sink 'gdppay ! filesink location=shown'");
    ASSERT_TRUE(succeeds(
        sender(flag + std::string(" --source 'videotestsrc num-buffers=5 ! video/x-raw,format=") +
               source + "'")));
    ASSERT_TRUE(succeeded(stopped(*receiver)));
    EXPECT_TRUE(succeeds("grep -aF 'format=(string)" + std::string(format) + "' shown >/dev/null"))
        << flag;
  }
}

TEST_F(Sources, ALiveStreamThatDropsOutIsTriedAgain) {
  const auto receiver = start_receiver("");
  std::optional<Process> first(camera());
  ASSERT_TRUE(comes_to_say(*first, "frames/s"));
  Process relay(sender("--source http://127.0.0.1:" + port + "/stream.mjpg"));
  ASSERT_TRUE(comes_to_say(*receiver, "The picture is 160x120"));
  first.reset();
  ASSERT_TRUE(comes_to_say(relay, "The source has dropped out"));
  const Process second(camera() + " --size 320x240");
  EXPECT_TRUE(comes_to_say(*receiver, "The picture is 320x240")) << relay.output();
  const Outcome relayed = stopped(relay);
  EXPECT_TRUE(succeeded(relayed));
  EXPECT_TRUE(says(relayed, "The source is back"));
}

TEST_F(Sources, AnRtspStreamComesWithItsSoundAndItsPasswordIsNotShown) {
  write_film("film.mkv", 1, 2, "-c:v mjpeg -c:a pcm_s16le");
  const Process server("echo hunter2 >password; " + link_program +
                       "serve --backend cpu --source film.mkv --password-file password --port " +
                       port);
  ASSERT_TRUE(comes_to_say(server, "Serving"));
  const std::string place = "127.0.0.1:" + port + "/video";
  const Outcome refused = run(sender("--source rtsp://me:hunter1@" + place));
  EXPECT_EQ(refused.status, 1);
  EXPECT_TRUE(says(refused, "Unauthorized"));

  const auto receiver = start_receiver("--record kept.mkv");
  Process relay(
      "export LD_PRELOAD=\"$GPUJPEG_BUILD_DIR\"/tests/pipelines/program/liblate-pad.so; " +
      sender("--source rtsp://me:hunter2@" + place));
  ASSERT_TRUE(eventually([] { return frames_in("kept.mkv") > 0; })) << relay.output();
  const Outcome relayed = stopped(relay);
  EXPECT_TRUE(says(relayed, "with 2 channels of sound"));
  EXPECT_THAT(refused.output + relayed.output, testing::Not(HasSubstr("hunter")));
}

TEST_F(Sources, WhatCannotBePlayedIsNamed) {
  ASSERT_TRUE(succeeds("echo words >notes.txt; " + ffmpeg + "-f lavfi -i sine=d=0.1 tone.wav"));
  for (const auto& [source, cause] :
       {std::pair<std::string, std::string>{"gone.mp4", "cannot read the source gone.mp4"},
        {"notes.txt", "cannot play notes.txt"},
        {"tone.wav", "no picture"},
        {"screen", "DISPLAY is not set"},
        {"http://127.0.0.1:" + port, "cannot play http://127.0.0.1"}}) {
    const Outcome outcome = run("unset DISPLAY; " + sender("--source " + source));
    EXPECT_GT(outcome.status, 0);
    EXPECT_TRUE(says(outcome, cause));
  }
}

TEST_F(Sources, ThePrintedPipelinesCarryAFilm) {
  write_film("'a film.mkv'", 0.4, 2, "-c:v mjpeg -c:a pcm_s16le");
  ASSERT_TRUE(succeeds("(" + sender("--source 'a film.mkv' --print-pipeline") + ") >send; " +
                       link_program +
                       "receive --print-pipeline --backend cpu --address 127.0.0.1 --port " + port +
                       " --sink 'filesink buffer-mode=unbuffered location=shown'"
                       " --audio-sink 'filesink buffer-mode=unbuffered location=heard' >receive"));
  const Process receiver("source ./receive");
  ASSERT_TRUE(comes_to_say(receiver, "PLAYING"));
  ASSERT_TRUE(succeeds("source ./send"));
  EXPECT_TRUE(eventually([] {
    return read_file("shown").size() >= 5 * 320 * 240 * 3 / 2 &&
           read_file("heard").size() > 100'000;
  })) << receiver.output();
}

}  // namespace
}  // namespace gpujpeg::test

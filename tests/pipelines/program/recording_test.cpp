// gpujpeg-link receive --record.
#include "fixture.hpp"

namespace gpujpeg::test {
namespace {

using Recording = Program;

TEST_F(Recording, GoesOnAcrossARestartAndInANewFileAfterAChangeOfSize) {
  write_film("film.mkv", 0.6, 2, "-c:v mjpeg -c:a pcm_s16le");
  const auto receiver = start_receiver("--record kept.mkv");
  for (const char* flags : {"", "", "--size 160x120 --fps 23.976"})
    ASSERT_TRUE(succeeds(sender("--source film.mkv " + std::string(flags))));
  const Outcome received = stopped(*receiver);
  ASSERT_TRUE(succeeded(received));
  EXPECT_TRUE(says(received, "goes on in kept-2.mkv"));
  EXPECT_EQ(probed("kept.mkv", "stream=width,height,r_frame_rate"), "320,240,25/1");
  EXPECT_GT(frames_in("kept.mkv"), 15);
  EXPECT_EQ(probed("kept-2.mkv", "stream=width,height,r_frame_rate"), "160,120,24000/1001");
  for (const char* file : {"kept.mkv", "kept-2.mkv"})
    EXPECT_EQ(probed(file, "stream=codec_name,channels", "a"), "pcm_s24le,2");
}

TEST_F(Recording, HasEachFieldOnItsOwnLinesForFfmpegAndForUs) {
  for (const auto& [order, name] : {std::pair{"top", "tt"}, {"bottom", "bb"}}) {
    ASSERT_TRUE(succeeds(
        "rm -f kept.mkv; " + ffmpeg +
        "-f lavfi -i 'color=s=64x64,format=yuv420p,geq=lum=16+219*mod(Y\\,2):cb=128:cr=128'"
        " -frames:v 3 -f rawvideo lines.yuv"));
    const auto receiver = start_receiver("--record kept.mkv");
    ASSERT_TRUE(succeeds(sender(
        "--source 'filesrc location=lines.yuv ! rawvideoparse width=64 height=64 interlaced=true"
        " top-field-first=" +
        std::string(order[0] == 't' ? "true'" : "false'"))));
    ASSERT_TRUE(succeeded(stopped(*receiver)));
    EXPECT_EQ(probed("kept.mkv", "stream=field_order"), name);
    for (const std::string& player :
         {ffmpeg + "-i kept.mkv -f rawvideo shown",
          gst_launch + "filesrc location=kept.mkv ! matroskademux ! gpujpegdec backend=cpu ! "
                       "filesink location=shown"}) {
      ASSERT_TRUE(succeeds(player));
      const Bytes shown = read_file("shown");
      EXPECT_EQ(shown.at(0), 0) << order << ": " << player;
      EXPECT_EQ(shown.at(64), 255);
    }
  }
}

TEST_F(Recording, PlaysAfterTheProgramIsKilled) {
  auto receiver = start_receiver("--record kept.mkv");
  const Process source(sender("--size 320x240 --audio-source 'audiotestsrc is-live=true'"));
  ASSERT_TRUE(eventually([] { return frames_in("kept.mkv") >= 10; }));
  receiver.reset();
  ASSERT_TRUE(succeeds(
      ffmpeg + "-i kept.mkv -map v -frames:v 10 -f rawvideo pictures -map a -f s16le sound"));
  EXPECT_EQ(read_file("pictures").size(), 10 * 320 * 240 * 3 / 2);
  EXPECT_GT(read_file("sound").size(), 20'000);
}

TEST_F(Recording, IsCompletedOnSigtermAndNeverOverwritten) {
  const auto receiver = start_receiver("--record kept.mkv & echo $! >id; wait $!");
  write_film("film.mkv", 0.4, 0, "-c:v mjpeg");
  ASSERT_TRUE(succeeds(sender("--source film.mkv")));
  ASSERT_TRUE(succeeds("kill -TERM $(<id)"));
  EXPECT_TRUE(succeeded(receiver->wait()));
  EXPECT_NEAR(std::stod(probed("kept.mkv", "format=duration")), 0.4, 0.2);

  const Bytes kept = read_file("kept.mkv");
  const Outcome again =
      run(link_program + "receive --sink fakesink --address 127.0.0.1 --record kept.mkv --port " +
          port);
  EXPECT_EQ(again.status, 2);
  EXPECT_TRUE(says(again, "kept.mkv exists already"));
  EXPECT_TRUE(read_file("kept.mkv") == kept);
}

}  // namespace
}  // namespace gpujpeg::test

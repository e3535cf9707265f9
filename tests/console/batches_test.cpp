// On a GPU, small files are coded in batches. The CPU takes them one by one, and is the reference.
#include "tests/console/fixture.hpp"

namespace gpujpeg::test {
namespace {

class Batches : public Console {
 protected:
  void SetUp() override {
    if (run("gpujpeg -D 0 a.ppm a.jpg").status != 0) GTEST_SKIP() << "there is no GPU";
  }

  /// The arguments write into the folder `out`.
  static void expect_as_one_by_one(const std::string& arguments) {
    SCOPED_TRACE(arguments);
    const auto convert = [&](const std::string& flags, const std::string& filter) {
      return run("rm -rf out; mkdir out; gpujpeg " + flags + " " + arguments + " 2>&1 | " + filter);
    };
    const Outcome expected = convert("-D cpu -j 1", "tee messages");
    ASSERT_TRUE(succeeds("rm -rf expected; mv out expected; test -n \"$(ls expected)\""));
    const Outcome alone = convert("-D 0 -j 1", "cat");
    EXPECT_EQ(alone.status, expected.status);
    EXPECT_EQ(alone.output, expected.output);
    EXPECT_TRUE(succeeds("diff -r expected out"));
    const Outcome shared = convert("-D 0,0 -j 3", "sort");
    EXPECT_EQ(shared.status, expected.status);
    EXPECT_EQ(shared.output, run("sort messages").output);
    EXPECT_TRUE(succeeds("diff -r expected out"));
  }
};

TEST_F(Batches, GiveTheSameFilesInEveryLayout) {
  ASSERT_TRUE(
      succeeds("mkdir raw; " + ffmpeg + R"(-i a.ppm -vf format=rgba,geq='r=X:g=Y:a=4*X' raw/a.png
    gpujpeg -D cpu -S4:2:0 17x9.random.tst b.jpg 8x8.tst c.jpg
    gpujpeg -D cpu b.jpg raw/b.bmp c.jpg raw/c.pgm a.jpg raw/d.ppm
    gpujpeg -D cpu -a raw jpegs)"));
  for (const std::string flags : {"", "-a -q 90", "-i -S4:2:0 -O enc_opt_flipped=1"})
    expect_as_one_by_one(flags + " raw out");
  for (const std::string flags :
       {"", "--to y4m", "-a --to png", "-O dec_opt_flipped=1 --to yuv",
        "-f 4444-u8-p0123 -c ycbcr-jpeg", "--scale 1/2 --crop 5x3+1+1 -a --to png"})
    expect_as_one_by_one(flags + " jpegs out");
  expect_as_one_by_one("a.ppm out/1.jpg b.jpg out/2.XXX raw/b.bmp out/3.jpg c.jpg out/4.png");
}

TEST_F(Batches, GiveTheSameMessagesAmongBadFilesAndVideos) {
  ASSERT_TRUE(succeeds(R"(
    mkdir in; for name in 1 4 7 9; do cp a.jpg in/$name.jpg; done
    head -c -40 a.jpg | tee in/2.jpg in/6.jpg >in/8.jpg; echo text >in/3.jpg
    cat a.jpg a.jpg in/2.jpg >in/5.mjpeg; cp a.jpg in/one.mjpeg)"));
  expect_as_one_by_one("in out");
  expect_as_one_by_one("--keep-going --to png in out");
  expect_as_one_by_one("a.jpg out/1.ppm a.jpg nowhere/2.ppm a.jpg out/3.ppm in/2.jpg out/4.ppm");
}

TEST_F(Batches, AreReusedAndHoldNoDescriptors) {
  ASSERT_TRUE(succeeds(R"(
    mkdir in; gpujpeg -D cpu $(for n in {0..1099}; do echo $((1 + n % 16))x$((1 + n / 69)).random.tst in/$n.jpg; done)
    gpujpeg -D cpu in expected
    ulimit -n 200; gpujpeg -D 0 -j 4 in out; diff -r expected out)"));
}

}  // namespace
}  // namespace gpujpeg::test

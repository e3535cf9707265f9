// The benchmark: what it prints, and that it gives no time for a wrong result.
#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

#include "gpujpeg/probe.hpp"
#include "shell.hpp"
#include "tests/support/files.hpp"
#include "tools/benchmark/batch/rates.hpp"
#include "tools/benchmark/batch/snapshots.hpp"
#include "tools/benchmark/measure.hpp"

namespace gpujpeg::benchmark {
namespace {

using test::run;
using test::succeeds;
using Names = std::multiset<std::string>;

const std::string tools = "\"$GPUJPEG_BUILD_DIR\"/tools/";
const std::string program = tools + "gpujpeg-benchmark ";
const std::string stream_program = tools + "gpujpeg-stream-benchmark ";
const std::string quick_codec = program + "--seconds 0 ";
const std::string cpu_codecs = "--codecs gpujpeg-cpu,libjpeg-turbo ";

/// The case, size and codec of each row, whose times must make sense.
Names rows_of(const std::string& tsv) {
  std::istringstream lines(tsv);
  std::string line;
  std::getline(lines, line);
  EXPECT_EQ(line, "case\tsize\tcodec\tmedian_us\tp99_us");
  Names rows;
  while (std::getline(lines, line)) {
    const std::size_t times_at = line.rfind('\t', line.rfind('\t') - 1);
    double median_us = 0;
    double p99_us = 0;
    EXPECT_TRUE(std::istringstream(line.substr(times_at)) >> median_us >> p99_us) << line;
    EXPECT_GT(median_us, 0) << line;
    EXPECT_GE(p99_us, median_us) << line;
    rows.insert(line.substr(0, times_at));
  }
  return rows;
}

class Benchmark : public test::ShellTest {
 protected:
  void SetUp() override { ASSERT_TRUE(succeeds("ffmpeg -f lavfi -i testsrc2 -frames:v 1 in.png")); }

  static Names measured(const std::string& arguments) {
    EXPECT_TRUE(succeeds(quick_codec + "--tsv out.tsv " + arguments));
    const test::Bytes tsv = test::read_file("out.tsv");
    return rows_of({tsv.begin(), tsv.end()});
  }
};

TEST_F(Benchmark, OfTheElementsGivesARowForEachDepthAndPeer) {
  const test::Outcome outcome = run(tools +
                                    "gpujpeg-element-benchmark --seconds 0 --frames 3 "
                                    "--streams 2 --width 64 --height 48 in.png");
  ASSERT_TRUE(test::succeeded(outcome));
  for (const char* row : {"encode-pageable\tgpujpegenc\t1\t", "decode-pageable\tgpujpegdec\t4\t",
                          "live-streams\t2 of both\t1\t2\t", "encode-pageable\tjpegenc\t"}) {
    EXPECT_NE(outcome.output.find(row), std::string::npos) << row << outcome.output;
  }
}

/// The numbers in the line that has these words, however they are spaced.
std::vector<double> row(const std::string& output, const std::string& words) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    line.erase(
        std::unique(line.begin(), line.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
        line.end());
    if (!line.starts_with(words + ' ')) continue;
    std::istringstream numbers(line.substr(words.size()));
    return {std::istream_iterator<double>(numbers), {}};
  }
  return {};
}

TEST_F(Benchmark, OfLatencyGivesARowForEachChain) {
  const test::Outcome outcome = run(stream_program + "latency in.png --sizes 64x48 --frames 16");
  for (const char* chain : {"gpujpeg rtpgpujpegsink", "gpujpeg rtpgpujpegpay", "gpujpeg rtpjpegpay",
                            "jpeg rtpjpegpay"}) {
    const std::vector<double> cells = row(outcome.output, std::string("64x48 ") + chain);
    ASSERT_EQ(cells.size(), 11U) << chain << '\n' << outcome.output;
    EXPECT_GT(cells[5], 0) << chain;
    EXPECT_GE(cells[6], cells[5]) << chain;
    for (int stage = 7; stage < 11; ++stage) EXPECT_LE(cells[stage], cells[5]) << chain;
  }
  for (const char* transport : {"bare sockets", "rtpgpujpegsink", "rtpgpujpegpay"}) {
    const std::vector<double> cells = row(outcome.output, std::string("64x48 ") + transport);
    ASSERT_EQ(cells.size(), 5U) << transport << '\n' << outcome.output;
    EXPECT_EQ(cells[0], 16) << transport;
    EXPECT_GE(cells[3], cells[2]) << transport;
    EXPECT_GT(cells[4], 0) << transport;
  }
}

TEST_F(Benchmark, OfTwoProcessesGivesARowForEachSize) {
  const test::Outcome outcome =
      run(stream_program + "apart in.png --sizes 64x48,96x64 --frames 16");
  for (const char* size : {"64x48", "96x64"}) {
    const std::vector<double> cells = row(outcome.output, size);
    ASSERT_EQ(cells.size(), 4U) << outcome.output;
    EXPECT_EQ(cells[0], 16);
    EXPECT_GT(cells[2], 0);
    EXPECT_GE(cells[3], cells[2]);
  }
}

TEST_F(Benchmark, OfTheLinkCountsWholeFrames) {
  const test::Outcome outcome = run(program +
                                    "link in.png --cases loss-5 --seconds 1 "
                                    "--transports link,udp");
  if (says(outcome, "namespace") || says(outcome, "/dev/net/tun")) GTEST_SKIP() << outcome.output;
  const std::vector<double> ours = row(outcome.output, "loss-5 link");
  const std::vector<double> plain = row(outcome.output, "loss-5 udp");
  ASSERT_TRUE(ours.size() >= 2 && plain.size() >= 2) << outcome.output;
  EXPECT_GT(ours[1], plain[1]) << outcome.output;
  EXPECT_LE(ours[1], ours[0]);

  const test::Outcome live = run(program +
                                 "link in.png --cases clean --seconds 1 "
                                 "--transports link --encode");
  EXPECT_GT(row(live.output, "clean link").at(1), 0) << live.output;
}

TEST_F(Benchmark, OfTheLinkNamesATraceThatItCannotWrite) {
  const test::Outcome outcome = run(program + "link in.png --trace nowhere/trace.tsv");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(says(outcome, "cannot write nowhere/trace.tsv"));
}

TEST_F(Benchmark, OfASoakKeepsItsDescriptorsThroughRestarts) {
  const test::Outcome outcome = run(program + "soak in.png --seconds 6 --seed 2");
  if (says(outcome, "namespace") || says(outcome, "/dev/net/tun")) GTEST_SKIP() << outcome.output;
  const std::vector<double> first = row(outcome.output, " 3");
  const std::vector<double> last = row(outcome.output, " 12");
  ASSERT_TRUE(first.size() == 6 && last.size() == 6) << outcome.output;
  EXPECT_GT(last[0], 0) << outcome.output;
  EXPECT_GT(last[2], first[2]) << outcome.output;
  EXPECT_EQ(last[5], first[5]) << outcome.output;
}

TEST_F(Benchmark, OfLossRepeatsAndShowsMoreOfOurFrames) {
  const std::string command = stream_program + "loss in.png --sizes 320x240 --frames 60 --mtu 400";
  const test::Outcome outcome = run(command + " --picture out.jpg");
  ASSERT_TRUE(test::succeeded(outcome));
  EXPECT_EQ(run(command).output, outcome.output);
  EXPECT_TRUE(succeeds("ffmpeg -i out.jpg -f null -"));

  const std::vector<double> whole = row(outcome.output, "none rtpgpujpegdepay");
  const std::vector<double> ours = row(outcome.output, "5 % rtpgpujpegdepay");
  const std::vector<double> stock = row(outcome.output, "5 % rtpjpegdepay");
  ASSERT_EQ(whole.size() + ours.size() + stock.size(), 9U) << outcome.output;
  EXPECT_EQ(whole, row(outcome.output, "none rtpjpegdepay"));
  EXPECT_EQ(whole[1], 100);
  EXPECT_NEAR(ours[0], 5, 1.5);
  EXPECT_GE(ours[1], 90);
  EXPECT_LT(stock[1], 50);
  EXPECT_GT(ours[2], stock[2]);
  EXPECT_LT(ours[2], whole[2]);
}

TEST_F(Benchmark, GivesARowForEachCaseSizeAndCodec) {
  Names expected;
  for (const std::string name : {"encode-budget", "encode-paced", "decode-paced", "conceal",
                                 "conceal-interval", "patch-1", "patch", "patch-50"}) {
    expected.insert({name + "\t640x360\tgpujpeg-cpu", name + "\t48x17\tgpujpeg-cpu"});
  }
  for (const char* name :
       {"encode", "encode-restart", "decode-plain", "decode-restart", "encode-host", "decode-host",
        "decode-many", "decode-cached", "decode-pageable"}) {
    for (const char* size : {"640x360", "48x17"}) {
      for (const char* codec : {"gpujpeg-cpu", "libjpeg-turbo"}) {
        expected.insert((std::ostringstream() << name << '\t' << size << '\t' << codec).str());
      }
    }
  }
  EXPECT_EQ(measured(cpu_codecs + "--sizes 640x360,48x17 in.png"), expected);
}

TEST_F(Benchmark, PrintsTheTsvAfterTheTable) {
  const std::string output =
      run(quick_codec + cpu_codecs + "--cases encode --sizes 720p in.png").output;
  const std::size_t tsv_at = output.find("case\t");
  ASSERT_NE(tsv_at, std::string::npos) << output;
  EXPECT_LT(output.find("median us"), tsv_at);
  EXPECT_EQ(rows_of(output.substr(tsv_at)),
            (Names{"encode\t720p\tgpujpeg-cpu", "encode\t720p\tlibjpeg-turbo"}));
}

TEST_F(Benchmark, EveryPatternAndFormatPassesItsChecks) {
  const std::string small = cpu_codecs + "--sizes 96x70 ";
  for (const char* both : {"--pattern black", "--pattern bars --format BGRx",
                           "--pattern text --format Y42B --restart-interval 1",
                           "--pattern noise --quality 100", "--pattern letterbox in.png"}) {
    EXPECT_EQ(measured(small + both).size(), 26U) << both;
  }
  for (const char* ours_alone : {"--format NV12 in.png", "--format YUY2 --color bt709 in.png"}) {
    EXPECT_EQ(measured(small + ours_alone).size(), 17U) << ours_alone;
  }
}

TEST_F(Benchmark, ScalesAndCropsAlone) {
  EXPECT_EQ(
      measured(cpu_codecs + "--sizes 96x70 --cases decode-plain --scale 1/2 --crop 9x7+4+2 in.png"),
      Names{"decode-plain\t96x70\tgpujpeg-cpu"});
}

TEST_F(Benchmark, NamesMistakes) {
  for (const auto& [arguments, message] :
       {std::pair{"absent.png", "cannot read absent.png"}, std::pair{"", "Give a PNG file"},
        std::pair{"--sizes 0x7 in.png", "0x7 is not"},
        std::pair{"--cases all in.png", "all not"}}) {
    const test::Outcome outcome = run(quick_codec + arguments);
    EXPECT_GT(outcome.status, 0) << arguments;
    EXPECT_NE(outcome.output.find(message), std::string::npos) << outcome.output;
  }
}

TEST_F(Benchmark, TheReleasedNamesAreSubcommands) {
  EXPECT_TRUE(says(run(program + "codec --seconds 0 --sizes 16x16 " + cpu_codecs + "in.png"),
                   "decode-many\t16x16"));
  const std::string loss = "loss in.png --sizes 64x48 --frames 2";
  const test::Outcome outcome = run(program + "stream " + loss);
  EXPECT_TRUE(test::succeeded(outcome));
  EXPECT_EQ(outcome.output, run(stream_program + loss).output);
  EXPECT_TRUE(says(run(program + "elements --help"), "--streams"));
}

/// The rate, the time, the number of pictures and, for ours, how many are libjpeg-turbo's.
void expect_batch_rows(const std::string& direction, const std::string& arguments, double count) {
  const test::Outcome outcome =
      run(program + direction + "-batch --repeats 1 " + cpu_codecs + arguments);
  EXPECT_TRUE(test::succeeded(outcome));
  for (const std::string& calls : {std::string("ticket"), direction + "_batch"}) {
    const std::vector<double> cells = row(outcome.output, "gpujpeg-cpu " + calls + " ordinary");
    ASSERT_EQ(cells.size(), 4U) << calls << outcome.output;
    EXPECT_GT(cells[0], 0);
    EXPECT_EQ(cells[2], count);
    EXPECT_EQ(cells[3], count);
  }
  EXPECT_EQ(row(outcome.output, "libjpeg-turbo one core ordinary").size(), 3U) << outcome.output;
}

TEST_F(Benchmark, OfTypingGetsEveryFrameBack) {
  EXPECT_TRUE(succeeds(program + "typing --seconds 1 in.png | grep -E '^true +120 +120 '"));
}

TEST_F(Benchmark, OfBatchesChecksEveryPicture) {
  expect_batch_rows("decode", "--count 6", 6);
  expect_batch_rows("encode", "--count 6 in.png", 6);
}

TEST_F(Benchmark, OfBatchesTakesTheSoundJpegsOfAFolder) {
  expect_batch_rows("decode", "--count 2 --save set/sub in.png", 2);
  ASSERT_TRUE(succeeds("head -c 2000 set/sub/000000.jpg >set/cut.JPEG; mkdir empty"));
  expect_batch_rows("decode", "set", 2);
  expect_batch_rows("encode", "--count 5 set", 5);
  EXPECT_TRUE(says(run(program + "decode-batch --repeats 1 set"), "cut.JPEG is left out"));
  EXPECT_TRUE(says(run(program + "decode-batch empty"), "empty has no JPEG"));
}

TEST(BenchmarkBatches, ThePicturesAreLikeATrainingSet) {
  constexpr int count = 200;
  const Picture scene = dead_leaves(1);
  std::set<std::string> tables;
  double bytes = 0;
  double pixels = 0;
  double unsubsampled = 0;
  for (int number = 0; number < count; ++number) {
    const test::Bytes jpeg = snapshot(scene, 1, number);
    const JpegInfo info = must(probe(jpeg));
    bytes += jpeg.size();
    pixels += info.width * info.height;
    unsubsampled += info.sampling == Sampling::yuv444;
    tables.emplace(jpeg.begin() + test::find_marker(jpeg, 0xC4),
                   jpeg.begin() + test::scan_offset(jpeg));
  }
  EXPECT_EQ(std::ssize(tables), count);
  EXPECT_NEAR(bytes / count, 110e3, 10e3);
  EXPECT_NEAR(pixels / count, 500 * 375, 15e3);
  EXPECT_EQ(unsubsampled / count, 0.75);
}

TEST(BenchmarkBatches, OneUnequalPictureFailsOursButNoPeer) {
  Rates rates("");
  rates.add_ours({}, [] { return Rate{10, 1, 10}; });
  rates.add_peer({}, [] { return Rate{10, 1, 0}; });
  rates.add_peer({}, []() -> Rate { throw std::runtime_error("it has no such engine"); });
  EXPECT_EQ(rates.finish(), 0);
  rates.add_ours({}, [] { return Rate{10, 1, 9}; });
  EXPECT_EQ(rates.finish(), 1);
}

TEST_F(Benchmark, OfHostileInputGivesAVerdictForEachCase) {
  const std::string hostile = program + "hostile --codecs gpujpeg-cpu --repeats 1 --tsv out.tsv";
  ASSERT_TRUE(succeeds(hostile + " --cases no-sync-tiny,no-sync-3-scans-tiny,no-sync-dense-tiny,"
                                 "long-codes-tiny,many-comments,cut-short"));
  EXPECT_TRUE(succeeds(R"sh(test "$(grep -c $'\tequal$' out.tsv) $(wc -l <out.tsv)" = '5 7')sh"));
}

/// A codec that gives a fixed result.
class Canned final : public Job {
 public:
  explicit Canned(std::span<const std::uint8_t> result)
      : result_(copy_to(Device::cpu(), Memory::host, result)) {}

  int run(std::size_t /*frame*/) override { return 1; }
  std::vector<Buffer> finish() override { return {result_}; }

  void flip_a_bit() { result_.data()[result_.size() / 2] ^= 1; }

 private:
  Buffer result_;
};

TEST(BenchmarkCheck, OneWrongBitIsNotExact) {
  WorkloadMaker maker(Device::cpu(), noise(64, 64), {});
  for (const Case& kind : cases) {
    const Workload workload = maker.make(kind);
    Canned job((kind.task == Task::encode ? workload.jpeg : workload.decoded).bytes());
    EXPECT_EQ(measure(job, {workload}, Accuracy::exact, {}).runs, 3) << kind.name;
    job.flip_a_bit();
    EXPECT_THROW(measure(job, {workload}, Accuracy::exact, {}), std::runtime_error) << kind.name;
  }
}

TEST(BenchmarkCheck, OneWrongBitIsCloseButAnUntouchedFrameIsNot) {
  const Workload workload =
      WorkloadMaker(Device::cpu(), noise(64, 64), {})
          .make({"", Task::decode, Memory::host, PixelFormat::i420, 85, false});
  Canned rounded(workload.decoded.bytes());
  rounded.flip_a_bit();
  EXPECT_NO_THROW(measure(rounded, {workload}, Accuracy::close, {}));
  Canned untouched(workload.blank_frame(Device::cpu(), Memory::host).bytes());
  EXPECT_THROW(measure(untouched, {workload}, Accuracy::close, {}), std::runtime_error);
}

}  // namespace
}  // namespace gpujpeg::benchmark

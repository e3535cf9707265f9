#include "fixture.hpp"

namespace gpujpeg::test {

std::string probed(const std::string& file, const std::string& entries, const char* streams) {
  std::string text = run("ffprobe -v quiet -of csv=p=0 -select_streams " + std::string(streams) +
                         " -show_entries " + entries + " " + file)
                         .output;
  return text.erase(text.find_last_not_of(",\n") + 1);
}

int frames_in(const std::string& file) {
  return std::atoi(probed(file, "stream=nb_read_packets -count_packets").c_str());
}

testing::AssertionResult comes_to_say(const Process& process, const std::string& text) {
  eventually([&] { return process.output().find(text) != std::string::npos; });
  return says({0, process.output()}, text);
}

Outcome stopped(Process& process) {
  process.interrupt();
  return process.wait();
}

std::unique_ptr<Process> Program::start_receiver(const std::string& flags) const {
  auto receiver = std::make_unique<Process>(
      link_program +
      "receive --backend cpu --address 127.0.0.1 --latency 1000 --sink fakesink"
      " --audio-sink fakesink --port " +
      port + " " + flags);
  EXPECT_TRUE(comes_to_say(*receiver, "Listening on"));
  return receiver;
}

std::string Program::sender(const std::string& flags) const {
  return link_program + "send --backend cpu --port " + port + " " + flags + " 127.0.0.1";
}

void Program::write_film(const std::string& name, double seconds, int channels,
                         const std::string& options) {
  const std::string sound =
      channels == 0 ? "" : "-f lavfi -i sine=r=44100 -ac " + std::to_string(channels);
  ASSERT_TRUE(succeeds(ffmpeg + "-f lavfi -i testsrc2=s=320x240:r=25 " + sound + " -t " +
                       std::to_string(seconds) + " " + options + " " + name));
}

}  // namespace gpujpeg::test

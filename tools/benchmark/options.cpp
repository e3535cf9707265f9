#include "options.hpp"

#include <CLI/CLI.hpp>

#include <cstdlib>
#include <map>
#include <sstream>

namespace gpujpeg::benchmark {
namespace {

constexpr int max_libjpeg_dimension = 65500;

constexpr const char* footer = R"(Cases:
  encode, encode-restart        I420 on the GPU to a quality 85 JPEG on the host, without and
                                with restart markers
  encode-budget                 the same under rate control, with that JPEG's size as the budget
  decode-plain, decode-restart  those JPEGs to I420 on the GPU
  encode-host                   RGB on the host to a quality 75, 4:4:4 JPEG on the host
  decode-host                   that JPEG to RGB on the host
  decode-many                   decode-plain with many frames in flight, up to 4K

Times are wall time per frame, from the call to the finished result, warm, with pinned host
buffers. CPU codecs always work on the host. A codec is left out where it lacks the format or
colour space. bus-copy is no codec but the limit: it only copies the larger of a case's
host buffers across PCIe. The exit status is 1 if gpujpeg fails or its output is not libjpeg-turbo's.)";

Size parse_size(const std::string& text) {
  for (const Size& size : {Size{"720p", 1280, 720}, Size{"1080p", 1920, 1080},
                           Size{"4K", 3840, 2160}, Size{"8K", 7680, 4320}}) {
    if (size.name == text) return size;
  }
  Size size{text, 0, 0};
  char times = 0;
  std::istringstream stream(text);
  stream >> size.width >> times >> size.height;
  if (!stream.eof() || times != 'x' || std::min(size.width, size.height) < 1 ||
      std::max(size.width, size.height) > max_libjpeg_dimension) {
    throw CLI::ValidationError("--sizes",
                               text + " is not 720p, 1080p, 4K, 8K or WxH, each 1 to 65500");
  }
  return size;
}

}  // namespace

Options parse_options(int argc, char** argv) {
  std::map<std::string, Case> cases_by_name;
  std::vector<std::string> case_names;
  for (const Case& kind : cases) cases_by_name.emplace(case_names.emplace_back(kind.name), kind);
  std::map<std::string, PixelFormat> formats;
  for (const FormatInfo& info : pixel_formats()) {
    if (info.decodable) formats.emplace(info.name, info.format);
  }
  const std::map<std::string, ColorSpace> colors{{"jpeg", {}},
                                                 {"bt601", {Matrix::bt601, Range::limited}},
                                                 {"bt709", {Matrix::bt709, Range::limited}}};

  Options options;
  std::vector<std::string> sizes{"1080p", "4K", "8K"};
  std::string format;
  std::string color = "jpeg";
  CLI::App app("Times gpujpeg beside nvJPEG and libjpeg-turbo, and checks every output.");
  app.footer(footer);
  const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* help) {
    return app.add_option(name, list, help)->delimiter(',')->allow_extra_args(false);
  };
  app.add_option("picture", options.picture_path, "A PNG file, tiled or cropped to each size");
  app.add_option("--pattern", options.pattern, "A generated picture; letterbox needs a PNG file")
      ->check(CLI::IsMember({"black", "letterbox", "bars", "text", "noise"}));
  add_list("--cases", case_names, "Cases, with commas between (default: all)")
      ->check(CLI::IsMember(cases_by_name).description(""));
  add_list("--sizes", sizes, "720p, 1080p, 4K, 8K or WxH (default: 1080p,4K,8K)");
  add_list("--codecs", options.codecs, "Default: all that can run, and only our fastest backend")
      ->check(
          CLI::IsMember({"gpujpeg-cuda", "gpujpeg-cpu", "nvjpeg", "libjpeg-turbo", "bus-copy"}));
  app.add_option("--quality", options.variation.quality, "In place of each case's own")
      ->check(CLI::Range(1, 100));
  app.add_option("--format", format, "The raw format, in place of each case's own")
      ->check(CLI::IsMember(formats));
  app.add_option("--color", color, "The raw colour space: jpeg (default), or one of limited range")
      ->check(CLI::IsMember(colors));
  app.add_option("--restart-interval", options.variation.restart_interval,
                 "In MCUs, for the cases with markers (default: the encoder's choice)")
      ->check(CLI::Range(1, 65535));
  app.add_option("--in-flight", options.variation.frames_in_flight,
                 "Our decoders in decode-many (default: 8)")
      ->check(CLI::Range(1, 256));
  app.add_option("--seconds", options.seconds, "For each measurement (default: 0.2)")
      ->check(CLI::Range(0.0, 3600.0));
  app.add_option("--tsv", options.tsv_path, "Write the TSV to this file, not after the table");

  try {
    app.parse(argc, argv);
    const bool needs_file = options.pattern.empty() || options.pattern == "letterbox";
    if (needs_file == options.picture_path.empty()) {
      throw CLI::ValidationError("Give a PNG file or a --pattern; letterbox alone takes both");
    }
    for (const std::string& size : sizes) options.sizes.push_back(parse_size(size));
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : 2);
  }
  for (const std::string& name : case_names) options.cases.push_back(cases_by_name.at(name));
  if (!format.empty()) options.variation.format = formats.at(format);
  options.variation.color = colors.at(color);
  return options;
}

}  // namespace gpujpeg::benchmark

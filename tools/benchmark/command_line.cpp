// CLI11 is slow to compile, so every subcommand's flags are in this one file.
#include "tools/benchmark/command_line.hpp"

#include <CLI/CLI.hpp>

#include <cstdlib>
#include <map>
#include <memory>
#include <sstream>

#include "tools/benchmark/commands.hpp"

namespace gpujpeg::benchmark {
namespace {

using Words = std::vector<std::string>;

constexpr int usage_status = 2;
constexpr int max_libjpeg_dimension = 65500;

/// Adds a subcommand which, if it is named, sets `chosen` to run on the options from its flags.
template <typename Options, typename AddFlags>
void add_command(CLI::App& app, Command& chosen, const char* name, const char* summary,
                 const char* footer, const AddFlags& add_flags) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand(name, summary)->footer(footer);
  add_flags(command, *options);
  command.preparse_callback(
      [&chosen, options](std::size_t) { chosen = [options] { return run(*options); }; });
}

/// A flag whose value has commas between its words.
CLI::Option* add_list(CLI::App& command, const char* name,
                      const std::function<void(const Words&)>& take, const char* help) {
  return command.add_option_function(name, take, help)->delimiter(',')->allow_extra_args(false);
}

void add_codecs(CLI::App& command, Words& codecs, const Words& names) {
  add_list(
      command, "--codecs", [&](const Words& words) { codecs = words; },
      "Default: all that can run, and only our fastest backend")
      ->check(CLI::IsMember(names));
}

/// A flag that names one of `values`.
template <typename Target, typename Value>
void add_choice(CLI::App& command, const char* name, Target& target,
                const std::map<std::string, Value>& values, const char* help) {
  command
      .add_option_function<std::string>(
          name, [&target, values](const std::string& word) { target = values.at(word); }, help)
      ->check(CLI::IsMember(values));
}

std::optional<Size> parse_dimensions(const std::string& text, int largest) {
  Size size{text, 0, 0};
  char times = 0;
  std::istringstream stream(text);
  stream >> size.width >> times >> size.height;
  const auto [shorter, longer] = std::minmax(size.width, size.height);
  if (!stream.eof() || times != 'x' || shorter < 1 || longer > largest) return std::nullopt;
  return size;
}

Size parse_frame_size(const std::string& text) {
  for (const Size& size : {Size{"720p", 1280, 720}, Size{"1080p", 1920, 1080},
                           Size{"4K", 3840, 2160}, Size{"8K", 7680, 4320}}) {
    if (size.name == text) return size;
  }
  if (const auto size = parse_dimensions(text, max_libjpeg_dimension)) return *size;
  throw CLI::ValidationError("--sizes",
                             text + " is not 720p, 1080p, 4K, 8K or WxH, each 1 to 65500");
}

Region parse_crop(const std::string& text) {
  Region crop{};
  std::string signs(3, ' ');
  std::istringstream stream(text);
  stream >> crop.width >> signs[0] >> crop.height >> signs[1] >> crop.x >> signs[2] >> crop.y;
  const auto [shorter, longer] = std::minmax(crop.width, crop.height);
  if (stream && stream.eof() && signs == "x++" && shorter > 0 && longer <= max_libjpeg_dimension)
    return crop;
  throw CLI::ValidationError("--crop", text + " is not WxH+X+Y");
}

template <typename Parse>
auto parse_each(const Words& words, const Parse& parse) {
  std::vector<decltype(parse(words[0]))> values;
  for (const std::string& word : words) values.push_back(parse(word));
  return values;
}

template <typename Kind>
void add_cases(CLI::App& command, std::vector<Kind>& chosen, std::span<const Kind> all) {
  std::map<std::string, Kind> named;
  for (const Kind& kind : all) named.emplace(kind.name, kind);
  chosen.assign(all.begin(), all.end());
  const auto take = [&chosen, named](const Words& words) {
    chosen = parse_each(words, [&](const std::string& word) { return named.at(word); });
  };
  add_list(command, "--cases", take, "Cases, with commas between (default: all)")
      ->check(CLI::IsMember(named).description(""));
}

constexpr const char* codec_footer = R"(Cases:
  encode, encode-restart        I420 on the GPU to a quality 85 JPEG on the host, without and
                                with restart markers
  encode-budget                 the same under rate control, with that JPEG's size as the budget
  decode-plain, decode-restart  those JPEGs to I420 on the GPU
  encode-host                   RGB on the host to a quality 75, 4:4:4 JPEG on the host
  decode-host                   that JPEG to RGB on the host
  decode-many                   decode-plain with many frames in flight, up to 4K
  decode-cached                 decode-restart with a JPEG that the CPU has just written
  decode-pageable               decode-restart with the JPEG in ordinary memory
  encode-paced, decode-paced    encode-restart and decode-restart, after 16 ms of sleep each time
  conceal, conceal-interval     a frame without its last tenth, or with one damaged interval
  patch-1, patch, patch-50      1, 5 and 50 % of a frame's intervals, from the frame before

Times are wall time per frame, from the call to the finished result, with pinned host buffers.
The frames are eight that pan across the picture, in turn. CPU codecs always work on the host. A
codec is left out where it lacks the format or colour space. bus-copy is no codec but the limit: it
only copies the larger of a case's host buffers across PCIe, or for a paced case launches an empty
kernel. The exit status is 1 if gpujpeg fails or its output is not libjpeg-turbo's.)";

void add_variation(CLI::App& command, Variation& variation) {
  std::map<std::string, PixelFormat> formats;
  for (const FormatInfo& info : pixel_formats()) {
    if (info.decodable) formats.emplace(info.name, info.format);
  }
  const std::map<std::string, ColorSpace> colors{{"jpeg", {}},
                                                 {"bt601", {Matrix::bt601, Range::limited}},
                                                 {"bt709", {Matrix::bt709, Range::limited}}};
  command.add_option("--quality", variation.quality, "In place of each case's own")
      ->check(CLI::Range(1, 100));
  add_choice(command, "--format", variation.format, formats,
             "The raw format, in place of each case's own");
  add_choice(command, "--color", variation.color, colors,
             "The raw colour space: jpeg (default), or one of limited range");
  command
      .add_option("--restart-interval", variation.restart_interval,
                  "In MCUs, for the cases with markers (default: the encoder's choice)")
      ->check(CLI::Range(1, 65535));
  command
      .add_option("--in-flight", variation.frames_in_flight,
                  "Our decoders in decode-many (default: 8)")
      ->check(CLI::Range(1, 256));
  add_choice(command, "--tune", variation.tuning,
             std::map<std::string, Tuning>{{"exact", Tuning::exact}, {"compact", Tuning::compact}},
             "For our encoder, whose bytes must then be the cpu backend's");
  add_choice(command, "--scale", variation.view.scale_denominator,
             std::map<std::string, int>{{"1/2", 2}, {"1/4", 4}, {"1/8", 8}},
             "For the cases that decode single frames");
  command.add_option_function<std::string>(
      "--crop", [&](const std::string& text) { variation.view.crop = parse_crop(text); },
      "WxH+X+Y of the scaled picture, for the same cases");
}

void add_codec_flags(CLI::App& command, CodecOptions& options) {
  options.sizes = parse_each({"1080p", "4K", "8K"}, parse_frame_size);
  const auto take_sizes = [&](const Words& words) {
    options.sizes = parse_each(words, parse_frame_size);
  };

  command.add_option("picture", options.picture_path, "A PNG file, tiled or cropped to each size");
  command
      .add_option("--pattern", options.pattern, "A generated picture; letterbox needs a PNG file")
      ->check(CLI::IsMember({"black", "letterbox", "bars", "text", "noise"}));
  add_cases<Case>(command, options.cases, cases);
  add_list(command, "--sizes", take_sizes, "720p, 1080p, 4K, 8K or WxH (default: 1080p,4K,8K)");
  add_codecs(command, options.codecs,
             {"gpujpeg-cuda", "gpujpeg-cpu", "nvjpeg", "libjpeg-turbo", "bus-copy"});
  add_variation(command, options.variation);
  command
      .add_option("--multiprocessors", options.multiprocessors,
                  "Use only so many of the GPU's, and no other codec")
      ->check(CLI::Range(1, 1024))
      ->excludes("--codecs");
  command.add_option("--seconds", options.seconds, "For each measurement (default: 0.2)")
      ->check(CLI::Range(0.0, 3600.0));
  command.add_option("--tsv", options.tsv_path, "Write the TSV to this file, not after the table");
  command.callback([&] {
    const bool needs_file = options.pattern.empty() || options.pattern == "letterbox";
    if (needs_file == options.picture_path.empty()) {
      throw CLI::ValidationError("Give a PNG file or a --pattern; letterbox alone takes both");
    }
  });
}

constexpr const char* batch_footer =
    R"(Without a folder, the pictures are like a training set's: about 500x375, mostly 4:4:4, each with
its own size, quality and Huffman tables. They are cut from the PNG file or from a generated scene.

A rate is that of the median batch, from one calling thread, warm. RGB is on the GPU with no gaps
between rows, and JPEGs are on the host. CPU codecs work on the host throughout. nvJPEG is tried in
several ways, for three batches each, and libjpeg-turbo has one core and the first 100 pictures.
The exit status is 1 if gpujpeg fails or any of its pictures is not libjpeg-turbo's.)";

void add_batch_flags(CLI::App& command, BatchOptions& options) {
  command.add_option("source", options.source_path, "A folder of JPEGs, or a PNG file");
  command
      .add_option("--count", options.count,
                  "Pictures in the batch. A folder's are repeated to reach it (default: 1000, or "
                  "all of a smaller folder)")
      ->check(CLI::Range(1, 1000000));
  command.add_option("--repeats", options.repeats, "Timed batches (default: 9)")
      ->check(CLI::Range(1, 100000));
  command.add_option("--seed", options.seed, "Of the generated pictures (default: 1)");
  add_codecs(command, options.codecs, {"gpujpeg-cuda", "gpujpeg-cpu", "nvjpeg", "libjpeg-turbo"});
  command.add_option("--save", options.save_path, "Also write the set's JPEGs into this folder");
  command.add_option("--tsv", options.tsv_path, "Also write the table to this file");
}

constexpr const char* hostile_footer =
    R"(Each time is from the call to the verdict, whether that is a picture or an error. The bound is 1 ms
plus three times what libjpeg-turbo takes on one core. The first call is to a decoder that has seen
only ordinary 1080p frames, and the median is of the calls after it. The exit status is 1 if the
device fails, or if a JPEG that libjpeg-turbo finds sound gives other pixels. Times do not change it.)";

void add_hostile_flags(CLI::App& command, HostileOptions& options) {
  add_cases(command, options.cases, hostile_cases());
  add_codecs(command, options.codecs, {"gpujpeg-cuda", "gpujpeg-cpu"});
  command.add_option("--repeats", options.repeats, "Calls for each median (default: 3)")
      ->check(CLI::Range(1, 100000));
  command.add_flag("--pinned", options.pinned, "Put the JPEGs in pinned memory, not in ordinary");
  command.add_option("--tsv", options.tsv_path, "Also write the table to this file");
}

#ifdef HAVE_GSTREAMER

constexpr const char* element_footer = R"(Cases, named for where the input is:
  encode-cuda, encode-pinned, encode-pageable  I420 to a quality 85 JPEG
  decode-pinned, decode-pageable               a JPEG without restart markers to CUDA memory,
                                               or for jpegdec to system memory
  live-streams                                 encode ! decode in CUDA memory, 60 frames/s each

The cpu backend works in system memory throughout. The plugin must be installed or on
GST_PLUGIN_PATH. The exit status is 1 if our elements fail or their output is not
libjpeg-turbo's.)";

void add_element_flags(CLI::App& command, ElementOptions& options) {
  command.add_option("picture", options.picture_path, "A PNG file")->required();
  command.add_option("--width", options.width, "A multiple of 8 (default: 1920)")
      ->check(CLI::Range(8, 16384));
  command.add_option("--height", options.height, "A multiple of 8 (default: 1080)")
      ->check(CLI::Range(8, 16384));
  command
      .add_option("--frames", options.frames,
                  "The fewest to time our elements over (default: 1000)")
      ->check(CLI::PositiveNumber);
  command.add_option("--streams", options.streams, "In live-streams (default: 64)")
      ->check(CLI::PositiveNumber);
  command
      .add_option("--seconds", options.seconds,
                  "For each measurement; live-streams gets six times that (default: 0.5)")
      ->check(CLI::Range(0.0, 3600.0));
  command.add_option("--tsv", options.tsv_path, "Write the TSV to this file, not after the table");
  command.callback([&] {
    if (options.width % 8 != 0 || options.height % 8 != 0) {
      throw CLI::ValidationError("--width and --height must be multiples of 8");
    }
  });
}

constexpr const char* stream_footer =
    R"(Streams a moving picture at 60 frames per second and quality 85, with no jitter buffer.

  crossing  The time from a JPEG at the sender to the JPEG at the receiver, over UDP on 127.0.0.1,
            and the CPU time of both ends for a frame. The first row is for the sockets alone.
  latency   That, and then the time from a raw frame to the decoded frame. With a GPU, both are in
            CUDA memory. The exit status is 1 if our chain loses or conceals a frame.
            The last columns are the median ms until the JPEG is made, its first packet is read,
            it is whole again, and it is decoded. The link's whole crossing is in the second.
  apart     The link's time from a raw frame to the decoded frame, between two processes.
  loss      The share of frames shown and the PSNR of the screen, under seeded packet loss.

The plugin must be installed or on GST_PLUGIN_PATH.)";

Size parse_stream_size(const std::string& text) {
  const std::optional<Size> size = parse_dimensions(text, 8192);
  if (size && size->width % 8 == 0 && size->height % 8 == 0) return *size;
  throw CLI::ValidationError("--sizes", "'" + text + "' is not WxH in multiples of 8, up to 8192");
}

void add_stream_flags(CLI::App& command, StreamOptions& options) {
  const auto take_sizes = [&](const Words& words) {
    options.sizes = parse_each(words, parse_stream_size);
  };
  using Experiment = StreamOptions::Experiment;
  add_choice(command, "experiment", options.experiment,
             std::map<std::string, Experiment>{{"apart", Experiment::apart},
                                               {"crossing", Experiment::crossing},
                                               {"latency", Experiment::latency},
                                               {"loss", Experiment::loss}},
             "What to measure");
  command.add_option("source", options.source_path, "A PNG file")->required();
  add_list(command, "--sizes", take_sizes,
           "WxH,... (default: 1920x1080, and except for loss 3840x2160 too)");
  command.add_option("--frames", options.frames, "For each row (default: 400)")
      ->check(CLI::Range(1, 1000000));
  command.add_option("--mtu", options.mtu, "The largest RTP packet, in bytes (default: 1400)")
      ->check(CLI::Range(256, 65000));
  command.add_option("--seed", options.seed, "Of the loss (default: 1)");
  command.add_option("--key-file", options.key_path, "Encrypt the link's rows with it");
  command.add_option("--picture", options.picture_path,
                     "Save the screens at the end of a lossy stream as a JPEG, side by side");
  command.callback([&options, take_sizes] {
    const bool is_loss = options.experiment == Experiment::loss;
    if (options.sizes.empty()) {
      take_sizes(is_loss ? Words{"1920x1080"} : Words{"1920x1080", "3840x2160"});
    }
    if (!is_loss && !options.picture_path.empty()) {
      throw CLI::ValidationError("--picture is for loss");
    }
    if (is_loss && options.sizes.size() != 1) {
      throw CLI::ValidationError("loss takes one size");
    }
  });
}

constexpr const char* link_footer =
    R"(Streams 1080p60 of about 160 Mbit/s through 250 Mbit/s with a queue of 64 KiB. The cases add:
  loss-1, loss-5  1 % or 5 % of the packets lost at random, each way
  bursts          2 % lost, 20 packets at a time
  fall            80 Mbit/s for 5 s; the rows leave out 1 s after that starts, and 3 s after it ends
  far             a round trip of 40 ms and 1 % loss; our source has latency=120
  tcp             one TCP flow through the same queue

The transports are our link, plain udpsink, rtpbin with retransmission, SRT as it comes, and SRT told
the link's rate. Rates and delays are of whole frames, after a second's warm-up. Without --encode,
frames are encoded beforehand, at every quality. The network is in a namespace of the program's own,
which may take root. The plugin must be installed or on GST_PLUGIN_PATH.)";

void add_link_flags(CLI::App& command, LinkOptions& options) {
  command.add_option("source", options.source_path, "A PNG file")->required();
  for (const auto& [name, chosen] :
       {std::pair{"--cases", &options.cases}, {"--transports", &options.transports}}) {
    add_list(
        command, name, [list = chosen](const Words& words) { *list = words; }, "Default: all")
        ->check(CLI::IsMember(*chosen));
  }
  command.add_flag("--encode", options.encodes, "Run gpujpegenc on a moving picture, live");
  command.add_option("--seconds", options.seconds, "For each row, except fall's (default: 10)")
      ->check(CLI::Range(1, 30000));
  command.add_option("--seed", options.seed, "Of the loss (default: 1)");
  command.add_option("--tsv", options.tsv_path, "Also write the table to this file");
  command.add_option("--trace", options.trace_path, "Write fall's rates over time to this file");
}

constexpr const char* typing_footer =
    R"(Streams 1080p60 of an editor in front of a wallpaper over 127.0.0.1, at quality 85 in the compact
tuning. The exit status is 1 unless skip-still gives back every JPEG byte for byte. The plugin must be
installed or on GST_PLUGIN_PATH.)";

void add_typing_flags(CLI::App& command, TypingOptions& options) {
  command.add_option("source", options.source_path, "A PNG file, for the wallpaper")->required();
  command.add_option("--seconds", options.seconds, "For each row (default: 6)")
      ->check(CLI::Range(1, 60));
}

constexpr const char* soak_footer =
    R"(Streams as the link subcommand does, while the network's rate, loss and delay change at random
about once a second. In the first half, either end also starts again every few seconds. Every 5 minutes,
the network is clean for 3 s and a row shows what the program holds. The exit status is 1 if the
number of descriptors has changed, or no frame came whole in the last of those seconds.)";

void add_soak_flags(CLI::App& command, SoakOptions& options) {
  command.add_option("source", options.source_path, "A PNG file")->required();
  command.add_option("--seconds", options.seconds, "In all (default: 3600)")
      ->check(CLI::Range(1, 30000));
  command.add_option("--seed", options.seed, "Of all that happens (default: 1)");
  command.add_option("--key-file", options.key_path, "Encrypt the link with it");
}

#endif

void add_commands(CLI::App& app, Command& chosen) {
  add_command<CodecOptions>(app, chosen, "codec",
                            "Single frames, beside nvJPEG and libjpeg-turbo (the default)",
                            codec_footer, add_codec_flags);
  add_command<DecodeBatchOptions>(app, chosen, "decode-batch", "Many small JPEGs to RGB",
                                  batch_footer, add_batch_flags);
  add_command<EncodeBatchOptions>(app, chosen, "encode-batch",
                                  "Many small RGB pictures to JPEG, with the default settings",
                                  batch_footer, add_batch_flags);
  add_command<HostileOptions>(app, chosen, "hostile",
                              "Awkward JPEGs, against a bound on their time", hostile_footer,
                              add_hostile_flags);
#ifdef HAVE_GSTREAMER
  add_command<ElementOptions>(app, chosen, "elements", "Our elements beside the stock ones",
                              element_footer, add_element_flags);
  add_command<StreamOptions>(app, chosen, "stream",
                             "Our RTP chain beside the stock one, for latency and under loss",
                             stream_footer, add_stream_flags);
  add_command<LinkOptions>(app, chosen, "link", "The link beside rtpbin and SRT, on bad networks",
                           link_footer, add_link_flags);
  add_command<SoakOptions>(app, chosen, "soak", "The link's memory and descriptors over a long run",
                           soak_footer, add_soak_flags);
  add_command<TypingOptions>(app, chosen, "typing", "What the link's skip-still saves on a desktop",
                             typing_footer, add_typing_flags);
#endif
}

/// The subcommand that goes without saying, if the arguments need one.
std::optional<std::string> implied_command(const std::string& program, const Words& arguments) {
  if (program == "gpujpeg-element-benchmark") return "elements";
  if (program == "gpujpeg-stream-benchmark") return "stream";
  // Those that this build lacks are here too, so that they are not taken for a PNG file.
  for (const char* word : {"codec", "decode-batch", "encode-batch", "hostile", "elements", "stream",
                           "link", "soak", "typing", "--help", "-h"}) {
    if (!arguments.empty() && arguments[0] == word) return std::nullopt;
  }
  return "codec";
}

}  // namespace

Command parse_command_line(const std::string& program, Words arguments) {
  CLI::App app("Times gpujpeg beside its peers, and checks every output.", "gpujpeg-benchmark");
  app.footer("Each subcommand has its own --help. Only builds with the plugin have the last five.");
  app.require_subcommand(1);
  Command chosen;
  add_commands(app, chosen);

  const std::optional<std::string> implied = implied_command(program, arguments);
  std::ranges::reverse(arguments);  // CLI11 takes them from the back.
  if (implied) arguments.push_back(*implied);
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : usage_status);
  }
  return chosen;
}

}  // namespace gpujpeg::benchmark

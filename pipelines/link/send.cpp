// gpujpeg-link send.
#include <iostream>

#include "commands.hpp"
#include "launch_text.hpp"
#include "programme.hpp"

namespace gpujpeg::pipelines {

void send(const Options& options, WebServer* web) {
  const bool is_for_us_only =
      options.has_alpha || options.subsampling == "444" || options.subsampling == "gray";
  const auto announce = [&](const Source& source) {
    const int channels = source.channels();
    std::cout << "Sending to " << options.address << ", port "
              << options.port.value_or(default_link_port) << ", with "
              << (channels == 0   ? "no"
                  : channels == 1 ? "1 channel of"
                                  : std::to_string(channels) + " channels of")
              << " sound" << std::endl;
  };
  play_programme(
      options,
      {.name = "sender",
       .picture = "rtpgpujpegsink name=sender" + link_properties(options) +
                  property("mtu", options.mtu) + (is_for_us_only ? " extended-formats=true" : "") +
                  (options.source == "screen" ? " skip-still=auto" : ""),
       // Sound that begins late in a film must not hold up its start.
       .sound = "rtpgpujpegaudiosink async=false" + link_properties(options, sound_port_offset) +
                property("codec", options.audio_codec),
       .repeats_files = false,
       .on_start = announce},
      web);
}

}  // namespace gpujpeg::pipelines

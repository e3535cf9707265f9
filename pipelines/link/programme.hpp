// What send and serve share: a source, its encoder, and trying again after a drop-out.
#pragma once

#include <functional>
#include <string>

#include "options.hpp"
#include "pipelines/web/server.hpp"
#include "source.hpp"

namespace gpujpeg::pipelines {

/// Where the programme goes.
struct Outlet {
  const char* name;     ///< Of the element that takes the JPEGs.
  std::string picture;  ///< That element, in the words of gst-launch-1.0.
  std::string sound;    ///< One that takes raw sound.
  bool repeats_files;
  std::function<void(Source&)> on_start;  ///< Called each time that the source has been opened.
};

void play_programme(const Options& options, const Outlet& outlet, WebServer* web);

}  // namespace gpujpeg::pipelines

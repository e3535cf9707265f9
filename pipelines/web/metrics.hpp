// A stream's figures in Prometheus's text format. The page reads them too.
#pragma once

#include <optional>
#include <string>

#include "frame.hpp"
#include "server.hpp"

namespace gpujpeg::pipelines::web {

struct Report {
  WebServer::Figures figures{};
  std::optional<double> unix_time{};

  void update(const WebServer::Figures& latest);
};

/// `shape` is null before the first frame.
std::string metrics_text(const std::string& name, const Report& report, const Shape* shape,
                         int viewers);

}  // namespace gpujpeg::pipelines::web

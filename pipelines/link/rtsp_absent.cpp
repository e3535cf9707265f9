// The RTSP server of a build without gst-rtsp-server, which cannot be made.
#include <stdexcept>

#include "rtsp_server.hpp"

namespace gpujpeg::pipelines {

struct RtspServer::Running {};

RtspServer::RtspServer(const Settings&) {
  throw std::runtime_error("this build has no RTSP server; build it with tools/build --rtsp");
}

RtspServer::~RtspServer() = default;

void RtspServer::offer(const Stream&) {}
std::string RtspServer::url() const { return {}; }

}  // namespace gpujpeg::pipelines

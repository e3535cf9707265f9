// The commands of gpujpeg-link. Each returns at its stream's end or on Ctrl-C, or throws.
#pragma once

#include "credentials.hpp"
#include "options.hpp"
#include "pipelines/web/server.hpp"

namespace gpujpeg::pipelines {

// `web` is null without --web.
void send(const Options& options, WebServer* web);
void receive(const Options& options, WebServer* web);
void serve(const Options& options, WebServer* web, const Credentials& credentials);

}  // namespace gpujpeg::pipelines

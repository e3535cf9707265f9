// Pieces of pipeline in the words of gst-launch-1.0, so that what is printed is what runs.
#pragma once

#include <optional>
#include <string>

#include "options.hpp"
#include "pipelines/support/pipeline.hpp"

namespace gpujpeg::pipelines {

/// " name=value", or nothing for an empty value.
std::string property(const char* name, const std::string& value);
std::string property(const char* name, std::optional<int> value);

/// Fields of caps, each after a comma. They are empty for none.
std::string fields_of(std::optional<Size> size);
std::string fields_of(std::optional<Rate> rate);

/// The properties that all the link's elements take.
std::string link_properties(const Options& options, int port_offset = 0);

/// A bin with a pad for each open end.
Owned<GstElement> parse_branch(const std::string& text);

/// Prints the command for a shell. A password in it becomes $PASSWORD.
void print_pipeline(const std::string& text, const Options& options);

}  // namespace gpujpeg::pipelines

// Turns what the user names as a source into the start of a pipeline.
#pragma once

#include <string>

#include "options.hpp"

namespace gpujpeg::pipelines {

/// The picture, raw or as JPEG, leaves an element named "input". So does the raw sound, unless
/// --audio-source gives it an element of its own, named "audio_input". Throws UsageError.
std::string describe_source(const Options& options);

/// Scales raw video to square pixels, with borders where the shapes differ.
std::string describe_scaling(Size size);

}  // namespace gpujpeg::pipelines

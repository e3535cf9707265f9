// Keeps the passwords in URIs and launch lines out of what is printed.
#pragma once

#include <string>

namespace gpujpeg::pipelines {

/// Puts `stand_in` for the password of rtsp://user:password@host, and for the value of a query's or
/// an element's passphrase=, password=, token= and the like.
std::string without_secrets(const std::string& text, const std::string& stand_in = "***");

}  // namespace gpujpeg::pipelines

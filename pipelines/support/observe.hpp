// Ways to see what a running element does.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "owned.hpp"

namespace gpujpeg::pipelines {

bool is_in_cuda_memory(GstBuffer* buffer);

/// Calls `on_buffer` for all that pass a pad. It may replace the buffer, or free it and leave null.
void watch(GstElement* element, const char* pad_name, std::function<void(GstBuffer*&)> on_buffer);

/// The same, for those who only look, and need the caps too.
void watch(GstElement* element, const char* pad_name,
           const std::function<void(GstBuffer*, const GstCaps*)>& on_buffer);

/// An element's `stats` at one moment. Empty for no element, or one without them.
class Stats {
 public:
  explicit Stats(GstElement* element);

  std::uint64_t count(const char* field) const;
  std::string backend() const;

 private:
  Owned<GstStructure> structure_;
};

}  // namespace gpujpeg::pipelines

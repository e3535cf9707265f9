// JPEGs as cameras and networks deliver them, and the files and streams that hold them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "picture.hpp"
#include "tests/support/jpeg_bytes.hpp"

namespace gpujpeg::element_tests {

/// The caps of a source that gives one frame in each buffer.
inline const std::string whole_frames = "image/jpeg, parsed=true";

/// Noise, with the sampling of `format`.
Bytes jpeg_of(PixelFormat format, unsigned seed = 1, int width = 38, int height = 22);

/// 4:2:0 noise, 32 pixels wide, with a restart interval for each 16 rows.
Bytes banded_jpeg(unsigned seed, int height = 48);

/// The offset of the restart marker that follows band `band` of such a JPEG.
std::size_t end_of_band(const Bytes& jpeg, int band);

using test::head;
using test::inserted;
using test::joined;
using test::tail;
using test::with_segment;
using test::without_segments;

Bytes with_size(Bytes jpeg, int width, int height);
Bytes bytes_of(const std::string& text);

/// `picture` with `count` rows from `first_row` on, chroma included, taken from `other`.
Picture with_rows(Picture picture, const Picture& other, int first_row, int count);

/// The first `height` rows of two fields, taken in turn.
Picture woven(const Picture& top, const Picture& bottom, int height);

/// Every other row from `first_row`. A row of chroma that is missing repeats the last.
Picture field_of(const Picture& frame, int first_row);

/// With the AVI1 segment that the encoder gives a field.
Bytes as_field(const Bytes& jpeg, bool is_top);

/// What the encoder makes of an interlaced frame, in 4:2:0.
Bytes encoded_fields(const Picture& frame, bool is_top_first);

/// A picture whose every sample is 128.
Picture grey_like(Picture picture);

class TemporaryFile {
 public:
  explicit TemporaryFile(const Bytes& contents = {});
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const std::string& path() const { return path_; }
  std::string uri() const { return "file://" + path_; }

 private:
  std::string path_;
};

}  // namespace gpujpeg::element_tests

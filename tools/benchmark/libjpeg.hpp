// libjpeg-turbo, called directly: a peer, and the judge of what is right.
#pragma once

#include <cstdint>
#include <cstdio>
#include <span>
#include <vector>

#include <jpeglib.h>  // Needs <cstdio> first.

#include "gpujpeg/encoder.hpp"
#include "gpujpeg/image.hpp"

namespace gpujpeg::benchmark {

/// Whether libjpeg-turbo reads and writes such images with no conversion of ours.
bool libjpeg_handles(const Image& image);

class LibjpegEncoder {
 public:
  LibjpegEncoder();
  LibjpegEncoder(const LibjpegEncoder&) = delete;
  LibjpegEncoder& operator=(const LibjpegEncoder&) = delete;
  ~LibjpegEncoder();

  /// The bytes last until the next call. A YUV image must have the settings' sampling.
  std::span<const std::uint8_t> encode(const Image& image, const EncodeSettings& settings);

 private:
  jpeg_compress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  unsigned char* output_ = nullptr;
  unsigned long output_capacity_ = 0;
};

class LibjpegDecoder {
 public:
  LibjpegDecoder();
  LibjpegDecoder(const LibjpegDecoder&) = delete;
  LibjpegDecoder& operator=(const LibjpegDecoder&) = delete;
  ~LibjpegDecoder();

  /// The image must have the JPEG's size and, if it is YUV, its sampling.
  void decode(std::span<const std::uint8_t> bytes, const Image& image);

 private:
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
};

}  // namespace gpujpeg::benchmark

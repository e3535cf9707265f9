// Outside files, and places within a JPEG.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/picture.hpp"

namespace gpujpeg::test {

/// A folder of outside test material under GPUJPEG_TEST_DATA, if there is one.
std::optional<std::filesystem::path> test_data(const std::string& folder);
Bytes read_file(const std::filesystem::path& path);

/// As RGBA.
Picture read_png(const std::filesystem::path& path);

/// Those in the folder photos/, if there is one, each repeated or cut to that size.
std::vector<Picture> photographs(int width, int height);

/// A row of the corpus's MANIFEST.tsv.
struct CorpusFile {
  std::filesystem::path path;
  std::string process;    ///< Such as "SOF0".
  std::string precision;  ///< In bits.
  std::string verdict;    ///< djpeg's: "yes", or "warning: " or "no: " and its message.
};

std::vector<CorpusFile> corpus_files(const std::filesystem::path& folder);

/// The offset of the first marker with this code.
std::size_t find_marker(const Bytes& jpeg, std::uint8_t code);
std::size_t scan_offset(const Bytes& jpeg);

}  // namespace gpujpeg::test

#include "tests/support/files.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace gpujpeg::test {

std::vector<CorpusFile> corpus_files(const std::filesystem::path& folder) {
  std::vector<CorpusFile> files;
  std::ifstream manifest(folder / "MANIFEST.tsv");
  std::string line;
  std::getline(manifest, line);  // The headings.
  while (std::getline(manifest, line)) {
    std::vector<std::string> fields;
    std::istringstream row(line);
    for (std::string field; std::getline(row, field, '\t');) fields.push_back(field);
    files.push_back({folder / fields.at(0), fields.at(4), fields.at(5), fields.at(10)});
  }
  return files;
}

std::optional<std::filesystem::path> test_data(const std::string& folder) {
  const char* root = std::getenv("GPUJPEG_TEST_DATA");
  if (root == nullptr || !std::filesystem::is_directory(std::filesystem::path(root) / folder)) {
    return std::nullopt;
  }
  return std::filesystem::path(root) / folder;
}

Bytes read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::size_t find_marker(const Bytes& jpeg, std::uint8_t code) {
  const Bytes marker{0xFF, code};
  return std::search(jpeg.begin(), jpeg.end(), marker.begin(), marker.end()) - jpeg.begin();
}

std::size_t scan_offset(const Bytes& jpeg) {
  const std::size_t header = find_marker(jpeg, 0xDA);
  return header + 2 + jpeg.at(header + 3);
}

}  // namespace gpujpeg::test

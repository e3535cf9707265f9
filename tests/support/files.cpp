#include "tests/support/files.hpp"

#include <png.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>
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

Picture read_png(const std::filesystem::path& path) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&png, path.c_str()) == 0)
    throw std::runtime_error(png.message);
  png.format = PNG_FORMAT_RGBA;
  Picture picture(PixelFormat::rgba, static_cast<int>(png.width), static_cast<int>(png.height));
  if (png_image_finish_read(&png, nullptr, picture.planes()[0].data(), 0, nullptr) == 0)
    throw std::runtime_error(png.message);
  return picture;
}

std::vector<Picture> photographs(int width, int height) {
  std::vector<Picture> pictures;
  const auto folder = test_data("photos");
  if (!folder) return pictures;
  const std::filesystem::directory_iterator entries(*folder);
  for (const auto& path : std::set<std::filesystem::path>(begin(entries), end(entries))) {
    if (path.extension() != ".png") continue;
    const Picture whole = read_png(path);
    Picture& picture = pictures.emplace_back(PixelFormat::rgb, width, height);
    for (int at = 0; at < 3 * width * height; ++at) {
      const auto [y, x] = std::div(at / 3, width);
      picture.at(at % 3, x, y) = whole.at(at % 3, x % whole.width(), y % whole.height());
    }
  }
  return pictures;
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

#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {

std::vector<std::string> backend_names() { return {"cpu", "cuda"}; }
void seed_thread_order(unsigned /*seed*/) {}

}  // namespace gpujpeg::test

#include "tests/codec/fixture.hpp"
#include "tests/emulator/emulator.hpp"

namespace gpujpeg::test {

std::vector<std::string> backend_names() { return {"emulator"}; }
void seed_thread_order(unsigned seed) { emulator::seed(seed); }

}  // namespace gpujpeg::test

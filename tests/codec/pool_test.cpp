#include "gpujpeg/pool.hpp"

#include <gtest/gtest.h>

#include <optional>
#include <vector>

namespace gpujpeg::test {
namespace {

class Pool : public testing::Test {
 protected:
  static constexpr std::size_t most_idle = 2;

  Buffer allocate(std::size_t bytes) {
    ++allocations_;
    ++alive_;
    const Buffer memory = allocate_on_heap(bytes);
    return {{memory.data(), [this, memory](std::uint8_t*) { --alive_; }}, bytes};
  }

  std::size_t allocations_ = 0;
  std::size_t alive_ = 0;
  std::optional<BufferPool> pool_{std::in_place,
                                  [this](std::size_t bytes) { return allocate(bytes); }, most_idle};
};

TEST_F(Pool, LendsOneBufferAgainAndAgain) {
  for (const std::size_t bytes : {1000, 900, 1100, 1000})
    EXPECT_GE(pool_->acquire(bytes).size(), bytes);
  EXPECT_EQ(allocations_, 1U);
}

TEST_F(Pool, NeverLendsABufferOfWhichAPartIsHeld) {
  for (const std::size_t offset : {0, 10}) {
    const Buffer part = part_of(pool_->acquire(1000), offset, 10);
    EXPECT_NE(pool_->acquire(1000).data(), part.data() - offset);
  }
  EXPECT_EQ(allocations_, 2U);
}

TEST_F(Pool, ReplacesABufferThatIsTooSmallOrFarTooLarge) {
  for (const std::size_t bytes : {1000, 2000, 100}) {
    EXPECT_EQ(pool_->acquire(bytes).size(), BufferPool::bytes_for(bytes));
    EXPECT_EQ(alive_, 1U);
  }
}

TEST_F(Pool, KeepsFewBuffersAfterABurst) {
  std::vector<Buffer> burst(10);
  for (Buffer& buffer : burst) buffer = pool_->acquire(1000);
  EXPECT_EQ(alive_, burst.size());
  burst.clear();
  EXPECT_EQ(alive_, most_idle + 1);
}

TEST_F(Pool, MayEndBeforeItsBuffers) {
  Buffer held = pool_->acquire(1000);
  pool_->acquire(1000);
  pool_.reset();
  EXPECT_EQ(alive_, 1U);
  held = {};
  EXPECT_EQ(alive_, 0U);
}

}  // namespace
}  // namespace gpujpeg::test

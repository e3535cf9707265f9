// JPEGs of every kind, and ways to spoil them.
#pragma once

#include "tests/support/reference.hpp"

namespace gpujpeg::test {

/// Of any sampling and coding that the decoder reads, but mostly sequential.
Bytes random_jpeg(Random& random, int width, int height);

/// Flips, overwrites, inserts, drops and repeats bytes from `first` on, a few times or many.
Bytes mutated(Bytes bytes, Random& random, std::size_t first = 0);

/// The same, mostly sparing the headers so that the damage gets as far as the kernels.
Bytes mutated_jpeg(const Bytes& jpeg, Random& random);

/// Every block is 64 symbols of 16 bits, so each guess keeps its own phase and none ever merge.
Bytes never_synchronizing(int width, int height, std::uint8_t scans);

}  // namespace gpujpeg::test

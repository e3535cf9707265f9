// What tests can ask of the emulator.
#pragma once

namespace gpujpeg::emulator {

/// Decides the order in which threads and tiles run.
void seed(unsigned value);

/// Until the next seed(), each tile finishes before the next starts.
void run_tiles_in_turn();

/// Work done so far, which shows what path the codec took without timing it.
struct Counters {
  long launches;
  long allocations;
  long device_bytes;             ///< Allocated, whether or not released since.
  long pinned_bytes;             ///< Likewise.
  long longest_thread_barriers;  ///< The most barriers that one thread has passed.
};

/// Of the calling thread. Tests may reset them.
Counters& counters();

}  // namespace gpujpeg::emulator

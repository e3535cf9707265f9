// A scan's second stage: finds states at each boundary, the true one always among them.
//
// Decoding from a wrong bit soon falls into step with the true symbols, but is slow to find the
// true block within the MCU. So some pieces are decoded once for each block that they might start
// in. Whoever first brings a state to a boundary decodes the next piece from it too, and links the
// two. Since that holds for the state at the scan's start, it holds for every true state.
//
// States that reach a tile's end are handed over to the next tile. No tile can know that the last
// has come, so it listens until the `reach` tiles before it have fallen idle, one after another.
//
// In a stream made to defeat this, guesses never meet. The true state then outruns that reach, or
// the tile's patience, and the index reports a lost track.
#pragma once

#include "cuda/decode/boundaries.cuh"
#include "cuda/tile/look_back.cuh"

namespace gpujpeg::cuda::decode {

/// Lives in shared memory.
template <int threads>
class Surveyor {
 public:
  static constexpr int cells_per_tile = Boundaries::seats_each;

  /// Starts and ends with a barrier.
  GPUJPEG_DEVICE void run(const Terrain& terrain, Boundaries& boundaries, const Mailboxes& boxes,
                          uint32_t tile) {
    clear_bytes(&boundaries, sizeof boundaries);
    if (thread_index() == 0) tickets_ = spent_steps_ = 0;
    sync_tile();

    const uint32_t pieces = terrain.pieces.count();
    Relay relay{boxes, tile, terrain.task.cut.reach};
    Walker walker{};
    bool active = guess(terrain, tile, walker);

    // The queue packs each round's survivors into few warps.
    for (uint32_t served = 0, spent_steps = 0;;) {
      if (active) {
        Counter counter{.steps = spent_steps + round_steps};
        if (advance(terrain, boundaries, walker, counter) && walker.piece < pieces) enqueue(walker);
        atomic_max(&spent_steps_, counter.steps);
      }
      sync_tile();
      if (warp_index() == threads / warp_size - 1) hand_over(terrain, boundaries, relay, served);
      sync_tile();

      spent_steps = spent_steps_;
      const uint32_t waiting = std::min<uint32_t>(tickets_ - served, threads);
      if (waiting == 0) return;
      active = thread_index() < static_cast<int>(waiting);
      if (active) walker = queue_[(served + thread_index()) % queue_size];
      served += waiting;
      sync_tile();  // The queue and its counts have been read.
    }
  }

 private:
  // What the rest takes, in steps of a walk.
  static constexpr uint32_t round_steps = 20;
  static constexpr uint32_t probe_steps = 2;

  static constexpr uint32_t queue_size = threads + Boundaries::seats_each;

  struct alignas(4) Walker {
    static constexpr uint8_t guessed = 0xFF;

    uint16_t state;
    uint8_t piece;
    uint8_t seat;  // Where its boundary holds the state, unless that is only `guessed`.
  };

  struct Counter {
    Tally tally{};
    uint32_t steps;

    GPUJPEG_DEVICE void spend(uint32_t more) { steps += more; }
    GPUJPEG_DEVICE void step(uint32_t ended_blocks, uint32_t /*position*/,
                             uint32_t /*interval_end*/) {
      tally.packed += ended_blocks;
    }
    GPUJPEG_DEVICE void interval_end(uint32_t /*position*/, bool /*ends_scan*/) {
      tally = {Tally::restarted};
    }
  };

  // What a tile tells the next about one seat of their boundary.
  struct Handover {
    uint16_t state;
    uint16_t idle_tiles;
  };

  // Of the warp that hands over.
  struct Relay {
    Mailboxes boxes;
    uint32_t tile;
    uint32_t reach;
    uint32_t idle_tiles = 0;  // In a row, up to this one, whose walkers have all been followed.
    uint32_t idle_before = tile == 0 ? reach : 0;  // The same, up to the one before.
  };

  GPUJPEG_DEVICE void enqueue(const Walker& walker) {
    queue_[atomic_add(&tickets_, 1) % queue_size] = walker;
  }

  // The tile's last piece has guesses, so that the next tile soon hears of the true state.
  GPUJPEG_DEVICE static bool guess(const Terrain& terrain, uint32_t tile, Walker& walker) {
    const ScanTask& task = terrain.task;
    const uint32_t site = thread_index() / task.blocks_per_mcu;
    const uint32_t block = thread_index() % task.blocks_per_mcu;
    if (site * task.cut.guess_stride >= terrain.pieces.count()) return false;
    const uint32_t piece = terrain.pieces.count() - 1 - site * task.cut.guess_stride;
    const uint32_t start =
        likeliest_start(task, terrain.pieces.begin(piece), tile * threads + site);
    walker = {State{start, block, 0}.packed(), static_cast<uint8_t>(piece), Walker::guessed};
    return true;
  }

  // A flat area shows where its MCUs start. Elsewhere any bit is as good as the next, so long as
  // the guesses do not all meet a pattern that repeats in the same phase.
  GPUJPEG_DEVICE static uint32_t likeliest_start(const ScanTask& task, uint32_t begin,
                                                 uint32_t site) {
    const uint32_t high = bits_at(task.words, begin);
    const uint32_t low = bits_at(task.words, begin + 32);
    uint32_t start = scramble(site);
#pragma unroll
    for (int bit = 31; bit >= 0; --bit)
      start = funnel_left(high, low, bit) == task.flat_window ? bit : start;
    return start;
  }

  // To five bits.
  GPUJPEG_DEVICE static uint32_t scramble(uint32_t number) { return number * 0x9E3779B1 >> 27; }

  // Crosses a piece. Returns whether the walker is the first with its new state, and so goes on.
  GPUJPEG_DEVICE static bool advance(const Terrain& terrain, Boundaries& boundaries, Walker& walker,
                                     Counter& counter) {
    if (counter.steps > terrain.task.patience_steps) return false;
    const State state = walk(terrain, walker.piece, State::unpack(walker.state), counter);
    const Seat seat = misreads_flat_area(terrain, walker.piece, state)
                          ? Seat{Boundaries::nowhere, false}
                          : find_seat(boundaries.seats[walker.piece + 1], state.packed(), counter);
    if (walker.seat != Walker::guessed) {
      boundaries.links[walker.piece][walker.seat] = seat.link;
      atomic_or(&boundaries.seats[walker.piece][walker.seat],
                uint32_t{counter.tally.narrowed()} << 16);
    }
    walker = {state.packed(), static_cast<uint8_t>(walker.piece + 1),
              static_cast<uint8_t>(seat.link - 1)};
    return seat.is_new;
  }

  // In a flat area a wrong decoder can circle for ever, finding AC values in the repeating bits.
  // Should this drop the true state instead, the host tries again without it.
  GPUJPEG_DEVICE static bool misreads_flat_area(const Terrain& terrain, uint32_t piece,
                                                const State& state) {
    constexpr uint32_t checked_bits = 192;
    const ScanTask& task = terrain.task;
    const uint32_t end = terrain.pieces.end(piece) + 32;  // The state has read past the piece.
    if (task.flat_mcu_bits == 0 || state.coefficient <= 1 ||
        end < terrain.pieces.begin(0) + checked_bits + task.flat_mcu_bits) {
      return false;
    }
    for (uint32_t bit = end - checked_bits; bit < end; bit += 32) {
      if (bits_at(task.words, bit) != bits_at(task.words, bit - task.flat_mcu_bits)) return false;
    }
    return true;
  }

  struct Seat {
    uint32_t link;
    bool is_new;
  };

  GPUJPEG_DEVICE static Seat find_seat(uint32_t* seats, uint32_t state, Counter& counter) {
    for (uint32_t probe = 0; probe < Boundaries::seats_each; ++probe) {
      counter.spend(probe_steps);
      const uint32_t seat = (scramble(state) + probe) % Boundaries::seats_each;
      const uint32_t found = compare_and_swap(seats + seat, 0, state);
      if (found == 0 || Boundaries::state_in(found) == state) return {seat + 1, found == 0};
    }
    return {Boundaries::nowhere, false};
  }

  // A lane for each seat. It returns once there is a walker in the queue, or none will come.
  GPUJPEG_DEVICE void hand_over(const Terrain& terrain, Boundaries& boundaries, Relay& relay,
                                uint32_t served) {
    const uint16_t state =
        Boundaries::state_in(boundaries.seats[terrain.pieces.count()][lane_index()]);
    const auto tell = [&](bool is_idle) {
      if (is_idle) relay.idle_tiles = std::min(relay.idle_before + 1, relay.reach);
      const Handover own{state, static_cast<uint16_t>(relay.idle_tiles)};
      send<Handover>(relay.boxes, relay.tile * cells_per_tile + lane_index(), {own, false});
    };
    const bool is_busy = ballot(tickets_ != served) != 0;
    // The first tile has not followed the scan's first state yet.
    if (relay.tile > 0) tell(!is_busy);
    while (true) {
      const uint32_t idle_before = relay.idle_before;
      if (listen(boundaries, relay) || is_busy) return;
      if (relay.idle_before != idle_before || relay.tile == 0) tell(true);
      if (relay.idle_before == relay.reach) return;
      back_off();
    }
  }

  // Queues the states that are new at the tile's start, and returns whether there were any.
  GPUJPEG_DEVICE bool listen(Boundaries& boundaries, Relay& relay) {
    Handover heard{};
    if (relay.tile > 0) {
      heard = peek<Handover>(relay.boxes, (relay.tile - 1) * cells_per_tile + lane_index());
      while (ballot(heard.idle_tiles <= relay.idle_before) == 0) ++relay.idle_before;
    } else if (lane_index() == 0) {
      heard.state = State{}.packed();
    }
    uint32_t& seat = boundaries.seats[0][lane_index()];
    const bool is_new = heard.state != 0 && seat == 0;
    if (is_new) {
      seat = heard.state;
      enqueue({heard.state, 0, static_cast<uint8_t>(lane_index())});
    }
    return ballot(is_new) != 0;
  }

  Walker queue_[queue_size];
  uint32_t tickets_;      // Counts the walkers ever queued.
  uint32_t spent_steps_;  // By the slowest walker of each round so far.
};

}  // namespace gpujpeg::cuda::decode

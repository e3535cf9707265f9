// Encodes a set of pictures. That takes one round, one more if some have their Huffman tables
// fitted or a guess at the quality was wrong, and one more if some outgrow their slots.
#include "codec/failure.hpp"
#include "codec/gpu/encode/picture.hpp"
#include "codec/gpu/gpu.hpp"
#include "codec/gpu/mailbox_store.hpp"
#include "codec/gpu/queue.hpp"
#include "codec/gpu/staging.hpp"
#include "codec/gpu/task_table.hpp"
#include "gpujpeg/pool.hpp"

namespace gpujpeg::gpu {
namespace {

using Step = EncodePicture::Step;

static_assert(detail::EncodeLane::capacity * Draft::Sizes().size() <= cuda::max_tasks);

// Room for the worst case would take six times the picture in pinned memory. A scan that outgrows
// these guesses is encoded twice instead. A batch has more, since its memory is soon free again.
constexpr std::size_t lone_bytes_per_block = 16;
constexpr std::size_t batch_bytes_per_block = 48;

Draft::Sizes guess_sizes(const detail::EncodeJob& job, const Draft::Sizes& recent = {}) {
  Draft::Sizes sizes{};
  for (int scan = 0; scan < job.scans.size(); ++scan) {
    const std::size_t blocks = job.scans[scan].block_count();
    sizes[scan] = job.is_in_batch ? blocks * batch_bytes_per_block
                                  : std::max(blocks * lone_bytes_per_block, recent[scan] * 9 / 8);
  }
  return sizes;
}

// The tables of all fitted scans are in one array, so that one copy moves them.
struct FittedTables {
  std::size_t count = 0;
  CodeTables* on_device = nullptr;
  CodeTables* on_host = nullptr;

  std::size_t bytes() const { return count * sizeof(CodeTables); }
};

// Gives the pictures their scratch memory. It writes nothing there.
FittedTables carve(std::span<EncodePicture> pictures, bool may_read_in_place, Carver& device,
                   Carver& pinned) {
  FittedTables fitted;
  for (EncodePicture& picture : pictures) {
    const detail::EncodeJob& job = *picture.job;
    picture.source =
        may_read_in_place && reads_in_place(job) ? job.image : on_device(job.image, device);
    picture.report = pinned.take<EncodePicture::Report>(1);
    if (job.optimize_huffman) fitted.count += job.scans.size();
    if (!job.is_in_batch) continue;
    const std::size_t bytes = Draft::bytes_for(job, guess_sizes(job));
    if (std::uint8_t* memory = pinned.take(bytes))
      picture.draft.lay_out(job, guess_sizes(job), {memory, bytes});
  }
  fitted.on_device = device.take<CodeTables>(fitted.count);
  fitted.on_host = pinned.take<CodeTables>(fitted.count);
  return fitted;
}

class CudaEncodeLane final : public detail::EncodeLane {
 public:
  explicit CudaEncodeLane(const Context& context)
      : multiprocessors_(context.multiprocessors()),
        persistent_(context, cuda::MemoryKind::device),
        device_(context, cuda::MemoryKind::device),
        pinned_(context, cuda::MemoryKind::pinned),
        mailboxes_(context),
        task_table_(context),
        pinned_pool_(
            [context](std::size_t bytes) {
              return context.allocate(cuda::MemoryKind::pinned, bytes);
            },
            16),
        queue_(context) {}

  void prepare(const detail::EncodeJob& job) override {
    detail::EncodeJob example = job;
    assign(std::array{&example});
    queue_.run({}, [&](cuda::Stream stream) {
      allocate(false, stream);
      mailboxes_.next(mailbox_cells(job), stream);
    });
    // Two, since the next frame is usually made before the last is released.
    const std::size_t bytes = Draft::bytes_for(job, guess_sizes(job, recent_bytes_));
    const Buffer first = pinned_pool_.acquire(bytes);
    const Buffer second = pinned_pool_.acquire(bytes);
  }

  [[gnu::hot]] void start(std::span<detail::EncodeJob* const> jobs,
                          const detail::Order& order) override {
    const bool is_simple = jobs.size() == 1 && is_one_launch(*jobs[0]);
    if (is_simple && jobs[0]->plan_number == launched_plan_) return repeat(*jobs[0], order);
    assign(jobs);
    queue_.start(order, [&](cuda::Stream stream) {
      allocate(true, stream);
      clear_tasks();
      if (fitted_.count != 0) cuda::clear_async(fitted_.on_device, fitted_.bytes(), stream);
      for (EncodePicture& picture : pictures_) {
        if (!picture.job->is_in_batch)
          give_own_memory(picture, guess_sizes(*picture.job, recent_bytes_));
        copy_pixels(picture.source, picture.job->image, stream);
        picture.add_estimate(tasks_);
      }
      launch(stream);
      if (fitted_.count != 0)
        cuda::copy_async(fitted_.on_host, fitted_.on_device, fitted_.bytes(), stream);
      // The headers are written while the GPU works.
      for (EncodePicture& picture : pictures_) {
        if (picture.guess) picture.job->frame = picture.job->frame_at(*picture.guess);
        picture.has_headers = picture.guess || has_final_tables_at_once(*picture.job);
        if (picture.has_headers) picture.draft.write_headers(*picture.job);
      }
    });
    if (is_simple) launched_plan_ = jobs[0]->plan_number;
  }

  bool is_ready() override { return queue_.is_ready(); }

  [[gnu::hot]] bool advance() override {
    queue_.wait();
    const bool has_counted = count(Step::count) != 0;
    written_.clear();
    for (EncodePicture& picture : pictures_) take_step(picture);
    deliver();
    if (count(Step::done) == pictures_.size()) return true;
    queue_.start({}, [&](cuda::Stream stream) {
      if (has_counted)
        cuda::copy_async(fitted_.on_device, fitted_.on_host, fitted_.bytes(), stream);
      launched_plan_.reset();
      clear_tasks();
      launch(stream);
    });
    return false;
  }

 private:
  static bool has_final_tables_at_once(const detail::EncodeJob& job) {
    return !job.goal && !job.optimize_huffman;
  }

  std::size_t count(Step step) const {
    return std::ranges::count(pictures_, step, &EncodePicture::step);
  }

  // The last frame's task and headers serve again. Only the pixels and the bytes are elsewhere.
  [[gnu::hot]] void repeat(detail::EncodeJob& job, const detail::Order& order) {
    EncodePicture& picture = pictures_[0];
    picture.job = &job;
    picture.source = job.image;
    picture.step = Step::write;
    queue_.start_launch(order, [&](cuda::Stream stream) { launch_again(picture, stream); });
  }

  [[gnu::hot]] void launch_again(EncodePicture& picture, cuda::Stream stream) {
    const detail::EncodeJob& job = *picture.job;
    cuda::EncodeTask& task = tasks_.encodings[tasks_.encodings[0].empty() ? 1 : 0][0];
    task.source = surface_of(job.image);
    picture.output = pinned_pool_.acquire(Draft::bytes_for(job, guess_sizes(job, recent_bytes_)));
    picture.draft.move_to({picture.output.data(), picture.output.size()});
    picture.set_output(0, task);
    const std::size_t cells = cuda::mailbox_cells(task);
    task.mailboxes = mailboxes_.next(cells, stream).take(cells);
    cuda::launch_encode({{&task, 1}, nullptr}, stream);
  }

  void assign(std::span<detail::EncodeJob* const> jobs) {
    launched_plan_.reset();
    pictures_.resize(jobs.size());
    for (std::size_t at = 0; at < jobs.size(); ++at) {
      pictures_[at].job = jobs[at];
      pictures_[at].output = {};
      pictures_[at].guess = changes_in_a_row_ < 2 ? likeliest_rung(*jobs[at]) : std::nullopt;
      pictures_[at].step = jobs[at]->optimize_huffman ? Step::count : Step::write;
    }
  }

  void allocate(bool may_read_in_place, cuda::Stream stream) {
    while (true) {
      Carver device = device_.carver();
      Carver pinned = pinned_.carver();
      fitted_ = carve(pictures_, may_read_in_place, device, pinned);
      if (device.fits() && pinned.fits()) break;
      const bool varies = pictures_[0].job->is_in_batch;
      device_.reserve(device.size(), varies ? device.size() / 4 : 0);
      pinned_.reserve(pinned.size(), varies ? pinned.size() / 4 : 0);
    }
    cuda::EstimateState* estimate = estimate_states(pictures_.size(), stream);
    for (std::size_t fitted = 0; EncodePicture & picture : pictures_) {
      picture.estimate = estimate++;
      if (!picture.job->optimize_huffman) continue;
      picture.fitted_on_device = fitted_.on_device + fitted;
      picture.fitted_on_host = fitted_.on_host + fitted;
      fitted += picture.job->scans.size();
    }
  }

  // The standard tables, and then the estimates' states, which each launch leaves fit for the next.
  cuda::EstimateState* estimate_states(std::size_t count, cuda::Stream stream) {
    if (count > persistent_count_) {
      persistent_count_ = 0;
      const std::size_t room = count == 1 ? 1 : capacity;
      persistent_.reserve(sizeof(StandardTables) + room * sizeof(cuda::EstimateState));
      cuda::clear_async(persistent_.data(), persistent_.size(), stream);
      cuda::copy_async(persistent_.data(), &standard_tables(), sizeof(StandardTables), stream);
      persistent_count_ = room;
    }
    return reinterpret_cast<cuda::EstimateState*>(persistent_.data() + sizeof(StandardTables));
  }

  void give_own_memory(EncodePicture& picture, const Draft::Sizes& sizes) {
    picture.output = {};
    picture.output = pinned_pool_.acquire(Draft::bytes_for(*picture.job, sizes));
    picture.draft.lay_out(*picture.job, sizes, {picture.output.data(), picture.output.size()});
  }

  void clear_tasks() {
    for (auto& list : tasks_.estimates) list.clear();
    for (auto& list : tasks_.encodings) list.clear();
  }

  void launch(cuda::Stream stream) {
    std::size_t cells = 0;
    for (const EncodePicture& picture : pictures_) {
      if (picture.step == Step::done) continue;
      picture.add_scans(reinterpret_cast<const StandardTables*>(persistent_.data()), tasks_);
      cells += mailbox_cells(*picture.job);
    }
    cuda::MailboxRange range = mailboxes_.next(cells, stream);
    for (auto& group : tasks_.encodings) {
      for (cuda::EncodeTask& task : group) task.mailboxes = range.take(cuda::mailbox_cells(task));
    }

    if (pictures_[0].guess) {
      const int group = tasks_.estimates[0].empty() ? 1 : 0;
      return cuda::launch_estimate_beside(tasks_.estimates[group][0], tasks_.encodings[group][0],
                                          multiprocessors_, stream);
    }
    const auto [narrow_estimates, wide_estimates, narrow, wide] = task_table_.upload(
        stream, tasks_.estimates[0], tasks_.estimates[1], tasks_.encodings[0], tasks_.encodings[1]);
    cuda::launch_estimate(narrow_estimates, stream);
    cuda::launch_estimate(wide_estimates, stream);
    cuda::launch_encode(narrow, stream);
    cuda::launch_encode(wide, stream);
  }

  // After a round: decides what the next one does for the picture, if anything.
  [[gnu::hot]] void take_step(EncodePicture& picture) {
    detail::EncodeJob& job = *picture.job;
    if (picture.step == Step::done) return;
    if (const auto guess = std::exchange(picture.guess, {});
        guess && *guess != picture.report->choice.rung) {
      picture.has_headers = false;
      return;
    }
    if (picture.step == Step::count) {
      for (int scan = 0; scan < job.scans.size(); ++scan)
        fit_code_tables(job.frame, job.scans[scan], picture.fitted_on_host[scan]);
      picture.step = Step::write;
    } else if (picture.draft.holds(picture.report->scan_bytes)) {
      if (const auto likeliest = likeliest_rung(job))
        changes_in_a_row_ =
            likeliest == picture.report->choice.rung ? 0 : std::min(changes_in_a_row_ + 1, 2);
      if (!picture.has_headers) {
        if (job.goal) job.frame = job.frame_at(picture.report->choice.rung);
        picture.draft.write_headers(job);
      }
      written_.push_back(&picture);
      picture.step = Step::done;
    } else if (picture.step == Step::write) {
      give_own_memory(picture, picture.report->scan_bytes);
      picture.step = Step::write_again;
    } else {
      job.outcome = misuse("the picture changed while it was being encoded");
      picture.step = Step::done;
    }
  }

  // A lone JPEG stays in the pinned memory that the kernel wrote. A batch's share one heap block.
  void deliver() {
    std::size_t batch_bytes = 0;
    for (const EncodePicture* picture : written_) {
      if (picture->job->is_in_batch)
        batch_bytes += picture->draft.jpeg_bytes(picture->report->scan_bytes);
    }
    const Buffer block = batch_bytes != 0 ? heap_pool_.acquire(batch_bytes) : Buffer();
    for (std::size_t used = 0; EncodePicture * picture : written_) {
      const auto& [sizes, choice] = *picture->report;
      const std::size_t bytes = picture->draft.jpeg_bytes(sizes);
      const Buffer output = std::exchange(picture->output, {});
      const Buffer jpeg = picture->job->is_in_batch
                              ? part_of(block, std::exchange(used, used + bytes), bytes)
                              : part_of(output, picture->draft.own_place() - output.data(), bytes);
      picture->draft.assemble(sizes, jpeg.data());
      picture->job->outcome = detail::EncodeOutput{jpeg, choice};
      if (picture->job->is_in_batch) continue;
      for (int scan = 0; scan < picture->job->scans.size(); ++scan)
        recent_bytes_[scan] = std::max(sizes[scan], recent_bytes_[scan] - recent_bytes_[scan] / 64);
    }
  }

  int multiprocessors_;
  Scratch persistent_;
  std::size_t persistent_count_ = 0;
  Scratch device_;
  Scratch pinned_;
  MailboxStore mailboxes_;
  TaskTable task_table_;
  BufferPool pinned_pool_;
  BufferPool heap_pool_{allocate_on_heap, 8};
  Draft::Sizes recent_bytes_{};  // The largest scans of late.

  // Frames that each changed the rung. During a fade or a swing in the budget, guessing loses.
  int changes_in_a_row_ = 0;

  // Of the current set of jobs.
  std::vector<EncodePicture> pictures_;
  FittedTables fitted_;
  EncodeTasks tasks_;
  std::vector<EncodePicture*> written_;
  std::optional<std::uint64_t> launched_plan_;  // The plan whose one task is still in tasks_.

  Queue queue_;
};

}  // namespace

std::unique_ptr<detail::EncodeLane> make_encode_lane(const Context& context) {
  return std::make_unique<CudaEncodeLane>(context);
}

MemoryUse memory_to_encode(const detail::EncodeJob& job) {
  detail::EncodeJob example = job;
  EncodePicture picture;
  picture.job = &example;
  Carver device;
  Carver pinned;
  carve({&picture, 1}, false, device, pinned);
  const std::size_t table_bytes =
      TaskTable::bytes_for(std::vector<cuda::EncodeTask>(job.scans.size())) + 4 * Carver::alignment;
  return {device.size() + sizeof(StandardTables) + sizeof(cuda::EstimateState) +
              MailboxStore::bytes_for(mailbox_cells(job)) + table_bytes,
          pinned.size() + 2 * BufferPool::bytes_for(Draft::bytes_for(job, guess_sizes(job))) +
              table_bytes};
}

}  // namespace gpujpeg::gpu

#include "tools/console/plan.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "tools/console/failure.hpp"
#include "tools/console/output.hpp"

namespace gpujpeg::console {
namespace {

namespace fs = std::filesystem;

bool is_folder(const std::string& name) {
  std::error_code ignored;
  return name != "-" && fs::is_directory(name, ignored);
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

bool is_jpeg(const fs::path& file) {
  const FileType* const type = type_of_path(file.native());
  return type && type->is_jpeg();
}

class Planner {
 public:
  Planner(const Options& options, Report& report) : options_(options), report_(report) {}

  void add_pair(const std::string& input, const std::string& output) {
    if (is_folder(input)) {
      add_folder(input, output);
    } else if (output.ends_with('/') || is_folder(output)) {
      if (input == "-") fail("it has no name to take into the folder ", output);
      add_into_folder(input, fs::path(output) / fs::path(input).filename(),
                      asked_to_decode().value_or(is_jpeg(input)));
    } else {
      jobs_.push_back({input, output});
    }
  }

  Plan finish() && {
    std::map<std::string, const Job*> writers;
    bool in_order = false;
    for (Job& job : jobs_) {
      check_extension(job.output);
      const Target target = Target::of(job.output);
      if (target.path == "/dev/null") continue;
      const auto [earlier, is_first] = writers.emplace(target.path, &job);
      if (is_own_input(job.input, job.output)) {
        job.objection = "the output is the input itself";
      } else if (job.is_in_folder && passed_over_.contains(target.path)) {
        job.objection = text("it would replace ", job.output, ", which is in the input folder");
      } else if (!is_first && job.is_in_folder && !target.is_stream) {
        job.objection = text(job.output, " is already the output of ", earlier->second->input);
      } else {
        in_order |= !is_first || target.is_stream;
      }
    }
    for (const Job& job : jobs_) {
      const Target origin = Target::of(job.input);
      in_order |= origin.is_stream || writers.contains(origin.path);
    }
    return {std::move(jobs_), in_order};
  }

 private:
  // Most likely a glob has been taken for pairs, so no other pair can be trusted either.
  void check_extension(const std::string& output) const {
    const FileType* const asked = options_.output_type;
    const FileType* const named = type_of_path(output);
    if (asked && named && !asked->agrees_with(*named)) {
      fail("the output ", output, " disagrees with --to ", asked->extension,
           "; files come in pairs of input and output");
    }
  }

  std::optional<bool> asked_to_decode() const {
    if (options_.encode || options_.decode) return !options_.encode;
    if (options_.output_type) return !options_.output_type->is_jpeg();
    return std::nullopt;
  }

  std::string_view output_extension(const fs::path& input, bool decodes) const {
    if (options_.output_type) return options_.output_type->extension;
    const FileType* const type = type_of_path(input.native());
    if (type && type->container == (decodes ? Container::mjpeg : Container::y4m))
      return decodes ? "y4m" : "mjpeg";
    if (!decodes) return "jpg";
    return options_.hints.packing ? "raw" : options_.alpha ? "pam" : "ppm";
  }

  void add_into_folder(const fs::path& input, fs::path output, bool decodes) {
    jobs_.push_back({input, output.replace_extension(output_extension(input, decodes)), true});
  }

  // Links to folders are not followed, so that there can be no cycle.
  void find_pictures(const fs::path& folder, const fs::path& output, std::vector<fs::path>& found) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      std::error_code ignored;
      const fs::path& path = entry->path();
      if (path.filename().native().starts_with('.')) continue;
      if (entry->is_directory(ignored)) {
        if (!entry->is_symlink(ignored) && !is_same_file(path, output))
          find_pictures(path, output, found);
      } else if (type_of_path(path.native()) && !entry->is_other(ignored)) {
        found.push_back(path);
      } else {
        ++others_;
      }
    }
    if (error) report_.error(folder.native(), text("cannot read it: ", error.message()));
  }

  void add_folder(const fs::path& input, const fs::path& output) {
    std::error_code ignored;
    if (!is_folder(output) && (output == "-" || fs::exists(output, ignored)))
      fail("it is a folder, and ", output.native(), " is not");
    std::vector<fs::path> files;
    others_ = 0;
    find_pictures(input, output, files);
    std::sort(files.begin(), files.end());

    const std::size_t jpegs = std::ranges::count_if(files, is_jpeg);
    if (!asked_to_decode() && jpegs != 0 && jpegs != files.size())
      fail("it has both JPEGs and other pictures; choose with -e, -d or --to");
    const bool decodes = asked_to_decode().value_or(jpegs != 0);
    const bool reads_jpegs = decodes || jpegs == files.size();
    const auto is_passed_over = [&](const fs::path& file) { return is_jpeg(file) != reads_jpegs; };
    for (const fs::path& file : files) {
      if (is_passed_over(file)) passed_over_.insert(Target::of(file).path);
    }
    others_ += std::erase_if(files, is_passed_over);
    if (files.empty()) fail("it has no ", decodes ? "JPEGs to decode" : "pictures to encode");
    if (others_ > 0) report_.note(text(input.native(), ": other files passed over: ", others_));
    for (const fs::path& file : files)
      add_into_folder(file, output / file.lexically_relative(input), decodes);
  }

  const Options& options_;
  Report& report_;
  std::vector<Job> jobs_;
  std::set<std::string> passed_over_;
  std::size_t others_ = 0;
};

}  // namespace

bool is_own_input(const std::string& input, const std::string& output) {
  std::error_code ignored;
  const fs::path file = input == "-" ? "/dev/stdin" : input;
  return fs::is_regular_file(file, ignored) &&
         is_same_file(file, output == "-" ? "/dev/stdout" : output);
}

Plan make_plan(const Options& options, Report& report) {
  Planner planner(options, report);
  for (std::size_t index = 0; index < options.files.size(); index += 2) {
    try {
      planner.add_pair(options.files[index], options.files[index + 1]);
    } catch (const Failure& failure) {
      report.error(options.files[index], failure.what());
    }
  }
  return std::move(planner).finish();
}

}  // namespace gpujpeg::console

// The choices of one run, and the step from one run to the next.

#ifndef XRT_VERIFY_EXPLORER_CHOOSER_H_
#define XRT_VERIFY_EXPLORER_CHOOSER_H_

#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "xrt/verify/explorer/explorer.h"

namespace xrt_verify {

// Follows its path, and beyond that takes random options or else the first.
class Chooser {
 public:
  explicit Chooser(int deviations = 0, std::mt19937_64* random = nullptr)
      : deviations_(deviations), random_(random) {}

  // Takes the path from Schedule()'s text, and will not go beyond it. Returns whether it is such.
  bool Parse(const std::string& schedule) {
    std::istringstream words(schedule);
    words >> deviations_;
    for (int taken; words.ignore() >> taken && taken >= 0;) path_.push_back({taken, 0});
    is_fixed_ = true;
    return deviations_ >= 0 && Schedule() == schedule;
  }

  std::string Schedule() const {
    std::string text = std::to_string(deviations_);
    for (const Choice& choice : path_) text += "." + std::to_string(choice.taken);
    return text;
  }

  void Rewind() {
    depth_ = 0;
    budget_ = deviations_;
  }

  bool MayDeviate() const { return budget_ > 0; }
  bool IsAtEnd() const { return depth_ == path_.size(); }

  // Options from number `free` on cost a deviation.
  int Choose(int options, int free) {
    if (!MayDeviate()) options = free;
    if (options == 1) return 0;
    if (IsAtEnd()) {
      Require(!is_fixed_, kMisfit);
      int taken = 0;
      if (random_) taken = static_cast<int>((*random_)() % ((*random_)() % 8 ? free : options));
      path_.push_back({taken, options});
    }
    Choice& choice = path_[depth_++];
    Require(choice.taken < options, kMisfit);
    budget_ -= choice.taken >= free;
    return choice.taken;
  }

  // Moves on to the next path, depth first. Returns false if there is none.
  bool Advance() {
    while (!path_.empty() && ++path_.back().taken == path_.back().options) path_.pop_back();
    return !path_.empty();
  }

  static constexpr const char* kMisfit =
      "the schedule does not fit: it needs the same sources, compiler and XRT_EXPLORE_SEQUENTIAL";

 private:
  struct Choice {
    int taken, options;
  };

  int deviations_;
  std::mt19937_64* random_;
  std::vector<Choice> path_;
  bool is_fixed_ = false;
  size_t depth_ = 0;
  int budget_ = 0;
};

}  // namespace xrt_verify

#endif  // XRT_VERIFY_EXPLORER_CHOOSER_H_

// Whether a function is known to take no time: by its attributes, by LLVM's profile, or by the profiles in the tuning
// file. `src/tuning/format.ts` describes those, and Node reports what is wrong with them.
#pragma once
#include "child.h"
#include "options.h"
#include "screening-policy.h"
#include "slice.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace hedron {

/// Changes with nearly any edit of the function, but not with its names, its lines or the order of its loads.
inline std::string shapeOf(Function &function) {
  uint64_t sum = 0;
  for (Instruction &instruction : instructions(function)) {
    if (isa<DbgInfoIntrinsic>(instruction)) continue;
    std::string text = instruction.getOpcodeName() + utostr(instruction.getType()->getTypeID());
    for (Value *operand : instruction.operands()) {
      auto *number = dyn_cast<ConstantInt>(operand);
      text += number && isa<CmpInst>(instruction) ? "," + utostr(number->getLimitedValue()) : ",";
    }
    sum += xxh3_64bits(text);
  }
  return utohexstr(sum, true, 16);
}

/// The linker keeps any one copy of a template or an inline function, so those belong to no file.
inline std::string homeOf(Function &function) {
  return function.isWeakForLinker() ? "" : validText(sys::path::filename(function.getParent()->getSourceFileName()));
}

/// All besides its instructions that decides which plans a function can get: the options and its target.
inline std::string settingsOf(Function &function, const Options &options) {
  std::string text = function.getAttributes().getFnAttrs().getAsString();
  for (StringRef word : options.words)
    if (!is_contained(split(policy::neutralToPlans, ' '), word.ltrim('-').split('=').first)) (text += ' ') += word;
  return utohexstr(xxh3_64bits(text), true, 16);
}

/// The functions for which no profile wants new code.
class ColdFunctions {
public:
  explicit ColdFunctions(const Options &options) : options(options) {
    StringRef path = options.get("hedron-tuning");
    if (path.empty() || !options.get("hedron-profile").empty()) return;
    auto file = MemoryBuffer::getFile(path);
    StringRef text = file ? (*file)->getBuffer() : "";
    text.consume_front("\xEF\xBB\xBF");
    try {
      if (Expected<json::Value> whole = json::parse(text)) read(objectOf(*whole));
      else consumeError(whole.takeError());
    } catch (const Failure &) {
      demands.clear();
    }
  }

  /// "profile" if it is cold in all, "settled" if new code does not help where it is hot, and else null.
  const char *verdictOn(Function &function) const {
    if (demands.empty()) return nullptr;
    std::string name = validText(function.getName().split(".llvm.").first);
    auto found = demands.find(homeOf(function) + "/" + name + "/" + shapeOf(function));
    if (found == demands.end() || tuned.contains(name)) return nullptr;
    if (found->second.empty()) return "profile";
    return size_t(count(found->second, settingsOf(function, options))) == found->second.size() ? "settled" : nullptr;
  }

private:
  const Options &options;
  /// For each profile in which the function is hot: the settings under which it is settled, or nothing.
  StringMap<std::vector<std::string>> demands;
  StringSet<> tuned;

  void read(const json::Object &whole) {
    expect(whole.getInteger("version") == 2, "version");
    for (const json::Value &nest : listOf(whole, "nests")) tuned.insert(textOf(objectOf(nest), "function"));
    for (const json::Value &profile : listOf(whole, "profiles"))
      for (const json::Value &each : listOf(objectOf(profile), "functions")) {
        const json::Object &entry = objectOf(each);
        auto &own = demands[(textOf(entry, "file") + "/" + textOf(entry, "function") + "/" + textOf(entry, "shape")).str()];
        if (!listOf(entry, "hot").empty()) own.push_back(entry.get("isSettled") ? textOf(entry, "settings").str() : "");
      }
  }
};

/// What LLVM's profile says of each loop. Empty if it has not seen the function.
inline json::Array loopCountsOf(Function &function, FunctionAnalysisManager &analyses) {
  // In parts per million: the blocks beyond this share of all counts are cold.
  constexpr int hotShare = 999900;
  json::Array counts;
  if (!function.hasProfileData()) return counts;
  ProfileSummaryInfo summary(*function.getParent());
  BlockFrequencyInfo &frequencies = analyses.getResult<BlockFrequencyAnalysis>(function);
  BranchProbabilityInfo &chances = analyses.getResult<BranchProbabilityAnalysis>(function);
  LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
  for (auto [number, value] : enumerate(numberValues(function))) {
    auto *header = dyn_cast<BasicBlock>(value);
    if (!header || !loops.isLoopHeader(header) || !summary.hasProfileSummary()) continue;
    Loop *loop = loops.getLoopFor(header);
    double entries = 0;
    for (BasicBlock *from : predecessors(header))
      if (!loop->contains(from)) entries += (frequencies.getBlockFreq(from) * chances.getEdgeProbability(from, header)).getFrequency();
    auto isCold = [&](BasicBlock *block) { return !summary.isHotBlockNthPercentile(hotShare, block, &frequencies); };
    counts.push_back(json::Object{{"header", number},
                                  {"trips", frequencies.getBlockFreq(header).getFrequency() / std::max(1.0, entries)},
                                  {"isCold", all_of(loop->blocks(), isCold)}});
  }
  return counts;
}
} // namespace hedron

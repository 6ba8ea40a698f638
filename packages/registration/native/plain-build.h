// What becomes of a function without Hedron: a copy goes through the rest of the pipeline and instruction selection.
#pragma once
#include "back-end.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/ValueMap.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace hedron {

/// The function passes that follow ours.
struct LaterPasses {
  std::vector<std::string> names;
  /// The function will be optimized again at link time.
  bool precedeLink = false;

  /// From the printed text of a pipeline that holds the pass `ours`.
  static std::optional<LaterPasses> in(StringRef pipeline, StringRef ours) {
    size_t at = pipeline.find(("," + ours + ",").str());
    if (at == StringRef::npos) return std::nullopt;
    LaterPasses later{{""}, pipeline.contains(";prepare-for-lto")};
    int depth = 0;
    for (char character : pipeline.drop_front(at + ours.size() + 2)) {
      depth += (character == '(') - (character == ')');
      if (depth < 0) break;
      if (depth == 0 && character == ',') later.names.emplace_back();
      else later.names.back() += character;
    }
    return later;
  }
};

/// While it lives, the user gets no remark or warning, and no record of one.
class Silence {
public:
  explicit Silence(LLVMContext &context)
      : context(context), handler(context.getDiagnosticHandler()), keepsRecords(context.getLLVMRemarkStreamer()) {
    context.setDiagnosticHandler(std::make_unique<Deaf>());
    context.setLLVMRemarkStreamer(nullptr);
  }
  ~Silence() {
    context.setDiagnosticHandler(std::move(handler), true);
    if (keepsRecords) context.setLLVMRemarkStreamer(std::make_unique<LLVMRemarkStreamer>(*context.getMainRemarkStreamer()));
  }

private:
  struct Deaf : DiagnosticHandler {
    bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
  };
  LLVMContext &context;
  std::unique_ptr<DiagnosticHandler> handler;
  bool keepsRecords;
};

/// A copy of a function in its own module, each of whose instructions knows the one that it derives from.
class TracedCopy {
public:
  TracedCopy(Function &function, FunctionAnalysisManager &analyses)
      : analyses(analyses), copy(*withoutDebugInformation(CloneFunction(&function, copies))), labels(copy) {
    for (auto [number, value] : enumerate(numberValues(function)))
      if (auto *instruction = dyn_cast_or_null<Instruction>(copies.lookup(value)))
        instruction->setDebugLoc(labels.label(number));
    copies.clear();
    keepLabels(false);
  }
  ~TracedCopy() {
    analyses.clear(copy, copy.getName());
    copy.eraseFromParent();
  }

  /// After each pass. Hoisting drops a label. A pass that `bundles` makes one vector of different instructions.
  void keepLabels(bool bundles) {
    for (Instruction &instruction : instructions(copy)) {
      auto [entry, isNew] = known.insert({&instruction, instruction.getDebugLoc()});
      int64_t number = Labels::numberOf(entry->second);
      if (isNew && bundles && number >= 0 && instruction.getType()->isVectorTy()) entry->second = labels.label(number, true);
      instruction.setDebugLoc(entry->second);
    }
  }

  Function &function() { return copy; }

private:
  struct ByIdentity : ValueMapConfig<Instruction *> {
    enum { FollowRAUW = false };
  };
  FunctionAnalysisManager &analyses;
  ValueToValueMapTy copies;
  Function &copy;
  Labels labels;
  ValueMap<Instruction *, DebugLoc, ByIdentity> known;

  static Function *withoutDebugInformation(Function *function) {
    stripDebugInfo(*function);
    return function;
  }
};

/// The answer to the question `plain-build`. `run` applies one of LLVM's passes.
inline json::Object describePlainBuild(Function &function, FunctionAnalysisManager &analyses, const LaterPasses &later,
                                       BackEnd &backEnd, function_ref<void(StringRef, Function &)> run) {
  Silence silence(function.getContext());
  TracedCopy traced(function, analyses);
  for (StringRef pass : later.names) {
    run(pass, traced.function());
    traced.keepLabels(pass.starts_with("slp-vectorizer") || pass.starts_with("vector-combine"));
  }
  json::Array origins, bundles;
  for (auto [number, value] : enumerate(numberValues(traced.function()))) {
    DebugLoc label = isa<Instruction>(value) ? cast<Instruction>(value)->getDebugLoc() : DebugLoc();
    origins.push_back(Labels::numberOf(label));
    if (Labels::isMarked(label)) bundles.push_back(number);
  }
  Slice slice(traced.function());
  std::string text = slice.text();
  return json::Object{{"text", validText(text)},
                      {"origins", std::move(origins)},
                      {"bundles", std::move(bundles)},
                      {"selected", backEnd.selectInstructions(slice)}};
}
} // namespace hedron

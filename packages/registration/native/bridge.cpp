// The pass plugin that stock LLVM loads: its passes, their names, and their places in the default pipelines.
// This is the only translation unit, because each would spend most of its time in LLVM's headers.
#define NDEBUG // As in the LLVM that loads it. A malformed edit is for the verifier to find, not an assertion.
#include "compilation.h"
#include "unused-lanes.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace hedron {

struct HedronPass : PassInfoMixin<HedronPass> {
  std::shared_ptr<Compilation> compilation;
  std::string pipeline;

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    forbidFoldedTails(function, analyses);
    return compilation->run(pipeline, function, analyses) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  void printPipeline(raw_ostream &stream, function_ref<StringRef(StringRef)>) { stream << pipeline; }
};

/// Marks the loops of functions that opt out, so that they stay out after inlining.
struct OptOutPass : PassInfoMixin<OptOutPass> {
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    for (Function &function : module)
      if (!function.isDeclaration() &&
          (function.hasFnAttribute("polly.skip.fn") || is_contained(annotationsOf(function), "hedron.off")))
        markLoops(function, "hedron.off", [](Loop &) { return true; });
    return PreservedAnalyses::all();
  }
  void printPipeline(raw_ostream &stream, function_ref<StringRef(StringRef)>) { stream << "no-op-module"; }
};

inline std::string pipelineText(StringRef name, ArrayRef<PassBuilder::PipelineElement> inner) {
  std::string text = name.str();
  for (const auto &element : inner)
    text += (&element == inner.begin() ? "(" : ",") + pipelineText(element.Name, element.InnerPipeline);
  return inner.empty() ? text : text + ")";
}

/// Node checks the text at once, so that a mistake in it is reported before any pass runs.
inline HedronPass namedPass(const std::shared_ptr<Compilation> &compilation, const std::string &pipeline) {
  try {
    if (pipeline != "scop" && pipeline != defaultPipeline) compilation->plan(pipeline, nullptr);
  } catch (const Failure &failure) {
    Session::get().giveUp(failure, nullptr);
  }
  return {{}, compilation, pipeline};
}

inline void registerExtensionPoints(PassBuilder &builder, const std::shared_ptr<Compilation> &compilation) {
  const Options &options = Session::get().options;
  auto runsAt = [&options](StringRef position, OptimizationLevel level) {
    bool isEarly = options.get("polly-position") == "early";
    return level.getSpeedupLevel() >= 2 && level.getSizeLevel() == 0 && options.isOn("polly", "true") &&
           isEarly == (position == "early");
  };
  builder.registerPipelineStartEPCallback([=, &builder, &options](ModulePassManager &passes, OptimizationLevel level) {
    if (runsAt("early", level) || runsAt("before-vectorizer", level)) passes.addPass(OptOutPass());
    if (!runsAt("early", level)) return;
    compilation->joinDefaultPipeline();
    if (options.isOn("polly-run-inliner")) cantFail(builder.parsePassPipeline(passes, "function(sroa),cgscc(inline)"));
    passes.addPass(createModuleToFunctionPassAdaptor(HedronPass{{}, compilation, defaultPipeline}));
  });
  builder.registerVectorizerStartEPCallback([=](FunctionPassManager &passes, OptimizationLevel level) {
    if (!runsAt("before-vectorizer", level)) return;
    compilation->joinDefaultPipeline();
    passes.addPass(HedronPass{{}, compilation, defaultPipeline});
  });
  // From LLVM 20 on, the callback is also told the phase.
  builder.registerOptimizerLastEPCallback([=](ModulePassManager &passes, OptimizationLevel level, auto...) {
    if (runsAt("before-vectorizer", level)) compilation->learnLaterPasses(passes);
    if (runsAt("early", level) || runsAt("before-vectorizer", level)) passes.addPass(FillNarrowVectorsPass());
  });
}

/// LLVM asks about every name that it does not know. To find a pipeline's level it first asks about the first name, at
/// each level from the outermost, with an empty inner pipeline and an empty pass manager.
inline void registerNames(PassBuilder &builder, const std::shared_ptr<Compilation> &compilation) {
  using Elements = ArrayRef<PassBuilder::PipelineElement>;
  auto isOurs = [](StringRef name) { return name == "scop" || name.contains("polly") || name.contains("hedron"); };
  builder.registerPipelineParsingCallback([=](StringRef name, FunctionPassManager &passes, Elements inner) {
    if (!isOurs(name)) return false;
    passes.addPass(namedPass(compilation, pipelineText(name, inner)));
    return true;
  });
  builder.registerPipelineParsingCallback([=](StringRef name, ModulePassManager &passes, Elements inner) {
    StringRef stem = name.split('<').first;
    // Built-in Polly would claim these two as module passes, before any function pass is considered.
    bool isContested = LLVM_VERSION_MAJOR >= 22 && (stem == "polly" || stem == "polly-custom");
    // After a module pass, ours get their adaptor as LLVM's own function passes do.
    if (!isContested && (passes.isEmpty() || !isOurs(name))) return false;
    passes.addPass(createModuleToFunctionPassAdaptor(namedPass(compilation, pipelineText(name, inner))));
    return true;
  });
  // Only so that Node says which level the pass needs.
  builder.registerPipelineParsingCallback([=](StringRef name, LoopPassManager &, Elements inner) {
    if (isOurs(name)) namedPass(compilation, "loop(" + pipelineText(name, inner) + ")");
    return false;
  });
}

inline void registerCallbacks(PassBuilder &builder) {
  auto compilation = std::make_shared<Compilation>(builder);
  registerExtensionPoints(builder, compilation);
  registerNames(builder, compilation);
  if (PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks())
    callbacks->registerShouldRunOptionalPassCallback(mayRun);
}
} // namespace hedron

extern "C" LLVM_ATTRIBUTE_WEAK llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Hedron", "1", hedron::registerCallbacks};
}

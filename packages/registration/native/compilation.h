// Shows the functions of one module to Node, and carries out the edits that come back.
#pragma once
#include "heat.h"
#include "plain-build.h"
#include "screening.h"
#include "session.h"
#include "source.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include <atomic>
#include <map>

namespace hedron {
constexpr const char *defaultPipeline = "hedron";

/// What the passes of one pass builder share. A host makes one pass builder for each module.
class Compilation {
public:
  explicit Compilation(PassBuilder &builder) : builder(builder), backEnd(builder) {}
  ~Compilation() { endModule(); }

  /// Node divides a pipeline into steps, each of which sees the edits of the one before.
  const json::Array *plan(StringRef pipeline, LLVMContext *context) {
    if (!plans.count(pipeline.str())) {
      auto reply = session.ask({{"kind", "plan"}, {"pipeline", validText(pipeline)}}, context);
      if (!reply) return nullptr;
      plans[pipeline.str()] = listOf(*reply, "steps");
    }
    return &plans[pipeline.str()];
  }

  bool run(StringRef pipeline, Function &function, FunctionAnalysisManager &analyses) {
    if (function.hasFnAttribute("hedron.generated")) return false;
    bool isDefault = pipeline == defaultPipeline;
    Outlook outlook = isDefault ? outlookOf(function, analyses) : Outlook{true};
    if ((!outlook.promising || outlook.coldness) && !wantsRemarks(function, analyses)) return false;
    bool changed = false;
    try {
      if (const json::Array *steps = plan(pipeline, &function.getContext()))
        for (const json::Value &step : *steps) {
          StringRef text = textOf(objectOf(step), "pipeline");
          if (textOf(objectOf(step), "runner") == "llvm") changed |= runInLlvm(text, function, analyses);
          else changed |= runInNode(text, outlook, isDefault && &step == &steps->back(), function, analyses);
        }
    } catch (const Failure &failure) {
      session.giveUp(failure, &function.getContext());
    }
    return changed;
  }

  void joinDefaultPipeline() { isInDefaultPipeline = true; }

  /// Given the default pipeline once it is complete, to see what follows our pass in it.
  void learnLaterPasses(ModulePassManager &passes) {
    PassInstrumentationCallbacks *names = builder.getPassInstrumentationCallbacks();
    if (!names) return;
    std::string text;
    raw_string_ostream stream(text);
    passes.printPipeline(stream, [&](StringRef type) { return names->getPassNameForClassName(type); });
    laterPasses = LaterPasses::in(text, defaultPipeline);
  }

  void endModule() {
    if (LLVMContext *context = std::exchange(openContext, nullptr))
      session.ask({{"kind", "module-end"}, {"module", moduleNumber}}, context);
  }

private:
  Session &session = Session::get();
  PassBuilder &builder;
  BackEnd backEnd;
  std::optional<LaterPasses> laterPasses;
  /// Our pass stands in a default pipeline, and not in one that the user spelled out.
  bool isInDefaultPipeline = false;
  std::map<std::string, json::Array> plans;
  std::map<std::string, FunctionPassManager> llvmPipelines;
  LLVMContext *openContext = nullptr;
  int moduleNumber = 0;

  /// Node is told this and abides by it, so that asking for remarks never changes the code.
  struct Outlook {
    bool promising;
    /// What shows that the function is not worth new code, if anything does.
    const char *coldness = nullptr;
    json::Array counts;
  };

  Outlook outlookOf(Function &function, FunctionAnalysisManager &analyses) {
    static const ColdFunctions coldFunctions(session.options);
    const Options &options = session.options;
    if (is_contained(annotationsOf(function), "hedron.require")) return {true};
    LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
    if (loops.empty()) return {false};
    if (any_of(split(policy::showingEveryLoop, ' '), [&](StringRef name) { return options.isOn(name); })) return {true};
    if (!options.isOn("polly-parallel") && options.get("polly-position") != "early" && !hasPromisingNest(loops)) return {false};
    if (function.hasOptSize() || function.hasFnAttribute(Attribute::Cold)) return {true, "attribute"};
    if (const char *verdict = coldFunctions.verdictOn(function)) return {true, verdict};
    json::Array counts = loopCountsOf(function, analyses);
    auto isCold = [](const json::Value &loop) { return *objectOf(loop).getBoolean("isCold"); };
    return {true, !counts.empty() && all_of(counts, isCold) ? "counts" : nullptr, counts};
  }

  /// A profile is to show every loop.
  bool wantsRemarks(Function &function, FunctionAnalysisManager &analyses) {
    LLVMContext &context = function.getContext();
    return !analyses.getResult<LoopAnalysis>(function).empty() &&
           (!session.options.get("hedron-profile").empty() || context.getLLVMRemarkStreamer() || context.getDiagHandlerPtr()->isMissedOptRemarkEnabled("polly"));
  }

  bool runInLlvm(StringRef pipeline, Function &function, FunctionAnalysisManager &analyses) {
    auto [entry, isNew] = llvmPipelines.try_emplace(pipeline.str());
    if (isNew)
      if (Error error = builder.parsePassPipeline(entry->second, pipeline))
        throw Failure{"sent a bad pipeline: " + toString(std::move(error))};
    return !entry->second.run(function, analyses).areAllPreserved();
  }

  json::Value sequel() const {
    if (!isInDefaultPipeline) return nullptr;
    return !laterPasses ? json::Value("unknown") : laterPasses->precedeLink ? json::Value("link") : nullptr;
  }

  /// Empty where the passes that follow are not known. A pipeline of the user's is taken to end with our pass.
  json::Object plainBuildOf(Function &function, FunctionAnalysisManager &analyses) {
    std::optional<LaterPasses> later = isInDefaultPipeline ? laterPasses : LaterPasses();
    if (!later || !backEnd) return {};
    try {
      auto run = [&](StringRef pass, Function &copy) { runInLlvm(pass, copy, analyses); };
      return json::Object{{"build", describePlainBuild(function, analyses, *later, backEnd, run)}};
    } catch (const Failure &) { // Another plugin's pass has no name that parses.
      laterPasses.reset();
      return {};
    }
  }

  void startModule(Module &module) {
    static std::atomic<int> modules;
    if (std::exchange(openContext, &module.getContext())) return;
    moduleNumber = ++modules;
    session.ask({{"kind", "module-start"}, {"module", moduleNumber}, {"name", validText(module.getName())}}, openContext);
  }

  bool runInNode(StringRef pipeline, const Outlook &outlook, bool isLast, Function &function, FunctionAnalysisManager &analyses) {
    startModule(*function.getParent());
    Slice slice(function);
    std::vector<Value *> values = numberValues(function);
    LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
    TargetTransformInfo &target = analyses.getResult<TargetIRAnalysis>(function);
    auto valueIn = [&](const json::Object &message) {
      auto index = uint64_t(*expect(message.getInteger("value"), "value"));
      return expect(index < values.size() ? values[index] : nullptr, "value");
    };
    bool hasProfiles = !session.options.get("hedron-tuning").empty() || !session.options.get("hedron-profile").empty();
    json::Array rehearsed;
    auto reply = session.ask(
        {{"kind", "run"},
         {"module", moduleNumber},
         {"pipeline", pipeline},
         {"text", slice.text()},
         {"promising", outlook.promising},
         {"heat", json::Object{{"home", homeOf(function)},
                               {"shape", hasProfiles ? shapeOf(function) : ""},
                               {"settings", hasProfiles ? settingsOf(function, session.options) : ""},
                               {"coldness", outlook.coldness ? json::Value(outlook.coldness) : nullptr},
                               {"counts", json::Array(outlook.counts)}}},
         {"isLast", isLast},
         {"annotations", annotationsOf(function)},
         {"sequel", sequel()},
         {"fusion", backEnd.fusionIn(function)},
         {"vectorBits", target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue()},
         {"vectorRegisters", target.getNumberOfRegisters(target.getRegisterClassForType(true))}},
        &function.getContext(), [&](const json::Object &question) {
          if (textOf(question, "kind") == "describe") return describe(valueIn(question), function, loops);
          if (textOf(question, "kind") == "demangle")
            return json::Object{{"name", validText(demangled(textOf(question, "symbol").str()))}};
          if (textOf(question, "kind") == "plain-build") return plainBuildOf(function, analyses);
          std::string problem = rehearse(listOf(question, "edits"), function, slice);
          rehearsed = problem.empty() ? listOf(question, "edits") : json::Array();
          return json::Object{{"problem", validText(problem)}};
        });
    if (!reply) return false;
    for (const json::Value &remark : listOf(*reply, "remarks"))
      emitRemark(objectOf(remark), locationOf(valueIn(objectOf(remark)), loops), valueIn(objectOf(remark)), function);
    if (rehearsed.empty()) return false;

    StringRef cleanUp = textOf(*reply, "cleanUp");
    for (auto &[global, name] : slice.unnamed) global->setName(name);
    Libraries libraries(rehearsed, function.getContext());
    libraries.reserveNames(*function.getParent());
    Editor editor(function, slice.module);
    editor.apply(rehearsed);
    editor.finish([&](Function &added) { runInLlvm(cleanUp, added, analyses); }, analyses);
    libraries.linkInto(*function.getParent());
    analyses.invalidate(function, PreservedAnalyses::none());
    return true;
  }

  /// Edits a throw-away copy, and returns what is wrong with the result. The function itself gets only sound edits.
  static std::string rehearse(const json::Array &edits, Function &function, const Slice &shown) {
    Slice scratch(function);
    std::string problems;
    raw_string_ostream stream(problems);
    try {
      Editor(*scratch.copy, shown.module).apply(edits);
      verifyFunction(*scratch.copy, &stream);
    } catch (const Failure &failure) {
      return failure.message;
    }
    return problems;
  }

  static void emitRemark(const json::Object &remark, DebugLoc location, Value *at, Function &function) {
    auto *instruction = dyn_cast<Instruction>(at);
    BasicBlock *block = instruction ? instruction->getParent() : expect(dyn_cast<BasicBlock>(at), "value");
    StringRef kind = textOf(remark, "kind"), name = textOf(remark, "name"), text = textOf(remark, "text");
    OptimizationRemarkEmitter emitter(&function);
    if (kind == "passed") emitter.emit(OptimizationRemark("polly", name, location, block) << text);
    else if (kind == "missed") emitter.emit(OptimizationRemarkMissed("polly", name, location, block) << text);
    else emitter.emit(OptimizationRemarkAnalysis("polly", name, location, block) << text);
  }
};
} // namespace hedron

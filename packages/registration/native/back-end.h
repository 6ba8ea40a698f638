// Questions to the code generator that the host will use.
#pragma once
#include "child.h"
#include "slice.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetLoweringObjectFile.h"
#include "llvm/Target/TargetMachine.h"

namespace hedron {

#if LLVM_VERSION_MAJOR >= 20
using Machine = TargetMachine;
#else
using Machine = LLVMTargetMachine;
#endif

/// The pass builder keeps its machine private, and no IR shows the machine's options. An explicit instantiation may
/// name a private member.
TargetMachine *machineOf(PassBuilder &builder);
template <auto member> struct MachineAccess {
  friend TargetMachine *machineOf(PassBuilder &builder) { return builder.*member; }
};
template struct MachineAccess<&PassBuilder::TM>;

/// Passes hand a source location on to what they derive from an instruction, so it can carry a number of ours.
class Labels {
public:
  explicit Labels(Function &function) : holder("labels", function.getContext()) {
    DIBuilder builder(holder);
    DIFile *file = builder.createFile("labels", "");
    builder.createCompileUnit(dwarf::DW_LANG_C, file, "", true, "", 0, "", DICompileUnit::NoDebug);
    scope = builder.createFunction(file, "labels", "", file, 0, builder.createSubroutineType({}), 0,
                                   DINode::FlagZero, DISubprogram::SPFlagDefinition);
    builder.finalize();
    function.setSubprogram(scope);
  }
  DILocation *label(size_t number, bool mark = false) const {
    return DILocation::get(scope->getContext(), number + 1, mark, scope);
  }
  /// -1 if there is none.
  static int64_t numberOf(const DebugLoc &location) { return location ? int64_t(location.getLine()) - 1 : -1; }
  static bool isMarked(const DebugLoc &location) { return location && location.getCol() != 0; }

private:
  Module holder;
  DISubprogram *scope;
};

class BackEnd {
public:
  explicit BackEnd(PassBuilder &builder) : host(static_cast<Machine *>(machineOf(builder))) {}

  /// Without a machine, as in `opt` on IR that names no target, nothing is known.
  json::Value fusionIn(Function &function) const {
    if (!host || !host->getSubtargetImpl(function) || !host->getSubtargetImpl(function)->getTargetLowering())
      return nullptr;
    MachineModuleInfo information(host);
    MachineFunction &lowered = information.getOrCreateMachineFunction(function);
    json::Array types;
    for (auto [name, type] : {std::pair("half", MVT::f16), std::pair("bfloat", MVT::bf16), std::pair("float", MVT::f32),
                              std::pair("double", MVT::f64), std::pair("fp128", MVT::f128)})
      if (host->Options.AllowFPOpFusion != FPOpFusion::Strict &&
          lowered.getSubtarget().getTargetLowering()->isFMAFasterThanFMulAndFAdd(lowered, type))
        types.push_back(name);
    return json::Object{{"types", std::move(types)}, {"ignoresFlags", host->Options.AllowFPOpFusion == FPOpFusion::Fast}};
  }

  /// For each value of the slice, the names of the machine instructions that are selected for it. Spoils the slice.
  json::Array selectInstructions(Slice &slice) {
    std::vector<Value *> values = numberValues(*slice.copy);
    Labels labels(*slice.copy);
    for (auto [number, value] : enumerate(values))
      if (auto *instruction = dyn_cast<Instruction>(value)) instruction->setDebugLoc(labels.label(number));
    json::Array names;
    while (names.size() < values.size()) names.push_back(json::Array());
    // Lowering leaves state in the machine, so the host's is not used.
    if (!own) own.reset(static_cast<Machine *>(copyOf(*host)));
    legacy::PassManager passes;
    // By these the back end splits blocks, as at a square root that may set errno, and fuses only within one.
    passes.add(createTargetTransformInfoWrapperPass(own->getTargetIRAnalysis()));
    passes.add(new TargetLibraryInfoWrapperPass(own->getTargetTriple()));
    TargetPassConfig *configuration = own->createPassConfig(passes);
    auto *information = new MachineModuleInfoWrapperPass(own.get());
    own->getObjFileLowering()->Initialize(information->getMMI().getContext(), *own);
    configuration->setDisableVerify(true);
    passes.add(configuration);
    passes.add(information);
    if (configuration->addISelPasses()) return names;
    configuration->setInitialized();
    passes.add(Pass::createPass(&MachineCombinerID)); // AArch64 fuses there.
    passes.add(new Listing(names));
    passes.run(slice.module);
    return names;
  }

  explicit operator bool() const { return host != nullptr; }

private:
  Machine *host;
  std::unique_ptr<Machine> own;

  static TargetMachine *copyOf(const TargetMachine &machine) {
#if LLVM_VERSION_MAJOR >= 21
    const Triple &triple = machine.getTargetTriple();
#else
    const std::string &triple = machine.getTargetTriple().str();
#endif
    return machine.getTarget().createTargetMachine(triple, machine.getTargetCPU(), machine.getTargetFeatureString(),
                                                   machine.Options, machine.getRelocationModel(),
                                                   machine.getCodeModel(), machine.getOptLevel());
  }

  struct Listing : MachineFunctionPass {
    static inline char ID;
    json::Array &names;
    explicit Listing(json::Array &names) : MachineFunctionPass(ID), names(names) {}
    bool runOnMachineFunction(MachineFunction &function) override {
      for (MachineBasicBlock &block : function)
        for (MachineInstr &instruction : block)
          if (int64_t number = Labels::numberOf(instruction.getDebugLoc()); number >= 0)
            names[number].getAsArray()->push_back(function.getSubtarget().getInstrInfo()->getName(instruction.getOpcode()));
      return false;
    }
  };
};
} // namespace hedron

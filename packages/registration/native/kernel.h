// Moves generated code into the host's module, and gives it the host's place and source locations.
#pragma once
#include "child.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace hedron {

/// The parser needs local names, which clang tells the context to discard.
inline std::unique_ptr<Module> parseVerified(StringRef text, LLVMContext &context) {
  bool discards = context.shouldDiscardValueNames();
  context.setDiscardValueNames(false);
  SMDiagnostic error;
  std::unique_ptr<Module> module = parseAssemblyString(text, error, context);
  context.setDiscardValueNames(discards);
  if (!module) throw Failure{(error.getMessage() + ", in: " + error.getLineContents().trim()).str()};
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(*module, &stream)) throw Failure{problems};
  return module;
}

/// Node has given it the attributes of its parent already.
inline void markGenerated(Function &added) {
  added.addFnAttr("hedron.generated");
  // Without this, x86 splits vectors that are wider than it prefers.
  uint64_t widest = 0;
  for (Instruction &instruction : instructions(added))
    if (isa<FixedVectorType>(instruction.getType()))
      widest = std::max(widest, instruction.getType()->getPrimitiveSizeInBits().getFixedValue());
  AttributeFuncs::updateMinLegalVectorWidthAttr(added, widest);
}

/// Puts the functions that only the parent runs in its section, partition and comdat, and aligns them like it. The linker
/// may drop a comdat, so nothing outside must refer to its local members: the parent is then no longer inlined.
inline void placeWithParent(ArrayRef<Function *> added, Function &parent) {
  auto mustInline = [](User *user) { return isa<CallBase>(user) && cast<CallBase>(user)->hasFnAttr(Attribute::AlwaysInline); };
  bool joins = parent.hasComdat() && !parent.hasFnAttribute(Attribute::AlwaysInline) && !parent.isPresplitCoroutine() &&
               none_of(parent.users(), mustInline);
  SmallPtrSet<Function *, 8> placed{&parent};
  auto isPlaced = [&](User *user) { return isa<Instruction>(user) && placed.contains(cast<Instruction>(user)->getFunction()); };
  for (size_t before = 0; std::exchange(before, placed.size()) != placed.size();)
    for (Function *each : added) {
      if (!each->hasLocalLinkage() || !all_of(each->users(), isPlaced) || !placed.insert(each).second) continue;
      each->setSection(parent.getSection());
      each->setPartition(parent.getPartition());
      each->setAlignment(parent.getAlign());
      if (joins) each->setComdat(parent.getComdat()), parent.addFnAttr(Attribute::NoInline);
    }
}

/// The limit on the parent's frame goes on judging the user's own code. `inheritance.ts` explains the number.
inline void allowForKernelCalls(Function &parent) {
  if (!parent.hasFnAttribute("warn-stack-size")) return;
  uint64_t raised = parent.getFnAttributeAsParsedInteger("warn-stack-size") + 512;
  parent.addFnAttr("warn-stack-size", std::to_string(std::min<uint64_t>(raised, UINT32_MAX)));
}

/// Empties `kernel` into `host`, in time that does not grow with the host as the linker's would.
/// `shown` is the slice: a local symbol of the host is meant only if Node saw it. Returns the added definitions.
inline std::vector<Function *> moveDefinitions(Module &kernel, Module &host, const Module &shown) {
  std::vector<std::tuple<bool, Function *, int>> hooks;
  for (bool atStart : {true, false})
    if (GlobalVariable *list = kernel.getNamedGlobal(atStart ? "llvm.global_ctors" : "llvm.global_dtors")) {
      for (Value *entry : list->getInitializer()->operands())
        hooks.emplace_back(atStart, cast<Function>(cast<User>(entry)->getOperand(1)),
                           cast<ConstantInt>(cast<User>(entry)->getOperand(0))->getSExtValue());
      list->eraseFromParent();
    }
  std::vector<Function *> added;
  std::vector<GlobalValue *> globals;
  for (GlobalValue &global : kernel.global_values()) globals.push_back(&global);
  for (GlobalValue *global : globals) {
    GlobalValue *existing = global->hasLocalLinkage() ? nullptr : host.getNamedValue(global->getName());
    if (existing && existing->hasLocalLinkage() && !shown.getNamedValue(global->getName())) {
      existing->setName(global->getName() + ".local");
    } else if (existing) {
      global->replaceAllUsesWith(existing);
      for (auto &hook : hooks)
        if (std::get<1>(hook) == global) std::get<1>(hook) = nullptr;
      continue;
    }
    global->removeFromParent();
    if (auto *function = dyn_cast<Function>(global)) {
      host.getFunctionList().push_back(function);
      if (!function->isDeclaration()) added.push_back(function);
    } else {
      host.insertGlobalVariable(cast<GlobalVariable>(global));
    }
  }
  for (auto [atStart, function, priority] : hooks)
    if (function) (atStart ? appendToGlobalCtors : appendToGlobalDtors)(host, function, priority, nullptr);
  return added;
}

/// A function that stays outlined needs a subprogram of its own. Its instructions keep their files and lines.
inline void giveOwnScope(Function &outlined, DISubprogram *host) {
  DIBuilder builder(*outlined.getParent(), false, host->getUnit());
  DISubprogram *own = builder.createFunction(
      host->getFile(), outlined.getName(), "", host->getFile(), host->getLine(),
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), host->getLine(), DINode::FlagArtificial,
      DISubprogram::toSPFlags(outlined.hasLocalLinkage(), true, true));
  outlined.setSubprogram(own);
  for (Instruction &instruction : instructions(outlined)) {
    DILocation *old = instruction.getDebugLoc();
    DIScope *scope = own;
    if (old && old->getFile() != own->getFile()) scope = builder.createLexicalBlockFile(own, old->getFile());
    instruction.setDebugLoc(
        DILocation::get(outlined.getContext(), old ? old->getLine() : 0, old ? old->getColumn() : 0, scope));
  }
  builder.finalizeSubprogram(own);
}
} // namespace hedron

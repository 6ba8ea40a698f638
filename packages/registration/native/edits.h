// Carries out the edits of `@hedron/ir` on one function. All of them name values of the unedited function.
#pragma once
#include "kernel.h"
#include "probes.h"
#include "rounding.h"
#include "sharing.h"
#include "slice.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/AsmParser/SlotMapping.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace hedron {

constexpr const char *optimizedProperty = "hedron.optimized";

template <class Choose> void markLoops(Function &function, const char *property, Choose isChosen, unsigned value = 1) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder())
    if (isChosen(*loop)) addStringMetadataToLoop(loop, property, value);
}

class Editor {
public:
  Editor(Function &function, const Module &shown)
      : function(function), context(function.getContext()), shown(shown), values(numberValues(function)),
        dominators(function), loops(dominators) {
    for (StructType *type : shown.getIdentifiedStructTypes()) slots.NamedTypes[type->getName()] = type;
  }

  /// Throws before it is done if an edit is malformed, so it is rehearsed on the slice first.
  void apply(const json::Array &edits) {
    for (const json::Value &each : edits) {
      const json::Object &edit = objectOf(each);
      StringRef kind = textOf(edit, "kind");
      if (kind == "replace-region") regions.push_back(readRegion(edit));
      else if (kind == "set-loop-metadata") setLoopMetadata(edit);
      else if (kind == "add-definitions") addDefinitions(edit);
      else if (kind == "probe-loop") probes.push_back(readProbe(edit));
      else expect(kind == "split-block", "edit");
    }
    // Ends go first: where one region ends at the start of the next, the join must come before the next test.
    // A region within an earlier one may share its start or end, so it gets its join first and its test last.
    for (Region &region : reverse(regions)) makeJoin(region);
    for (Region &region : regions) makeDispatch(region);
    for (Region &region : regions) joinLiveOuts(region);
    for (Region &region : regions) callEpilogue(region);
    for (const json::Value &each : edits)
      if (const json::Object &edit = objectOf(each); textOf(edit, "kind") == "split-block")
        splitBefore(named<Instruction>(edit, "before"), textOf(edit, "name"));
    dropBypassedLifetimes();
    roundings.makeExplicit();
    probeCalls = addProbes(function, probes);
    if (regions.empty()) return;
    auto isOriginal = [&](Loop &loop) { return fallback.contains(loop.getHeader()); };
    markLoops(function, optimizedProperty, isOriginal);
    // The guard moves these loops, and one that comes to span two lines of code can take a tenth longer.
    // On AArch64, LLVM cannot write Windows's unwind tables for a function with an aligned loop.
    if (!Triple(function.getParent()->getTargetTriple()).isX86()) return;
    auto needsLine = [&](Loop &loop) {
      return isOriginal(loop) && loop.isInnermost() && !findOptionMDForLoop(&loop, "llvm.loop.align");
    };
    markLoops(function, "llvm.loop.align", needsLine, 64);
  }

  /// Cleans up the added code and inlines the entries, after which they share the host's attributes and scope.
  void finish(function_ref<void(Function &)> cleanUp, FunctionAnalysisManager &analyses) {
    for (Function *each : added) inlineHelpers(*each);
    std::vector<Function *> doors;
    for (Function *each : added)
      if (Function *door = each->hasFnAttribute(contentAttribute) && mayShareKernels(function) ? share(*each) : nullptr)
        doors.push_back(door);
    eraseUnused(added);
    for (Function *each : added) {
      cleanUp(*each);
      markLoops(*each, optimizedProperty, [](Loop &) { return true; });
      analyses.clear(*each, each->getName());
    }
    for (Region &region : regions) {
      Function &entry = *region.entry;
      if (region.addsCalls) dropPromises(function);
      if (region.lastCall) inlineCall(*region.lastCall);
      if (entry.hasFnAttribute(Attribute::NoInline)) continue;
      uint64_t width = entry.getFnAttributeAsParsedInteger("min-legal-vector-width");
      AttributeFuncs::updateMinLegalVectorWidthAttr(function, width);
      inlineCall(*region.call);
    }
    if (!probeCalls.empty()) dropPromises(function);
    for (CallInst *call : probeCalls) inlineCall(*call);
    eraseUnused(added);
    if (DISubprogram *scope = function.getSubprogram())
      for (Function *each : added) giveOwnScope(*each, scope);
    placeWithParent(added, function);
    for (Function *door : doors) placeWithParent(added, *door);
    if (!regions.empty()) allowForKernelCalls(function);
  }

private:
  struct Region {
    /// The start is before `first`, or else on the edge from the terminator `from` to `into`.
    Instruction *first = nullptr, *from = nullptr;
    BasicBlock *into = nullptr;
    /// The end is before `after`, or else on the edges from the terminators `leaving` to `to`.
    Instruction *after = nullptr;
    BasicBlock *to = nullptr;
    SmallPtrSet<Instruction *, 4> leaving;
    MDNode *loopAtEnd = nullptr;
    std::vector<Value *> arguments;
    std::vector<Instruction *> liveOuts, loaded;
    Function *entry, *epilogue = nullptr;
    bool addsCalls;
    DebugLoc location;
    CallInst *call, *lastCall = nullptr;
    BasicBlock *original, *done, *join;
  };

  Function &function;
  LLVMContext &context;
  const Module &shown;
  std::vector<Value *> values;
  DominatorTree dominators;
  LoopInfo loops;
  SlotMapping slots;
  std::vector<Region> regions;
  std::vector<Probe> probes;
  std::vector<CallInst *> probeCalls;
  Roundings roundings;
  std::vector<Function *> added;
  SmallPtrSet<BasicBlock *, 32> fallback;

  /// A number names a local value, and a string spells a constant.
  template <class Kind> Kind *valueOf(const json::Value &name) {
    Value *value = nullptr;
    SMDiagnostic error;
    if (auto text = name.getAsString()) value = parseConstantValue(*text, error, *function.getParent(), &slots);
    else if (auto index = name.getAsUINT64(); index && *index < values.size()) value = values[*index];
    return expect(dyn_cast_or_null<Kind>(value), "value");
  }
  template <class Kind> Kind *named(const json::Object &edit, StringRef key) {
    return edit.get(key) ? valueOf<Kind>(*edit.get(key)) : nullptr;
  }

  /// A global is not among the constants that `parseConstantValue` takes, unless it is part of an expression.
  Value *argumentOf(const json::Value &name) {
    if (const json::Object *global = name.getAsObject())
      return expect(function.getParent()->getNamedValue(textOf(*global, "global")), "global");
    return valueOf<Value>(name);
  }

  void addDefinitions(const json::Object &edit, Region *region = nullptr) {
    std::unique_ptr<Module> kernel = parseVerified(textOf(edit, "module"), context);
    if (region) region->entry = expect(kernel->getFunction(textOf(edit, "entry")), "entry");
    if (region && edit.get("epilogue")) region->epilogue = expect(kernel->getFunction(textOf(edit, "epilogue")), "epilogue");
    for (Function &each : *kernel) {
      if (each.isDeclaration()) continue;
      markGenerated(each);
      const json::Array &origins = listOf(*expect(edit.getObject("origins"), "origins"), each.getName());
      size_t index = 0;
      for (Instruction &instruction : instructions(each)) {
        expect(index < origins.size(), "origins");
        const json::Value &origin = origins[index++];
        DebugLoc own = origin.getAsNull() ? DebugLoc() : valueOf<Instruction>(origin)->getDebugLoc();
        if (!isa<AllocaInst>(instruction)) instruction.setDebugLoc(own || !region ? own : region->location);
      }
    }
    append_range(added, moveDefinitions(*kernel, *function.getParent(), shown));
  }

  Region readRegion(const json::Object &edit) {
    Region region;
    region.first = named<Instruction>(edit, "startBefore");
    region.after = named<Instruction>(edit, "endBefore");
    if (!region.first) {
      region.from = expect(named<BasicBlock>(edit, "startFrom"), "start")->getTerminator();
      region.into = expect(named<BasicBlock>(edit, "startTo"), "start");
    }
    if (!region.after) region.to = expect(named<BasicBlock>(edit, "endTo"), "end");
    for (const json::Value &name : listOf(edit, "blocks")) {
      BasicBlock *block = valueOf<BasicBlock>(name);
      if (!region.location && loops.isLoopHeader(block)) region.location = loops.getLoopFor(block)->getStartLoc();
      if (!is_contained(successors(block), region.to)) continue;
      region.leaving.insert(block->getTerminator());
      if (Loop *loop = loops.getLoopFor(region.to); loop && loop->getHeader() == region.to && loop->contains(block))
        region.loopAtEnd = loop->getLoopID();
    }
    if (DISubprogram *scope = function.getSubprogram(); scope && !region.location)
      region.location = DILocation::get(context, 0, 0, scope);
    for (const json::Value &name : listOf(edit, "arguments")) region.arguments.push_back(argumentOf(name));
    for (const json::Value &name : listOf(edit, "liveOuts")) region.liveOuts.push_back(valueOf<Instruction>(name));
    for (const json::Value &name : listOf(edit, "fusedProducts")) roundings.fused.insert(valueOf<BinaryOperator>(name));
    for (const json::Value &name : listOf(edit, "roundedProducts")) roundings.rounded.insert(valueOf<BinaryOperator>(name));
    region.addsCalls = edit.getBoolean("addsCalls").value_or(true);
    addDefinitions(edit, &region);
    expect(region.entry->hasLocalLinkage() || is_contained(added, region.entry), "entry");
    return region;
  }

  Probe readProbe(const json::Object &edit) {
    size_t first = added.size();
    addDefinitions(edit);
    expect(added.size() == first + 2, "probe");
    Probe probe{expect(named<BasicBlock>(edit, "header"), "header"), {}, added[first], added[first + 1]};
    IRBuilder<> builder(probe.header, probe.header->getFirstInsertionPt());
    for (const json::Value &name : listOf(edit, "arguments")) probe.arguments.push_back(builder.Insert(new FreezeInst(argumentOf(name))));
    return probe;
  }

  BasicBlock *splitBefore(Instruction *instruction, const Twine &name) {
    expect(instruction && !isa<PHINode>(instruction) && !instruction->isEHPad(), "place to split");
    return instruction->getParent()->splitBasicBlock(instruction, name);
  }

  /// Routes the edges from `terminators` to `to` through a new block, which gets a phi for each of `to`.
  BasicBlock *gatherEdges(const SmallPtrSetImpl<Instruction *> &terminators, BasicBlock *to, const Twine &name) {
    expect(!terminators.empty(), "edge");
    BasicBlock *block = BasicBlock::Create(context, name, &function, to);
    IRBuilder<> builder(block);
    for (PHINode &phi : to->phis()) {
      PHINode *part = builder.CreatePHI(phi.getType(), terminators.size(), phi.getName());
      for (unsigned index = phi.getNumIncomingValues(); index-- > 0;)
        if (BasicBlock *from = phi.getIncomingBlock(index); terminators.contains(from->getTerminator()))
          part->addIncoming(phi.removeIncomingValue(index, false), from);
      phi.addIncoming(part, block);
    }
    builder.CreateBr(to);
    for (Instruction *terminator : terminators) terminator->replaceSuccessorWith(to, block);
    return block;
  }

  void makeJoin(Region &region) {
    if (region.to) {
      BasicBlock *exit = gatherEdges(region.leaving, region.to, "hedron.exit");
      region.after = exit->getTerminator();
      region.after->setMetadata(LLVMContext::MD_loop, region.loopAtEnd);
      for (Instruction *&value : region.liveOuts)
        if (auto *phi = dyn_cast<PHINode>(value); phi && phi->getParent() == region.to)
          value = cast<Instruction>(phi->getIncomingValueForBlock(exit));
      for (Region &next : regions)
        if (next.into == region.to && region.leaving.contains(next.from)) next.from = region.after;
      for (Region &outer : make_range(regions.data(), &region))
        if (outer.to == region.to && set_is_subset(region.leaving, outer.leaving)) {
          set_subtract(outer.leaving, region.leaving);
          outer.leaving.insert(region.after);
        }
    }
    region.join = splitBefore(region.after, "hedron.join");
  }

  void makeDispatch(Region &region) {
    if (!region.first)
      region.first = gatherEdges(SmallPtrSet<Instruction *, 1>{region.from}, region.into, "hedron.test")->getTerminator();
    for (Region &inner : regions)
      if (!inner.first && inner.from == region.from && inner.into == region.into) inner.first = region.first;
    BasicBlock *test = region.first->getParent();
    region.original = splitBefore(region.first, "hedron.original");
    region.done = BasicBlock::Create(context, "hedron.done", &function, region.original);
    test->getTerminator()->eraseFromParent();
    IRBuilder<> onTest(test), onDone(region.done);
    onTest.SetCurrentDebugLocation(region.location);
    onDone.SetCurrentDebugLocation(region.location);
    std::vector<Value *> arguments = region.arguments;
    BasicBlock &entry = function.getEntryBlock();
    auto addSlot = [&](Type *type) { return arguments.emplace_back(IRBuilder<>(&entry, entry.begin()).CreateAlloca(type)); };
    for (Instruction *value : region.liveOuts)
      region.loaded.push_back(onDone.CreateLoad(value->getType(), addSlot(value->getType())));
    if (region.epilogue) addSlot(ArrayType::get(onTest.getInt64Ty(), 3));
    region.call = onTest.CreateCall(region.entry, arguments);
    onTest.CreateCondBr(region.call, region.done, region.original);
    onDone.CreateBr(region.join);
  }

  /// The join dominates every use of a live-out outside the region, so one phi there repairs SSA form.
  void joinLiveOuts(Region &region) {
    SmallPtrSet<BasicBlock *, 16> inside;
    for (SmallVector<BasicBlock *> pending{region.original}; !pending.empty();)
      if (BasicBlock *block = pending.pop_back_val(); block != region.join && inside.insert(block).second)
        append_range(pending, successors(block));
    fallback.insert(inside.begin(), inside.end());
    for (auto [value, loaded] : zip(region.liveOuts, region.loaded)) {
      PHINode *phi = IRBuilder<>(region.join, region.join->begin()).CreatePHI(value->getType(), 2, value->getName());
      value->replaceUsesWithIf(phi, [&](Use &use) {
        auto *user = cast<Instruction>(use.getUser());
        return !inside.contains(isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent());
      });
      for (BasicBlock *from : predecessors(region.join)) phi->addIncoming(from == region.done ? loaded : value, from);
    }
  }

  void callEpilogue(Region &region) {
    if (!region.epilogue) return;
    IRBuilder<> builder(region.join, region.join->getFirstInsertionPt());
    builder.SetCurrentDebugLocation(region.location);
    region.lastCall = builder.CreateCall(region.epilogue, region.call->getArgOperand(region.call->arg_size() - 1));
  }

  /// A kernel bypasses the lifetime markers of its region, so a slot that has one there loses all of them.
  void dropBypassedLifetimes() {
    SmallPtrSet<Value *, 4> slots;
    SmallVector<IntrinsicInst *> markers;
    auto slotOf = [](IntrinsicInst *marker) { return marker->getArgOperand(marker->arg_size() - 1)->stripPointerCasts(); };
    for (Instruction &instruction : instructions(function)) {
      if (!instruction.isLifetimeStartOrEnd()) continue;
      markers.push_back(cast<IntrinsicInst>(&instruction));
      if (fallback.contains(instruction.getParent())) slots.insert(slotOf(markers.back()));
    }
    for (IntrinsicInst *marker : markers)
      if (slots.contains(slotOf(marker))) marker->eraseFromParent();
  }

  /// The new properties arrive as the operands of the named node `!properties`, in a module of their own.
  void setLoopMetadata(const json::Object &edit) {
    Loop *loop = expect(loops.getLoopFor(named<BasicBlock>(edit, "header")), "header");
    std::unique_ptr<Module> holder = parseVerified(textOf(edit, "module"), context);
    SmallVector<Metadata *> properties{nullptr};
    if (MDNode *old = loop->getLoopID())
      for (const MDOperand &part : drop_begin(old->operands())) {
        auto *tuple = dyn_cast<MDTuple>(part);
        auto *name = tuple && tuple->getNumOperands() ? dyn_cast_or_null<MDString>(tuple->getOperand(0)) : nullptr;
        if (!name || !is_contained(listOf(edit, "remove"), json::Value(name->getString()))) properties.push_back(part);
      }
    append_range(properties, expect(holder->getNamedMetadata("properties"), "properties")->operands());
    if (const json::Array *accesses = edit.getArray("parallelAccesses")) {
      MDNode *group = MDNode::getDistinct(context, {});
      for (const json::Value &name : *accesses) {
        Instruction *access = valueOf<Instruction>(name);
        MDNode *groups = uniteAccessGroups(access->getMetadata(LLVMContext::MD_access_group), group);
        access->setMetadata(LLVMContext::MD_access_group, groups);
      }
      properties.push_back(MDNode::get(context, {MDString::get(context, "llvm.loop.parallel_accesses"), group}));
    }
    MDNode *identity = MDNode::getDistinct(context, properties);
    identity->replaceOperandWith(0, identity);
    loop->setLoopID(identity);
  }

  /// A call without a location leaves the inlined instructions' locations, which are already the host's, alone.
  static void inlineCall(CallInst &call) {
    call.setDebugLoc({});
    InlineFunctionInfo information;
    InlineFunction(call, information);
  }

  void inlineHelpers(Function &callee) {
    if (!callee.hasFnAttribute(Attribute::AlwaysInline)) return;
    for (User *user : SmallVector<User *>(callee.users()))
      if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledFunction() == &callee)
        if (call->getFunction() != &function && call->getFunction() != &callee) inlineCall(*call);
  }

  /// Callers may have inferred the same attributes from this function.
  static void dropPromises(Function &changed) {
    AttributeMask promises;
    for (auto kind : {Attribute::Memory, Attribute::NoFree, Attribute::NoSync, Attribute::NoCallback})
      promises.addAttribute(kind);
    if (!AttrBuilder(changed.getContext(), changed.getAttributes().getFnAttrs()).overlaps(promises)) return;
    changed.removeFnAttrs(promises);
    for (User *user : changed.users())
      if (auto *call = dyn_cast<CallBase>(user); call && call->getCalledFunction() == &changed) {
        call->removeFnAttrs(promises);
        dropPromises(*call->getFunction());
      }
  }
};
} // namespace hedron

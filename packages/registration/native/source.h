// What the bridge knows of a function's source that the slice leaves out.
#pragma once
#include "edits.h"
#include "members.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"

namespace hedron {

/// The strings of `__attribute__((annotate("hedron.…")))`.
inline std::vector<std::string> annotationsOf(Function &function) {
  std::vector<std::string> annotations;
  StringRef text;
  if (function.getParent()->getNamedGlobal("llvm.global.annotations"))
    for (User *user : function.users())
      if (isa<ConstantStruct>(user) && user->getNumOperands() == 5 && user->getOperand(0) == &function &&
          getConstantStringInfo(user->getOperand(1), text) && text.starts_with("hedron."))
        annotations.push_back(validText(text));
  return annotations;
}

/// A C++ symbol's qualified name, without a function's result and parameters. Any other symbol stays as it is.
inline std::string demangled(const std::string &symbol) {
  ItaniumPartialDemangler parser;
  if (parser.partialDemangle(symbol.c_str()) || !parser.isFunction()) return demangle(symbol);
  std::unique_ptr<char, void (*)(void *)> name(parser.getFunctionName(nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

/// A header stands for its loop, whose location is that of the `for`.
inline DebugLoc locationOf(Value *value, LoopInfo &loops) {
  if (auto *instruction = dyn_cast<Instruction>(value)) return instruction->getDebugLoc();
  auto *block = dyn_cast<BasicBlock>(value);
  if (!block) return {};
  return loops.isLoopHeader(block) ? loops.getLoopFor(block)->getStartLoc() : block->getTerminator()->getDebugLoc();
}

inline json::Object describe(const DILocation &place) {
  return json::Object{{"file", validText(place.getFilename())}, {"line", place.getLine()}, {"column", place.getColumn()}};
}

inline json::Object describe(Value *value, Function &function, LoopInfo &loops) {
  json::Object description;
  if (DILocation *place = locationOf(value, loops)) {
    description["location"] = describe(*place);
    description["folder"] = validText(place->getDirectory());
    if (DISubprogram *written = place->getScope()->getSubprogram(); written && place->getInlinedAt())
      description["inlinedFrom"] = validText(written->getLinkageName().empty() ? written->getName() : written->getLinkageName());
    json::Array callSites;
    while ((place = place->getInlinedAt())) callSites.push_back(describe(*place));
    description["callSites"] = std::move(callSites);
  }
  for (Holder holder : variablesOf(value, function))
    description.try_emplace("variable", validText(holder.variable->getName()));
  if (auto *load = dyn_cast<LoadInst>(value); load && function.getSubprogram())
    if (std::optional<Path> member = memberReadBy(*load)) description["member"] = validText(member->text);
  return description;
}
} // namespace hedron

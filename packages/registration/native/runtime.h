// Links the libraries of Hedron's runtime that a function's kernels call into the host's module.
#pragma once
#include "kernel.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TargetSelect.h"
#include <dlfcn.h>

namespace hedron {

/// What Node needs to compile the runtime. It caches beside this plugin, in a folder that is already trusted with code.
inline json::Object runtimeTools() {
  json::Object tools{{"clang", HEDRON_CLANG}, {"sources", HEDRON_RUNTIME}};
  if (Dl_info plugin; dladdr(reinterpret_cast<void *>(&runtimeTools), &plugin))
    tools["cache"] = validText(sys::path::parent_path(plugin.dli_fname));
  return tools;
}

class Libraries {
public:
  /// Throws if one is malformed.
  Libraries(const json::Array &edits, LLVMContext &context) {
    SmallVector<StringRef> texts;
    for (const json::Value &edit : edits)
      if (const json::Array *list = objectOf(edit).getArray("libraries"))
        for (const json::Value &each : *list)
          if (StringRef text = *expect(each.getAsString(), "libraries"); !is_contained(texts, text))
            texts.push_back(text);
    for (StringRef text : texts) modules.push_back(parseVerified(text, context));
  }

  /// Comes before the kernels. LTO may have made an earlier copy internal, and then changed how it is called.
  void reserveNames(Module &host) {
    for (auto &library : modules)
      for (GlobalObject &object : library->global_objects())
        if (GlobalValue *existing = host.getNamedValue(object.getName());
            object.hasLinkOnceLinkage() && existing && existing->hasLocalLinkage())
          existing->setName(object.getName() + ".local");
  }

  /// Comes after the kernels, which name the host's symbols: a static one that hides a library function is renamed.
  void linkInto(Module &host) {
    // The runtime has inline assembly, for which flang 19 sets up no parser.
    [[maybe_unused]] static const bool hasParsers = (InitializeAllAsmParsers(), true);
    Module nothingShown("", host.getContext());
    for (auto &library : modules) {
      std::vector<std::pair<GlobalObject *, bool>> added;
      for (GlobalObject &object : library->global_objects()) {
        if (!object.hasLinkOnceLinkage()) continue;
        GlobalValue *existing = host.getNamedValue(object.getName());
        if (existing && !existing->isDeclarationForLinker()) continue;
        if (existing) existing->replaceAllUsesWith(&object), existing->eraseFromParent();
        added.emplace_back(&object, object.hasComdat());
        object.setComdat(nullptr);
      }
      if (!added.empty()) moveDefinitions(*library, host, nothingShown);
      for (auto [object, hasComdat] : added)
        if (hasComdat) object->setComdat(host.getOrInsertComdat(object->getName()));
    }
  }

private:
  std::vector<std::unique_ptr<Module>> modules;
};
} // namespace hedron

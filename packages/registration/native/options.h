// Collects the options as words for Node to parse: from built-in Polly's command line, from HEDRON_OPTIONS, and from
// the file PLUGIN.options, where PLUGIN is the path by which the bridge was loaded. `hedron flags` writes that file.
// The bridge defines no cl::opt: with one, a host of the wrong version crashes before it can say so.
#pragma once
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include <dlfcn.h>
#include <unistd.h>

namespace hedron {
using namespace llvm;

static const char placeInBridge = 0;

class Options {
public:
  std::vector<std::string> words;

  Options() {
    for (auto &entry : cl::getRegisteredOptions()) {
      cl::Option *option = entry.second;
      if (!option->ArgStr.starts_with("polly") || option->getNumOccurrences() == 0) continue;
      words.push_back(("-" + option->ArgStr).str() + valueOf(*option));
      if (is(*option, "polly dump-before dump-after dump-before-file dump-after-file import export dot dot-only show "
                      "show-only") ||
          option->ArgStr.starts_with("polly-print-"))
        option->reset(); // Each of these would make built-in Polly act as well.
    }
    llvm::sort(words);
    if (const char *text = getenv("HEDRON_OPTIONS")) addWordsOf(text);
    else if (isOnBuildFarm()) addWordsBesideBridge(".inherited");
    addWordsBesideBridge(".options");
  }

  /// The last value of an option; that of a bare switch is "true".
  StringRef get(StringRef name, StringRef absent = "") const {
    for (StringRef word : reverse(words))
      if (auto [key, value] = word.ltrim('-').split('='); key == name) return word.contains('=') ? value : "true";
    return absent;
  }

  bool isOn(StringRef name, StringRef absent = "false") const {
    return get(name, absent) != "0" && !get(name, absent).equals_insensitive("false");
  }

private:
  enum Choice {};

  static bool isOnBuildFarm() {
    auto parent = MemoryBuffer::getFileAsStream("/proc/" + Twine(getppid()) + "/comm");
    return parent && (*parent)->getBuffer() == "distccd\n";
  }

  void addWordsBesideBridge(const char *extension) {
    if (Dl_info bridge; dladdr(&placeInBridge, &bridge))
      if (auto file = MemoryBuffer::getFile(Twine(bridge.dli_fname) + extension)) addWordsOf((*file)->getBuffer());
  }

  /// White space separates words, except in a value that stands in quotes, as cli/src/driver/option-text.ts says.
  void addWordsOf(StringRef text) {
    while (!(text = text.ltrim()).empty()) {
      StringRef word = text.take_until(isSpace);
      size_t open = word.contains('=') ? word.find('=') + 1 : word.size(), close = StringRef::npos;
      if (open < word.size() && (word[open] == '"' || word[open] == '\'')) {
        close = text.find(word[open], open + 1);
        while (close < text.size() - 1 && !isSpace(text[close + 1])) close = text.find(word[open], close + 1);
      }
      bool isQuoted = close != StringRef::npos;
      words.push_back(isQuoted ? (word.take_front(open) + text.slice(open + 1, close)).str() : word.str());
      text = text.drop_front(isQuoted ? close + 1 : word.size());
    }
  }

  static bool is(const cl::Option &option, StringRef names) {
    StringRef name = option.ArgStr;
    name.consume_front("polly-");
    return is_contained(split(names, ' '), name);
  }

  template <class Type> static Type &as(cl::Option &option) { return static_cast<Type &>(option); }
  static std::string switchText(bool value) { return value ? "=true" : "=false"; }

  template <class Type> static std::string choiceText(Type &option) {
    auto &parser = option.getParser();
    for (unsigned index = 0; index < parser.getNumOptions(); index++)
      if (static_cast<const cl::OptionValue<Choice> &>(parser.getOptionValue(index)).getValue() == option.getValue())
        return ("=" + parser.getOption(index)).str();
    return "";
  }

  /// Polly is built without RTTI, so the type of each option that Hedron reads is listed here.
  static std::string valueOf(cl::Option &option) {
    if (is(option, "polly run-inliner only-scop-detection ignore-aliasing enable-simplify enable-optree enable-delicm "
                   "enable-mse run-dce enable-prune-unprofitable tiling register-tiling loopfusion-greedy parallel "
                   "parallel-force import export dump-before dump-after dot dot-only show show-only view-cfg "
                   "2nd-level-tiling pattern-matching-based-opts allow-nonaffine allow-nonaffine-branches "
                   "allow-nonaffine-loops detect-keep-going ast-use-context"))
      return switchText(as<cl::opt<bool>>(option));
    if (is(option, "process-unprofitable use-runtime-alias-checks invariant-load-hoisting"))
      return switchText(as<cl::opt<bool, true>>(option));
    if (is(option, "default-tile-size dependences-computeout prevect-width detect-profitability-min-per-loop-insts"))
      return "=" + itostr(as<cl::opt<int>>(option));
    if (is(option, "num-threads scheduling-chunksize")) return "=" + itostr(as<cl::opt<int, true>>(option));
    if (is(option, "import-jscop-dir import-jscop-postfix")) return "=" + as<cl::opt<std::string>>(option).getValue();
    if (is(option, "position optimizer code-generation omp-backend")) return choiceText(as<cl::opt<Choice>>(option));
    if (is(option, "vectorizer scheduling")) return choiceText(as<cl::opt<Choice, true>>(option));
    std::string list;
    if (is(option, "tile-sizes"))
      for (int size : as<cl::list<int>>(option)) list += (list.empty() ? "=" : ",") + itostr(size);
    if (is(option, "only-func ignore-func dump-before-file dump-after-file"))
      for (const std::string &item : as<cl::list<std::string>>(option)) list += (list.empty() ? "=" : ",") + item;
    return list;
  }
};
} // namespace hedron

// The conversation with Node: one for the whole process. `src/server/protocol.ts` describes the messages.
#pragma once
#include "child.h"
#include "options.h"
#include "runtime.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Signals.h"
#include <mutex>

namespace hedron {

class Session {
public:
  using Request = std::initializer_list<json::Object::KV>;
  using Answer = function_ref<json::Object(const json::Object &)>;
  const Options options;

  static Session &get() {
    static Session session;
    return session;
  }

  /// Sends a request, answers Node's questions and prints what Node has to say. Returns nothing if Node failed,
  /// now or earlier. Without a context, as while a pipeline is parsed, every failure ends the process.
  std::optional<json::Object> ask(Request request, LLVMContext *context, Answer answer = {}) {
    std::lock_guard<std::recursive_mutex> lock(mutex);
    try {
      if (!std::exchange(started, true)) start(context);
      if (failed) return {};
      json::Object reply = child.exchange(json::Object(request));
      while (textOf(reply, "kind") != "done") reply = child.exchange(expect(answer, "question")(reply));
      return report(reply, context) ? std::optional(std::move(reply)) : std::nullopt;
    } catch (const Failure &failure) {
      giveUp(failure, context);
      return {};
    }
  }

  void giveUp(const Failure &failure, LLVMContext *context) {
    std::lock_guard<std::recursive_mutex> lock(mutex);
    if (std::exchange(failed, true)) return;
    child.stop();
    if (!context || options.isOn("hedron-strict")) fail("Node " + failure.message, context);
    else errs() << "hedron: warning: Node " << failure.message << "; the remaining loops stay as they are\n";
  }

  static void fail(const Twine &message, LLVMContext *context) {
    sys::RunInterruptHandlers(); // Removes the unfinished output, which opt would leave behind.
    if (context) return context->emitError("hedron: " + message);
    errs() << "hedron: error: " << message << "\n";
    exit(1);
  }

private:
  std::recursive_mutex mutex; // ThinLTO optimizes several modules at once.
  Child child;
  bool started = false, failed = false;

  void start(LLVMContext *context) {
    unsigned timeout;
    if (options.get("hedron-timeout").getAsInteger(10, timeout) || timeout == 0 || timeout > 999999) timeout = 300;
    child.start(timeout);
    json::Array words;
    for (const std::string &word : options.words) words.push_back(validText(word));
    if (!ask({{"kind", "start"}, {"version", 1}, {"options", std::move(words)}, {"runtime", runtimeTools()}}, context))
      failed = true;
  }

  /// Warnings bypass LLVM's diagnostics, so that -Werror cannot turn one into a failed build.
  static bool report(const json::Object &reply, LLVMContext *context) {
    bool succeeded = true;
    for (const json::Value &each : listOf(reply, "messages")) {
      StringRef channel = textOf(objectOf(each), "channel"), text = textOf(objectOf(each), "text");
      if (channel == "error") fail(text, context), succeeded = false;
      else if (channel == "stdout") outs() << text, outs().flush();
      else errs() << text;
    }
    return succeeded;
  }
};
} // namespace hedron

/** A message reads `at line N, in an access to 'x', CAUSE (detail); ADVICE`, where all but the cause is optional. */
export function causeAndAdvice(message: string): { cause: string; advice?: string } {
  const [cause, advice] = message
    .replace(/^(at line \d+, )?(in an access to '.*?', )?| \(.*?\)(?=;|$)/g, "")
    .split("; ");
  return { cause, advice };
}

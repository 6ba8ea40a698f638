/**
 * The lines of the nest that starts on `line`, counted from 1. Inlining blurs the lines that the IR records,
 * so the layout decides: a nest lasts as long as the text is indented below its head.
 */
export function excerptAt(text: string, line: number): string[] {
  const lines = text.split(/\r?\n/).slice(line - 1);
  if (line < 1 || lines.length === 0) return [];
  const indentOf = (each: string): number => each.replaceAll("\t", "        ").search(/\S/);
  const indent = indentOf(lines[0]);
  let last = 0;
  for (let at = 1; at < lines.length; at++) {
    const code = lines[at].trim();
    if (code === "" || code.startsWith("#")) continue;
    const depth = indentOf(lines[at]);
    if (depth < indent) break;
    // A head without a body yet is continued by the next line, however that is indented.
    const continues = /^\s*(for\b.*\)|do\b.*)\s*$/i.test(lines[last]);
    const closes = depth === indent && /^(\}|end\s*do\b)/i.test(code);
    if (depth === indent && !continues && !closes) break;
    last = at;
    if (closes) break;
  }
  return lines.slice(0, last + 1);
}

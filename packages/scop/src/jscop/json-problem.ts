/** Why the text is not JSON, with the line and the column; nothing if it is JSON. */
export function problemInJson(text: string): string | undefined {
  const message = complaintAbout(text);
  if (message === undefined) return undefined;
  const lines = text.slice(0, offsetOf(message, text)).split("\n");
  const cause = message.replace(/( in JSON)? at position \d+.*|, (\.\.\.)?".* is not valid JSON$/s, "");
  return `${cause} at line ${lines.length}, column ${lines[lines.length - 1].length + 1}`;
}

function complaintAbout(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return (error as SyntaxError).message;
  }
}

/** V8 gives no position for an unexpected token. That is the last character of the shortest prefix that has one. */
function offsetOf(message: string, text: string): number {
  const stated = /^[^"]* at position (\d+)/.exec(message);
  if (stated) return Number(stated[1]);
  let [sound, broken] = [0, text.length + 1];
  while (broken - sound > 1) {
    const middle = Math.floor((sound + broken) / 2);
    if (complaintAbout(text.slice(0, middle))?.startsWith("Unexpected token")) broken = middle;
    else sound = middle;
  }
  return sound;
}

// Splits JSON into nodes that keep their text. `JSON.parse` would round long numbers and reorder keys.

export interface JsonNode {
  key: string;
  /** A leaf's JSON, or a branch's opening bracket. */
  text: string;
  children?: JsonNode[];
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** A pattern for a whole string would overflow the stack on a long one. */
function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

/** Undefined unless the text is a JSON object or array. */
export function parseBranch(text: string): JsonNode | undefined {
  if (!/^\s*[[{]/.test(text) || !isJson(text)) return undefined;
  const root: JsonNode = { key: '', text: '[', children: [] };
  const open = [root];
  const starts = /["[\]{}]|[^\s"[\]{},:]+/g;
  let key: string | undefined;
  for (let found = starts.exec(text); found; found = starts.exec(text)) {
    const token =
      found[0] === '"' ? text.slice(found.index, (starts.lastIndex = endOfString(text, found.index))) : found[0];
    const parent = open.at(-1)!;
    if (token === ']' || token === '}') open.pop();
    else if (parent.text === '{' && key === undefined) key = JSON.parse(token);
    else {
      const node: JsonNode = { key: key ?? String(parent.children!.length), text: token };
      parent.children!.push(node);
      if (token === '[' || token === '{') open.push(Object.assign(node, { children: [] }));
      key = undefined;
    }
  }
  return root.children![0];
}

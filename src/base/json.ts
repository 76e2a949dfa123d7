// JSON from other programs, whose shape is never taken for granted.

export type Json = Record<string, unknown>;

export const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const objectsIn = (list: unknown): Json[] => (Array.isArray(list) ? list.filter(isObject) : []);

/** Undefined for text that is not JSON. The parser's complaint is dropped, since it quotes the text. */
export function parseJson(text = ''): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Undefined for text that is not a JSON object. */
export const parseJsonObject = (text?: string): Json | undefined => [parseJson(text)].find(isObject);

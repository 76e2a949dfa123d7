// Sorts the types of the notation into the few kinds that the viewer treats differently.

const PATTERNS = {
  integer: /^u?int(8|16|32|64)\b/,
  decimal: /^decimal/,
  float: /^(float|double)/,
  date: /^date/,
  timestamp: /^(timestamp|int96)/,
  time: /^time\b/,
  bool: /^bool/,
  text: /^(string|enum|json|uuid)/,
  bytes: /^(bytes|bson)/,
};

/** `unordered` is any other, such as a list, a struct or a geometry. */
export type ColumnKind = keyof typeof PATTERNS | 'unordered';

export function kindOf(type: string): ColumnKind {
  return (Object.keys(PATTERNS) as (keyof typeof PATTERNS)[]).find((kind) => PATTERNS[kind].test(type)) ?? 'unordered';
}

export const isNumeric = (kind: ColumnKind): boolean => kind === 'integer' || kind === 'decimal' || kind === 'float';

/** Whether any value of the type, at any depth, is bytes. */
export const holdsBytes = (type: string): boolean => /\b(bytes|variant)\b/.test(type);

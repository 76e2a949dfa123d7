// The partitions that `replacePartitions` names, by the values of some or all of their keys.
import { expectBadInput, InlayError } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import { show } from '../../base/show.js';
import type { WriteOptions } from '../../file/write/options.js';
import { printRequired } from '../../schema/print.js';
import { type Field, isText, orNull } from '../../schema/types.js';
import { buildVector } from '../../values/builders/index.js';
import { valueReader } from '../../values/readers/index.js';
import { keyText, keyVector } from '../hive/keys.js';

/** The value as a write would spell it. */
function textOf({ name, type }: Field, value: unknown): string | null {
  if (value === null) return null;
  // A key that has only nulls in the new rows tells nothing of its type.
  if (type.kind === 'null' || (isText(type) && !(value instanceof Date))) return keyText(value);
  try {
    const vector = typeof value === 'string' ? keyVector(type, [value]) : buildVector(orNull(type), [value]);
    return keyText(valueReader(orNull(type), {})(vector, 0, 1)[0]);
  } catch (error) {
    const reason = `${optionName('replacePartitions')} gives ${show(value)}, but the key is ${printRequired(type)}`;
    throw new InlayError('invalid-option', reason, { column: name, cause: expectBadInput(error) });
  }
}

/** Gives a test of whether the partition whose keys have some texts is named. */
export function partitionMatcher(
  named: NonNullable<WriteOptions['replacePartitions']>,
  keys: readonly Field[],
): (texts: readonly (string | null)[]) => boolean {
  const patterns = [named]
    .flat()
    .map((values) => keys.map((key) => (Object.hasOwn(values, key.name) ? textOf(key, values[key.name]) : undefined)));
  return (texts) => patterns.some((pattern) => pattern.every((text, i) => text === undefined || text === texts[i]));
}

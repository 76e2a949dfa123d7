// The partition values of a Delta table's files, which its log holds as text.
import { expectBadInput, InlayError } from '../../../base/errors.js';
import { show } from '../../../base/show.js';
import type { Constants } from '../../../scan/catalog.js';
import { printRequired } from '../../../schema/print.js';
import { type Field, orNull, type Type } from '../../../schema/types.js';
import { buildVector } from '../../../values/builders/index.js';
import type { Vector } from '../../../vector/vector.js';
import { keyVector } from '../../hive/keys.js';
import { entryOf, type FileAction } from './actions.js';
import type { DeltaSchema } from './schema.js';

function vectorOf(type: Type, text: string | null): Vector {
  if (text !== null && type.kind === 'bytes') return buildVector(orNull(type), [new TextEncoder().encode(text)]);
  return keyVector(type, [text]);
}

/** Names are unique in any letter case, and a writer may spell a partition column as its user did. */
function valueOfKey(values: FileAction['partitionValues'], name: string): unknown {
  const exact = entryOf(values, name);
  if (exact !== undefined) return exact;
  const entries = values instanceof Map ? [...values] : Object.entries(values ?? {});
  return entries.find(([key]) => `${key}`.toLowerCase() === name.toLowerCase())?.[1];
}

/** Gives a function for the constants of each file. Files with equal values share them. */
export function partitionReader(
  keys: readonly Field[],
  schema: DeltaSchema,
): (add: FileAction, file: string) => Constants {
  const names = keys.map((key) => schema.physicalNameOf(key));
  const vectors = keys.map(() => new Map<string | null, Vector>());
  const known = new Map<string, Constants>();
  function constantOf(i: number, text: string | null, file: string): [string, Vector] {
    const { name, type } = keys[i];
    try {
      return [name, vectors[i].get(text) ?? vectors[i].set(text, vectorOf(type, text)).get(text)!];
    } catch (error) {
      const reason = `the log gives the partition value ${show(text)}, which is no ${printRequired(type)}`;
      throw new InlayError('invalid-file', reason, { file, column: name, cause: expectBadInput(error) });
    }
  }
  return ({ partitionValues }, file) => {
    // The empty text stands for null, in every type.
    const texts = names.map((name) => String(valueOfKey(partitionValues, name) ?? '') || null);
    const key = JSON.stringify(texts);
    if (!known.has(key)) known.set(key, new Map(texts.map((text, i) => constantOf(i, text, file))));
    return known.get(key)!;
  };
}

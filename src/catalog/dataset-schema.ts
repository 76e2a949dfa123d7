// Works out a dataset's schema from its files and their folders. It does not depend on the columns or filter of a read.
import { InlayError } from '../base/errors.js';
import { show } from '../base/show.js';
import { commonType, uniteTypes } from '../compute/cast/common-type.js';
import { carriedKeyValues } from '../file/read/file.js';
import { unitedKeyValues } from '../schema/key-values.js';
import { printRequired } from '../schema/print.js';
import { isText, orNull, STRING, type StructType, structOf, type Type } from '../schema/types.js';
import type { Vector } from '../vector/vector.js';
import type { DatasetFile } from './dataset-file.js';
import { mayNameNull, partitionOf } from './hive/folders.js';
import { fits, guessedType, type KeyField, keyVector } from './hive/keys.js';

export interface DatasetSchema {
  type: StructType;
  /** The columns that some files take from their folders. */
  keys: string[];
  /** The key-value metadata on which all files agree. */
  keyValues: Record<string, string>;
}

export const needsWriterForNull = ({ folders, outline }: DatasetFile): boolean =>
  outline?.createdBy === undefined && mayNameNull(folders);

const typeOfFile = ({ outline, declaredType }: DatasetFile): StructType | undefined => declaredType ?? outline?.type;

/** Each type once, with the first file that has it. */
export function typesOf(files: readonly DatasetFile[]): Map<StructType, string> {
  const types = new Map<StructType, string>();
  for (const file of files) {
    const type = typeOfFile(file);
    if (type && !types.has(type)) types.set(type, file.name);
  }
  return types;
}

/** A folder that another writer added may hold 007, which is not 7. */
const holds = (type: Type, texts: readonly string[]): boolean =>
  fits(type, texts) && (type.kind !== 'int' || texts.every((text) => text === String(BigInt(text))));

/**
 * A key has the type that the writers recorded, if they agree and all its values fit. Otherwise the type is guessed.
 */
function keyFieldOf(name: string, records: readonly KeyField[], values: readonly string[]): KeyField {
  const own = records.filter((record) => record.name === name);
  const recorded = own.reduce<Type | undefined>((type, other) => type && commonType(type, other.type), own[0]?.type);
  if (recorded && holds(recorded, values)) return { ...own[0], type: recorded };
  const guess = guessedType(values);
  // What one writer knew to be text does not become a number.
  const type = guess.kind === 'int' && own.some((record) => isText(record.type)) ? STRING : guess;
  return { name, type, place: own[0]?.place };
}

function misfitKey(name: string, type: Type, files: readonly DatasetFile[], source: string): InlayError {
  const textOf = (file: DatasetFile): string[] => [file.partition.get(name) ?? []].flat();
  const file = files.find((other) => !fits(type, textOf(other)))!;
  const reason = `it is ${printRequired(type)} in ${source}, but ${show(textOf(file)[0])} in the path of ${file.name}`;
  return new InlayError('invalid-schema', reason, { file: file.name, column: name });
}

/** Also sets each file's `constants`. `given` is a schema that replaces the files' own. */
export function resolveDatasetSchema(files: readonly DatasetFile[], given: StructType | undefined): DatasetSchema {
  for (const file of files) {
    if (file.folders.length > 0) file.partition = partitionOf(file.folders, file.outline?.createdBy);
  }
  const keys = [...new Set(files.flatMap(({ partition }) => [...partition.keys()]))];
  const types = typesOf(files);
  const fields: KeyField[] = [...(given ?? uniteTypes(types)).fields];
  // The order in which footers arrived must not decide whose description of the types is kept.
  const byName = files.toSorted((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
  const allKeyValues = byName.map(({ keyValues = {} }) => keyValues);
  const records = [...new Set(files.flatMap(({ recordedKeys }) => recordedKeys))];
  const added: KeyField[] = [];
  const constants = new Map(files.map((file) => [file, new Map<string, Vector>()]));
  for (const name of keys) {
    const storing = new Map([...types].filter(([type]) => type.fields.some((field) => field.name === name)));
    const withoutColumn = files.filter((file) => !storing.has(typeOfFile(file)!));
    const texts = new Set(withoutColumn.map(({ partition }) => partition.get(name) ?? null));
    const values = [...texts].filter((text) => text !== null);
    let field = fields.find((other) => other.name === name);
    if (!field) {
      field = keyFieldOf(name, records, values);
      added.push((field = texts.has(null) ? { ...field, type: orNull(field.type) } : field));
    } else if (values.length > 0 && !fits(field.type, values)) {
      throw misfitKey(name, field.type, withoutColumn, given ? 'the schema' : [...storing.values()][0]);
    }
    const vectors = new Map([...texts].map((text) => [text, keyVector(field.type, [text])]));
    for (const file of withoutColumn) {
      // A file without such a folder may yet store the column.
      const isKnown = file.partition.has(name) || typeOfFile(file);
      if (isKnown) constants.get(file)!.set(name, vectors.get(file.partition.get(name) ?? null)!);
    }
  }
  for (const { place = Infinity, ...field } of added.sort((a, b) => (a.place ?? 1e9) - (b.place ?? 1e9))) {
    fields.splice(given ? Infinity : place, 0, field);
  }
  const keyValues = carriedKeyValues(unitedKeyValues(allKeyValues));
  for (const file of files) Object.assign(file, { constants: constants.get(file), keyValues: undefined });
  return { type: structOf(fields), keys, keyValues };
}

// Matches the columns of two sources by name.
import { commonType } from '../../compute/cast/common-type.js';
import { areAlike } from '../../schema/equals.js';
import { printRequired, printType } from '../../schema/print.js';
import { type Field, type StructType, structOf } from '../../schema/types.js';
import { withTexts } from './as-text.js';

export interface ColumnChanges {
  added: { name: string; type: string }[];
  removed: { name: string; type: string }[];
  /** Columns whose types differ in more than `|null`. Where no type holds both, their values are not compared. */
  retyped: { name: string; before: string; after: string; isCompared: boolean }[];
}

/** One of the two sources. The types of text input are inferred, so they say less about its values. */
export interface Side {
  type: StructType;
  isInferred: boolean;
}

/** `compared` has the columns of both, each in a type that holds the values of both. */
export function matchColumns(before: Side, after: Side): { changes: ColumnChanges; compared: StructType } {
  const [olds, news] = [before, after].map(({ type }) => new Map(type.fields.map(({ name, type }) => [name, type])));
  const missingFrom = (other: typeof olds, { type: { fields } }: Side) =>
    fields.filter(({ name }) => !other.has(name)).map(({ name, type }) => ({ name, type: printType(type) }));
  const changes: ColumnChanges = { added: missingFrom(olds, after), removed: missingFrom(news, before), retyped: [] };
  const isInferred = before.isInferred || after.isInferred;
  const compared: Field[] = [];
  for (const [name, old] of olds) {
    const now = news.get(name);
    if (!now) continue;
    const type = commonType(withTexts(old, now, isInferred), withTexts(now, old, isInferred));
    if (type) compared.push({ name, type });
    if (!areAlike(old, now))
      changes.retyped.push({ name, before: printRequired(old), after: printRequired(now), isCompared: !!type });
  }
  return { changes, compared: structOf(compared) };
}

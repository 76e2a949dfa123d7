// Refuses casts between counts, days, local times and instants, which would have to assume a unit or a time zone.

import { InlayError } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import { printRequired } from '../../schema/print.js';
import { childName, isLeaf, isList, isStruct, isText, type Type } from '../../schema/types.js';
import { commonScalar } from './common-type.js';

const isOnClock = ({ kind }: Type): boolean => /^(timestamp|int96|time|date)$/.test(kind);

/** A column whose type the caller `hasChosen` is exempt. So is text, which states its own zone or unit. */
export function checkSameClock(from: Type, to: Type, hasChosen: (column: string) => boolean, column?: string): void {
  if (from === to || (column !== undefined && hasChosen(column))) return;
  if (isList(from) && isList(to)) checkSameClock(from.element, to.element, hasChosen, column);
  if (isStruct(from) && isStruct(to)) {
    const wanted = new Map(to.fields.map(({ name, type }) => [name, type]));
    for (const { name, type } of from.fields)
      checkSameClock(type, wanted.get(name) ?? type, hasChosen, childName(column, name));
  }
  if (!isLeaf(from) || !isLeaf(to) || !isOnClock(to) || from.kind === 'null' || isText(from)) return;
  if (commonScalar(from, to)) return;
  const types = `it is ${printRequired(from)} in one Table, but ${printRequired(to)} in the rows before`;
  throw new InlayError('invalid-schema', `${types}; name this column in ${optionName('types')} if they mean the same`, {
    column,
  });
}

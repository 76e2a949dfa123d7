// Fits new rows to the types of rows that are stored already. Nobody has asked for these casts, so none may change a value.

import { InlayError } from '../../base/errors.js';
import { printRequired } from '../../schema/print.js';
import { isLeaf, isNumber, isText, type Type } from '../../schema/types.js';
import { valueReader } from '../../values/readers/index.js';
import { isValid, nullVector, type Vector } from '../../vector/vector.js';
import { commonScalar } from './common-type.js';
import { conversion } from './convert.js';
import { type Cast, planCast } from './plan.js';

/** Its cast throws for the first value that `to` does not hold as it is. */
export const planExactCast = (from: Type, to: Type): Cast =>
  planCast(from, to, { convert: exactConversion, refusesNulls: true });

/** A number is no text and no count of days, and a local time is no instant. */
function canMeanTheSame(from: Type, to: Type): boolean {
  if (!isLeaf(from) || !isLeaf(to)) return false;
  if (isText(from)) return /^(int|decimal|uuid|date|time|timestamp|enum|json)$/.test(to.kind);
  if (from.kind === 'timestamp' && to.kind === 'date') return true;
  return (isNumber(from) && isNumber(to)) || commonScalar(from, to) !== undefined;
}

/** These conversions round, cut off a time of day, or take 007 for 7. */
const mayLose = (from: Type, to: Type): boolean =>
  (from.kind === 'float' && to.kind === 'float') ||
  (from.kind === 'timestamp' && to.kind === 'date') ||
  (isText(from) && to.kind === 'int');

function exactConversion(from: Type, to: Type): Cast {
  const misfit = (slot: number): InlayError => {
    const reason = `the value is ${printRequired(from)}, and the stored type ${printRequired(to)} does not hold it as it is`;
    return new InlayError('invalid-value', reason, { row: slot + 1 });
  };
  if (!canMeanTheSame(from, to)) {
    return (vector) => {
      for (let slot = 0; slot < vector.length; slot++) if (isValid(vector, slot)) throw misfit(slot);
      return nullVector(to, vector.length);
    };
  }
  const there = conversion(from, to);
  if (!mayLose(from, to)) return there;
  const back = planCast(to, { ...from, nullable: true } as Type, { convert: conversion });
  const valuesIn = (vector: Vector): ArrayLike<unknown> =>
    isText(from) ? valueReader(from, {})(vector, 0, vector.length) : vector.values;
  return (vector) => {
    const result = there(vector);
    const [before, after] = [vector, back(result)].map(valuesIn);
    for (let slot = 0; slot < vector.length; slot++)
      if (!Object.is(before[slot], after[slot]) && isValid(vector, slot)) throw misfit(slot);
    return result;
  };
}

// Turns cells into the values of a type. The result is always that of parsing their text, which most cells can skip.
import { expectBadInput, InlayError } from '../../../base/errors.js';
import { generateKernel } from '../../../kernel/generated/generate.js';
import { addressOf, alloc, allocZeroed, copyOut } from '../../../kernel/memory.js';
import { printRequired, printType } from '../../../schema/print.js';
import { isText, type LeafType, type TimeUnit, type Type, UNIT_PLACES } from '../../../schema/types.js';
import { narrowFloats } from '../../../values/builders/numbers.js';
import { misfit, parseViews } from '../../../vector/parse-text.js';
import { binaryOfViews, bitsOfFlags, gather, validityOfFlags } from '../../../vector/scratch.js';
import { textFormOf } from '../../../vector/text-form.js';
import { int32sOf, makeVector, type TypedArray, type Vector, valuesOf, widthOf } from '../../../vector/vector.js';
import { DAY, isoFormat } from '../date-format.js';
import { isNumeric, powerOfTen } from '../decimal.js';
import { batchInts, onArrays } from './arena.js';
import type { Cells, Choice, Dates } from './cells.js';
import { memoized } from './cells.js';
import { mapDates } from './combine.js';
import { asChoice, asText, encodeOptions, filledOf, flagsWhere, mapText, numbersOf, stringsOf } from './convert.js';

/** With more options than this for each cell, a dictionary saves the writer nothing. */
const DICTIONARY_SHARE = 0.25;

const isBinary = (type: Type): boolean => isText(type) || (type.kind === 'bytes' && type.size === undefined);

export function isReadableFromText(type: Type): boolean {
  return isBinary(type) || type.kind === 'bool' || type.kind === 'float' || textFormOf(type) !== undefined;
}

/** For each option, the first that has its text. */
const firstsOf = memoized((options: readonly string[]): Int32Array => {
  const firsts = new Map<string, number>();
  return Int32Array.from(options, (option, index) => firsts.get(option) ?? firsts.set(option, index).get(option)!);
});

function dictionaryOf(cells: Choice): Partial<Vector> {
  const { options, indices, length } = cells;
  const [entries, used, values] = [batchInts(options.length).fill(-1), alloc(options.length * 4), alloc(length * 4)];
  const count = onArrays(generateKernel().numberOptions, indices, length, firstsOf(options), entries, used, values);
  const dictionary = makeVector(count, binaryOfViews(gather(encodeOptions(cells).views, 8, used, count), count));
  return { values: int32sOf(copyOut(values, length * 4)), dictionary };
}

function boolsOf(type: Type, cells: Cells, filled: Uint8Array): Uint8Array {
  const bad = flagsWhere(cells, (text) => !['true', 'false', '1', '0', ''].includes(text)).indexOf(1);
  if (bad >= 0 && filled[bad]) throw misfit(type, stringsOf(cells)[bad], 'malformed', bad);
  return bitsOfFlags(addressOf(flagsWhere(cells, (text) => text === 'true' || text === '1')), cells.length).bits;
}

function floatsOf(type: Type & { bits: 16 | 32 | 64 }, cells: Cells, filled: Uint8Array): TypedArray {
  if (cells.kind === 'fixed' && cells.places <= 22 && type.bits === 64) {
    const values = alloc(cells.length * 8);
    onArrays(generateKernel().divideAll, cells.values, cells.length, powerOfTen(cells.places), values);
    return valuesOf(type, copyOut(values, cells.length * 8));
  }
  const numbers = numbersOf(cells);
  const values = numbers instanceof Float64Array ? numbers.slice() : Float64Array.from(numbers, Number);
  const isComputed = 'values' in cells;
  let bad = 0;
  for (; bad < values.length; bad++) {
    // A computed zero prints without its sign.
    if (filled[bad] === 0 || (isComputed && values[bad] === 0)) values[bad] = 0;
    else if (!Number.isFinite(values[bad])) break;
  }
  const failure = (slot: number): Error => {
    const text = stringsOf(cells)[slot];
    return misfit(type, text, isNumeric(text) ? 'out-of-range' : 'malformed', slot);
  };
  const stored = type.bits === 64 ? values : narrowFloats(values.subarray(0, bad), type.bits, failure);
  if (bad < values.length) throw failure(bad);
  return stored;
}

/** How to get a type's stored integers from the numbers in cells: round down to `unit`s, then multiply. */
function conversionOf(
  type: LeafType,
  cells: Cells,
): { unit: number; factor: number; min: number; max: number } | undefined {
  if (cells.kind === 'fixed' && type.kind === 'int' && cells.places === 0) {
    const limit = 2 ** (type.bits - Number(type.signed));
    return { unit: 1, factor: 1, min: type.signed ? -limit : 0, max: limit - 1 };
  }
  if (cells.kind === 'fixed' && type.kind === 'decimal' && cells.places <= type.scale) {
    const max = powerOfTen(Math.min(type.precision, 16)) - 1;
    return { unit: 1, factor: powerOfTen(type.scale - cells.places), min: -max, max };
  }
  const unit = cells.kind === 'dates' && cells.format.resolution;
  if (unit === DAY && type.kind === 'date') return { unit, factor: 1, min: -Infinity, max: Infinity };
  if (!unit || type.kind !== 'timestamp') return undefined;
  return { unit, factor: unit * powerOfTen(UNIT_PLACES[type.unit] - 3), min: -Infinity, max: Infinity };
}

/** Gives up at any value that is not plainly in range, and leaves the verdict to the parser. */
function withoutText(type: LeafType, cells: Cells, filled: Uint8Array): Uint8Array | undefined {
  if (cells.kind === 'uuids') return type.kind === 'uuid' ? cells.bytes.slice() : undefined;
  const conversion = conversionOf(type, cells);
  if (!conversion || !('values' in cells)) return undefined;
  const { unit, factor, min, max } = conversion;
  const { values, length } = cells;
  const width = widthOf(type);
  const [least, most] = [Math.max(min, Number.MIN_SAFE_INTEGER), Math.min(max, Number.MAX_SAFE_INTEGER)];
  const target = alloc(length * width);
  const fits = generateKernel().storeIntegers(
    addressOf(values),
    addressOf(filled),
    length,
    unit,
    factor,
    least,
    most,
    width,
    target,
  );
  return fits ? copyOut(target, length * width) : undefined;
}

function withDashes(text: string): string {
  const groups = /^([\da-f]{8})([\da-f]{4})([\da-f]{4})([\da-f]{4})([\da-f]{12})$/i.exec(text.replaceAll('-', ''));
  return groups ? groups.slice(1).join('-') : text;
}

/** A timestamp keeps the places of its unit, as a float keeps the digits of its width. */
function parsedTimestamps(type: LeafType & { unit: TimeUnit }, cells: Cells, filled: Uint8Array): Uint8Array {
  try {
    return parsed(type, cells, filled);
  } catch (error) {
    expectBadInput(error);
    const spare = new RegExp(`(?<=:\\d\\d\\.\\d{${UNIT_PLACES[type.unit]}})\\d+`);
    return parsed(
      type,
      mapText(cells, (text) => text.replace(spare, '')),
      filled,
    );
  }
}

function parsed(type: LeafType, cells: Cells, filled: Uint8Array): Uint8Array {
  const size = cells.length * widthOf(type);
  const values = allocZeroed(size);
  const { views } = asText(type.kind === 'uuid' ? mapText(cells, withDashes) : cells);
  parseViews(type, views, addressOf(filled), cells.length, values);
  return copyOut(values, size);
}

/** The default format shows a day, in a spelling that only its locale could read. */
const withIsoDays = (dates: Dates): Dates =>
  dates.format.resolution === DAY ? { ...dates, format: isoFormat(DAY) } : dates;

function partsOf(type: LeafType, cells: Cells, filled: Uint8Array): Partial<Vector> {
  if (type.kind === 'bool') return { values: boolsOf(type, asChoice(cells), filled) };
  if (type.kind === 'float') return { values: floatsOf(type, cells, filled) };
  if (!isBinary(type)) {
    const parse = () => {
      if (type.kind === 'timestamp') return parsedTimestamps(type, mapDates(cells, withIsoDays), filled);
      return parsed(type, type.kind === 'date' ? mapDates(cells, withIsoDays) : cells, filled);
    };
    return { values: valuesOf(type, withoutText(type, cells, filled) ?? parse()) };
  }
  if (cells.kind === 'choice' && cells.options.length <= cells.length * DICTIONARY_SHARE) return dictionaryOf(cells);
  return binaryOfViews(asText(cells).views, cells.length);
}

/** An error's row is the slot, counting from 1. */
export function leafVector(type: LeafType, cells: Cells): Vector {
  const filled = filledOf(cells);
  const empty = type.nullable ? -1 : filled.indexOf(0);
  // An earlier bad cell is reported first.
  const parts = partsOf(type, cells, empty < 0 ? filled : filled.slice().fill(0, empty));
  if (empty >= 0) {
    const reason = `"" is empty, but the type (${printRequired(type)}) takes no null; declare it as "${printType({ ...type, nullable: true })}"`;
    throw new InlayError('invalid-value', reason, { row: empty + 1 });
  }
  return makeVector(cells.length, { ...parts, ...(type.nullable && validityOfFlags(addressOf(filled), cells.length)) });
}

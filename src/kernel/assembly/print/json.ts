// Values as JSON. Every writer returns where its text ends, or 0 at text that is not UTF-8.
import { copyLoosely } from '../shared/copy';
import { writeByte, writeForm } from '../shared/format';
import { DECIMAL } from '../shared/text-form';
import {
  BOOL,
  BYTES,
  COLUMN_BYTES,
  childrenEndOf,
  entryOf,
  FLOAT,
  firstChildOf,
  isNull,
  isTrue,
  keyOf,
  keySizeOf,
  kindOf,
  LIST,
  MAP,
  offsetAt,
  placesOf,
  STRUCT,
  TEXT,
  valuesOf,
  widthOf,
} from './column';
import { writeFloat } from './float';
import { QUOTE, writeBase64, writeJsonString } from './strings';

const COMMA: u32 = 0x2c;

/** The column, and then the row, where printing failed. */
export const FAILURE = memory.data(8);

/** A value of a kind up to BOOL. Only NaN and the infinities get quotes, and only `inJson`. @inline */
export function writeScalar(at: usize, column: usize, slot: u32, inJson: bool): usize {
  const kind = kindOf(column);
  const width = widthOf(column);
  const value = valuesOf(column) + slot * width;
  if (kind < FLOAT) return writeForm(at, kind, width, placesOf(column), value);
  if (kind === FLOAT) return writeFloat(at, value, width, inJson);
  const truth = isTrue(column, slot);
  store<u64>(at, select<u64>(0x65757274, 0x65736c6166, truth));
  return at + 5 - usize(truth);
}

function writeList(at: usize, column: usize, slot: u32): usize {
  at = writeByte(at, 0x5b);
  for (let first = offsetAt(column, slot), end = offsetAt(column, slot + 1), i = first; i < end; i++) {
    at = writeJson(i > first ? writeByte(at, COMMA) : at, firstChildOf(column), i);
    if (at === 0) return 0;
  }
  return writeByte(at, 0x5d);
}

/** A key that JSON would write bare, such as a number, goes in quotes. */
function writeKey(at: usize, keys: usize, slot: u32): usize {
  const end = writeJson(at, keys, slot);
  if (end === 0 || load<u8>(at) === QUOTE) return end;
  memory.copy(at + 1, at, end - at);
  store<u8>(at, QUOTE);
  return writeByte(end + 1, QUOTE);
}

function writeMap(at: usize, column: usize, slot: u32): usize {
  const keys = firstChildOf(firstChildOf(column));
  at = writeByte(at, 0x7b);
  for (let first = offsetAt(column, slot), end = offsetAt(column, slot + 1), i = first; i < end; i++) {
    at = writeKey(i > first ? writeByte(at, COMMA) : at, keys, i);
    if (at !== 0) at = writeJson(writeByte(at, 0x3a), keys + COLUMN_BYTES, i);
    if (at === 0) return 0;
  }
  return writeByte(at, 0x7d);
}

function writeStruct(at: usize, column: usize, slot: u32): usize {
  at = writeByte(at, 0x7b);
  for (let first = firstChildOf(column), field = first; field < childrenEndOf(column); field += COLUMN_BYTES) {
    if (field > first) at = writeByte(at, COMMA);
    copyLoosely(at, keyOf(field), keySizeOf(field));
    at = writeJson(at + keySizeOf(field), field, slot);
    if (at === 0) return 0;
  }
  return writeByte(at, 0x7d);
}

export function writeJson(at: usize, column: usize, slot: u32): usize {
  if (isNull(column, slot)) {
    store<u32>(at, 0x6c6c756e);
    return at + 4;
  }
  const kind = kindOf(column);
  if (kind <= BOOL) {
    const quotes = usize(kind > DECIMAL && kind < FLOAT);
    store<u8>(at, QUOTE);
    at = writeScalar(at + quotes, column, slot, true);
    store<u8>(at, QUOTE);
    return at + quotes;
  }
  if (kind === STRUCT) return writeStruct(at, column, slot);
  if (kind === LIST) return writeList(at, column, slot);
  if (kind === MAP) return writeMap(at, column, slot);
  const entry = entryOf(column, slot);
  const start = valuesOf(column) + offsetAt(column, entry);
  const end = valuesOf(column) + offsetAt(column, entry + 1);
  if (kind === TEXT) {
    at = writeJsonString(at, start, end);
    if (at === 0) store<u32>(FAILURE, column);
    return at;
  }
  if (kind === BYTES) return writeByte(writeBase64(writeByte(at, QUOTE), start, end), QUOTE);
  copyLoosely(at, start, end - start);
  return at + (end - start);
}

/** Rows as objects, each on a line: after a comma and a line end if `inArray`, else before a line end. */
export function printJson(at: usize, rows: usize, start: u32, end: u32, inArray: bool): usize {
  for (let row = start; row < end; row++) {
    store<u16>(at, 0x0a2c);
    at = writeStruct(inArray ? at + 2 : at, rows, row);
    if (at === 0) {
      store<u32>(FAILURE, row, 4);
      return 0;
    }
    if (!inArray) at = writeByte(at, 0x0a);
  }
  return at;
}

export function failure(): usize {
  return FAILURE;
}

// Turns Arrow arrays into vectors, sharing their buffers wherever the layouts agree.

import { bytesOf } from '../../base/bytes.js';
import { corrupt, InlayError } from '../../base/errors.js';
import { DEFAULT_LIMITS } from '../../base/limits.js';
import type { ListType, StructType, Type } from '../../schema/types.js';
import { withNullsOf } from '../../vector/fields.js';
import { atOuterSlot, underField } from '../../vector/relocate.js';
import { takeVector } from '../../vector/reshape.js';
import { VectorOverflow } from '../../vector/scratch.js';
import { ALWAYS, eachSlot, type IsLive, liveElements, liveIn } from '../../vector/slots.js';
import {
  isValid,
  layoutOf,
  MAX_OFFSET,
  makeVector,
  nullVector,
  slotAt,
  type Vector,
  valuesOf,
} from '../../vector/vector.js';
import { bitsIn, integersIn, offsetsIn, offsetsOfSizes, part, viewsIn } from './buffers-in.js';
import { arrowWidth, fixedIn } from './fixed-in.js';
import { type ArrowArray, type ArrowField, type ArrowType, Id, isListView, isView, offsetWidth } from './model.js';

/** Some slots of an array, on their way to becoming a vector. `shell` has their number and their nulls. */
interface ArraySlice {
  arrow: ArrowType;
  array: ArrowArray;
  start: number;
  end: number;
  shell: Vector;
  isLive: IsLive;
}

/** For slots that take no room in the input, whose number is therefore only a claim. */
function checkClaim(count: number): void {
  if (count <= DEFAULT_LIMITS.pageValues) return;
  throw new InlayError(
    'limit',
    `an Arrow array claims ${count} values, past the limit of ${DEFAULT_LIMITS.pageValues}`,
  );
}

function dictionaryIn(type: Type, { arrow, array, start, end, shell }: ArraySlice): Vector {
  const dictionary = array.dictionary!;
  const given = integersIn(array.values, arrow.indices!, start, end);
  let indices = given instanceof Int32Array ? given : new Int32Array(given);
  for (let slot = 0; slot < indices.length; slot++) {
    if (given[slot] >= 0 && given[slot] < dictionary.length) continue;
    if (isValid(shell, slot)) throw corrupt('an index lies outside its Arrow dictionary');
    if (indices === given) indices = indices.slice();
    indices[slot] = 0;
  }
  if (dictionary.length === 0) return nullVector({ ...type, nullable: true }, shell.length);
  if (layoutOf(type) === 'binary' && dictionary.nullCount === 0 && !dictionary.dictionary) {
    return { ...shell, values: indices, dictionary };
  }
  return withNullsOf(shell, takeVector(type, dictionary, indices));
}

function runsIn(type: Type, { arrow, array, start, end }: ArraySlice): Vector {
  const [endsField, valuesField] = arrow.children!;
  const [endsArray, valuesArray] = array.children;
  checkClaim(end - start);
  const values = wholeVector(valuesField.type, { ...type, nullable: true }, valuesArray);
  const ends = integersIn(endsArray.values, endsField.type, 0, values.length);
  const indices = new Int32Array(end - start);
  for (let run = 0, at = start; at < end; run++) {
    if (!(ends[run] > (ends[run - 1] ?? 0))) throw corrupt('the runs of an Arrow array do not cover it in order');
    if (ends[run] > at) indices.fill(run, at - start, (at = ends[run]) - start);
  }
  return takeVector(type, values, indices);
}

function listViewIn(type: ListType, { arrow, array, start, end, shell }: ArraySlice): Vector {
  const width = { bitWidth: offsetWidth(arrow) * 8, signed: true };
  const [starts, sizes] = [array.offsets, array.sizes].map((buffer) => integersIn(buffer, width, start, end));
  const child = wholeVector(arrow.children![0].type, type.element, array.children[0]);
  const offsets = offsetsOfSizes(shell, (slot) => {
    if (starts[slot] >= 0 && sizes[slot] >= 0 && starts[slot] + sizes[slot] <= child.length) return sizes[slot];
    throw corrupt('a list view points outside its elements');
  });
  checkClaim(offsets[shell.length]);
  const elements = new Int32Array(offsets[shell.length]);
  for (let slot = 0; slot < shell.length; slot++) {
    for (let at = offsets[slot], element = starts[slot]; at < offsets[slot + 1]; ) elements[at++] = element++;
  }
  return { ...shell, offsets, children: [takeVector(type.element, child, elements)] };
}

function fixedOffsets({ arrow, array, start, end }: ArraySlice): ReturnType<typeof offsetsIn> {
  const stride = arrow.stride!;
  if (stride < 0 || end * stride > array.children[0].length) throw corrupt('a fixed list lacks some of its elements');
  checkClaim(end - start);
  if ((end - start) * stride > MAX_OFFSET) throw new VectorOverflow();
  const offsets = new Int32Array(end - start + 1).map((_, slot) => slot * stride);
  return { offsets, first: start * stride, last: end * stride };
}

function listIn(type: ListType, slice: ArraySlice): Vector {
  const { arrow, array, start, end, shell, isLive } = slice;
  const [child] = array.children;
  const { offsets, first, last } =
    arrow.typeId === Id.fixedList
      ? fixedOffsets(slice)
      : offsetsIn(array, offsetWidth(arrow), child.length, start, end);
  try {
    const elements = vectorIn(arrow.children![0].type, type.element, child, first, last, liveElements(offsets, isLive));
    return { ...shell, offsets, children: [elements] };
  } catch (error) {
    throw error instanceof VectorOverflow ? error : atOuterSlot(error, (element) => slotAt(offsets, element));
  }
}

function structIn({ fields }: StructType, { arrow, array, start, end, shell, isLive }: ArraySlice): Vector {
  if (fields.length === 0) checkClaim(end - start);
  const children = fields.map(({ name, type }, i) => {
    try {
      return vectorIn(arrow.children![i].type, type, array.children[i], start, end, isLive);
    } catch (error) {
      throw error instanceof VectorOverflow ? error : underField(error, name);
    }
  });
  return { ...shell, children };
}

function contentsIn(type: Type, slice: ArraySlice): Vector {
  const { arrow, array, start, end, shell, isLive } = slice;
  if (arrow.typeId === Id.dictionary) return dictionaryIn(type, slice);
  if (arrow.typeId === Id.runEnds) return runsIn(type, slice);
  switch (layoutOf(type)) {
    case 'null':
      checkClaim(shell.length);
      return nullVector(type, shell.length);
    case 'bits':
      return { ...shell, values: bitsIn(array.values, (array.firstBit ?? 0) + start, shell.length).bits };
    case 'fixed': {
      const bytes = part(array.values, arrowWidth(arrow, type), start, end);
      return { ...shell, values: valuesOf(type, bytesOf(fixedIn(arrow, type, bytes, shell.length, isLive))) };
    }
    case 'binary': {
      if (isView(arrow)) return { ...shell, ...viewsIn(array, shell, start) };
      const { offsets, first, last } = offsetsIn(array, offsetWidth(arrow), array.values?.length ?? 0, start, end);
      return { ...shell, offsets, values: part(array.values, 1, first, last) };
    }
    case 'list':
      return (isListView(arrow) ? listViewIn : listIn)(type as ListType, slice);
    case 'struct':
      return structIn(type as StructType, slice);
  }
}

function vectorIn(arrow: ArrowType, type: Type, array: ArrowArray, start: number, end: number, above: IsLive): Vector {
  const length = end - start;
  if (!(length >= 0 && length <= MAX_OFFSET && end <= array.length))
    throw corrupt('an Arrow array has the wrong length');
  const hasBitmap = array.nullCount !== 0 && arrow.typeId !== Id.null && arrow.typeId !== Id.runEnds;
  const valid = hasBitmap ? bitsIn(array.validity, (array.firstBit ?? 0) + start, length) : undefined;
  const shell = makeVector(length, valid && { validity: valid.bits, nullCount: length - valid.ones });
  const vector = contentsIn(type, { arrow, array, start, end, shell, isLive: liveIn(shell, above) });
  if (type.nullable || vector.nullCount === 0) return vector;
  eachSlot(length, above, 'the value is null, but its Arrow field is not nullable', (slot) => isValid(vector, slot));
  return { ...vector, nullCount: 0, validity: null };
}

export function wholeVector(arrow: ArrowType, type: Type, array: ArrowArray): Vector {
  return vectorIn(arrow, type, array, 0, array.length, ALWAYS);
}

/** The rows of a batch: one vector, or several where a column holds more than 2 GiB. Errors count `before` rows. */
export function rowsIn(fields: ArrowField[], type: StructType, batch: ArrowArray, before: number): Vector[] {
  const arrow = { typeId: Id.struct, children: fields };
  const piece = (start: number, end: number): Vector[] => {
    try {
      return [vectorIn(arrow, type, batch, start, end, ALWAYS)];
    } catch (error) {
      if (!(error instanceof VectorOverflow) || end - start < 2) {
        throw atOuterSlot(error, (slot) => before + start + slot);
      }
    }
    const middle = (start + end) >>> 1;
    return [...piece(start, middle), ...piece(middle, end)];
  };
  return piece(0, batch.length);
}

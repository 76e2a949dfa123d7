// Refuses a read that cannot fit in memory, before the runtime ends the process for it. Every size here is a lower
// bound, or is measured, so that a read that fits is not refused.
import { heapLimit, heapUsed, LONGEST_HEAP_TEXT, machineMemory, newCollections, tellsMemory } from '#host/memory';
import { InlayError } from '../base/errors.js';
import type { Limits } from '../base/limits.js';
import { childTypes, containsType, isList, isStruct, type Type } from '../schema/types.js';
import { buffersOf, isValid, layoutOf, type Vector, widthOf } from '../vector/vector.js';
import { isTypedList, type ValueOptions } from './reader.js';

const MIB = 2 ** 20;
const SLOT_BYTES = 8;
const OBJECT_BYTES = 24;
const STRING_BYTES = 16;
/** What objects can use of a page of V8's heap. */
const PAGE_BYTES = 252 * 1024;
/** V8 ends the process on a longer array. */
export const LONGEST_ARRAY = 2 ** 27 - 3;
/** The heap is looked at after this many bytes of rows, so a small read never asks. */
const FIRST_LOOK_BYTES = 2 * MIB;
const LOOK_BYTES = MIB / 2;
/** Streamed rows die young, so only a very large step of them matters. */
const STREAMED_LOOK_BYTES = 16 * MIB;
/** For the work between two looks, and for reporting a refusal. */
const SPARE_BYTES = 4 * MIB;
/** This much fits in any heap, so the limit is not asked for. A browser takes milliseconds to tell it. */
const CERTAIN_BYTES = (tellsMemory ? 8 : 128) * MIB;
/**
 * A read is refused when the heap is past the first share of its limit, and what is live is past the second. V8 ends the
 * process after four collections in a row that leave the heap 80% full, and a small read is over before it could cause them.
 */
const LARGE_READ = { looksFull: 0.88, isFull: 0.8 };
const SMALL_READ = { looksFull: 0.94, isFull: 0.9 };
/** The first collection of a read may have begun before it, and so counts objects that have died since. */
const UNCONFIRMED_SHARE = 0.97;
/** Collections are watched from this share of the heap on. */
const WATCHED_SHARE = 0.4;
/** A read that holds less than this share of the heap counts as small. */
const SMALL_READ_SHARE = 0.02;
/** The windows that are being decoded, and the system, need the rest. */
const MACHINE_SHARE = 0.9;

const ADVICE = 'stream them with open(source) and its rows() or batches(), or read fewer rows or columns';
const sizeText = (bytes: number): string => `${Math.round(bytes / MIB)} MiB`;

/** The heap bytes of a value that is not null, without its slot and its children. */
function ownBytes(type: Type, options: ValueOptions): number {
  if (isStruct(type) || isList(type)) return OBJECT_BYTES;
  if (type.kind === 'int') return type.bits === 64 && options.int64 !== 'number' ? 16 : 0;
  if (type.kind === 'timestamp' || type.kind === 'int96') return options.timestamps === 'bigint' ? 16 : 80;
  return type.kind === 'bytes' && options.binary !== 'string' ? 80 : 0;
}

/** What the values from `start` to `end` take on the heap, apart from text, which is counted as it is decoded. */
function heapBytes(type: Type, vector: Vector, start: number, end: number, options: ValueOptions): number {
  const count = end - start;
  if (count > LONGEST_ARRAY) return Infinity;
  // What lies below a null is never made, and counting the nulls of a part would cost more than it tells.
  const share = vector.length === 0 ? 0 : 1 - vector.nullCount / vector.length;
  let bytes = count * ownBytes(type, options);
  const { offsets, children } = vector;
  const [from, to] = offsets ? [offsets[start], offsets[end]] : [start, end];
  if (children.length > 0 && !isTypedList(type, options)) {
    const types = childTypes(type);
    for (let i = 0; i < children.length; i++) bytes += heapBytes(types[i], children[i], from, to, options);
  }
  return count * SLOT_BYTES + bytes * share;
}

/** What the same values take outside the heap: each row gets its own copy of bytes, even from a dictionary. */
function copiedBytes(type: Type, vector: Vector, start: number, end: number, options: ValueOptions): number {
  const { offsets, dictionary, values, children } = vector;
  const [from, to] = offsets ? [offsets[start], offsets[end]] : [start, end];
  if (isTypedList(type, options)) return (to - from) * widthOf(childTypes(type)[0]);
  if (children.length > 0) {
    return childTypes(type).reduce((total, child, i) => total + copiedBytes(child, children[i], from, to, options), 0);
  }
  if (!isCopied(type, options)) return 0;
  if (!dictionary) return (to - from) * (widthOf(type) || 1);
  const ends = dictionary.offsets!;
  let bytes = 0;
  for (let i = start; i < end; i++)
    if (isValid(vector, i)) bytes += ends[Number(values[i]) + 1] - ends[Number(values[i])];
  return bytes;
}

const isCopied = (type: Type, options: ValueOptions): boolean =>
  (type.kind === 'bytes' && options.binary !== 'string') || isTypedList(type, options);

/** What every row of a type takes, whatever its values. */
function leastRowBytes(type: Type, options: ValueOptions): number {
  if (type.nullable) return SLOT_BYTES;
  const fields = isStruct(type) ? type.fields : [];
  return fields.reduce(
    (total, field) => total + leastRowBytes(field.type, options),
    SLOT_BYTES + ownBytes(type, options),
  );
}

function tooLargeForHeap(what: string): InlayError {
  const heap = Number.isFinite(heapLimit()) ? `JavaScript heap of ${sizeText(heapLimit())}` : 'JavaScript heap';
  return new InlayError('limit', `${what} cannot fit in the ${heap}; ${ADVICE}`);
}

/** Refuses a read whose rows cannot fit, before any is made. */
export function checkRoomForRows(type: Type, rows: number, options: ValueOptions): void {
  if (rows > LONGEST_ARRAY) throw new InlayError('limit', `${rows} rows are more than an array holds; ${ADVICE}`);
  const bytes = rows * leastRowBytes(type, options);
  if (bytes > CERTAIN_BYTES && bytes > heapLimit()) throw tooLargeForHeap(`${rows} rows`);
}

/** The watch of the read that is making rows at this moment. */
let current: HeapWatch | undefined;

/** What the read that is making rows holds so far. */
export const reservedBytes = (): number => current?.reserved ?? 0;

/**
 * Call it before making `count` strings from `units` characters. Only their decoder knows their size, since a character
 * takes one byte or two.
 */
export function reserveText(units: number, width: number, count: number): void {
  if (units > LONGEST_HEAP_TEXT) return;
  const bytes = units * width;
  // A string does not span pages, so one that takes a large part of a page wastes the rest.
  const taken = bytes > PAGE_BYTES / 16 && bytes < PAGE_BYTES / 2 ? PAGE_BYTES / Math.floor(PAGE_BYTES / bytes) : bytes;
  current?.reserve(taken + count * STRING_BYTES);
}

/**
 * Watches the heap while rows are made. The size of the heap includes garbage, so what is live is taken to be what the
 * runtime's last full collection left, plus the rows made since.
 */
export class HeapWatch {
  private untilLook = FIRST_LOOK_BYTES;
  /** Bytes of rows that are still held. */
  reserved = 0;
  /** Bytes that the last collection left, apart from `reserved`. */
  private others = 0;
  /** Full collections during this read, or -1 before they are watched. */
  private collections = -1;
  private limit: number | undefined;
  private readonly copiesBytes: boolean;
  private copied = 0;
  /** The batch that is being streamed, and whether even all its rows at once would not matter. */
  private seen: Vector | undefined;
  private isSmall = false;

  constructor(
    private readonly type: Type,
    private readonly options: ValueOptions,
    private readonly kept: boolean,
  ) {
    this.copiesBytes = tellsMemory && containsType(type, (inner) => isCopied(inner, options));
  }

  /** Runs `make`, which makes the rows from `start` to `end`. */
  around<Made>(vector: Vector, start: number, end: number, make: () => Made): Made {
    this.beforeRows(vector, start, end);
    current = this;
    try {
      return make();
    } finally {
      current = undefined;
    }
  }

  private beforeRows(vector: Vector, start: number, end: number): void {
    if (!this.kept) this.reserved = this.others = 0;
    if (!this.kept && vector !== this.seen) {
      this.seen = vector;
      this.isSmall = heapBytes(this.type, vector, 0, vector.length, this.options) < STREAMED_LOOK_BYTES;
    }
    const bytes = this.isSmall ? 0 : heapBytes(this.type, vector, start, end, this.options);
    if (this.kept || bytes >= STREAMED_LOOK_BYTES) this.reserve(bytes);
    if (!tellsMemory || !this.copiesBytes) return;
    this.copied = (this.kept ? this.copied : 0) + copiedBytes(this.type, vector, start, end, this.options);
    checkMemory(this.copied, Infinity);
  }

  reserve(bytes: number): void {
    this.reserved += bytes;
    if (!this.kept && this.reserved < STREAMED_LOOK_BYTES) return;
    if ((this.untilLook -= bytes) > 0) return;
    this.untilLook = LOOK_BYTES;
    if (this.hasRoomFor(bytes)) return;
    if (this.kept) throw tooLargeForHeap('the rows');
    throw new InlayError(
      'limit',
      'some rows are too large for the JavaScript heap; read them as Tables, with batches()',
    );
  }

  /** `bytes` are already part of `reserved`, but not yet on the heap. */
  private hasRoomFor(bytes: number): boolean {
    if (!tellsMemory) return bytes < CERTAIN_BYTES || bytes < heapLimit();
    const limit = (this.limit ??= heapLimit() - SPARE_BYTES);
    const used = heapUsed() + bytes;
    if (used < limit * WATCHED_SHARE) return bytes < limit;
    const left = newCollections();
    // Those that were recorded before the first look belong to another read.
    this.collections += this.collections < 0 ? 1 : left.length;
    if (this.collections > 0 && left.length > 0) this.others = Math.max(0, left.at(-1)! + bytes - this.reserved);
    const { looksFull, isFull } = this.reserved < limit * SMALL_READ_SHARE ? SMALL_READ : LARGE_READ;
    const live = this.reserved + this.others;
    if (used < limit * looksFull || live < limit * isFull) return true;
    return this.collections === 1 && this.reserved < limit * isFull && Math.min(used, live) < limit * UNCONFIRMED_SHARE;
  }
}

/** A smaller Table is not checked against the machine's memory. */
const SMALL_TABLE_BYTES = 64 * MIB;

/** Bits in a row of columns, whatever its values. */
function leastColumnBits(type: Type): number {
  const layout = layoutOf(type);
  if (layout === 'struct') return childTypes(type).reduce((total, child) => total + leastColumnBits(child), 0);
  return layout === 'fixed' ? 8 * widthOf(type) : layout === 'bits' ? 1 : layout === 'null' ? 0 : 32;
}

/** Counts the memory of a Table while it is read. */
export class TableWatch {
  private readonly buffers = new Set<ArrayBufferLike>();
  private held = 0;

  constructor(private readonly limits: Limits) {}

  expect(type: Type, rows: number): void {
    checkMemory((rows * leastColumnBits(type)) / 8, this.limits.memory);
  }

  add(vector: Vector): void {
    for (const buffer of buffersOf(vector)) {
      if (!this.buffers.has(buffer)) this.held += buffer.byteLength;
      this.buffers.add(buffer);
    }
    checkMemory(this.held, this.limits.memory);
  }
}

/** `memory` is Infinity for that of the machine. */
function checkMemory(bytes: number, memory: number): void {
  const isGiven = Number.isFinite(memory);
  const most = isGiven || bytes < SMALL_TABLE_BYTES ? memory : machineMemory() * MACHINE_SHARE;
  if (bytes <= most) return;
  const what = `${sizeText(most)} of memory${isGiven ? ' (limits.memory)' : ''}`;
  throw new InlayError('limit', `the rows cannot fit in ${what}; ${ADVICE}`);
}

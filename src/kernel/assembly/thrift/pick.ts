// Walks a list of Thrift structures in the compact protocol, and picks some of their fields into a flat array.
import { afterVarint, readVarint } from '../shared/varint';

const MAX_DEPTH = 64;
/** Each row of the routes has a byte for each of this many field ids. */
const IDS: u32 = 32;

let end: usize = 0;
let routes: usize = 0;
let picked: usize = 0;
let others: usize = 0;

const STATIC_ROOM = memory.data(4096, 8);

/** Returns where the value ends, which is past `end` if it is cut short or malformed. */
function skip(at: usize, wire: u32, depth: i32): usize {
  if (wire === 1 || wire === 2) return at;
  if (wire === 3) return at + 1;
  if (wire === 7) return at + 8;
  if (wire === 12) return walk(at, -1, depth + 1);
  if (wire >= 4 && wire <= 8) {
    const size = readVarint(at, end);
    if (wire !== 8 || afterVarint > end) return afterVarint;
    return size > <u64>(end - afterVarint) ? end + 1 : afterVarint + <usize>size;
  }
  if (wire !== 9 || at >= end || depth > MAX_DEPTH) return end + 1;
  const header = <u32>load<u8>(at++);
  let left = <u64>(header >> 4);
  if (left === 15) {
    left = readVarint(at, end);
    at = afterVarint;
  }
  // A boolean takes a byte in a list, and none as a field.
  const element = (header & 15) === 1 || (header & 15) === 2 ? 3 : header & 15;
  for (; left > 0 && at <= end; left--) at = skip(at, element, depth + 1);
  return at;
}

/** A route is 0 to skip a field, its place from 1 to pick it, or the negated row of routes for the structure in it. */
function walk(at: usize, row: i32, depth: i32): usize {
  if (depth > MAX_DEPTH) return end + 1;
  for (let id: u32 = 0; at < end; ) {
    const header = <u32>load<u8>(at++);
    const wire = header & 15;
    if (wire === 0) return at;
    if (header < 16) return end + 1;
    id += header >> 4;
    const route = row >= 0 && id < IDS ? <i32>load<i8>(routes + <u32>row * IDS + id) : 0;
    if (route > 0 && wire >= 4 && wire <= 6) {
      const zigzag = readVarint(at, end);
      store<f64>(picked + (route - 1) * 8, <f64>(<i64>(zigzag >> 1) ^ -(<i64>(zigzag & 1))));
      at = afterVarint;
    } else if (route < 0 && wire === 12) at = walk(at, -route, depth + 1);
    else {
      if (route > 0) store<f64>(picked + (route - 1) * 8, Infinity);
      if (route > 0 && others !== 0) store<u64>(others + (route - 1) * 8, ((<u64>at) << 32) | wire);
      at = skip(at, wire, depth);
    }
  }
  return end + 1;
}

/** 4 KiB in which a caller can keep its routes and their results. */
export function staticRoom(): f64 {
  return <f64>STATIC_ROOM;
}

/**
 * Gives `width` numbers for the structure at `start`: NaN for a field that is absent, and Infinity for one that is no
 * integer. For the latter, `otherValues` gets the wire type and the address in 32 bits each, unless it is 0. Returns where the
 * structure ends, which is past `limit` if it is cut short or holds something unusual, such as a map.
 */
export function pickStruct(
  start: usize,
  limit: usize,
  table: usize,
  width: u32,
  numbers: usize,
  otherValues: usize,
): f64 {
  end = limit;
  routes = table;
  picked = numbers;
  others = otherValues;
  for (let place: u32 = 0; place < width; place++) store<f64>(picked + place * 8, NaN);
  return <f64>walk(start, 0, 0);
}

/** As `pickStruct` for a list, with each structure's offset. Returns the size of the list, or -1. */
export function pickFields(
  start: usize,
  size: u32,
  count: u32,
  table: usize,
  width: u32,
  offsets: usize,
  numbers: usize,
): i32 {
  let at = start;
  for (let i: u32 = 0; i < count; i++) {
    store<u32>(offsets + i * 4, at - start);
    at = <usize>pickStruct(at, start + size, table, width, numbers + i * width * 8, 0);
    if (at > end) return -1;
  }
  return <i32>(at - start);
}

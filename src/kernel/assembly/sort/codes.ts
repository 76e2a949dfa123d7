// Keys of a small range become the digits of one code for each row. Rows with few codes are then sorted by counting.
import { BLOCK_ROWS, hasGreater } from '../shared/blocks';
import { FLOAT, SIGNED } from '../shared/order';
import { directionOf, numberWord, orderOf, validOf, valuesOf, widthOf } from './keys';

/** Whether the words of a block of integers all lie within the bounds. @inline */
function isWithin<T>(key: usize, row: u32, bounds: usize): bool {
  const values = valuesOf(key) + row * sizeof<T>();
  const sign = (<T>1) << (<T>(8 * sizeof<T>() - 1));
  const flip = <T>(directionOf(key) >> 1) ^ (orderOf(key) === SIGNED ? 0 : sign);
  return (
    !hasGreater<T>(values, flip, load<T>(bounds, 8) ^ sign) && !hasGreater<T>(values, ~flip, ~load<T>(bounds) ^ sign)
  );
}

/** Widens the least and the greatest word at `bounds` to hold those of a key. Returns how many words they then span. */
export function widenBounds(key: usize, count: u32, bounds: usize): f64 {
  const order = orderOf(key);
  const width = widthOf(key);
  const valid = validOf(key);
  const flip = <u64>(<i64>(directionOf(key) >> 1));
  for (let first: u32 = 0; first < count; first += BLOCK_ROWS) {
    if (order !== FLOAT && width === 8 && isWithin<i64>(key, first, bounds)) continue;
    if (order !== FLOAT && width === 4 && isWithin<i32>(key, first, bounds)) continue;
    let least = load<u64>(bounds);
    let most = load<u64>(bounds, 8);
    for (let row = first; row < min(first + BLOCK_ROWS, count); row++) {
      if (valid !== 0 && load<u8>(valid + row) === 0) continue;
      const word = numberWord(order, width, valuesOf(key) + row * width) ^ flip;
      least = min(least, word);
      most = max(most, word);
    }
    store<u64>(bounds, least);
    store<u64>(bounds, most, 8);
  }
  return load<u64>(bounds) > load<u64>(bounds, 8) ? 1 : <f64>(load<u64>(bounds, 8) - load<u64>(bounds)) + 1;
}

function appendFrom<T>(row: u32, key: usize, count: u32, bounds: usize, codes: usize): void {
  const flip = <u64>(<i64>(directionOf(key) >> 1));
  const least = load<u64>(bounds);
  const radix = <T>(load<u64>(bounds, 8) - least + 1);
  const order = orderOf(key);
  const width = widthOf(key);
  const values = valuesOf(key);
  for (const valid = validOf(key); row < count; row++) {
    const isNull = valid !== 0 && load<u8>(valid + row) === 0;
    const digit = select<T>(0, <T>((numberWord(order, width, values + row * width) ^ flip) - least), isNull);
    store<T>(codes + row * sizeof<T>(), load<T>(codes + row * sizeof<T>()) * radix + digit);
  }
}

/** Takes four integers at a time, whose low 32 bits decide their digits. Returns how many rows it has done. */
function appendByFours(key: usize, count: u32, bounds: usize, codes: usize): u32 {
  const values = valuesOf(key);
  const isWide = widthOf(key) === 8;
  const flips = i32x4.splat((directionOf(key) >> 1) ^ (i32(orderOf(key) === SIGNED && !isWide) << 31));
  const leasts = v128.load32_splat(bounds);
  const radixes = i32x4.splat(load<u32>(bounds, 8) - load<u32>(bounds) + 1);
  for (let at: usize = 0; at < (count & ~3) << 2; at += 16) {
    const lows = isWide
      ? v128.shuffle<i32>(v128.load(values + 2 * at), v128.load(values + 2 * at, 16), 0, 2, 4, 6)
      : v128.load(values + at);
    const digits = i32x4.sub(v128.xor(lows, flips), leasts);
    v128.store(codes + at, i32x4.add(i32x4.mul(v128.load(codes + at), radixes), digits));
  }
  return count & ~3;
}

/** Gives each code, of 4 or 8 bytes, a further digit: the place of the row's word within the key's `bounds`. */
export function appendDigits(key: usize, count: u32, bounds: usize, codes: usize, codeWidth: u32): void {
  const isUsual = validOf(key) === 0 && orderOf(key) !== FLOAT && widthOf(key) >= 4;
  if (codeWidth === 8) appendFrom<u64>(0, key, count, bounds, codes);
  else appendFrom<u32>(isUsual ? appendByFours(key, count, bounds, codes) : 0, key, count, bounds, codes);
}

/** Adds 1 to the 32-bit count of each row's code. */
export function countCodes(codes: usize, count: u32, counts: usize): void {
  for (const end = codes + (count << 2); codes < end; codes += 4) {
    const total = counts + (load<u32>(codes) << 2);
    store<u32>(total, load<u32>(total) + 1);
  }
}

/** Replaces each count by the sum of those before it. */
export function startsOfCounts(counts: usize, size: u32): void {
  for (let total: u32 = 0, end = counts + (size << 2); counts < end; counts += 4) {
    const count = load<u32>(counts);
    store<u32>(counts, total);
    total += count;
  }
}

/** Replaces each row's code by the code's cursor, which it moves on. */
export function placeRows(codes: usize, count: u32, cursors: usize): void {
  for (const end = codes + (count << 2); codes < end; codes += 4) {
    const cursor = cursors + (load<u32>(codes) << 2);
    const place = load<u32>(cursor);
    store<u32>(codes, place);
    store<u32>(cursor, place + 1);
  }
}

/** Lists each row from `row` to `end` in `order`, at the cursor of its code, which it moves on. */
export function listRowsByCode(codes: usize, row: u32, end: u32, cursors: usize, order: usize): void {
  for (; row < end; row++) {
    const cursor = cursors + (load<u32>(codes + (row << 2)) << 2);
    const place = load<u32>(cursor);
    store<u32>(order + (place << 2), row);
    store<u32>(cursor, place + 1);
  }
}

import {
  writeByte,
  writeDate,
  writeDecimal,
  writeInt96,
  writeSigned,
  writeTime,
  writeTimestamp,
  writeUnsigned,
  writeUuid,
} from '../shared/format';
import { DATE, DECIMAL, INT96, LOCAL_TIMESTAMP, SIGNED, TIME, TIMESTAMP, UNSIGNED } from '../shared/text-form';
import { loadSigned } from '../shared/wide';

/** Writes each value's text, and `count + 1` offsets. `places` is a decimal's scale, or a unit's places. */
export function formatValues(
  form: u32,
  width: u32,
  places: u32,
  values: usize,
  count: u32,
  text: usize,
  offsets: usize,
): void {
  const unused = <u64>(64 - min<u32>(width, 8) * 8);
  let at = text;
  store<u32>(offsets, 0);
  for (let i: u32 = 0; i < count; i++) {
    const value = values + i * width;
    if (form === DECIMAL) at = writeDecimal(at, value, width, places);
    else if (form === SIGNED) at = writeSigned(at, (load<i64>(value) << unused) >> unused);
    else if (form === UNSIGNED) at = writeUnsigned(at, (load<u64>(value) << unused) >> unused);
    else if (form === DATE) at = writeDate(at, load<i32>(value));
    else if (form === TIME) at = writeTime(at, loadSigned(value, width), places);
    else if (form === TIMESTAMP) at = writeByte(writeTimestamp(at, load<i64>(value), places), 0x5a);
    else if (form === LOCAL_TIMESTAMP) at = writeTimestamp(at, load<i64>(value), places);
    else if (form === INT96) at = writeByte(writeInt96(at, value), 0x5a);
    else at = writeUuid(at, value);
    store<u32>(offsets + (i << 2), at - text, 4);
  }
}

import { PARSED, parseDate, parseDecimal, parseInteger, parseTime, parseTimestamp, parseUuid } from '../shared/parse';
import { DATE, DECIMAL, SIGNED, TIME, UNSIGNED, UUID } from '../shared/text-form';

/**
 * Parses `count` views into values, where the flag is set. `places` is a decimal's scale, or a unit's places.
 * Returns 0, or the first failure as its index times 4 plus its outcome.
 */
export function parseValues(
  form: u32,
  width: u32,
  places: u32,
  precision: u32,
  views: usize,
  flags: usize,
  count: u32,
  values: usize,
): f64 {
  for (let i: u32 = 0; i < count; i++) {
    if (load<u8>(flags + i) === 0) continue;
    const at = load<u32>(views + (i << 3));
    const end = at + load<u32>(views + (i << 3), 4);
    const target = values + i * width;
    let outcome: u32;
    if (form === DECIMAL) outcome = parseDecimal(at, end, precision, places, width, target);
    else if (form === SIGNED || form === UNSIGNED) outcome = parseInteger(at, end, form === SIGNED, width, target);
    else if (form === DATE) outcome = parseDate(at, end, target);
    else if (form === TIME) outcome = parseTime(at, end, places, width, target);
    else if (form === UUID) outcome = parseUuid(at, end, target);
    else outcome = parseTimestamp(at, end, places, width, target);
    if (outcome !== PARSED) return <f64>i * 4 + <f64>outcome;
  }
  return 0;
}

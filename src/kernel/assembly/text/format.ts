import { writeForm } from '../shared/format';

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
  let at = text;
  store<u32>(offsets, 0);
  for (let i: u32 = 0; i < count; i++) {
    at = writeForm(at, form, width, places, values + i * width);
    store<u32>(offsets + (i << 2), at - text, 4);
  }
}

// Moves values to their places in an order. Storing each where it belongs is quicker than loading each from where it
// was, since neighbours in the order are then mostly stored soon after one another.

/** @inline */
function scatterAs<T>(values: usize, places: usize, count: u32, target: usize): void {
  for (const end = places + (count << 2); places < end; places += 4) {
    store<T>(target + load<u32>(places) * sizeof<T>(), load<T>(values));
    values += sizeof<T>();
  }
}

export function scatter(values: usize, width: u32, places: usize, count: u32, target: usize): void {
  if (width === 8) scatterAs<u64>(values, places, count, target);
  else if (width === 4) scatterAs<u32>(values, places, count, target);
  else if (width === 16) scatterAs<v128>(values, places, count, target);
  else if (width === 2) scatterAs<u16>(values, places, count, target);
  else if (width === 1) scatterAs<u8>(values, places, count, target);
  else
    for (let i: u32 = 0; i < count; i++)
      memory.copy(target + load<u32>(places + (i << 2)) * width, values + i * width, width);
}

/** Turns the row at each place into the place of each row, or the other way round. */
export function invert(order: usize, count: u32, target: usize): void {
  for (let i: u32 = 0; i < count; i++) store<u32>(target + (load<u32>(order + (i << 2)) << 2), i);
}

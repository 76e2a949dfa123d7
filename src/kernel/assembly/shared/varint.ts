/** Where `readVarint` stopped. It lies past the end if the number did. */
export let afterVarint: usize = 0;

/** @inline */
export function readVarint(at: usize, end: usize): u64 {
  let value: u64 = 0;
  afterVarint = end + 1;
  for (let shift: u64 = 0; at < end && shift < 70; shift += 7) {
    const byte = <u64>load<u8>(at++);
    value |= (byte & 127) << shift;
    if (byte < 128) {
      afterVarint = at;
      break;
    }
  }
  return value;
}

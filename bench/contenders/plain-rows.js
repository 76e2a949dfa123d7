/** The input of every row writer: the same objects, with Dates, bigints, and numbers for decimals. */
export async function plainRows(file) {
  const { readRows } = await import('./hyparquet.js');
  return readRows({ file }).run();
}

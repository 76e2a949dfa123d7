// Cuts a fixture into many small files, with pyarrow.
import { mkdirSync } from 'node:fs';

const CUT = `
import sys, pyarrow.parquet as pq
table, folder, count = pq.read_table(sys.argv[1]), sys.argv[2], int(sys.argv[3])
size = -(-table.num_rows // count)
for i in range(count):
    pq.write_table(table.slice(i * size, size), f'{folder}/part-{i:05}.parquet')`;

/** The input of a job that reads `share` of a shape's rows from `count` files in a folder called `name`. */
export async function manyFilesInput(shape, context, { name, count, share }) {
  const [{ fileInput }, { python }] = await Promise.all([import('../jobs.js'), import('../../test/support/python.js')]);
  const input = await fileInput(shape, context, { share });
  const folder = `${context.folder}/${name}`;
  mkdirSync(folder, { recursive: true });
  python(CUT, input.file, folder, String(count));
  const names = Array.from({ length: count }, (_, i) => `part-${String(i).padStart(5, '0')}.parquet`);
  return { ...input, folder, names };
}

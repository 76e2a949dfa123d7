// The Apache test corpus (apache/parquet-testing): in the folder named by PARQUET_TESTING, or else in ../shared.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const beside = fileURLToPath(new URL('../../../shared/parquet-testing', import.meta.url));
const root = resolve(process.env.PARQUET_TESTING || beside);
const isPresent = existsSync(join(root, 'data'));
const absence = `the Apache corpus is not in ${root}; name its folder in PARQUET_TESTING`;
if (!isPresent && process.env.CI) throw new Error(absence);

/** Options for a test that needs the corpus. */
export const needsCorpus = { skip: !isPresent && absence };

/** A path inside the corpus, such as `corpusPath('data', 'binary.parquet')`. */
export const corpusPath = (...parts) => join(root, ...parts);

/** The names of the files below a folder of the corpus; none where it is absent. */
export function corpusFiles(folder = 'data', ending = '.parquet') {
  if (!existsSync(corpusPath(folder))) return [];
  return readdirSync(corpusPath(folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .sort();
}

import { deltalake } from '../../test/support/python.js';
import { ROWS_IN_FILE } from '../data/tables.js';

const PLAN = `
import json, sys, time
from deltalake import DeltaTable
for _ in range(2):
    start = time.perf_counter()
    files = DeltaTable(sys.argv[1]).file_uris([('day', '=', sys.argv[2])])
print(json.dumps({'time': (time.perf_counter() - start) * 1000, 'files': len(files)}))`;

/** Python times its own second call. */
export const planTable = ({ file, day }) => ({
  run: () => JSON.parse(deltalake(PLAN, file, day)),
  time: ({ time }) => time,
  digest: ({ files }) => files * ROWS_IN_FILE,
});

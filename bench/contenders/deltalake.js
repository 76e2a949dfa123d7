import { deltalake } from '../../test/support/python.js';
import { ROWS_IN_FILE } from '../data/tables.js';

const PLAN = `
import json, sys, time
from deltalake import DeltaTable
start = time.perf_counter()
files = DeltaTable(sys.argv[1]).file_uris([('day', '=', sys.argv[2])])
print(json.dumps({'time': (time.perf_counter() - start) * 1000, 'files': len(files)}))`;

/** Python times the call itself, so that its start and its imports are left out. */
export const planTable = ({ file, day }) => ({
  run: () => JSON.parse(deltalake(PLAN, file, day)),
  time: ({ time }) => time,
  digest: ({ files }) => files * ROWS_IN_FILE,
});

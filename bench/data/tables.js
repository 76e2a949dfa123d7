// Fixtures that are Delta Lake and Iceberg tables. Each holds all its files, so that it can be moved.
import { basename } from 'node:path';
import { deltalake, pyiceberg, python } from '../../test/support/python.js';
import { cached } from './fixtures.js';

const TO_MICROSECONDS = `
import os, sys, pyarrow.parquet as pq
os.mkdir(sys.argv[2])
for name in os.listdir(sys.argv[1]):
    table = pq.read_table(f'{sys.argv[1]}/{name}')
    pq.write_table(table, f'{sys.argv[2]}/{name}', coerce_timestamps='us', store_schema=False)`;

const TO_ICEBERG = `
import glob, shutil, sys, pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog
folder = sys.argv[2]
files = sorted(glob.glob(shutil.copytree(sys.argv[1], f'{folder}/data') + '/*'))
catalog = SqlCatalog('bench', uri='sqlite:///:memory:')
catalog.create_namespace('db')
table = catalog.create_table('db.t', pq.read_schema(files[0]), location=f'file://{folder}')
table.add_files([f'file://{file}' for file in files])
shutil.copy(table.metadata_location.removeprefix('file://'), f'{folder}/metadata/v1.metadata.json')`;

// A commit for each file keeps them in order.
const TO_DELTA = `
import glob, json, os, shutil, sys, pyarrow.parquet as pq
from deltalake import DeltaTable
from deltalake.transaction import AddAction
folder = shutil.copytree(sys.argv[1], sys.argv[2])
files = sorted(glob.glob(f'{folder}/*'))
table = DeltaTable.create(folder, pq.read_schema(files[0]))
for file in files:
    stats = json.dumps({'numRecords': pq.read_metadata(file).num_rows})
    added = AddAction(os.path.basename(file), os.path.getsize(file), {}, 0, True, stats)
    table.create_write_transaction([added], 'append', table.schema())
    table.update_incremental()`;

export const DAYS = 100;
export const ROWS_IN_FILE = 1000;

const LONG_LOG = `
import datetime, json, random, sys, uuid, pyarrow as pa
from deltalake import DeltaTable
folder, shape, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
rng = random.Random(1)
columns = {'id': pa.int64(), 'at': pa.timestamp('us', 'UTC'), 'city': pa.string(), 'total': pa.float64(), 'day': pa.date32()}
DeltaTable.create(folder, pa.schema(columns), partition_by=['day'])
for version in range(1, ${DAYS} + 1):
    day = str(datetime.date(2024, 1, 1) + datetime.timedelta(version - 1))
    with open(f'{folder}/_delta_log/{version:020}.json', 'w') as commit:
        for i in range((version - 1) * count // ${DAYS}, version * count // ${DAYS}):
            stats = {
                'numRecords': ${ROWS_IN_FILE},
                'minValues': {'id': i * ${ROWS_IN_FILE}, 'at': f'{day}T00:00:00.000Z', 'city': 'Austin', 'total': rng.randint(0, 99) / 4},
                'maxValues': {'id': (i + 1) * ${ROWS_IN_FILE} - 1, 'at': f'{day}T23:59:59.999Z', 'city': 'Zurich', 'total': rng.randint(99, 9999) / 4},
                'nullCount': {'id': 0, 'at': 0, 'city': rng.randint(0, 9), 'total': 0},
            }
            path = f'day={day}/part-00000-{uuid.UUID(int=rng.getrandbits(128))}-c000.snappy.parquet'
            add = {'path': path, 'partitionValues': {'day': day}, 'size': rng.randint(20000, 30000), 'modificationTime': 1704067200000 + i, 'dataChange': True}
            print(json.dumps({'add': {**add, 'stats': json.dumps(stats, separators=(',', ':'))}}, separators=(',', ':')), file=commit)
if shape == 'checkpoint':
    DeltaTable(folder).create_checkpoint()`;

/** A folder's files with their timestamps in microseconds, which both formats prescribe. */
export const inMicroseconds = (folder) =>
  cached(`${basename(folder)}-us`, (path) => python(TO_MICROSECONDS, folder, path));

/** The metadata file of a table that pyiceberg makes of a folder's files. */
export async function asIceberg(folder) {
  const table = await cached(`${basename(folder)}-as-iceberg`, (path) => pyiceberg(TO_ICEBERG, folder, path));
  return `${table}/metadata/v1.metadata.json`;
}

/** A table that deltalake makes of a folder's files. */
export const asDelta = (folder) => cached(`${basename(folder)}-as-delta`, (path) => deltalake(TO_DELTA, folder, path));

/** A Delta log of `count` files that are not there, with a partition for each day from 2024-01-01. */
export const longDeltaLog = (shape, count) =>
  cached(`delta-log-${shape}-${count}`, (path) => deltalake(LONG_LOG, path, shape, String(count)));

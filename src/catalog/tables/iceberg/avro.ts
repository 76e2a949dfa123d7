// Reads Avro's object container files, in which Iceberg keeps manifests and lists of them.
import { concatBytes } from '../../../base/bytes.js';
import { InlayError } from '../../../base/errors.js';
import { parseJson } from '../../../base/json.js';
import type { Limits } from '../../../base/limits.js';
import { loadBlockCodec } from './avro-codecs.js';
import { badAvro, Cursor, readerFor, type Wanted } from './avro-values.js';

const MAGIC = [0x4f, 0x62, 0x6a, 1];
const SYNC_BYTES = 16;

export interface AvroFile<Row> {
  metadata: ReadonlyMap<string, string>;
  records: Row[];
}

function readMetadata(cursor: Cursor): Map<string, string> {
  if (MAGIC.some((byte, i) => cursor.bytes[i] !== byte)) throw new InlayError('invalid-file', 'the file is not Avro');
  cursor.pass(MAGIC.length);
  const metadata = new Map<string, string>();
  for (let count = cursor.items(); count > 0; count = cursor.items())
    for (; count > 0; count--) metadata.set(cursor.text(), cursor.text());
  return metadata;
}

function parseSchema(text = ''): unknown {
  const schema = parseJson(text);
  if (schema === undefined) throw badAvro('its schema is not JSON');
  return schema;
}

/** `check` sees each record as it is read, so that a file of other records is refused before they fill memory. */
export async function readAvro<Row>(
  bytes: Uint8Array,
  wanted: Wanted,
  limits: Limits,
  check: (record: Row) => void,
): Promise<AvroFile<Row>> {
  const file = new Cursor(bytes);
  const metadata = readMetadata(file);
  const read = readerFor(parseSchema(metadata.get('avro.schema')), wanted, limits);
  const decompress = await loadBlockCodec(metadata.get('avro.codec') ?? 'null');
  const sync = file.take(SYNC_BYTES);
  const blocks: Uint8Array[] = [];
  let count = 0;
  for (let room = limits.footerSize; file.left > 0; ) {
    count += file.size();
    const block = decompress(file.take(file.size()), room);
    if (!block || block.length > room) {
      const reason = `the file is damaged, or unpacks past the limit of ${limits.footerSize} bytes (limits.footerSize)`;
      throw new InlayError('limit', reason);
    }
    if (file.take(SYNC_BYTES).some((byte, i) => byte !== sync[i]))
      throw badAvro('a block does not end with its marker');
    room -= block.length;
    blocks.push(block);
  }
  const cursor = new Cursor(concatBytes(blocks));
  if (count > cursor.left) throw badAvro('it claims more records than it has bytes');
  const records: Row[] = [];
  while (records.length < count) {
    const record = read(cursor) as Row;
    check(record);
    records.push(record);
  }
  if (cursor.left > 0) throw badAvro('its blocks hold more than their records');
  return { metadata, records };
}

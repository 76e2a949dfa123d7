// Writes a dataset's `_metadata`, which holds the row groups of all its files, and `_common_metadata`.

import { InlayError, throwIfAborted } from '../../base/errors.js';
import { isUrl } from '../../base/js-kinds.js';
import { optionsOf } from '../../base/options.js';
import { show } from '../../base/show.js';
import { CREATED_BY } from '../../base/version.js';
import { uniteTypes } from '../../compute/cast/common-type.js';
import { mapConcurrently } from '../../exec/concurrent.js';
import { FILES_ENTRY, type ParquetFile } from '../../file/read/file.js';
import { hasUnknownAnnotation } from '../../file/read/trust.js';
import { keyValuesFor } from '../../file/write/carried.js';
import { restatedChunk } from '../../file/write/restated.js';
import { COMMON_SUMMARY, SUMMARY } from '../../io/names.js';
import { restarting } from '../../io/restart.js';
import type { CreateOptions, ListedFile, Store } from '../../io/store.js';
import { schemeOf, storesFor } from '../../io/stores.js';
import { MAGIC } from '../../metadata/constants.js';
import { FileMetaData, RowGroup } from '../../metadata/footer.js';
import type { SchemaElement } from '../../metadata/schema-element.js';
import { decode } from '../../metadata/thrift.js';
import { encode } from '../../metadata/thrift-writer.js';
import { withFooterChecksum } from '../../metadata/write-checksums.js';
import { DECRYPTION_CHECKS, decryptionOptionsOf } from '../../parquet/crypto/options.js';
import { limitsOf, READ_CHECKS, type ReadOptions } from '../../scan/options.js';
import { FILES_AT_ONCE } from '../../scan/planner.js';
import { toElements } from '../../schema/to-elements.js';
import { DatasetContext, type DatasetFile } from '../dataset-file.js';
import { resolveDatasetSchema, typesOf } from '../dataset-schema.js';
import { FileFinder } from '../find.js';
import { keysEntry } from '../hive/keys.js';
import { listDataset } from '../listing.js';
import { schemaFingerprint } from '../shape.js';
import type { FileVersion } from '../summary.js';

export type SummarizeOptions = Pick<
  ReadOptions,
  'storage' | 'signal' | 'limits' | 'keys' | 'aadPrefix' | 'allowPlaintext'
>;

export interface SummarizeResult {
  files: number;
  rowGroups: number;
  rows: number;
  /** The names of the files written. `_metadata` has room for one schema, so is left out if the files differ. */
  written: string[];
}

interface Described {
  entry: ListedFile;
  dataFile: DatasetFile;
  fingerprint: string;
  rowGroups: RowGroup[];
}

const utf8 = new TextEncoder();

/** Encoded and decoded again, so that they stay small and let go of their file's footer. */
function rowGroupsOf(file: ParquetFile, filePath: string): RowGroup[] {
  if (file.decryptor)
    throw new InlayError('unsupported', 'an encrypted file cannot be summarized: its metadata would be in the clear', {
      file: file.name,
    });
  return file.meta.rowGroups.flatMap((group, index) => {
    const chunks = group.columns.length === 0 ? [] : file.schema.leaves.map((leaf) => file.chunkOf(index, leaf));
    if (chunks.some((chunk) => chunk.filePath || chunk.crypto)) {
      const reason = 'a file with columns that are encrypted, or lie in other files, cannot be summarized';
      throw new InlayError('unsupported', reason, { file: file.name });
    }
    const columns = chunks.map((chunk, i) => ({ ...restatedChunk(file, file.schema.leaves[i], chunk), filePath }));
    return decode(RowGroup, encode(RowGroup, { ...group, columns }));
  });
}

/** An annotation that is not known would be written as an empty union, which other readers refuse. */
const withoutUnknownAnnotation = (element: SchemaElement): SchemaElement =>
  hasUnknownAnnotation(element) ? { ...element, logical: undefined } : element;

async function writeFooter(
  store: Store,
  location: string,
  meta: FileMetaData,
  { replaces, signal }: CreateOptions,
): Promise<void> {
  const plain = encode(FileMetaData, meta);
  // Reads skip files by the statistics in it, so damage to it must show.
  const footer = meta.columnOrders ? withFooterChecksum(plain) : plain;
  if (footer.length >= 2 ** 31) throw new InlayError('limit', 'the summary is over 2 GiB', { file: location });
  const [start, end] = [[MAGIC], [footer.length, MAGIC]].map((words) => new Uint8Array(Uint32Array.from(words).buffer));
  const sink = await store.create!(location, { hidden: true, replaces, signal });
  try {
    await sink.write([start, footer, end]);
    throwIfAborted(signal);
    await sink.commit();
  } catch (error) {
    await sink.abort();
    throw error;
  }
}

export async function summarize(folder: string | URL, options: SummarizeOptions): Promise<SummarizeResult> {
  const { storage, limits } = READ_CHECKS;
  optionsOf({ ...DECRYPTION_CHECKS, storage, limits, signal: READ_CHECKS.signal })(options, 'options');
  if (!isUrl(folder) && (typeof folder !== 'string' || folder === '')) {
    throw new InlayError('invalid-option', `a dataset to summarize is a folder's path or URL, not ${show(folder)}`);
  }
  return restarting(() => summarizeFolder(String(folder), options));
}

async function summarizeFolder(location: string, options: SummarizeOptions): Promise<SummarizeResult> {
  const { signal } = options;
  const storeOf = storesFor(options.storage);
  const store = await storeOf(location);
  if (!store.create || !store.list)
    throw new InlayError('unsupported', `${schemeOf(location)}: URLs cannot be written`);
  const context = new DatasetContext(limitsOf(options), undefined, decryptionOptionsOf(options));
  const finder = new FileFinder({ context, storeOf, signal });
  const { entries } = await listDataset(store, location, signal);
  let model: ParquetFile | undefined;
  const found = await mapConcurrently(entries, FILES_AT_ONCE, async (entry): Promise<Described[]> => {
    const dataFile = finder.fileInFolder(store, location, entry.path, entry.size);
    if (!(await finder.readFooterIfParquet(dataFile, entry))) return [];
    const file = await dataFile.open(signal);
    dataFile.dropFooter();
    if (!model || file.name < model.name) model = file;
    return [{ entry, dataFile, fingerprint: schemaFingerprint(file.schema), rowGroups: rowGroupsOf(file, entry.path) }];
  });
  const files = found.flat();
  if (!model) throw new InlayError('io', 'there is no folder of Parquet files here', { file: location });
  const dataFiles = files.map(({ dataFile }) => dataFile);
  const { type, keys, keyValues } = resolveDatasetSchema(dataFiles, undefined);
  const isUniform = files.every(({ fingerprint }) => fingerprint === files[0].fingerprint);
  const stored = uniteTypes(typesOf(dataFiles));
  // Only its own footer tells whether a file stores a key that some do.
  const described = isUniform || !stored.fields.some(({ name }) => keys.includes(name)) ? files : [];
  const versions = described.map(({ entry }): FileVersion => [entry.path, entry.size, entry.version ?? '']);
  const allKeyValues = {
    ...(await keyValuesFor({ type: stored, keyValues })),
    ...keysEntry(type, keys),
    [FILES_ENTRY]: JSON.stringify(versions),
  };
  const common: FileMetaData = {
    version: model.meta.version,
    schema: isUniform ? model.meta.schema.map(withoutUnknownAnnotation) : toElements(stored),
    numRows: 0,
    rowGroups: [],
    keyValues: Object.entries(allKeyValues).map(([key, value]) => ({ key, value: utf8.encode(value) })),
    createdBy: CREATED_BY,
  };
  const rowGroups = files.flatMap((file) => file.rowGroups);
  const numRows = rowGroups.reduce((total, group) => total + group.numRows, 0);
  // Statistics show values, so a summary is open to nobody who cannot read the files.
  const creation = { replaces: files.map(({ entry }) => store.join(location, entry.path)), signal };
  await writeFooter(store, store.join(location, COMMON_SUMMARY), common, creation);
  if (isUniform) {
    const columnOrders = model.schema.leaves.map(() => ({ byType: {} }));
    const whole = { ...common, numRows, rowGroups, columnOrders };
    await writeFooter(store, store.join(location, SUMMARY), whole, creation);
  } else await store.remove!([store.join(location, SUMMARY)]);
  const written = isUniform ? [SUMMARY, COMMON_SUMMARY] : [COMMON_SUMMARY];
  return { files: files.length, rowGroups: rowGroups.length, rows: numRows, written };
}

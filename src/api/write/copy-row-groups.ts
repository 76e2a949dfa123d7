// Merges files, or chooses and renames their columns, by copying the column chunks as they are stored.

import { located, throwIfAborted } from '../../base/errors.js';
import { schemaFingerprint } from '../../catalog/shape.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import { ChunkReader } from '../../file/read/chunk-reader.js';
import type { ParquetFile } from '../../file/read/file.js';
import { accessTo } from '../../file/read/file-access.js';
import { hasUnknownAnnotation } from '../../file/read/trust.js';
import { keyValuesFor } from '../../file/write/carried.js';
import type { WriteOptions } from '../../file/write/options.js';
import type { Sink } from '../../io/store.js';
import type { SortingColumn } from '../../metadata/footer.js';
import type { SchemaElement } from '../../metadata/schema-element.js';
import { CODEC_NAMES } from '../../parquet/codec/codec.js';
import { columnsFor } from '../../parquet/decode/assemble.js';
import { FileAssembler, type FileDescription } from '../../parquet/encode/assembler.js';
import { keyValuesOf } from '../../parquet/encode/plan.js';
import type { Catalog } from '../../scan/catalog.js';
import { FileScanPlan } from '../../scan/file-plan.js';
import { limitsOf } from '../../scan/options.js';
import { type FileSchema, type Leaf, leavesOf } from '../../schema/columns.js';
import { restateDescriptions } from '../../schema/descriptions/index.js';
import { typeEquals } from '../../schema/equals.js';
import type { KeyValues } from '../../schema/key-values.js';
import { storedSchema } from '../../schema/to-elements.js';
import { containsType, isStruct, type StructType } from '../../schema/types.js';
import type { Dataset } from '../read/dataset.js';
import { copyChunk, hasDoubtfulPages } from './copied-chunk.js';

export type CopyOptions = Pick<WriteOptions, 'compression' | 'keyValues' | 'signal'>;

/** These left a dictionary's header out of its chunk's size. */
const MISCOUNTS = /^parquet-mr($| version 1\.[0-2]\.)/;

/** The columns of a file that are copied. */
type PartOf = (file: ParquetFile) => FileSchema;

function partFinder(selected: StructType, isWhole: boolean): PartOf {
  const known = new Map<FileSchema, FileSchema>();
  return ({ schema }) => {
    if (isWhole) return schema;
    if (!known.has(schema)) {
      const root = columnsFor(schema.root, selected);
      known.set(schema, { type: root.type as StructType, root, leaves: leavesOf(root) });
    }
    return known.get(schema)!;
  };
}

/** A file whose schema serves for all, if every row group can be copied under it. */
async function findModelFile(
  catalog: Catalog,
  partOf: PartOf,
  { compression, signal }: CopyOptions,
): Promise<ParquetFile | undefined> {
  let model: ParquetFile | undefined;
  for (const entry of catalog.files) {
    if (entry.deletedRows || entry.fieldMapping) return undefined;
    const file = await entry.open(signal);
    const part = partOf(file);
    model ??= file;
    if (schemaFingerprint(part) !== schemaFingerprint(partOf(model)) || MISCOUNTS.test(file.meta.createdBy ?? ''))
      return undefined;
    if (file.decryptor || part.leaves.some((leaf) => file.calendar?.covers(leaf))) return undefined;
    // An annotation that Inlay does not know cannot be written again.
    if (file.meta.schema.some(hasUnknownAnnotation)) return undefined;
    for (const group of new FileScanPlan(entry).groups) {
      for (const leaf of part.leaves) {
        const { meta, filePath, crypto } = file.chunkOf(group, leaf);
        if (!meta || filePath || crypto || (compression && CODEC_NAMES[meta.codec] !== compression)) return undefined;
        if (hasDoubtfulPages(file, leaf, meta)) return undefined;
      }
    }
  }
  return model;
}

const isLeafElement = ({ physical, numChildren }: SchemaElement): boolean => physical !== undefined && !numChildren;
const levelsOf = ({ steps }: Leaf): string => String(steps.map(({ rep, def }) => [rep, def]));

/** A schema of `type` for the chunks of `stored`. Undefined for the rare old layouts whose levels no standard one has. */
function schemaFor(
  type: StructType,
  model: ParquetFile,
  stored: Leaf[],
): Pick<FileDescription, 'elements' | 'leaves'> | undefined {
  if (containsType(type, (inner) => isStruct(inner) && inner.fields.length === 0)) return undefined;
  const { elements, leaves } = storedSchema(type);
  const own = model.meta.schema.filter(isLeafElement);
  if (own.length !== model.schema.leaves.length || leaves.length !== stored.length) return undefined;
  if (leaves.some((leaf, i) => levelsOf(leaf) !== levelsOf(stored[i]))) return undefined;
  // A leaf keeps its physical type and annotation, which may not be those that Inlay would choose.
  let next = 0;
  const asStored = ({ name, repetition }: SchemaElement) => ({ ...own[stored[next++].index], name, repetition });
  return { elements: elements.map((element) => (isLeafElement(element) ? asStored(element) : element)), leaves };
}

/** A sort order holds only up to its first column that is left out. */
function sortingOf(sorting: SortingColumn[] | undefined, leaves: Leaf[]): SortingColumn[] | undefined {
  const moved =
    sorting?.map((key) => ({ ...key, column: leaves.findIndex(({ index }) => index === key.column) })) ?? [];
  const kept = moved.slice(0, [...moved.map(({ column }) => column), -1].indexOf(-1));
  return kept.length > 0 ? kept : undefined;
}

/** Returns the number of rows; or, with nothing written, undefined if the rows must be decoded to be merged. */
export async function copyRowGroups(
  dataset: Dataset,
  carried: KeyValues | undefined,
  createSink: () => Promise<Sink>,
  options: CopyOptions,
  beforeCommit: () => Promise<void>,
): Promise<number | undefined> {
  const [catalog, reading] = dataset.catalogAndOptions();
  const { schema, where, offset, limit, rowGroups, signal } = reading;
  const { selected, converted, renamed: type } = dataset.projected();
  // A schema makes a read look for nulls.
  const needsValues = [schema, where, offset, limit, rowGroups, catalog.filters[0]].some(
    (option) => option !== undefined,
  );
  if (needsValues || converted !== selected) return undefined;
  const isWhole = type === catalog.type;
  const partOf = partFinder(selected, isWhole);
  const model = await findModelFile(catalog, partOf, options);
  if (!model || !typeEquals(partOf(model).type, selected)) return undefined;
  const stored = partOf(model).leaves;
  const layout = isWhole ? { elements: model.meta.schema, leaves: stored } : schemaFor(type, model, stored);
  if (!layout) return undefined;
  // Descriptions that Inlay cannot edit hold only under the file's own schema.
  const keyValues = keyValuesOf(isWhole ? carried : restateDescriptions(type, carried ?? {}), options.keyValues);
  const checkpointKeyValues = isWhole
    ? undefined
    : await keyValuesFor({ type, keyValues }, undefined, options.keyValues);
  const assembler = new FileAssembler({ ...layout, keyValues, checkpointKeyValues, version: model.meta.version });
  const totalRows = catalog.files.reduce((total, entry) => total + new FileScanPlan(entry).storedRows!, 0);
  const sink = await createSink();
  // The next row group is read while one is written.
  let writing: Promise<void> | undefined;
  try {
    for (const entry of catalog.files) {
      const file = await entry.open(signal);
      const { leaves } = partOf(file);
      const scan = accessTo(file, reading, limitsOf(reading));
      for (const group of new FileScanPlan(entry).groups) {
        await yieldToEventLoop();
        throwIfAborted(signal);
        const readers = leaves.map((leaf) => new ChunkReader(scan, group, leaf));
        const chunks = await entry.use(() => Promise.all(readers.map((reader) => copyChunk(reader))));
        const { numRows, sortingColumns } = file.meta.rowGroups[group];
        await writing;
        writing = sink.write(assembler.addRowGroup(numRows, chunks, sortingOf(sortingColumns, leaves))).then(() => {
          if (sink.keepsNoParts) for (const chunk of chunks) chunk.release();
          reading.onProgress?.({ rows: assembler.numRows, totalRows });
        });
        writing.catch(() => {});
      }
    }
    await writing;
    await sink.write(assembler.finish(await keyValuesFor({ type, keyValues }, assembler, options.keyValues)));
    await beforeCommit();
    throwIfAborted(signal);
    await sink.commit();
    return assembler.numRows;
  } catch (error) {
    await sink.abort();
    throw located(error, {});
  }
}

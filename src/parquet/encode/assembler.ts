// Lays out a file: gives finished chunks their offsets, and ends with the page index and the footer.

import { concatBytes } from '../../base/bytes.js';
import { InlayError } from '../../base/errors.js';
import { CREATED_BY } from '../../base/version.js';
import { crc32Of } from '../../kernel/checksum.js';
import { MAGIC } from '../../metadata/constants.js';
import { type ColumnChunk, type ColumnMetaData, FileMetaData, type SortingColumn } from '../../metadata/footer.js';
import { OffsetIndex } from '../../metadata/indexes.js';
import { checksumsOf, checksumsSize } from '../../metadata/piece-checksums.js';
import type { SchemaElement } from '../../metadata/schema-element.js';
import { encode, ThriftWriter } from '../../metadata/thrift-writer.js';
import { withFooterChecksum } from '../../metadata/write-checksums.js';
import type { Leaf } from '../../schema/columns.js';
import { hasDurations, type Type } from '../../schema/types.js';
import { Checkpoints } from './checkpoints.js';
import type { EncodedChunk } from './chunk.js';
import { type OpenGroup, type PageIndex, WrittenGroups } from './written-groups.js';

export interface FileDescription {
  /** The row type. It says more than `elements` do, such as which integers are durations. */
  type?: Type;
  elements: SchemaElement[];
  leaves: Leaf[];
  keyValues: Readonly<Record<string, string>>;
  /** For checkpoints, where `keyValues` may still speak of columns and rows that the file leaves out. */
  checkpointKeyValues?: Readonly<Record<string, string>>;
  sortingColumns?: SortingColumn[];
  /** The format's version, 1 or 2. */
  version: number;
  /** Both are written unless false. Checkpoints are in the clear, so an encrypted file must have none. */
  checksums?: boolean;
  checkpoints?: boolean;
  /** For each leaf. */
  settings?: { hasTotalOrder?: boolean }[];
}

interface PlacedChunk {
  column: ColumnChunk;
  index: PageIndex;
  bloomFilter?: Uint8Array;
}

const MAX_ORDINAL = 32767;
const TOTAL_ORDER = { ieee754: {} };
const TYPE_ORDER = { byType: {} };
const utf8 = new TextEncoder();
const utf8Of = (text: string): Uint8Array => utf8.encode(text);
const uint32s = (...numbers: number[]): Uint8Array => new Uint8Array(Uint32Array.from(numbers).buffer);

function placeChunk(
  { meta, offsetIndex, columnIndex, bloomFilter }: EncodedChunk,
  start: number,
  path: Uint8Array[],
): PlacedChunk {
  meta.path = path;
  meta.dataPageOffset += start;
  if (meta.dictionaryPageOffset !== undefined) meta.dictionaryPageOffset += start;
  if (offsetIndex) for (const page of offsetIndex.pages) page.offset += start;
  const column = { fileOffset: 0, meta: meta as ColumnMetaData };
  const index = {
    columnIndex: offsetIndex && columnIndex,
    offsetIndex: offsetIndex && encode(OffsetIndex, offsetIndex),
  };
  return { column, index, bloomFilter };
}

/** Adds a group's indexes of one kind to `joined`, which will lie at `start`. */
function joinIndexes(
  { group, indexes }: OpenGroup,
  kind: keyof PageIndex,
  joined: ThriftWriter,
  start: number,
  isChecked: boolean,
): void {
  for (let leaf = 0; leaf < indexes.length; leaf++) {
    const index = indexes[leaf][kind];
    if (!index) continue;
    const column = group.columns[leaf];
    if (kind === 'columnIndex') {
      column.columnIndexOffset = start + joined.size;
      column.columnIndexLength = index.length;
    } else {
      column.offsetIndexOffset = start + joined.size;
      column.offsetIndexLength = index.length;
    }
    joined.raw(index);
    if (isChecked) joined.raw(checksumsOf(index));
  }
}

/** Each method returns the bytes that come next in the file. It takes over the chunks that it is given. */
export class FileAssembler {
  /** The bytes given out so far. */
  size = 0;
  numRows = 0;
  readonly groups = new WrittenGroups();
  private readonly paths: Uint8Array[][];
  /** The chunks of the row group that is not ended yet. */
  private readonly placed: PlacedChunk[] = [];
  private parts: Uint8Array[] = [];
  readonly checkpoints: Checkpoints | undefined;
  /** How many bytes of the next chunk `addPages` has already returned. */
  private ahead = 0;
  private hasHeaderChecksums = true;
  private hasBloomFilters = false;

  constructor(
    public description: FileDescription,
    private readonly magic = MAGIC,
  ) {
    this.paths = description.leaves.map((leaf) => leaf.path.map(utf8Of));
    this.append(uint32s(magic));
    const { elements: schema, sortingColumns } = description;
    if (description.checkpoints !== false)
      this.checkpoints = new Checkpoints(
        { schema, sortingColumns, keyValues: this.keyValues(description.checkpointKeyValues) },
        description.type !== undefined && hasDurations(description.type),
      );
  }

  /** Returns where the bytes start. */
  private append(bytes: Uint8Array): number {
    this.parts.push(bytes);
    return (this.size += bytes.length) - bytes.length;
  }

  /** For a bloom filter, whose checksums follow it where no other reader looks. */
  private appendChecked(bytes: Uint8Array): number {
    const start = this.append(bytes);
    if (this.description.checksums !== false) this.append(checksumsOf(bytes));
    return start;
  }

  /** Adds pages of the next chunk ahead of it. */
  addPages(bytes: Uint8Array): Uint8Array[] {
    this.beginGroup();
    this.append(bytes);
    this.ahead += bytes.length;
    return this.parts.splice(0);
  }

  /** Adds the next chunks of a row group, which has one for each leaf, ahead of the others. */
  addChunks(chunks: EncodedChunk[]): Uint8Array[] {
    this.place(chunks);
    return this.parts.splice(0);
  }

  /** Ends a row group with its remaining chunks. Bloom filters follow their row group, so that none waits in memory. */
  addRowGroup(numRows: number, chunks: EncodedChunk[], sortingColumns = this.description.sortingColumns): Uint8Array[] {
    this.place(chunks);
    const placed = this.placed.splice(0);
    const columns = placed.map(({ column }) => column);
    const compressedSize = columns.reduce((total, { meta }) => total + meta!.compressedSize, 0);
    const ordinal = this.groups.length;
    const group = {
      columns,
      numRows,
      uncompressedSize: columns.reduce((total, { meta }) => total + meta!.uncompressedSize, 0),
      compressedSize,
      fileOffset: this.size - compressedSize,
      sortingColumns,
      ordinal: ordinal <= MAX_ORDINAL ? ordinal : undefined,
    };
    this.numRows += numRows;
    const stored = (size: number): number => size + (this.description.checksums === false ? 0 : checksumsSize(size));
    const bloomSizes = placed.map(({ bloomFilter }) => stored(bloomFilter?.length ?? 0));
    if (this.checkpoints) this.append(this.checkpoints.after(group, bloomSizes, this.size));
    for (const { column, bloomFilter } of placed) {
      if (!bloomFilter) continue;
      column.meta!.bloomFilterOffset = this.appendChecked(bloomFilter);
      this.hasBloomFilters = true;
      column.meta!.bloomFilterLength = bloomFilter.length;
    }
    this.groups.set(ordinal, { group, indexes: placed.map(({ index }) => index) });
    return this.parts.splice(0);
  }

  private beginGroup(): void {
    const checkpoint = this.placed.length === 0 && this.ahead === 0 && this.checkpoints?.before(this.size);
    if (checkpoint) this.append(checkpoint);
  }

  private place(chunks: EncodedChunk[]): void {
    this.beginGroup();
    const { placed, paths, parts } = this;
    let start = this.size - this.ahead;
    for (const chunk of chunks) {
      placed.push(placeChunk(chunk, start, paths[placed.length]));
      if (chunk.bytes.length > 0) parts.push(chunk.bytes);
      start += chunk.meta.compressedSize;
    }
    this.hasHeaderChecksums &&= chunks.every((chunk) => chunk.hasHeaderChecksums);
    this.size = start;
    this.ahead = 0;
  }

  finish(keyValues = this.description.keyValues): Uint8Array[] {
    const [before, indexes] = this.placeIndexes(keyValues);
    return this.end([...before, indexes], this.footerAfter(indexes));
  }

  /** Gives what was not yet given out, and the page indexes. */
  protected placeIndexes(keyValues: FileDescription['keyValues']): [Uint8Array[], Uint8Array] {
    this.description = { ...this.description, keyValues };
    const before = this.parts.splice(0);
    const joined = new ThriftWriter();
    for (const kind of ['columnIndex', 'offsetIndex'] as const) {
      for (let i = 0; i < this.groups.length; i++) {
        const open = this.groups.open(i);
        joinIndexes(open, kind, joined, this.size, this.description.checksums !== false);
        this.groups.set(i, open);
      }
    }
    this.size += joined.size;
    return [before, joined.finish()];
  }

  protected footerAfter(indexes: Uint8Array): Uint8Array {
    const footer = encode(FileMetaData, this.metadata());
    if (this.description.checksums === false) return footer;
    const { hasHeaderChecksums, hasBloomFilters } = this;
    return withFooterChecksum(footer, {
      hasHeaderChecksums,
      hasBloomFilters,
      indexSize: indexes.length,
      indexCrc: crc32Of([indexes]),
    });
  }

  protected end(before: Uint8Array[], footer: Uint8Array): Uint8Array[] {
    if (footer.length >= 2 ** 31) throw new InlayError('limit', 'the footer is over 2 GiB; use larger row groups');
    this.append(footer);
    this.append(uint32s(footer.length, this.magic));
    return [concatBytes([...before, ...this.parts.splice(0)])];
  }

  private keyValues(entries = this.description.keyValues): FileMetaData['keyValues'] {
    const pairs = Object.entries(entries).map(([key, value]) => ({ key, value: utf8.encode(value) }));
    return pairs.length > 0 ? pairs : undefined;
  }

  /** The footer for the row groups so far. */
  metadata(): FileMetaData {
    const { version, elements, leaves, settings } = this.description;
    return {
      version,
      schema: elements,
      numRows: this.numRows,
      rowGroups: this.groups.rowGroups,
      keyValues: this.keyValues(),
      createdBy: CREATED_BY,
      // Readers that predate the IEEE 754 total order ignore the bounds of floats under it, so it is not the default.
      columnOrders: leaves.map((_, i) => (settings?.[i].hasTotalOrder ? TOTAL_ORDER : TYPE_ORDER)),
    };
  }
}

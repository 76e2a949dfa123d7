// Lays out a file: gives finished chunks their offsets, and ends with the page index and the footer.

import { concatBytes } from '../bytes.js';
import { InlayError } from '../errors.js';
import { MAGIC } from '../format/constants.js';
import { type ColumnChunk, FileMetaData, type SortingColumn } from '../format/footer.js';
import { OffsetIndex } from '../format/indexes.js';
import type { SchemaElement } from '../format/schema-element.js';
import { checksumsOf, checksumsSize, sealFooter } from '../format/seals.js';
import { encode, ThriftWriter } from '../format/thrift-writer.js';
import { crc32Of } from '../kernel/checksum.js';
import type { Leaf } from '../schema/columns.js';
import { CREATED_BY } from '../version.js';
import { Checkpoints } from './checkpoints.js';
import type { EncodedChunk } from './chunk.js';
import { KeptGroups, type PageIndex } from './kept-groups.js';

export interface FileLayout {
  elements: SchemaElement[];
  leaves: Leaf[];
  keyValues: Readonly<Record<string, string>>;
  sortingColumns?: SortingColumn[];
  /** The format's version, 1 or 2. */
  version: number;
  /** Both are written unless false. Checkpoints are in the clear, so an encrypted file must have none. */
  checksums?: boolean;
  checkpoints?: boolean;
  /** For each leaf. */
  settings?: { hasTotalOrder?: boolean }[];
}

interface Placed {
  column: ColumnChunk;
  index: PageIndex;
  bloomFilter?: Uint8Array;
}

const MAX_ORDINAL = 32767;
const utf8 = new TextEncoder();
const uint32s = (...numbers: number[]): Uint8Array => new Uint8Array(Uint32Array.from(numbers).buffer);

/** Each method returns the bytes that come next in the file. It takes over the chunks that it is given. */
export class FileAssembler {
  /** The bytes given out so far. */
  size = 0;
  numRows = 0;
  readonly groups = new KeptGroups();
  private readonly paths: Uint8Array[][];
  /** The chunks of the row group that is not ended yet. */
  private readonly placed: Placed[] = [];
  private parts: Uint8Array[] = [];
  readonly checkpoints: Checkpoints | undefined;
  private hasSealedPages = true;
  private hasBloomFilters = false;

  constructor(
    public layout: FileLayout,
    private readonly magic = MAGIC,
  ) {
    this.paths = layout.leaves.map((leaf) => leaf.path.map((name) => utf8.encode(name)));
    this.append(uint32s(magic));
    const { elements: schema, sortingColumns } = layout;
    if (layout.checkpoints !== false)
      this.checkpoints = new Checkpoints({ schema, sortingColumns, keyValues: this.keyValues() });
  }

  /** Returns where the bytes start. */
  private append(bytes: Uint8Array): number {
    this.parts.push(bytes);
    return (this.size += bytes.length) - bytes.length;
  }

  /** For an index or a bloom filter, whose checksums follow it where no other reader looks. */
  private appendChecked(bytes: Uint8Array): number {
    const start = this.append(bytes);
    if (this.layout.checksums !== false) this.append(checksumsOf(bytes));
    return start;
  }

  /** Adds the next chunks of a row group, which has one for each leaf, ahead of the others. */
  addChunks(chunks: EncodedChunk[]): Uint8Array[] {
    this.place(chunks);
    return this.parts.splice(0);
  }

  /** Ends a row group with its remaining chunks. Bloom filters follow their row group, so that none waits in memory. */
  addRowGroup(numRows: number, chunks: EncodedChunk[], sortingColumns = this.layout.sortingColumns): Uint8Array[] {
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
    const stored = (size: number): number => size + (this.layout.checksums === false ? 0 : checksumsSize(size));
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

  private place(chunks: EncodedChunk[]): void {
    const checkpoint = this.placed.length === 0 && this.checkpoints?.before(this.size);
    if (checkpoint) this.append(checkpoint);
    this.hasSealedPages &&= chunks.every((chunk) => chunk.isSealed);
    for (const chunk of chunks) this.placed.push(this.addChunk(chunk, this.placed.length));
  }

  private addChunk({ bytes, meta, offsetIndex, columnIndex, bloomFilter }: EncodedChunk, leaf: number): Placed {
    const start = this.append(bytes);
    const placed = Object.assign(meta, { path: this.paths[leaf] });
    placed.dataPageOffset += start;
    if (placed.dictionaryPageOffset !== undefined) placed.dictionaryPageOffset += start;
    for (const page of offsetIndex?.pages ?? []) page.offset += start;
    const index = offsetIndex ? { columnIndex, offsetIndex: encode(OffsetIndex, offsetIndex) } : {};
    return { column: { fileOffset: 0, meta: placed }, index, bloomFilter };
  }

  finish(keyValues = this.layout.keyValues): Uint8Array[] {
    const [before, indexes] = this.placeIndexes(keyValues);
    return this.end([...before, indexes], this.footerAfter(indexes));
  }

  /** Gives what was not yet given out, and the page indexes. */
  protected placeIndexes(keyValues: FileLayout['keyValues']): [Uint8Array[], Uint8Array] {
    this.layout = { ...this.layout, keyValues };
    const before = this.parts.splice(0);
    const joined = new ThriftWriter();
    for (const kind of ['columnIndex', 'offsetIndex'] as const) {
      const [offsetKey, lengthKey] = [`${kind}Offset`, `${kind}Length`] as const;
      for (let i = 0; i < this.groups.length; i++) {
        const open = this.groups.open(i);
        for (const [leaf, column] of open.group.columns.entries()) {
          const index = open.indexes[leaf][kind];
          column[offsetKey] = index && this.appendChecked(index);
          column[lengthKey] = index?.length;
        }
        this.groups.set(i, open);
        for (const part of this.parts.splice(0)) joined.raw(part);
      }
    }
    return [before, joined.finish()];
  }

  protected footerAfter(indexes: Uint8Array): Uint8Array {
    const footer = encode(FileMetaData, this.metadata());
    if (this.layout.checksums === false) return footer;
    const { hasSealedPages, hasBloomFilters } = this;
    return sealFooter(footer, {
      hasSealedPages,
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

  private keyValues(): FileMetaData['keyValues'] {
    const pairs = Object.entries(this.layout.keyValues).map(([key, value]) => ({ key, value: utf8.encode(value) }));
    return pairs.length > 0 ? pairs : undefined;
  }

  /** The footer for the row groups so far. */
  metadata(): FileMetaData {
    const { version, elements, leaves } = this.layout;
    return {
      version,
      schema: elements,
      numRows: this.numRows,
      rowGroups: this.groups.rowGroups,
      keyValues: this.keyValues(),
      createdBy: CREATED_BY,
      // Readers that predate the IEEE 754 total order ignore the bounds of floats under it, so it is not the default.
      columnOrders: leaves.map((_, i) => (this.layout.settings?.[i].hasTotalOrder ? { ieee754: {} } : { byType: {} })),
    };
  }
}

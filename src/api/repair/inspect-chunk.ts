// Decodes every page of a chunk, to find which are sound. It reads them as the decoder does, but goes on after damage.

import { readDescriptor } from '#host/files';
import { corrupt, InlayError, located, throwIfAborted } from '../../base/errors.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import { copyIn, copyOut, heap, type Pointer, withScratch } from '../../kernel/memory.js';
import { hasHeaderChecksum, headerMismatch } from '../../metadata/checksums.js';
import { PageType } from '../../metadata/constants.js';
import { loadDecompressor } from '../../parquet/codec/load.js';
import type { PageSettings } from '../../parquet/decode/page.js';
import {
  type CopyBytes,
  copierOf,
  type LocatedPage,
  MAX_OVERRUN,
  MissingBytes,
  type PageBytes,
  type PageSource,
  plainPages,
} from '../../parquet/decode/page-bytes.js';
import { endOf, type Segment } from '../../parquet/decode/segments.js';
import type { Leaf } from '../../schema/columns.js';
import { type CheckedDictionary, checkedDictionary, checkValues } from './check-values.js';
import { asDamage, type FileBytes } from './file-bytes.js';
import type { StoredChunk } from './layout.js';
import { type PageValues, pageValues } from './page-values.js';
import { type ChunkInspection, type InspectedPage, placeRows } from './place-rows.js';

/** Is called with each sound data page and the bytes of its header, inside `withScratch`. */
export type PageVisitor = (
  page: InspectedPage,
  values: PageValues,
  dictionary: CheckedDictionary | undefined,
  header: Uint8Array,
) => void;

/** Pages are decoded in steps of about this size, each of which decodes the dictionary again. */
const STEP_BYTES = 2 ** 22;

function copierOfFile(descriptor: number, file: string): CopyBytes {
  return (offset, length, target) => {
    try {
      readDescriptor(descriptor, offset, length, heap, target);
    } catch (error) {
      throw located(error, { file });
    }
    return length;
  };
}

class ChunkInspector {
  readonly pages: InspectedPage[] = [];
  readonly problems: InlayError[] = [];
  /** Its body is in kernel memory during a step, and is copied out if another step follows. */
  dictionary: { found: LocatedPage; body: Pointer; copy?: Uint8Array; entries: CheckedDictionary } | undefined;
  /** Why the pages that need the dictionary cannot be read. */
  private dictionaryError: InlayError | undefined;
  /** Where the next page starts, and how many of the offset index's pages start there or before. */
  private offset: number;
  private passed = 0;
  /** Old writers left the dictionary's header out of a chunk's size. */
  private overrun = 0;
  private claimed = 0;
  private hasHeaderChecksums: boolean;

  constructor(
    private readonly bytes: FileBytes,
    private readonly chunk: StoredChunk,
    private readonly settings: PageSettings,
    private readonly visit?: PageVisitor,
  ) {
    this.offset = chunk.range[0];
    this.hasHeaderChecksums = chunk.hasHeaderChecksums ?? false;
  }

  private get isDone(): boolean {
    return this.offset >= this.chunk.range[1] + (this.claimed < this.chunk.entries ? this.overrun : 0);
  }

  async walk(): Promise<void> {
    const { bytes, chunk } = this;
    const limit = Math.min(chunk.range[1] + MAX_OVERRUN, bytes.size);
    for (let wantedEnd = 0; !this.isDone; ) {
      await yieldToEventLoop();
      throwIfAborted(bytes.signal);
      const { offset } = this;
      const dictionarySize = this.dictionary?.copy?.length ?? 0;
      // Decryption may be asynchronous, and then needs the bytes ahead of the step.
      const descriptor = chunk.encrypted ? undefined : bytes.source.descriptor?.();
      const least = Math.min(Math.max(wantedEnd, offset + dictionarySize + 1), limit) - offset;
      const segments = descriptor === undefined ? [await bytes.blockFrom(offset, least)] : [];
      const copy = descriptor === undefined ? copierOf(segments) : copierOfFile(descriptor, bytes.name);
      const reader = (await this.pageSource(segments))(copy, limit, 'checked');
      try {
        wantedEnd = withScratch(() => this.step(reader, offset + Math.max(STEP_BYTES, dictionarySize)));
      } finally {
        bytes.source.checkUnchanged?.();
      }
    }
  }

  private async pageSource(segments: Segment[]): Promise<PageSource> {
    const { encrypted, range } = this.chunk;
    if (!encrypted) return plainPages;
    const start = { offset: this.offset, page: this.pages.length, row: 0 };
    const run = { start, end: Math.min(endOf(segments[0]), range[1] + this.overrun), endRow: 0 };
    return (await import('../../parquet/crypto/decrypt-pages.js')).decryptedPages(encrypted, [run], segments, 'all');
  }

  /** Takes the pages that start before `end`. If it lacks the bytes of one, it returns where those end. */
  private step(reader: PageBytes, end: number): number {
    const { copy, found } = this.dictionary ?? {};
    if (copy) this.dictionary = { ...this.openDictionary(found!, copyIn(copy)), copy };
    try {
      while (this.offset < end && !this.isDone && this.takeNext(reader));
      return 0;
    } catch (error) {
      if (error instanceof MissingBytes) return error.end;
      throw error;
    } finally {
      const { dictionary } = this;
      if (dictionary && !this.isDone)
        dictionary.copy ??= copyOut(dictionary.body, dictionary.found.header.compressedSize);
    }
  }

  /** Returns false if the pages no longer follow from those before, as decryption ahead of a step assumes. */
  private takeNext(reader: PageBytes): boolean {
    const { offset } = this;
    const { range, locations, entries, encrypted } = this.chunk;
    while (locations && this.passed < locations.length && locations[this.passed].offset <= offset) this.passed++;
    const nextKnown = locations?.[this.passed]?.offset ?? range[1] + this.overrun;
    try {
      const found = reader.pageAt(offset, this.pages.length);
      const hasChecksum = !encrypted && hasHeaderChecksum(found.header);
      if (this.hasHeaderChecksums && !hasChecksum && !encrypted) throw headerMismatch();
      if (found.header.type === PageType.dictionary && offset === range[0] && !hasChecksum)
        this.overrun = Math.min(found.body - offset, MAX_OVERRUN);
      if (found.end > range[1] + this.overrun) throw corrupt('a page runs past the end of its column');
      this.hasHeaderChecksums ||= hasChecksum;
      this.take(reader, found, hasChecksum);
      this.offset = found.end;
      return true;
    } catch (cause) {
      if (cause instanceof MissingBytes) throw cause;
      const error = asDamage(cause);
      // Nothing reads what follows the last value.
      const isPastValues = this.claimed === entries && entries > 0 && !this.hasHeaderChecksums;
      this.offset = isPastValues ? Infinity : nextKnown;
      if (isPastValues) return false;
      if (offset === range[0] && this.passed === 0 && locations) this.loseDictionary(error);
      else this.fail(this.add({ offset, end: nextKnown }), error);
      return !encrypted;
    }
  }

  private add(parts: Pick<InspectedPage, 'offset' | 'end'> & Partial<InspectedPage>): InspectedPage {
    const page = { number: this.pages.length, entries: 0, row: 0, startsRow: false, size: 0, ...parts };
    this.pages.push(page);
    return page;
  }

  private fail(page: InspectedPage, error: InlayError): void {
    page.error = located(error, { page: page.number });
    this.problems.push(page.error);
  }

  private loseDictionary({ code, reason }: InlayError): void {
    this.dictionary = undefined;
    this.dictionaryError = Object.assign(corrupt(`in the dictionary, ${reason}`), { code });
    this.problems.push(this.dictionaryError);
  }

  private take(reader: PageBytes, found: LocatedPage, hasChecksum: boolean): void {
    const { header, offset, end } = found;
    const { type, data, dataV2, uncompressedSize: size } = header;
    if (type === PageType.dictionary && offset !== this.chunk.range[0])
      throw corrupt('a dictionary follows another page');
    if (type !== PageType.data && type !== PageType.dataV2 && type !== PageType.dictionary) return;
    const headerBytes = reader.headerBytes(found);
    const body = orDamage(() => reader.loadBody(found, this.chunk.range[1]));
    if (type === PageType.dictionary) {
      reader.keepBlock();
      const opened = body instanceof InlayError ? body : orDamage(() => this.openDictionary(found, body));
      if (opened instanceof InlayError) this.loseDictionary(opened);
      else this.dictionary = opened;
      return;
    }
    const numValues = (type === PageType.data ? data : dataV2)?.numValues ?? 0;
    this.claimed += numValues;
    const rows = this.settings.leaf.maxRep === 0 ? numValues : dataV2?.numRows;
    const page = this.add({ offset, end, size, rows, startsRow: hasChecksum || type === PageType.dataV2 });
    withScratch(() => {
      const values = body instanceof InlayError ? body : orDamage(() => this.decode(found, body, page, numValues));
      if (values instanceof InlayError) this.fail(page, values);
      else if (!page.error) this.visit?.(page, values, this.dictionary?.entries, headerBytes);
    });
  }

  private openDictionary(found: LocatedPage, body: Pointer) {
    const { settings } = this;
    return { found, body, entries: checkedDictionary(settings.leaf, pageValues(found.header, body, settings, 0)) };
  }

  private decode({ header }: LocatedPage, body: Pointer, page: InspectedPage, claimed: number): PageValues {
    // Its levels would be decoded before anything else showed the claim to be false.
    if (claimed > Math.max(this.chunk.entries, 0)) throw corrupt('the page has more values than its column');
    const { settings, dictionaryError } = this;
    const dictionary = this.dictionary?.entries;
    const values = pageValues(header, body, settings, dictionaryError ? Infinity : (dictionary?.count ?? 0));
    if (page.number === 0 && !values.startsRow) throw corrupt('the page starts in the middle of a row');
    Object.assign(page, { entries: values.entries, rows: values.rows, startsRow: values.startsRow });
    if (values.isIndices && values.count > 0 && dictionaryError) page.error = dictionaryError;
    else checkValues(settings.leaf, values, dictionary);
    return values;
  }
}

function orDamage<T>(work: () => T): T | InlayError {
  try {
    return work();
  } catch (error) {
    if (error instanceof MissingBytes) throw error;
    return asDamage(error);
  }
}

export async function inspectChunk(
  bytes: FileBytes,
  chunk: StoredChunk,
  leaf: Leaf,
  numRows: number,
  visit?: PageVisitor,
): Promise<ChunkInspection> {
  const decompress = chunk.codec === 'none' ? undefined : await loadDecompressor(chunk.codec);
  const inspector = new ChunkInspector(
    bytes,
    chunk,
    { leaf, decompress, checksums: true, limits: bytes.limits },
    visit,
  );
  await inspector.walk();
  const { pages, problems, dictionary } = inspector;
  problems.sort((a, b) => (a.page ?? -1) - (b.page ?? -1));
  const inspection = { chunk, pages, problems, dictionaryEnd: dictionary?.found.end, lost: [] };
  placeRows(inspection, leaf, numRows);
  return inspection;
}

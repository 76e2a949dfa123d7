// Brings a chunk's headers and pages into kernel memory, a block at a time.
import { corrupt, type Place } from '../../base/errors.js';
import { alloc, copyOut, heap, type Pointer } from '../../kernel/memory.js';
import { verifyHeaderChecksum } from '../../metadata/checksums.js';
import { PageHeader } from '../../metadata/page-header.js';
import { pickPageHeader } from '../../metadata/picked-page-header.js';
import { ThriftReader, Truncated } from '../../metadata/thrift-reader.js';
import { endOf, type Segment } from './segments.js';

/** Copies up to `length` bytes of the file to `target`, and returns how many it had. */
export type CopyBytes = (offset: number, length: number, target: Pointer) => number;

/** `segments` are in order. */
export function copierOf(segments: readonly Segment[]): CopyBytes {
  return (offset, length, target) => {
    let at = offset;
    for (const segment of segments) {
      if (segment.offset > at || endOf(segment) <= at) continue;
      const part = segment.bytes.subarray(at - segment.offset, offset + length - segment.offset);
      heap.set(part, target + at - offset);
      at += part.length;
    }
    return at - offset;
  };
}

/** The decoder was not given these bytes. */
export class MissingBytes {
  /** The `place` of the task that lacked them. */
  place: Place | undefined;

  constructor(
    readonly start: number,
    readonly end: number,
  ) {}
}

export interface LocatedPage {
  header: PageHeader;
  /** Where the header starts, where the body starts, and where both end. */
  offset: number;
  body: number;
  end: number;
  /** The page's ordinal, which decryption needs. */
  page?: number;
}

/** Whether the checksums in headers are checked, and whether each header must have one. */
type HeaderChecksumRule = 'ignored' | 'checked' | 'required';

export function headerChecksumRule(checksums: boolean, hasHeaderChecksums = false): HeaderChecksumRule {
  return !checksums ? 'ignored' : hasHeaderChecksums ? 'required' : 'checked';
}

/** Covers most headers. */
const HEADER_BYTES = 512;
/** After a page this small, more small pages are likely, and are worth reading in one go. */
const SMALL_PAGE = 16 * 1024;
const BLOCK_BYTES = 64 * 1024;
/** While every page is wanted, pages smaller than this are read ahead by up to as much. */
const MOST_READ_AHEAD = 128 * 1024;
export const MAX_HEADER_BYTES = 64 * 2 ** 20;
/** Old writers left the dictionary's header out of a chunk's size. No such header is longer than this. */
export const MAX_OVERRUN = 64;

/** Its methods allocate, so call them outside any scratch scope that ends before the chunk does. */
export class PageBytes {
  private block: Pointer = 0;
  private capacity = 0;
  /** The range of the file that the block holds. */
  private start = 0;
  private end = 0;
  protected readAhead = SMALL_PAGE;
  /** The range of the pages whose bodies were last loaded one after another. */
  private streakStart = 0;
  private streakEnd = 0;

  /** No page reaches past `limit`. */
  constructor(
    private readonly copy: CopyBytes,
    protected readonly limit: number,
    private readonly headerChecksums: HeaderChecksumRule,
  ) {}

  /** Makes sure that the block has `least` bytes from `offset`. If that takes a read, it reads up to `most`. */
  protected load(offset: number, least: number, most: number): Pointer {
    if (offset >= this.start && offset + least <= this.end) return this.block + offset - this.start;
    const wanted = Math.min(most, this.limit - offset);
    const kept = offset >= this.start && offset < this.end ? this.end - offset : 0;
    const source = this.block + offset - this.start;
    if (wanted > this.capacity) {
      this.capacity = wanted > 2 ** 26 ? wanted : Math.max(wanted, this.capacity * 2);
      this.block = alloc(this.capacity);
    }
    if (kept > 0) heap.copyWithin(this.block, source, source + kept);
    this.start = offset;
    this.end = offset + kept + this.copy(offset + kept, wanted - kept, this.block + kept);
    if (this.end < offset + least) throw new MissingBytes(offset, offset + wanted);
    return this.block;
  }

  pageAt(offset: number, _page = 0): LocatedPage {
    for (let least = 1; ; least = this.end - offset + 1) {
      if (offset + least > this.limit || least > MAX_HEADER_BYTES) throw corrupt('a page header runs past its column');
      const start = this.load(offset, least, Math.max(this.readAhead, least * 8));
      const reader = new ThriftReader(heap, start, start + this.end - offset);
      try {
        // A browser has the kernel's reader only once it has fetched the late parts.
        const header = pickPageHeader?.(reader) ?? PageHeader.read(reader);
        if (this.headerChecksums !== 'ignored')
          verifyHeaderChecksum(header, start, reader.at - start, this.headerChecksums === 'required');
        return this.located(header, offset, offset + reader.at - start);
      } catch (error) {
        if (!(error instanceof Truncated)) throw error;
      }
    }
  }

  protected located(header: PageHeader, offset: number, body: number): LocatedPage {
    const end = body + header.compressedSize;
    if (header.compressedSize < 0 || header.uncompressedSize < 0) throw corrupt('a page has a negative size');
    if (end > this.limit) throw corrupt('a page runs past the end of its column');
    this.readAhead = header.compressedSize < SMALL_PAGE ? BLOCK_BYTES : HEADER_BYTES;
    return { header, offset, body, end };
  }

  /** The bytes of the header that `pageAt` has just found, in the clear. */
  headerBytes({ offset, body }: LocatedPage): Uint8Array {
    return copyOut(this.load(offset, body - offset, body - offset), body - offset);
  }

  /** Valid until the next call. Pages up to `readsTo` are likely to be wanted too. */
  loadBody({ offset, body, end }: LocatedPage, readsTo: number): Pointer {
    const size = end - body;
    if (offset !== this.streakEnd) this.streakStart = offset;
    this.streakEnd = end;
    // The more pages have been wanted in a row, the more are likely to follow.
    const likely = size < MOST_READ_AHEAD ? Math.min(4 * (offset - this.streakStart), MOST_READ_AHEAD) : 0;
    return this.load(body, size, size + Math.min(Math.max(this.readAhead, likely), Math.max(readsTo - end, 0)));
  }

  /** Leaves the last body where it is, for as long as the scratch scope lasts. */
  keepBlock(): void {
    this.capacity = this.start = this.end = 0;
  }
}

/** Makes the reader of a chunk's pages. For an encrypted chunk, that reader decrypts them. */
export type PageSource = (copy: CopyBytes, limit: number, headerChecksums: HeaderChecksumRule) => PageBytes;
export const plainPages: PageSource = (copy, limit, headerChecksums) => new PageBytes(copy, limit, headerChecksums);

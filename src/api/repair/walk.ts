// Walks a file from its start, header by header. It steps over the pages' bodies, so data is never taken for structure;
// only where the chain breaks does it search for the next checkpoint, or page.

import { InlayError } from '../../base/errors.js';
import {
  CHECKPOINT_HEAD_BYTES,
  CHECKPOINT_VERSION,
  Checkpoint,
  checkpointCrc,
  type FileRecord,
  type GroupRecord,
  MARKER,
} from '../../metadata/checkpoint.js';
import { PageType } from '../../metadata/constants.js';
import { ColumnChunk, ColumnMetaData, FooterSchema } from '../../metadata/footer.js';
import { BloomFilterHeader, ColumnIndex, OffsetIndex } from '../../metadata/indexes.js';
import { CRC_BYTES, checksumsSize, matchesChecksums, PIECE_BYTES } from '../../metadata/piece-checksums.js';
import { decode, type ThriftType } from '../../metadata/thrift.js';
import { Truncated } from '../../metadata/thrift-reader.js';
import { asDamage, type FileBytes, type FoundPage } from './file-bytes.js';

/** Consecutive pages that no checkpoint describes. The first starts a row group, unless `isUnaligned`. */
export interface PageSequence {
  pages: FoundPage[];
  /** The pages that are known to end their chunks, by their place in `pages`. */
  chunkEnds: Set<number>;
  /** What follows shows that the last page ends a row group. */
  isClosed: boolean;
  /** It was found by a search after a damaged header, so it starts anywhere in a row group. */
  isUnaligned?: boolean;
}

export interface Walk {
  file?: FileRecord;
  /** In the file's order. A group's chunks start at `start`. */
  parts: (PageSequence | { group: GroupRecord; start: number })[];
  /** Where the chain last broke, unless it led on to the indexes or the footer. */
  brokenAt?: number;
}

interface FoundCheckpoint extends Checkpoint {
  offset: number;
  end: number;
}

const SEARCH_BYTES = 2 ** 18;
/** A search for pages passes over those with longer headers. */
const SOUGHT_HEADER_BYTES = 2 ** 14;
/** Thrift's mark of the next field, of 32 bits. A page header starts with two, and its type is one byte. */
const NEXT_INT32 = 0x15;
const hasMarker = (bytes: Uint8Array, at: number): boolean => MARKER.every((byte, i) => bytes[at + i] === byte);
const chunksStart = ({ offset, group }: FoundCheckpoint): number =>
  group!.sizes.reduce((start, size) => start - size, offset);

export class Walker {
  /** Bytes of would-be checkpoints that may still be tested, so that a file full of markers takes linear time. */
  private searchBudget: number;

  constructor(private readonly bytes: FileBytes) {
    this.searchBudget = 4 * bytes.size;
  }

  async checkpointAt(offset: number): Promise<FoundCheckpoint | undefined> {
    const head = await this.bytes.read(offset, CHECKPOINT_HEAD_BYTES);
    if (head.length < CHECKPOINT_HEAD_BYTES || !hasMarker(head, 0)) return undefined;
    const size = CHECKPOINT_HEAD_BYTES + new DataView(head.buffer, head.byteOffset).getUint32(MARKER.length + 1, true);
    const end = offset + size + CRC_BYTES;
    if (end > this.bytes.size || size > Math.min(this.bytes.limits.footerSize, this.searchBudget)) return undefined;
    const whole = await this.bytes.read(offset, size + CRC_BYTES);
    if (
      new DataView(whole.buffer, whole.byteOffset).getInt32(size, true) !==
      checkpointCrc(offset, whole.subarray(0, size))
    ) {
      this.searchBudget -= size;
      return undefined;
    }
    const version = whole[MARKER.length];
    if (version !== CHECKPOINT_VERSION) {
      throw new InlayError('unsupported', `its checkpoints are of version ${version}, which needs a later Inlay`);
    }
    // A copy, since what is decoded points into it and would keep a whole block alive.
    return { ...decode(Checkpoint, new Uint8Array(whole.subarray(CHECKPOINT_HEAD_BYTES, size))), offset, end };
  }

  private async search(from: number, accepts: (found: FoundCheckpoint) => boolean) {
    for (let start = from; start < this.bytes.size; start += SEARCH_BYTES) {
      const block = await this.bytes.read(start, SEARCH_BYTES + MARKER.length - 1);
      for (let at = block.indexOf(MARKER[0]); at >= 0; at = block.indexOf(MARKER[0], at + 1)) {
        const found = hasMarker(block, at) && (await this.checkpointAt(start + at));
        if (found && accepts(found)) return found;
      }
    }
    return undefined;
  }

  /** The first page from `from` on that another follows. */
  private async searchPages(from: number): Promise<number | undefined> {
    const near = (offset: number) => this.pageAt(offset, Math.min(offset + SOUGHT_HEADER_BYTES, this.bytes.size));
    for (let start = from; start < this.bytes.size; start += SEARCH_BYTES) {
      const block = await this.bytes.read(start, SEARCH_BYTES + 2);
      for (let at = block.indexOf(NEXT_INT32); at >= 0; at = block.indexOf(NEXT_INT32, at + 1)) {
        if (block[at + 2] !== NEXT_INT32 || block[at + 1] > 2 * PageType.dataV2) continue;
        if ((this.searchBudget -= 64) < 0) return undefined;
        const page = await near(start + at);
        if (page && (await near(page.end))) return page.offset;
      }
    }
    return undefined;
  }

  private attempt<T>(shape: ThriftType<T>, offset: number): Promise<[T, Uint8Array] | undefined> {
    return this.bytes.structure(shape, offset).catch((error) => void asDamage(error));
  }

  private async pageAt(offset: number, limit = this.bytes.size): Promise<FoundPage | undefined> {
    const page = await this.bytes.pageAt(offset, limit).catch((error) => void asDamage(error));
    const { type, data, dataV2, dictionary } = page?.header ?? {};
    const contents =
      type === PageType.data ? data : type === PageType.dataV2 ? dataV2 : type === PageType.dictionary && dictionary;
    return contents && contents.numValues >= 0 ? page : undefined;
  }

  /** The end of what some writers put between chunks: a bloom filter, or a copy of the chunk's metadata. */
  private async fillerEnd(offset: number): Promise<number | undefined> {
    const bloom = await this.attempt(BloomFilterHeader, offset);
    if (bloom && bloom[0].size > 0) {
      const size = bloom[1].length + bloom[0].size;
      const first = await this.bytes.read(offset, Math.min(size, PIECE_BYTES));
      const isChecked = matchesChecksums(first, await this.bytes.read(offset + size, CRC_BYTES));
      return offset + size + (isChecked ? checksumsSize(size) : 0);
    }
    const meta = await this.attempt(ColumnMetaData, offset);
    const chunk = meta ? undefined : await this.attempt(ColumnChunk, offset);
    const copy = meta ?? (chunk?.[0].meta && chunk);
    return copy && offset + copy[1].length;
  }

  /** Whether the page indexes or the footer start here, whole, damaged or cut short. */
  private async isEnding(offset: number): Promise<boolean> {
    const trailer = await this.bytes.read(Math.max(this.bytes.size - 8, offset), 8);
    const footerSize = trailer.length === 8 && new DataView(trailer.buffer, trailer.byteOffset).getUint32(0, true);
    if (footerSize === this.bytes.size - 8 - offset) return true;
    const [first, , third] = await this.bytes.read(offset, 3);
    // An index starts with a list, and a footer with its version and a list.
    const shapes = first === 0x19 ? [ColumnIndex, OffsetIndex] : first === 0x15 && third === 0x19 ? [FooterSchema] : [];
    for (const shape of shapes as ThriftType<unknown>[]) {
      const failure = await this.bytes.structure(shape, offset).then(() => undefined, asDamage);
      if (!failure || failure instanceof Truncated) return true;
    }
    return false;
  }

  /** With `seeksPages`, a file without checkpoints is taken up again after a damaged header. */
  async walk(seeksPages: boolean): Promise<Walk> {
    const walk: Walk = { parts: [] };
    let run: PageSequence = { pages: [], chunkEnds: new Set(), isClosed: false };
    const endRun = (isClosed: boolean): void => {
      if (run.pages.length > 0) walk.parts.push({ ...run, isClosed });
      run = { pages: [], chunkEnds: new Set(), isClosed: false };
    };
    // `runStart` is the end of the last checkpoint, and of the bloom filters after it.
    for (let offset = 4, runStart = 4; ; ) {
      let found = await this.checkpointAt(offset);
      if (!found) {
        const page = await this.pageAt(offset);
        const filler = page ? undefined : await this.fillerEnd(offset);
        const startsChunk = page?.header.type === PageType.dictionary;
        if (filler || startsChunk) run.chunkEnds.add(run.pages.length - 1);
        if (page && page.end <= this.bytes.size) {
          if (page.checksum === 'last') run.chunkEnds.add(run.pages.length);
          run.pages.push(page);
        }
        const next = filler ?? page?.end ?? Infinity;
        if (next <= this.bytes.size) {
          offset = next;
          continue;
        }
        const isEnding = !page && !filler && (await this.isEnding(offset));
        if (!isEnding && !run.isUnaligned && (!page || page.checksum === 'none'))
          found = await this.resume(run, offset, runStart, page);
        // Damage can look like the start of an index. Inlay's own files have a checkpoint before theirs.
        else if (isEnding && walk.file && run.pages.length > 0) found = await this.resume(run, offset, runStart, page);
        if (!found) {
          endRun(isEnding);
          // What follows the header of a page that is cut short is data.
          const isBroken = !isEnding && !page && !filler && runStart === 4;
          const resumed = seeksPages && isBroken ? await this.searchPages(offset + 1) : undefined;
          if (resumed !== undefined) {
            run.isUnaligned = true;
            offset = resumed;
            continue;
          }
          return isEnding ? walk : { ...walk, brokenAt: offset };
        }
      }
      walk.file ??= found.file;
      const start = found.group ? chunksStart(found) : found.offset;
      run.pages = run.pages.filter((page) => page.end <= start);
      endRun(run.pages.at(-1)?.end === start);
      if (found.group) walk.parts.push({ group: found.group, start });
      offset = runStart = found.end + Math.max(found.group?.bloomSize ?? 0, 0);
    }
  }

  /** The next checkpoint after a break at `offset`. `cut` is a page there that claims to pass the end of the file. */
  private resume({ pages }: PageSequence, offset: number, runStart: number, cut: FoundPage | undefined) {
    // Without a header checksum, the size of the page before may be what is damaged.
    const last = pages.at(-1);
    const from = last?.checksum === 'none' ? last.body : offset;
    return this.search(from, (found) => {
      // What lies in a page that may be sound is data, unless it describes the very group that the page is in.
      const mayBeData = cut !== undefined || found.offset < offset;
      if (!found.group) return !mayBeData;
      return mayBeData ? chunksStart(found) === runStart : chunksStart(found) >= runStart;
    });
  }
}

// Brings an encrypted chunk's headers and pages into kernel memory in the clear.

import { concatBytes } from '../../base/bytes.js';
import { corrupt } from '../../base/errors.js';
import { crc32 } from '../../kernel/checksum.js';
import { heap, type Pointer, viewAt } from '../../kernel/memory.js';
import { PageHeader } from '../../metadata/page-header.js';
import { decode } from '../../metadata/thrift.js';
import type { EncryptedChunk, PageRun } from '../decode/chunk-task.js';
import {
  type CopyBytes,
  type LocatedPage,
  MAX_HEADER_BYTES,
  PageBytes,
  type PageSource,
} from '../decode/page-bytes.js';
import { clip, type Segment } from '../decode/segments.js';
import type { Decrypted } from './aes.js';
import { freeSoon } from './free-soon.js';
import { LENGTH_BYTES, Module, ModuleCipher, moduleSize, wasChanged } from './modules.js';

/** `offset` is the module's place in the file. */
type Decrypt = (type: number, module: Uint8Array, page: number, offset: number) => Decrypted;

const typesAt = ({ dictionaryAt }: EncryptedChunk, offset: number): [header: number, body: number] =>
  offset === dictionaryAt ? [Module.dictionaryHeader, Module.dictionaryPage] : [Module.dataHeader, Module.dataPage];

/** parquet-java leaves the levels of a version 2 page in the clear, before the module. Others encrypt the whole page. */
function clearBytes({ dataV2 }: PageHeader, body: Uint8Array): number {
  return dataV2 && moduleSize(body) !== body.length ? Math.max(dataV2.repetitionSize + dataV2.definitionSize, 0) : 0;
}

class DecryptedPages extends PageBytes {
  private lastHeader!: Uint8Array;

  constructor(
    copy: CopyBytes,
    limit: number,
    private readonly chunk: EncryptedChunk,
    private readonly decrypt: Decrypt,
    /** What `decrypt` gives is not kept for another attempt at the chunk. */
    private readonly isFresh: boolean,
    /** Which of the pages' checksums are checked. */
    private readonly checksums: 'none' | 'needed' | 'all',
  ) {
    super(copy, limit, 'ignored');
  }

  override pageAt(offset: number, page = 0): LocatedPage {
    if (offset + LENGTH_BYTES > this.limit) throw corrupt('a page header runs past its column');
    const first = this.load(offset, LENGTH_BYTES, this.readAhead);
    const size = moduleSize(heap, first);
    if (size > MAX_HEADER_BYTES || offset + size > this.limit) throw wasChanged("the page's header");
    const plain = this.decrypt(
      typesAt(this.chunk, offset)[0],
      viewAt(this.load(offset, size, size), size),
      page,
      offset,
    );
    if (!plain) throw wasChanged("the page's header");
    this.lastHeader = plain;
    return { ...this.located(decode(PageHeader, plain), offset, offset + size), page };
  }

  override headerBytes(): Uint8Array {
    return this.lastHeader;
  }

  /** Decrypts in place, and makes the header describe the result. */
  override loadBody(found: LocatedPage, readsTo: number): Pointer {
    const { header, offset, body, end, page = 0 } = found;
    const start = super.loadBody(found, readsTo);
    const stored = viewAt(start, end - body);
    const clear = clearBytes(header, stored);
    // GCM's tag already verifies all that it covers, so the checksum matters only in CTR mode, or for levels in the
    // clear.
    const isNeeded = this.checksums === 'needed' && (this.chunk.key.isCtr || clear > 0);
    if (
      (isNeeded || this.checksums === 'all') &&
      header.crc !== undefined &&
      crc32(start, stored.length) !== header.crc
    )
      throw corrupt("the page's bytes do not match its checksum");
    const plain = this.decrypt(typesAt(this.chunk, offset)[1], stored.subarray(clear), page, body);
    if (!plain) throw wasChanged('the page');
    heap.set(plain, start + clear);
    header.compressedSize = clear + plain.length;
    header.crc = undefined;
    if (this.isFresh) freeSoon(plain);
    return start;
  }
}

/**
 * The decoder is synchronous. So where decryption is asynchronous, every page that it may ask for is decrypted first.
 */
async function decryptedAhead(
  cipher: ModuleCipher,
  chunk: EncryptedChunk,
  runs: readonly PageRun[],
  segments: Segment[],
): Promise<Decrypt> {
  const found = new Map<number, Decrypted>();
  function bytesAt(offset: number, size: number): Uint8Array {
    const parts = clip(segments, [offset, offset + size]).map(({ bytes }) => bytes);
    return parts.length === 1 ? parts[0] : concatBytes(parts);
  }
  const bodies: Promise<unknown>[] = [];
  async function walk(offset: number, page: number, end: number): Promise<void> {
    while (offset < end && !found.has(offset)) {
      const [headerType, bodyType] = typesAt(chunk, offset);
      const module = bytesAt(offset, moduleSize(bytesAt(offset, LENGTH_BYTES)));
      const plain = await cipher.decrypt(headerType, module, page);
      if (!plain) return;
      found.set(offset, plain);
      const header = decode(PageHeader, plain);
      const at = offset + module.length;
      const body = bytesAt(at, header.compressedSize);
      const decrypted = cipher.decrypt(bodyType, body.subarray(clearBytes(header, body)), page);
      bodies.push(Promise.resolve(decrypted).then((bytes) => found.set(at, bytes)));
      if (bodyType === Module.dataPage) page++;
      offset = at + Math.max(header.compressedSize, 0);
    }
  }
  for (const { start, end } of runs) await walk(start.offset, start.page, end);
  if (chunk.dictionaryAt !== undefined) await walk(chunk.dictionaryAt, 0, chunk.dictionaryAt + 1);
  await Promise.all(bodies);
  return (_type, _module, _page, offset) => found.get(offset);
}

/** `segments` are the bytes that were fetched, which is how any platform without files has them. */
export async function decryptedPages(
  chunk: EncryptedChunk,
  runs: readonly PageRun[],
  segments: Segment[],
  checksums: 'needed' | 'all' = 'needed',
): Promise<PageSource> {
  const cipher = new ModuleCipher(chunk.key);
  const decrypt: Decrypt = cipher.aes.isImmediate
    ? (type, module, page) => cipher.decrypt(type, module, page) as Decrypted
    : await decryptedAhead(cipher, chunk, runs, segments);
  return (copy, limit, headerChecksums) =>
    new DecryptedPages(
      copy,
      limit,
      chunk,
      decrypt,
      cipher.aes.isImmediate,
      headerChecksums === 'ignored' ? 'none' : checksums,
    );
}

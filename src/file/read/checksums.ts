// Verifies the checksums that Inlay writes after each page index and bloom filter.

import { corrupt, InlayError, located } from '../../base/errors.js';
import { checksumsSize, matchesChecksums, PIECE_BYTES } from '../../metadata/piece-checksums.js';
import type { Range } from '../../parquet/decode/segments.js';
import type { FileAccess } from './file-access.js';

export type ChecksumAccess = Pick<FileAccess, 'file' | 'fetcher' | 'checksums'>;

/** The bytes of an index or a bloom filter, which `what` names, or a `part` of them. Their checksums are fetched alongside. */
export async function readChecked(
  access: ChecksumAccess,
  offset: number,
  length: number,
  what: string,
  [from, to]: Range = [0, length],
): Promise<Uint8Array> {
  const { fetcher, file } = access;
  if (!access.checksums || !file.ownChecksums) return fetcher.bytes(offset + from, to - from);
  const start = from - (from % PIECE_BYTES);
  const size = Math.min(Math.ceil(to / PIECE_BYTES) * PIECE_BYTES, length) - start;
  if (to > length || offset + length + checksumsSize(length) > file.trailer.footerStart)
    throw corrupt(`${what} lies outside the file`);
  const [bytes, sums] = await Promise.all([
    fetcher.bytes(offset + start, size),
    fetcher.bytes(offset + length + checksumsSize(start), checksumsSize(size)),
  ]);
  if (!matchesChecksums(bytes, sums))
    throw new InlayError('corrupt-data', `${what} does not match its checksum`, { kind: 'checksum' });
  return bytes.subarray(from - start, to - start);
}

export async function checkBloomFilters(access: ChecksumAccess, rowGroup: number): Promise<void> {
  const { file } = access;
  const checks = file.schema.leaves.map(async (leaf) => {
    try {
      const { bloomFilterOffset, bloomFilterLength } = file.chunkOf(rowGroup, leaf).meta ?? {};
      if (bloomFilterLength) await readChecked(access, bloomFilterOffset!, bloomFilterLength, 'the bloom filter');
    } catch (error) {
      throw located(error, { file: file.name, rowGroup, column: leaf.name });
    }
  });
  await Promise.all(checks);
}

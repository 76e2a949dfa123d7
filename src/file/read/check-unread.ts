// Verifies the parts of one of Inlay's own files that its rows do not need.

import { InlayError } from '../../base/errors.js';
import { loadLatePart } from '../../base/late-code.js';
import { allSettledInOrder } from '../../exec/concurrent.js';
import { crc32Of } from '../../kernel/checksum.js';
import { type ChecksumAccess, checkBloomFilters } from './checksums.js';

/** All the page indexes at once. They have mostly come with the footer. */
async function checkPageIndexes({ file, fetcher, checksums }: ChecksumAccess): Promise<void> {
  if (!checksums || !file.ownChecksums?.indexSize) return;
  const end = file.trailer.footerStart;
  const start = end - file.ownChecksums.indexSize;
  const segments = start < 0 ? [] : await fetcher.segments([start, end]);
  if (crc32Of(segments.map(({ bytes }) => bytes)) === file.ownChecksums.indexCrc) return;
  const reason = 'the page index does not match its checksum';
  throw new InlayError('corrupt-data', reason, { file: file.name, kind: 'recoverable' });
}

async function checkAnyBloomFilters(access: ChecksumAccess, group: number): Promise<void> {
  if (!access.checksums || !access.file.ownChecksums?.hasBloomFilters) return;
  if (loadLatePart) await loadLatePart('partialReads');
  await checkBloomFilters(access, group);
}

/**
 * A read of a whole file also checks what its rows do not need: each group's bloom filters, and after the last group
 * the page index.
 */
export function checkUnread(access: ChecksumAccess, group: number): Promise<unknown> {
  const isLast = group === access.file.meta.rowGroups.length - 1;
  return allSettledInOrder([checkAnyBloomFilters(access, group), ...(isLast ? [checkPageIndexes(access)] : [])]);
}

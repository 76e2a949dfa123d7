// Checks that the values of a chunk's pages are values of its type. Call these inside `withScratch`.
import { corrupt } from '../../base/errors.js';
import { textKernel } from '../../kernel/generated/text.js';
import { alloc, copyIn, copyOut, heap, heapBuffer, heapView, type Pointer, withScratch } from '../../kernel/memory.js';
import { convertValues } from '../../parquet/decode/convert.js';
import { type Leaf, physicalWidth, VIEW_BYTES } from '../../schema/columns.js';
import { isText } from '../../schema/types.js';
import { joinViews } from '../../vector/scratch.js';
import type { PageValues } from './page-values.js';

const notText = (): Error => corrupt('the text is not valid UTF-8');

function isUtf8(views: Pointer, count: number): boolean {
  return withScratch(() => {
    const { text, size, ends } = joinViews(views, count);
    if (textKernel().isAscii(text, size)) return true;
    // The kernel wants room before the text, and an offset before the first end.
    const padded = alloc(size + 16) + 16;
    const offsets = alloc((count + 1) * 4);
    heap.copyWithin(padded, text, text + size);
    heapView.setInt32(offsets, 0, true);
    heap.copyWithin(offsets + 4, ends, ends + count * 4);
    return textKernel().utf8ToUtf16(padded, offsets, count, alloc(Math.ceil(size / 2)), alloc(size * 2));
  });
}

function checkType(leaf: Leaf, { values, count }: PageValues): void {
  if (leaf.type.kind === 'null') return;
  withScratch(() => {
    // An int96 is converted in place, and the bloom filter is still to be checked against its stored bytes.
    const size = leaf.type.kind === 'int96' ? count * physicalWidth(leaf) : 0;
    convertValues(leaf, size > 0 ? copyIn(copyOut(values, size)) : values, count);
  });
}

export interface CheckedDictionary extends PageValues {
  /** The entries that are not UTF-8. Only the pages that use one count as damaged. */
  invalid: Set<number>;
}

export function checkedDictionary(leaf: Leaf, page: PageValues): CheckedDictionary {
  checkType(leaf, page);
  const invalid = new Set<number>();
  if (isText(leaf.type) && !isUtf8(page.values, page.count)) {
    for (let i = 0; i < page.count; i++) if (!isUtf8(page.values + i * VIEW_BYTES, 1)) invalid.add(i);
  }
  return { ...page, invalid };
}

export function checkValues(leaf: Leaf, page: PageValues, dictionary: CheckedDictionary | undefined): void {
  if (page.count === 0) return;
  if (page.isIndices) {
    const { invalid } = dictionary!;
    if (invalid.size > 0 && new Uint32Array(heapBuffer, page.values, page.count).some((i) => invalid.has(i)))
      throw notText();
    return;
  }
  checkType(leaf, page);
  if (isText(leaf.type) && !isUtf8(page.values, page.count)) throw notText();
}

// Decodes all of a page, as its physical type. Call these inside `withScratch`.

import { corrupt } from '../../base/errors.js';
import { columnsKernel } from '../../kernel/generated/columns.js';
import { heap, heapView, type Pointer } from '../../kernel/memory.js';
import { Encoding, PageType, Physical, usesDictionary } from '../../metadata/constants.js';
import type { PageHeader } from '../../metadata/page-header.js';
import { contentsOf, type DataPage, openDataPage, type PageSettings, wholePage } from '../../parquet/decode/page.js';
import { decodeIndices } from '../../parquet/encoding/decode/hybrid.js';
import { decoderOf } from '../../parquet/encoding/decode/index.js';
import { type Leaf, physicalWidth, VIEW_BYTES } from '../../schema/columns.js';

export interface PageValues {
  /** Values, nulls and empty lists. */
  entries: number;
  /** The rows that start in the page, and whether its first entry starts one. */
  rows: number;
  startsRow: boolean;
  /** `count` values, or as many indices into the dictionary. */
  values: Pointer;
  count: number;
  isIndices: boolean;
  /** Bytes that no value accounts for, where the encoding shows it. */
  spare: number;
}

function plainSize({ physical, typeLength }: Leaf, start: Pointer, values: Pointer, count: number): number {
  if (physical === Physical.bool) return Math.ceil(count / 8);
  if (physical !== Physical.bytes || count === 0) return count * physicalWidth({ physical, typeLength });
  const last = values + (count - 1) * VIEW_BYTES;
  return heapView.getUint32(last, true) + heapView.getUint32(last + 4, true) - start;
}

/** `dictionarySize` is the number of entries that indices may point to. */
export function pageValues(
  header: PageHeader,
  body: Pointer,
  settings: PageSettings,
  dictionarySize: number,
): PageValues {
  const { leaf, limits } = settings;
  const isDictionary = header.type === PageType.dictionary;
  const { numValues: entries, encoding: named } = contentsOf(header, limits);
  const encoding = isDictionary && usesDictionary(named) ? Encoding.plain : named;
  const page: DataPage = isDictionary
    ? { count: entries, reps: 0, defs: 0, values: wholePage(header, body, settings) }
    : openDataPage(header, body, settings);
  const count = page.defs === 0 ? entries : columnsKernel().countFlags(page.defs, entries, leaf.maxDef);
  const rows = page.reps === 0 ? entries : entries - columnsKernel().countFlags(page.reps, entries, 1);
  const startsRow = page.reps === 0 || entries === 0 || heap[page.reps] === 0;
  const isIndices = usesDictionary(encoding);
  let values = 0;
  if (count > 0 && isIndices) {
    if (dictionarySize === 0) throw corrupt('the page needs a dictionary, and its column has no sound one');
    values = decodeIndices(page.values, count, dictionarySize);
  } else if (count > 0) values = decoderOf(encoding, leaf.physical)(page.values, count, leaf, limits);
  const isPlainSized = encoding === Encoding.plain || encoding === Encoding.byteStreamSplit;
  const spare = isPlainSized ? page.values.size - plainSize(leaf, page.values.start, values, count) : 0;
  return { entries, rows, startsRow, values, count, isIndices, spare };
}

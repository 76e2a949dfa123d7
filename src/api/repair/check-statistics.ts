// Checks a chunk's statistics, page header statistics, page index and bloom filter against its decoded values.

import { corrupt, type InlayError, located } from '../../base/errors.js';
import { columnsKernel } from '../../kernel/generated/columns.js';
import { encodeKernel } from '../../kernel/generated/encode.js';
import { alloc, allocZeroed, heapBuffer, type Pointer } from '../../kernel/memory.js';
import { BoundaryOrder, Physical } from '../../metadata/constants.js';
import { Statistics } from '../../metadata/footer.js';
import type { ColumnIndex, OffsetIndex } from '../../metadata/indexes.js';
import { decode, struct } from '../../metadata/thrift.js';
import { type Leaf, physicalWidth } from '../../schema/columns.js';
import { isGeo } from '../../schema/types.js';
import { geometries } from '../../values/extensions.js';
import { gather } from '../../vector/scratch.js';
import { type FoundBounds, ValueOrder } from './bounds.js';
import type { ChunkClaims } from './claims.js';
import { asDamage } from './file-bytes.js';
import type { PageVisitor } from './inspect-chunk.js';
import type { PageValues } from './page-values.js';
import type { ChunkInspection } from './place-rows.js';

const SALTS = [0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31];

/** The part of a page header that reads pass over. */
const HeaderStatistics = struct(
  'a page header',
  {},
  {
    data: [5, struct('a data page header', {}, { statistics: [5, Statistics] })],
    dataV2: [8, struct('a data page header', {}, { statistics: [8, Statistics] })],
  },
);

interface Claimed {
  min?: Uint8Array;
  max?: Uint8Array;
  nulls?: number;
  nans?: number;
}

/** The values of a page of indices. Where they must repeat, each is given once, unless NaNs are to be counted. */
function entriesUsed(leaf: Leaf, page: PageValues, dictionary: PageValues): Pick<PageValues, 'values' | 'count'> {
  let { values: indices, count } = page;
  if (dictionary.count < count && leaf.type.kind !== 'float') {
    const flags = allocZeroed(dictionary.count);
    encodeKernel().flagUsed(indices, count, flags);
    indices = alloc(dictionary.count * 4);
    count = columnsKernel().flagPositions(flags, dictionary.count, 1, indices);
  }
  return { values: gather(dictionary.values, physicalWidth(leaf), indices, count), count };
}

export class StatisticsChecker {
  readonly problems: InlayError[] = [];
  private readonly order: ValueOrder | undefined;
  private bloom: Int32Array | undefined;
  private bounds: FoundBounds = { nans: 0 };
  private nulls = 0;
  private hasFalseDeprecatedBounds = false;

  constructor(
    private readonly leaf: Leaf,
    private readonly claims: ChunkClaims,
  ) {
    this.order = claims.hasKnownOrder ? ValueOrder.of(leaf) : undefined;
    this.bloom = claims.bloom;
  }

  private report(reason: string, page?: number): void {
    this.problems.push(located(corrupt(reason), { page }));
  }

  readonly visit: PageVisitor = ({ number }, page, dictionary, header) => {
    const { leaf } = this;
    const nulls = page.entries - page.count;
    const width = physicalWidth(leaf);
    const { values, count } = page.isIndices && page.count > 0 ? entriesUsed(leaf, page, dictionary!) : page;
    const bounds = this.order?.boundsOf(values, count) ?? { nans: 0 };
    if (this.order) this.bounds = this.order.joined(this.bounds, bounds);
    this.nulls += nulls;
    const { statistics, geospatialStatistics } = this.claims;
    this.hasFalseDeprecatedBounds ||= this.breaksDeprecated(statistics, bounds, values, count);
    const stated = this.headerStatistics(header, number);
    if (stated) this.compare("the page's header", this.claimsOf(stated), bounds, nulls, number);
    if (this.breaksDeprecated(stated, bounds, values, count))
      this.report("a value is outside the deprecated bounds in the page's header", number);
    const untrue =
      geospatialStatistics &&
      isGeo(leaf.type) &&
      geometries().falseClaim(leaf.type, geospatialStatistics, values, count);
    if (untrue) this.report(untrue, number);
    const index = this.claims.columnIndex;
    if (index && number < index.nullPages.length) {
      const isNull = index.nullPages[number];
      // For a page without statistics, parquet-mr has written "only nulls" with a count of -1.
      if (isNull && count > 0 && index.nullCounts?.[number] !== -1)
        this.report('the column index says that the page holds only nulls, and it has values', number);
      const limits = !isNull && this.claims.isOrdered && { min: index.mins[number], max: index.maxes[number] };
      const claimed = { ...limits, nulls: index.nullCounts?.[number], nans: index.nanCounts?.[number] };
      this.compare('the column index', claimed, bounds, nulls, number);
    }
    if (
      this.bloom &&
      leaf.physical !== Physical.bool &&
      !this.passesBloom(values, leaf.physical === Physical.bytes ? 0 : width, count)
    ) {
      this.report('the bloom filter rules out a value that the page has', number);
      this.bloom = undefined;
    }
  };

  private headerStatistics(header: Uint8Array, page: number): Statistics | undefined {
    try {
      const { data, dataV2 } = decode(HeaderStatistics, header);
      return (data ?? dataV2)?.statistics;
    } catch (error) {
      return void this.report(`the statistics in the page's header cannot be read: ${asDamage(error).reason}`, page);
    }
  }

  private claimsOf({ min, max, nullCount, nanCount }: Statistics): Claimed {
    return { ...(this.claims.isOrdered && { min, max }), nulls: nullCount, nans: nanCount };
  }

  /** The format gave the deprecated bounds a signed order, and many writers use the type's own. Either is accepted. */
  private breaksDeprecated(
    statistics: Statistics | undefined,
    found: FoundBounds,
    values: Pointer,
    count: number,
  ): boolean {
    const { order } = this;
    const { signedMin: min, signedMax: max } = statistics ?? {};
    if (!order || !found.min || !found.max) return false;
    const isOutside = (min && order.compare(found.min, min) < 0) || (max && order.compare(found.max, max) > 0);
    return Boolean(isOutside) && (order.isSigned || !order.areWithinSigned(values, count, min, max));
  }

  private passesBloom(values: Pointer, width: number, count: number): boolean {
    const filter = this.bloom!;
    const blocks = filter.length / SALTS.length;
    const start = alloc(count * 8);
    encodeKernel().hashValues(values, width, count, start);
    const hashes = new Uint32Array(heapBuffer, start, count * 2);
    for (let at = 0; at < hashes.length; at += 2) {
      // The high half times the blocks, over 2^32, in two steps that doubles hold exactly.
      const high = hashes[at + 1];
      const block = Math.floor(((high >>> 16) * blocks + Math.floor(((high & 0xffff) * blocks) / 2 ** 16)) / 2 ** 16);
      for (let i = 0; i < SALTS.length; i++) {
        if ((filter[block * SALTS.length + i] & (1 << (Math.imul(hashes[at], SALTS[i]) >>> 27))) === 0) return false;
      }
    }
    return true;
  }

  /** `nulls` is undefined where some pages could not be counted. */
  private compare(what: string, claimed: Claimed, found: FoundBounds, nulls: number | undefined, page?: number): void {
    const { order } = this;
    if (order && claimed.min && found.min && order.compare(found.min, claimed.min) < 0)
      this.report(`a value is below the minimum in ${what}`, page);
    if (order && claimed.max && found.max && order.compare(found.max, claimed.max) > 0)
      this.report(`a value is above the maximum in ${what}`, page);
    if (nulls === undefined) return;
    // Writers differ on whether a null or empty list counts, and -1 stands for unknown.
    const isExact = this.leaf.maxRep === 0;
    if (claimed.nulls! >= 0 && (isExact ? claimed.nulls !== nulls : claimed.nulls! > nulls)) {
      this.report(`the null count in ${what} is ${claimed.nulls}, and there are ${nulls}`, page);
    }
    if (order && claimed.nans! >= 0 && claimed.nans !== found.nans)
      this.report(`the NaN count in ${what} is ${claimed.nans}, and there are ${found.nans}`, page);
  }

  finish(inspection: ChunkInspection): void {
    const isWhole = inspection.problems.length === 0;
    const { order, bounds } = this;
    const statistics = this.claims.statistics ?? {};
    const { min, max } = statistics;
    this.compare('the statistics', this.claimsOf(statistics), bounds, isWhole ? this.nulls : undefined);
    if (this.hasFalseDeprecatedBounds) this.report('a value is outside the deprecated bounds in the statistics');
    if (!isWhole) return;
    if (order && this.claims.isOrdered && bounds.min && bounds.max) {
      if (statistics.isMinExact && min && order.compare(bounds.min, min) > 0)
        this.report('no value is the exact minimum in the statistics');
      if (statistics.isMaxExact && max && order.compare(bounds.max, max) < 0)
        this.report('no value is the exact maximum in the statistics');
    }
    if (this.claims.offsetIndex) this.checkLocations(this.claims.offsetIndex, inspection);
    if (this.claims.columnIndex) this.checkOrder(this.claims.columnIndex, inspection.pages.length);
  }

  private checkLocations({ pages: locations }: OffsetIndex, { pages }: ChunkInspection): void {
    if (locations.length !== pages.length) {
      this.report(`the offset index lists ${locations.length} pages, and there are ${pages.length}`);
      return;
    }
    for (const [i, { offset, size, firstRow }] of locations.entries()) {
      if (offset !== pages[i].offset || offset + size !== pages[i].end)
        this.report('the offset index misplaces the page', i);
      else if (firstRow !== pages[i].row || !pages[i].startsRow)
        this.report("the offset index is wrong about the page's first row", i);
    }
  }

  private checkOrder({ nullPages, mins, maxes, nullCounts, boundaryOrder }: ColumnIndex, pages: number): void {
    const wrong = [nullPages, mins, maxes, nullCounts ?? mins].find((list) => list.length !== pages);
    if (wrong) this.report(`the column index lists ${wrong.length} pages, and there are ${pages}`);
    const { order } = this;
    if (wrong || !order || !this.claims.isOrdered || boundaryOrder === BoundaryOrder.unordered) return;
    const sign = boundaryOrder === BoundaryOrder.ascending ? 1 : -1;
    const breaks = (all: Uint8Array[]): boolean =>
      all
        .filter((_, page) => !nullPages[page])
        .some((bound, i, bounds) => i > 0 && order.compare(bounds[i - 1], bound) * sign > 0);
    if (breaks(mins) || breaks(maxes))
      this.report('the bounds in the column index are not in the order that it claims');
  }
}

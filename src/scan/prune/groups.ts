// Decides which rows of each group can match: by the footer first, then by what must be fetched.

import { located } from '../../base/errors.js';
import { DEFAULT_LIMITS } from '../../base/limits.js';
import type { Condition, Predicate, ValueTest } from '../../compute/predicate/predicate.js';
import { has, type Key } from '../../compute/predicate/sets.js';
import type { ParquetFile } from '../../file/read/file.js';
import { accessTo, type FileAccess } from '../../file/read/file-access.js';
import { GroupReader } from '../../file/read/group-reader.js';
import { trustedStatistics } from '../../file/read/trust.js';
import type { RowGroup } from '../../metadata/footer.js';
import type { LeafPart } from '../../parquet/decode/assemble.js';
import { flawsOf } from '../../parquet/writers.js';
import type { Leaf } from '../../schema/columns.js';
import type { LimitCounter } from '../limit-counter.js';
import { bloomRulesOut, fewKeys, isHashable } from './bloom.js';
import { boxAnswers } from './boxes.js';
import { dictionaryRulesOut, hasUsefulDictionary } from './dictionary.js';
import { type Answer, evaluateOnStatistics, type Probe, probesOf, type ValueStatistics, withAnswers } from './judge.js';
import { testedLeaves } from './leaves.js';
import { judgePages, type PageStatistics, type RowVerdict, readPageStatistics, rowsUpTo } from './pages.js';
import { selectionOf } from './stretches.js';

export type SkipReason = 'filter' | 'statistics' | 'bloomFilter' | 'dictionary' | 'pageIndex';

/** What a scan wants of one file. */
export interface FileRequest {
  /** In the file's own types. */
  predicate: Predicate;
  /** The row groups to look at, in order. */
  groups: readonly number[];
  /** The leaves that are returned. */
  parts: readonly LeafPart[];
  /** Shared by the files of a scan, which must take their turns in order. */
  counter: LimitCounter;
  /** False to trust no statistics, bloom filter or index. */
  skipping: boolean;
  /** False where the indexes would take longer to consult than the rows take to test. */
  consultsIndexes?: boolean;
}

/** Groups whose indexes are fetched together. */
const MOST_AT_ONCE = 64;
/**
 * On a source where one request costs more than this many bytes, indexes are fetched before it is known that they are
 * needed.
 */
const HIGH_LATENCY_GAP = 2 ** 16;

export class GroupVerdict implements RowVerdict {
  /** What ruled out all of its rows. */
  skippedBy: SkipReason | undefined;
  /** What is left to test. */
  residual: Predicate = false;
  possible = rowsUpTo(0);
  certain = this.possible;
  /** So little is left that one request for all the columns is quicker than two stages. */
  isOneStage = false;
  private readonly statistics = new Map<Leaf, ValueStatistics>();
  private readonly pages = new Map<Leaf, Promise<PageStatistics[] | undefined>>();

  constructor(
    readonly group: GroupReader,
    private readonly request: Pick<FileRequest, 'predicate' | 'parts' | 'skipping'>,
  ) {
    this.narrowTo(request.predicate, 'filter');
    if (!request.skipping || !this.isUndecided) return;
    const answers = this.probes().map(
      (probe) => [probe.test, evaluateOnStatistics(probe, this.statisticsOf(probe.leaf))] as const,
    );
    const boxes = boxAnswers(this.residual, group, (leaf) => this.statisticsOf(leaf));
    this.narrowTo(withAnswers(this.residual, new Map([...answers, ...boxes])), 'statistics');
  }

  get isUndecided(): boolean {
    return typeof this.residual !== 'boolean';
  }

  private narrowTo(residual: Predicate, reason: SkipReason): void {
    this.residual = residual;
    this.skippedBy = residual === false ? reason : undefined;
    this.possible = rowsUpTo(residual === false ? 0 : this.group.rows);
    this.certain = residual === true ? this.possible : rowsUpTo(0);
  }

  private probes(): Probe[] {
    return probesOf(this.residual, this.group.access.file.schema.root);
  }

  private statisticsOf(leaf: Leaf): ValueStatistics {
    let summary = this.statistics.get(leaf);
    if (!summary) this.statistics.set(leaf, (summary = chunkStatistics(this.group, leaf)));
    return summary;
  }

  private get hasHighLatency(): boolean {
    return this.group.access.file.source.gap > HIGH_LATENCY_GAP;
  }

  async consultIndexes(): Promise<void> {
    // Asked for now, these share their round trip with the bloom filters.
    if (this.hasHighLatency) {
      for (const { leaf } of this.probes()) this.loadPages(leaf).catch(() => {});
      this.loadOffsetIndexes();
    }
    await this.consultValues('bloomFilter', (probe) => this.askBloomFilter(probe));
    await this.consultValues('dictionary', (probe) => this.askDictionary(probe));
    if (this.isUndecided) await this.consultPages();
  }

  private async consultValues(
    reason: SkipReason,
    rulesOut: (probe: Probe<ValueTest>) => Promise<boolean> | false,
  ): Promise<void> {
    if (!this.isUndecided) return;
    const answers = new Map<Condition, Answer>();
    const ask = async ({ test, leaf }: Probe): Promise<void> => {
      if (test.kind !== 'values' || this.group.access.file.calendar?.covers(leaf)) return;
      const { min, max } = this.statisticsOf(leaf);
      // A minimum or maximum is usually a value of the chunk. If it matches, no bloom filter or dictionary can rule the
      // chunk out.
      if ([min, max].some((bound) => bound !== undefined && has(test.set, bound))) return;
      if (await rulesOut({ test, leaf })) answers.set(test, false);
    };
    await Promise.all(this.probes().map(ask));
    this.narrowTo(withAnswers(this.residual, answers), reason);
  }

  /** What to look for in the chunk's bloom filter, if it has one that can help. */
  private bloomKeys({ test, leaf }: Probe<ValueTest>): Key[] | undefined {
    const { meta } = this.group.chunk(leaf);
    if (meta.bloomFilterOffset === undefined || !isHashable(leaf)) return undefined;
    const isFlawed = flawsOf(this.group.access.file.meta, leaf, meta).includes('bloomFilter');
    return isFlawed ? undefined : fewKeys(test, this.statisticsOf(leaf));
  }

  private askBloomFilter(probe: Probe<ValueTest>): Promise<boolean> | false {
    const keys = this.bloomKeys(probe);
    return !!keys && bloomRulesOut(this.group, probe.leaf, keys);
  }

  private askDictionary(probe: Probe<ValueTest>): Promise<boolean> | false {
    const chunk = this.group.chunk(probe.leaf);
    // If a bloom filter has not ruled out a single value, the value is most likely there, so the dictionary is not
    // fetched.
    const wasAsked = this.bloomKeys(probe)?.length === 1;
    return !wasAsked && hasUsefulDictionary(chunk) && dictionaryRulesOut(this.group, probe);
  }

  private loadPages(leaf: Leaf): Promise<PageStatistics[] | undefined> {
    if (!this.pages.has(leaf)) {
      const hasIndex = this.group.access.file.chunkOf(this.group.index, leaf).columnIndexOffset !== undefined;
      this.pages.set(leaf, hasIndex ? readPageStatistics(this.group, leaf) : Promise.resolve(undefined));
    }
    return this.pages.get(leaf)!;
  }

  private neededLeaves(): Leaf[] {
    const returned = this.request.parts.map((part) => part.leaf);
    return [...new Set([...testedLeaves(this.residual, this.group.access.file.schema.root), ...returned])];
  }

  /** A failure is reported by the read that needs the index. */
  private loadOffsetIndexes(): void {
    for (const leaf of this.neededLeaves())
      this.group
        .chunk(leaf)
        .pages()
        .catch(() => {});
  }

  private async consultPages(): Promise<void> {
    const { group } = this;
    const probes = this.probes();
    const statistics = await Promise.all(probes.map(async ({ leaf }) => [leaf, await this.loadPages(leaf)] as const));
    const { possible, certain } = judgePages(this.residual, group.rows, probes, new Map(statistics));
    const isWhole = ({ edges }: typeof possible): boolean => edges[0] === 0 && edges[1] === group.rows;
    if (possible.edges.length === 0 || isWhole(certain)) return this.narrowTo(isWhole(certain), 'pageIndex');
    Object.assign(this, { possible, certain });
    if (isWhole(possible)) return;
    this.loadOffsetIndexes();
    if (!this.hasHighLatency) return;
    const selection = selectionOf(possible, 0, group.rows);
    const ranges = await Promise.all(this.neededLeaves().map((leaf) => group.chunk(leaf).loadRanges(selection)));
    this.isOneStage =
      ranges.flat().reduce((size, [start, end]) => size + end - start, 0) <= group.access.file.source.gap;
  }
}

function chunkStatistics({ access: { file }, index, rows }: GroupReader, leaf: Leaf): ValueStatistics {
  try {
    const { min, max, nullCount, nanCount } = trustedStatistics(file, leaf, file.chunkOf(index, leaf).meta);
    return { rows, nulls: nullCount, nans: nanCount, min, max };
  } catch (error) {
    throw located(error, { file: file.name, rowGroup: index, column: leaf.name }, 'corrupt-data');
  }
}

/**
 * A verdict for each row group, in order. Under a limit it looks ahead only a little at first, and further as it goes
 * on.
 */
export async function* groupVerdicts(access: FileAccess, request: FileRequest): AsyncGenerator<GroupVerdict> {
  const { groups, counter, skipping, predicate, parts, consultsIndexes = skipping } = request;
  const { decryptor, meta, schema } = access.file;
  if (decryptor) {
    const probed = probesOf(predicate, schema.root).map(({ leaf }) => leaf);
    await decryptor.unlock(meta, groups, [
      ...new Set([...probed, ...testedLeaves(predicate, schema.root), ...parts.map(({ leaf }) => leaf)]),
    ]);
  }
  let most = counter.left === Infinity ? MOST_AT_ONCE : 1;
  for (let next = 0; next < groups.length; most = Math.min(most * 4, MOST_AT_ONCE)) {
    const verdicts: GroupVerdict[] = [];
    const open: GroupVerdict[] = [];
    while (next < groups.length && open.length < most && verdicts.length < most * 64) {
      const verdict = new GroupVerdict(new GroupReader(access, groups[next++]), request);
      verdicts.push(verdict);
      if (verdict.isUndecided) open.push(verdict);
    }
    if (consultsIndexes) await Promise.all(open.map((verdict) => verdict.consultIndexes()));
    // Each verdict is dropped from the lists as it is yielded, so that the bytes which its readers fetch can be
    // collected.
    open.length = 0;
    for (verdicts.reverse(); verdicts.length > 0; ) yield verdicts.pop()!;
  }
}

/** False if the footer's statistics rule out every row group of the file. */
export function judgeByFooter(file: ParquetFile, predicate: Predicate): false | undefined {
  const access = accessTo(file, {}, DEFAULT_LIMITS);
  const request = { predicate, parts: [], skipping: true };
  const mayMatch = ({ numRows }: RowGroup, index: number): boolean =>
    numRows > 0 && !new GroupVerdict(new GroupReader(access, index), request).skippedBy;
  return file.meta.rowGroups.some(mayMatch) ? undefined : false;
}

// Finds every problem of one file.

import { sharesDescriptors } from '#host/files';
import { corrupt, InlayError, located, type Place, withoutValue } from '../../base/errors.js';
import { Executor } from '../../exec/executor.js';
import { type PlainError, reviveError } from '../../exec/messages.js';
import { mapOrdered } from '../../exec/ordered.js';
import { ChunkReader } from '../../file/read/chunk-reader.js';
import { ParquetFile } from '../../file/read/file.js';
import type { FileAccess } from '../../file/read/file-access.js';
import { MARKER } from '../../metadata/checkpoint.js';
import type { RowGroup } from '../../metadata/footer.js';
import type { Range } from '../../parquet/decode/segments.js';
import { type ColumnNode, type Leaf, leavesOf } from '../../schema/columns.js';
import { loadClaims } from './claims.js';
import { asDamage, type FileBytes } from './file-bytes.js';
import { isInOtherFile, loadStoredChunk, repairAccess } from './layout.js';
import type { VerifyOptions } from './options.js';
import { type Checked, type ChunkToCheck, checkFields, type FieldToCheck, verifyJob } from './verify-job.js';
import { Walker } from './walk.js';

/** Small fields share a job, up to about this many bytes. */
const BATCH_BYTES = 2 ** 20;

/** Pages are checked so fast that a smaller file is done before a worker has started and compiled its kernels. */
const WORTH_A_WORKER = 96 * 2 ** 20;

/** Some fields of a row group. */
interface Batch {
  rowGroup: number;
  numRows: number;
  fields: FieldToCheck[];
  /** With the problems that were met in finding each chunk and its claims. */
  leaves: { leaf: Leaf; range?: Range; problems: InlayError[] }[];
  cost: number;
  isLast: boolean;
}

/** The path of the file that has a row group, unless that is this one. Damaged metadata is reported with its chunk. */
function otherFileOf(file: ParquetFile, { columns }: RowGroup): string | undefined {
  try {
    const path = columns.at(0)?.filePath;
    return isInOtherFile(file, path) ? path : undefined;
  } catch (error) {
    return void asDamage(error);
  }
}

export class FileVerifier {
  readonly problems: InlayError[] = [];
  rows = 0;
  pages = 0;
  file: ParquetFile | undefined;
  /** The row groups that lie in other files, by the path that the footer gives. */
  readonly externalGroups = new Map<string, RowGroup[]>();
  private readonly walker: Walker;
  /** The bytes that chunks take, and where the last part of the group before ends. */
  private readonly ranges: [Range, Place][] = [];
  /** Those of the current row group, by leaf. */
  private groupRanges: Range[] = [];
  private hasCheckpoints = false;
  private isSecret = false;
  private groupsEnd = 4;

  constructor(
    private readonly bytes: FileBytes,
    private readonly jobs: number | undefined,
  ) {
    this.walker = new Walker(bytes);
  }

  private report(error: unknown, place: Place = {}): void {
    const problem = located(asDamage(error), { file: this.bytes.name, ...place });
    this.problems.push(this.isSecret ? withoutValue(problem) : problem);
  }

  async run(onProgress: VerifyOptions['onProgress']): Promise<void> {
    const { bytes } = this;
    const file = await ParquetFile.open(bytes.source, bytes).catch((error) => this.report(error));
    if (!file) return;
    this.file = file;
    const head = await bytes.read(0, 4 + MARKER.length);
    const magic = file.trailer.isEncrypted ? 'PARE' : 'PAR1';
    if (String.fromCharCode(...head.subarray(0, 4)) !== magic)
      this.report(corrupt(`the file does not start with ${magic}`));
    const { decryptor, meta, schema } = file;
    this.isSecret = decryptor !== undefined;
    if (decryptor?.describe().footer === 'unverified')
      this.report(new InlayError('invalid-option', 'the footer is signed, and its key is not at hand'));
    await decryptor?.unlock(meta, meta.rowGroups.keys(), schema.leaves, true).catch((error) => this.report(error));
    // Once another tool has rewritten the footer, the checkpoints need not be of this file's groups.
    this.hasCheckpoints =
      file.ownChecksums !== undefined && MARKER.filter((byte, i) => head[4 + i] !== byte).length <= 2;
    if (file.meta.numRows !== file.numRows) {
      this.report(corrupt(`the footer counts ${file.meta.numRows} rows, and its row groups ${file.numRows}`));
    }
    await this.checkGroups(repairAccess(file, bytes), onProgress);
    this.ranges.sort(([a], [b]) => a[0] - b[0]);
    for (const [i, [[start], place]] of this.ranges.entries()) {
      if (i > 0 && start < this.ranges[i - 1][0][1]) this.report(corrupt('the column overlaps another'), place);
    }
  }

  private async checkGroups(access: FileAccess, onProgress: VerifyOptions['onProgress']): Promise<void> {
    const { bytes } = this;
    const executor = new Executor({ jobs: this.jobs, signal: bytes.signal }, WORTH_A_WORKER);
    // Chunks that lie in other files are checked on this thread, since workers have neither their connections nor their
    // keys.
    const isShared = sharesDescriptors && bytes.source.descriptor !== undefined && !this.isSecret;
    if (isShared) executor.expect(bytes.size);
    let last: Promise<unknown> = Promise.resolve();
    async function check(batch: Batch): Promise<[Batch, Checked]> {
      const { rowGroup, numRows, fields, cost } = batch;
      const input = { file: bytes, firstRow: access.file.groupStarts[rowGroup], numRows, fields };
      const checking = isShared ? executor.run(verifyJob, input, cost) : (last = last.then(() => checkFields(input)));
      return [batch, (await checking.finally(() => bytes.source.checkUnchanged?.())) as Checked];
    }
    const results = mapOrdered(this.batches(access), check, {
      budget: () => 4 * (executor.threads - 1),
      cancel: () => executor.close(),
    });
    let shapeProblems: PlainError[] = [];
    for await (const [batch, checked] of results) {
      const { rowGroup, numRows, isLast } = batch;
      this.reportChunks(batch, checked);
      shapeProblems = shapeProblems.concat(checked.shapeProblems);
      if (!isLast) continue;
      for (const problem of shapeProblems.splice(0)) this.report(reviveError(problem), { rowGroup });
      const [first, final] = [0, access.file.schema.leaves.length - 1].map((leaf) => this.groupRanges[leaf]);
      this.groupRanges = [];
      if (this.hasCheckpoints && first && final) await this.checkCheckpoints(rowGroup, numRows, [first[0], final[1]]);
      this.rows += numRows;
      onProgress?.({ file: bytes.name, stage: 'checking', rows: this.rows, totalRows: access.file.numRows });
    }
  }

  /** Every row group of this file has at least one batch. */
  private async *batches(access: FileAccess): AsyncGenerator<Batch> {
    const { file } = access;
    const { root, type } = file.schema;
    for (const [rowGroup, group] of file.meta.rowGroups.entries()) {
      const { numRows } = group;
      const path = otherFileOf(file, group);
      if (path !== undefined) {
        if (!this.externalGroups.has(path)) this.externalGroups.set(path, []);
        this.externalGroups.get(path)!.push(group);
        continue;
      }
      const emptyBatch = (): Batch => ({ rowGroup, numRows, fields: [], leaves: [], cost: 0, isLast: false });
      let batch = emptyBatch();
      for (const [i, field] of numRows > 0 ? root.children.entries() : []) {
        if (batch.cost >= BATCH_BYTES) {
          yield batch;
          batch = emptyBatch();
        }
        await this.addField(batch, access, { type: { ...type, fields: [type.fields[i]] }, children: [field] });
      }
      yield { ...batch, isLast: true };
    }
  }

  private async addField(batch: Batch, access: FileAccess, root: ColumnNode): Promise<void> {
    const chunks: ChunkToCheck[] = [];
    for (const leaf of leavesOf(root)) {
      const problems: InlayError[] = [];
      try {
        const reader = new ChunkReader(access, batch.rowGroup, leaf);
        const [chunk, claims] = await Promise.all([
          loadStoredChunk(reader, access.file),
          loadClaims(reader, access, this.bytes, problems),
        ]);
        chunks.push({ leaf, chunk, claims });
        batch.leaves.push({ leaf, range: chunk.range, problems });
        batch.cost += chunk.range[1] - chunk.range[0] + chunk.entries;
      } catch (error) {
        batch.leaves.push({ leaf, problems: [asDamage(error)] });
      }
    }
    batch.fields.push({ root, chunks });
  }

  private reportChunks({ rowGroup, leaves }: Batch, { chunks }: Checked): void {
    const checked = new Map(chunks.map((chunk) => [chunk.leaf, chunk]));
    for (const { leaf, range, problems } of leaves) {
      const place = { rowGroup, column: leaf.name };
      const { pages, pageProblems = [], claimProblems = [] } = checked.get(leaf.index) ?? {};
      for (const problem of [...pageProblems.map(reviveError), ...problems, ...claimProblems.map(reviveError)])
        this.report(problem, place);
      if (pages === undefined) continue;
      this.pages += pages;
      this.ranges.push([range!, place]);
      this.groupRanges[leaf.index] = range!;
    }
  }

  private async checkCheckpoints(rowGroup: number, numRows: number, [start, end]: Range): Promise<void> {
    const at = (offset: number) => this.walker.checkpointAt(offset).catch((error) => void asDamage(error));
    const before = this.groupsEnd < start ? await at(this.groupsEnd) : { end: start };
    const after = await at(end);
    if (before?.end !== start || after?.group?.numRows !== numRows) {
      this.report(corrupt('a checkpoint is damaged, which costs no rows while the footer is sound'), { rowGroup });
    }
    this.groupsEnd = after ? after.end + (after.group?.bloomSize ?? 0) : Infinity;
  }
}

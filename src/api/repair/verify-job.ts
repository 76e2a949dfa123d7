// Checks the pages of some top-level fields of a row group, on any thread.

import { allocateUnset } from '#host/bytes';
import { readDescriptor } from '#host/files';
import { InlayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { snapshot } from '../../base/snapshot.js';
import type { Job } from '../../exec/job.js';
import { type PlainError, plainError } from '../../exec/messages.js';
import type { Source } from '../../io/store.js';
import { type ColumnNode, type Leaf, leavesOf } from '../../schema/columns.js';
import { loadCodeFor } from '../../values/extensions.js';
import { StatisticsChecker } from './check-statistics.js';
import { holdsVariant } from './check-variants.js';
import type { ChunkClaims } from './claims.js';
import { asDamage, FileBytes } from './file-bytes.js';
import { inspectChunk } from './inspect-chunk.js';
import { IntactRowReader, rowsOutside } from './intact-rows.js';
import type { StoredChunk } from './layout.js';
import type { ChunkInspection } from './place-rows.js';

export interface ChunkToCheck {
  leaf: Leaf;
  chunk: StoredChunk;
  claims: ChunkClaims;
}

export interface FieldToCheck {
  /** A struct of this one field. */
  root: ColumnNode;
  /** It lacks those that the footer does not lead to. */
  chunks: ChunkToCheck[];
}

/** A file that any thread can read. */
interface OpenFile {
  descriptor: number;
  name: string;
  size: number;
  limits: Limits;
}

export interface CheckInput {
  file: FileBytes | OpenFile;
  firstRow: number;
  numRows: number;
  fields: FieldToCheck[];
}

export interface CheckedChunk {
  leaf: number;
  /** Undefined if the chunk could not be gone through at all. */
  pages: number | undefined;
  pageProblems: PlainError[];
  claimProblems: PlainError[];
}

export interface Checked {
  chunks: CheckedChunk[];
  shapeProblems: PlainError[];
}

function bytesOfOpenFile({ descriptor, name, size, limits }: OpenFile): Promise<FileBytes> {
  async function read(offset: number, length: number): Promise<Uint8Array> {
    const bytes = allocateUnset(length);
    readDescriptor(descriptor, offset, length, bytes, 0);
    return bytes;
  }
  const tail = async () => ({ size, bytes: new Uint8Array(0) });
  const source: Source = { name, gap: 0, descriptor: () => descriptor, read, tail, async close() {} };
  return FileBytes.open(source, limits, undefined);
}

/** The leaves below one list must agree on its lengths, and each variant must be well formed. */
async function* shapeProblemsOf(
  bytes: FileBytes,
  root: ColumnNode,
  inspections: ChunkInspection[],
  { firstRow, numRows }: CheckInput,
): AsyncGenerator<InlayError> {
  const leaves = leavesOf(root);
  const hasShape = leaves.filter((leaf) => leaf.maxRep > 0).length > 1 || holdsVariant(root.type);
  if (!hasShape || !leaves.every((leaf) => inspections[leaf.index])) return;
  const lost = leaves.flatMap((leaf) => inspections[leaf.index].lost.map(({ rows }) => rows));
  const reader = new IntactRowReader(bytes, root, inspections, numRows);
  for (const range of rowsOutside(lost, numRows)) {
    for await (const [[start, end], result] of reader.read(range)) {
      if (!(result instanceof InlayError)) continue;
      const row = end === start + 1 ? firstRow + end : undefined;
      yield new InlayError(result.code, result.reason, { column: result.column, row });
    }
  }
}

export async function checkFields(input: CheckInput): Promise<Checked> {
  const bytes = input.file instanceof FileBytes ? input.file : await bytesOfOpenFile(input.file);
  const checked: Checked = { chunks: [], shapeProblems: [] };
  const inspections: ChunkInspection[] = [];

  async function checkChunk({ leaf, chunk, claims }: ChunkToCheck): Promise<Omit<CheckedChunk, 'leaf'>> {
    try {
      const checker = new StatisticsChecker(leaf, claims);
      const inspection = await inspectChunk(bytes, chunk, leaf, input.numRows, checker.visit);
      checker.finish(inspection);
      inspections[leaf.index] = inspection;
      const [pageProblems, claimProblems] = [inspection, checker].map(({ problems }) => problems.map(plainError));
      return { pages: inspection.pages.length, pageProblems, claimProblems };
    } catch (error) {
      return { pages: undefined, pageProblems: [plainError(asDamage(error))], claimProblems: [] };
    }
  }

  for (const { root, chunks } of input.fields) {
    await loadCodeFor(root.type);
    for (const chunk of chunks) checked.chunks.push({ leaf: chunk.leaf.index, ...(await checkChunk(chunk)) });
    for await (const problem of shapeProblemsOf(bytes, root, inspections, input))
      checked.shapeProblems.push(plainError(problem));
  }
  return checked;
}

/** Only for a file that has a descriptor and is not encrypted. */
export const verifyJob: Job<CheckInput, Checked> = {
  name: 'verify',
  run: checkFields,
  forWorker({ file, ...input }) {
    const { source, name, size, limits } = file as FileBytes;
    // Statistics are views of the whole footer.
    return { ...snapshot(input), file: { descriptor: source.descriptor!(), name, size, limits } };
  },
  resultBuffers: () => [],
};

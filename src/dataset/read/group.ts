// Reads selections of some columns of one row group.
import { located } from '../../errors.js';
import { assemble, type LeafPart, partsOf } from '../../read/assemble.js';
import type { Selection } from '../../read/selection.js';
import type { ColumnNode, Leaf } from '../../schema/columns.js';
import { VectorOverflow } from '../../table/scratch.js';
import { nullVector, type Vector } from '../../table/vector.js';
import { bundlesOf, readBundle, type Wanted } from './bundles.js';
import { ChunkReader, type FileScan } from './chunk.js';

/** Each column of a window costs some work of its own, so a wide window is never cut below this for each. */
const LEAST_BYTES_PER_COLUMN = 2 ** 16;

/** Some of a file's columns, ready to read. */
export class Projection {
  readonly parts: LeafPart[];

  constructor(readonly root: ColumnNode) {
    this.parts = partsOf(root);
  }

  get leaves(): Leaf[] {
    return this.parts.map(({ leaf }) => leaf);
  }
}

export class GroupReader {
  readonly numRows: number;
  /** Rows of the file before the group. */
  readonly firstRow: number;
  private readonly chunks = new Map<Leaf, ChunkReader>();

  constructor(
    readonly scan: FileScan,
    readonly index: number,
  ) {
    this.numRows = scan.file.meta.rowGroups[index].numRows;
    this.firstRow = scan.file.groupStarts[index];
  }

  chunk(leaf: Leaf): ChunkReader {
    let chunk = this.chunks.get(leaf);
    if (!chunk) this.chunks.set(leaf, (chunk = new ChunkReader(this.scan, this.index, leaf, true)));
    return chunk;
  }

  /** About the bytes that decoding these columns for all rows works through. */
  cost({ parts }: Projection): number {
    return parts.reduce((total, { leaf }) => total + this.chunk(leaf).cost + this.chunk(leaf).growth, 0);
  }

  /** The smallest window that is worth cutting. Each opens its pages anew, so huge pages must not span many. */
  leastCost({ parts }: Projection): number {
    return parts.reduce(
      (total, { leaf }) => total + Math.max(LEAST_BYTES_PER_COLUMN, this.chunk(leaf).pageCost / 2),
      0,
    );
  }

  /** A struct of the selected rows. `skips` says that the scan leaves out some rows of this group. */
  async read({ root, parts }: Projection, selection: Selection, skips: boolean): Promise<Vector> {
    if (selection.count === 0) return nullVector(root.type, 0);
    const wanted = parts.map(({ leaf, firstStep }): Wanted => [this.chunk(leaf), firstStep]);
    const isWhole = !skips && selection.to - selection.from === this.numRows;
    const bundles = isWhole ? bundlesOf(wanted) : wanted.map((one) => [one]);
    const decoded = new Array<Promise<Vector[] | Vector[][]>>(bundles.length);
    const costs = bundles.map(([[chunk]]) => chunk.cost);
    // The largest go first, so that the threads end together.
    for (const i of [...bundles.keys()].sort((a, b) => costs[b] - costs[a])) {
      const [[chunk, firstStep], second] = bundles[i];
      decoded[i] = second ? readBundle(bundles[i], selection) : chunk.read(selection, firstStep, skips);
    }
    const vectors = await Promise.all(decoded).catch(async (error) => {
      // The scan goes on after an overflow, and may close the file before it reads the pieces.
      if (error instanceof VectorOverflow) await Promise.allSettled(decoded);
      throw error;
    });
    try {
      return assemble(root, selection.count, vectors.flat(2));
    } catch (error) {
      throw located(error, { file: this.scan.file.name, rowGroup: this.index });
    }
  }
}

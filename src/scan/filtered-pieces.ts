// The pieces of one file under a filter: the rows that statistics and indexes leave, cut to the size of a window.
import type { Predicate } from '../compute/predicate/predicate.js';
import type { FileAccess } from '../file/read/file-access.js';
import type { Range } from '../parquet/decode/segments.js';
import { narrow, selectedRow } from '../parquet/decode/selection.js';
import { sliceVector } from '../vector/reshape.js';
import { VectorOverflow } from '../vector/scratch.js';
import { loadStages } from './load-stages.js';
import { splitWindow } from './partial-windows.js';
import {
  CHUNK_COST,
  type CountedRows,
  cutRows,
  isSmallGroup,
  type Piece,
  type PieceContext,
  windowCost,
  windowLength,
} from './pieces.js';
import { type FileRequest, type GroupVerdict, groupVerdicts } from './prune/groups.js';
import { testedLeaves } from './prune/leaves.js';
import type { RowSet } from './prune/pages.js';
import { selectionOf, stretchesOf } from './prune/stretches.js';
import type { Matches, Stages } from './stages.js';
import type { WindowReader } from './window-reader.js';

/** Under a limit, a scan tests this many rows at first, and more as it goes on. */
const FIRST_ROWS = 2 ** 14;
/**
 * The share of a window's rows that is assumed to match. A filtered window can so span more rows, and decodes each
 * dictionary less often.
 */
const KEPT_SHARE = 0.5;

/** The `rows` of the results add up to those of the row groups, for progress, unless the limit is reached first. */
export async function* matchingPieces(
  context: PieceContext,
  access: FileAccess,
  request: FileRequest,
  reader: WindowReader,
): AsyncGenerator<Piece | CountedRows> {
  for await (const verdict of groupVerdicts(access, request)) {
    let rest = verdict.group.rows;
    if (!verdict.skippedBy) {
      for await (const piece of piecesOfGroup(context, verdict, reader)) {
        rest -= piece.rows;
        yield piece;
      }
    }
    if (context.counter.isFull) return;
    if (rest > 0) yield { rows: rest, count: 0 };
  }
}

async function* piecesOfGroup(
  context: PieceContext,
  verdict: GroupVerdict,
  reader: WindowReader,
): AsyncGenerator<Piece> {
  const { group, possible, certain } = verdict;
  group.skipsRows = possible.edges[0] > 0 || possible.edges[1] < group.rows || certain.edges.length > 0;
  for (const { rows, candidates } of stretchesOf(verdict, context.stages.parts.length === 0)) {
    if (!candidates) yield* cutRows(context, group, rows);
    else {
      for await (const piece of piecesToTest(context, verdict, candidates, rows)) {
        // Which matches an offset or a limit wants depends on all that came before, so those are found in order.
        if (context.counter.wantsAll) yield piece;
        else yield* claimMatches(context, piece, reader);
      }
    }
  }
}

function stagesFor(
  { stages: { plan, parts } }: PieceContext,
  { group, isOneStage }: GroupVerdict,
  residual: Predicate,
): Promise<Stages> {
  const leaves = testedLeaves(residual, group.access.file.schema.root);
  if (isOneStage) for (const { leaf } of parts) leaves.push(leaf);
  return loadStages(
    plan,
    [...new Set(leaves.map(({ index }) => index))].sort((a, b) => a - b),
  );
}

async function* piecesToTest(
  context: PieceContext,
  verdict: GroupVerdict,
  candidates: RowSet,
  [start, end]: Range,
): AsyncGenerator<Piece> {
  const { file, counter, deleted, windowBytes } = context;
  const { group } = verdict;
  // Small groups can be joined only if all take the same test.
  const residual = isSmallGroup(group) ? context.stages.plan.predicate : verdict.residual;
  const stages = await stagesFor(context, verdict, residual);
  const columns = group.columns(stages.parts);
  const costPerRow = columns.cost / group.rows;
  for (let from = start; from < end && !counter.isFull; ) {
    const longest = windowLength(
      end - from,
      costPerRow,
      columns.leastCost,
      windowCost(columns, windowBytes / KEPT_SHARE),
    );
    const rows = Math.min(longest, Math.max(FIRST_ROWS, counter.left, counter.tested * 3), end - from);
    const possible = selectionOf(candidates, from, from + rows);
    const selection = deleted?.without(possible, group.firstRow) ?? possible;
    from += rows;
    if (selection.count === 0) continue;
    counter.tested += selection.count;
    const cost = selection.count * costPerRow * KEPT_SHARE + stages.parts.length * CHUNK_COST;
    yield { file, group, stages, columns, selection, residual, cost, rows };
  }
}

/** Tests the piece now, and gives the matches that the offset and the limit leave. */
async function* claimMatches(context: PieceContext, piece: Piece, reader: WindowReader): AsyncGenerator<Piece> {
  let matches: Matches;
  try {
    matches = await reader.match([piece]);
  } catch (error) {
    if (!(error instanceof VectorOverflow)) throw error;
    for (const [half] of await splitWindow([piece])) {
      if (!context.counter.isFull)
        yield* claimMatches(context, { ...half, rows: half.selection.to - half.selection.from }, reader);
    }
    return;
  }
  const [all] = matches.selections;
  const [start, end] = context.counter.claim(all.count);
  if (start === end) return;
  const selection = narrow(all, selectedRow(all, start), selectedRow(all, end - 1) + 1);
  const testedColumns =
    matches.testedColumns && sliceVector(piece.stages.testedColumnsType!, matches.testedColumns, start, end);
  reader.noteSkipped(piece, selection);
  yield { ...piece, selection, residual: true, testedColumns };
}

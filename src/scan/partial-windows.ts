// Decisions about a window that is not simply decoded whole, because it is filtered or too large.
import { located } from '../base/errors.js';
import { narrow, type Selection, selectedRow } from '../parquet/decode/selection.js';
import { VectorOverflow } from '../vector/scratch.js';
import { loadStages } from './load-stages.js';
import type { Piece } from './pieces.js';

/** A run of rows without a match that is this long may hold a whole page. */
const GAP_ROWS = 256;

/** Whether the matches leave out enough rows in one place to skip a page. */
export function hasGap(tested: Selection, matches: Selection): boolean {
  const { to, kept } = matches;
  for (let i = 1; kept && i < kept.length; i++) if (kept[i] - kept[i - 1] > GAP_ROWS) return true;
  return selectedRow(matches, 0) - tested.from >= GAP_ROWS || tested.to - to >= GAP_ROWS;
}

/** Whether one job can be given all the bytes of the piece at its start, without waiting for the job before it. */
export function isSelfContained({ group, stages, selection, residual, cost }: Piece, smallCost: number): boolean {
  const hasSecondFetch = residual !== true && stages.parts.length > stages.tested.length;
  if (!group.sharesDescriptor)
    return (group.readsWithoutWaiting && cost < smallCost) || (!hasSecondFetch && selection.count === group.rows);
  const hasIndex = group.skipsRows || group.access.file.ownChecksums !== undefined;
  return hasIndex || selection.count === group.rows || stages.parts.every(({ leaf }) => leaf.maxRep === 0);
}

/** Splits a window whose text or lists overflow a vector. */
export async function splitWindow(pieces: Piece[]): Promise<Piece[][]> {
  const middle = pieces.length >> 1;
  if (middle > 0) return [pieces.slice(0, middle), pieces.slice(middle)];
  let [piece] = pieces;
  const { group, selection } = piece;
  const { from, to } = selection;
  if (to - from === 1) throw located(new VectorOverflow(), { file: piece.file.name, row: group.firstRow + to });
  if (piece.residual === true) {
    const stages = await loadStages(piece.stages.plan);
    piece = { ...piece, stages, columns: group.columns(stages.parts), testedColumns: undefined };
  }
  const half = Math.floor((from + to) / 2);
  return [narrow(selection, from, half), narrow(selection, half, to)].map((own) => [
    { ...piece, selection: own, check: undefined },
  ]);
}

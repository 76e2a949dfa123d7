// A column of text input before it has a type, in kernel memory. CSV and JSON both come to this.
import type { InlayError } from '../../../base/errors.js';
import { cellsKernel } from '../../../kernel/generated/cells.js';
import { heapView, type Pointer } from '../../../kernel/memory.js';
import { VIEW_BYTES } from '../../../schema/columns.js';
import { type TextBuffer, textAt } from './text-buffer.js';

/** The numbers of kernel/assembly/shared/cell.ts. */
export const Kind = { null: 0, bare: 1, quoted: 2, string: 3, number: 4, boolean: 5, array: 6, object: 7 };

export interface Cells {
  count: number;
  /** A view of each cell's text; a null's is empty. */
  views: Pointer;
  /** A byte for each cell, so it also serves as the flags of those that are not null. */
  kinds: Pointer;
  /** For values of JSON: the address of each one's token. */
  tokens?: Pointer;
  /**
   * The values that the survey parsed, if every cell that is not null parsed as something other than text. `seen` has
   * the bits of `Seen`.
   */
  parsed?: { values: Pointer; seen: number };
  /** For messages. */
  name: string | undefined;
  buffer: TextBuffer;
  /** Where a cell lies in the buffer. */
  placeOf(slot: number): Pointer;
}

export const wordAt = (list: Pointer, index: number): number => heapView.getUint32(list + index * 4, true);

/** The text of a view or token, or its first `most` bytes. */
export function textOfView(view: Pointer, most = Infinity): string {
  return textAt(wordAt(view, 0), Math.min(wordAt(view, 1), most));
}

export function textOf({ views }: Cells, slot: number, most?: number): string {
  return textOfView(views + slot * VIEW_BYTES, most);
}

/** Enough of a cell for a message. */
export const sampleOf = (cells: Cells, slot: number): string => textOf(cells, slot, 256);

/** The first slot whose kind has its bit in `wanted`, among those that `present` flags; or -1. */
export function firstOfKind({ kinds, count }: Cells, wanted: number, present: Pointer = 0): number {
  return cellsKernel().firstOfKind(kinds, count, wanted, present);
}

export function cellError(cells: Cells, slot: number, reason: string): InlayError {
  return cells.buffer.error(cells.placeOf(slot), reason, cells.name, 'invalid-value');
}

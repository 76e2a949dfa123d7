// Prints a batch as text: the block for each row, among the fixtures.

import { copyOut } from '../../../kernel/memory.js';
import { batchBytes } from '../cells/arena.js';
import { ascending, type Cells, constant, viewWords } from '../cells/cells.js';
import { joinPieces, keepWhere, type Piece } from '../cells/combine.js';
import { slotsWhere } from '../cells/slots.js';
import type { FIXTURES } from '../config/markup.js';
import type { Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { type Copy, copiesOf } from './items.js';
import type { Insertion, Line } from './lines.js';

export type Layout = Record<'block' | (typeof FIXTURES)[number], Line[]>;

/** A 1 for each row that something is printed on; absent if it is printed on all. */
type Shown = Uint8Array | undefined;
type Reader = (source: Producer) => Cells;

export function insert({ source, filters }: Insertion, read: Reader): Cells {
  return filters.reduce((cells, filter) => filter(cells), read(source));
}

class Printer {
  /** Neighbours that are shown on the same rows share an entry. */
  private readonly runs: { shown: Shown; pieces: Piece[] }[] = [];

  constructor(
    private readonly batch: Batch,
    readonly read: Reader,
  ) {}

  narrowed(shown: Shown, { condition }: Pick<Line, 'condition'>, read = this.read): Shown {
    if (!condition) return shown;
    if (!shown) return condition.test(this.batch, ascending(this.batch.length), read);
    const rows = slotsWhere(shown, 1);
    const passed = condition.test(this.batch, rows, read);
    const flags = batchBytes(shown.length);
    for (let i = 0; i < rows.length; i++) flags[rows[i]] = passed[i];
    return flags;
  }

  private add(piece: Piece, shown: Shown): void {
    if (this.runs.length === 0 || this.runs.at(-1)!.shown !== shown) this.runs.push({ shown, pieces: [] });
    this.runs.at(-1)!.pieces.push(piece);
  }

  /** `shown` has taken the line's own condition into account. */
  line({ data }: Line, shown: Shown, read = this.read): void {
    for (const piece of data) {
      const where = this.narrowed(shown, piece, read);
      for (const part of piece.parts) this.add(typeof part === 'string' ? part : insert(part, read), where);
    }
    this.add('\n', shown);
  }

  lines(lines: Line[], shown?: Shown): void {
    for (const line of lines) this.line(line, this.narrowed(shown, line));
  }

  bytes(): Uint8Array<ArrayBuffer> {
    const { length } = this.batch;
    const pieces = this.runs.flatMap(({ shown, pieces }) =>
      shown ? pieces.map((piece) => keepWhere(piece, shown)) : pieces,
    );
    const words = viewWords(joinPieces(length, pieces));
    return length === 0 ? new Uint8Array() : copyOut(words[0], words.at(-2)! + words.at(-1)! - words[0]);
  }
}

export function printBatch(layout: Layout, count: number, batch: Batch): Uint8Array<ArrayBuffer> {
  const { start, length } = batch;
  const printer = new Printer(batch, (source) => source.cells(batch));
  const only = (row: number, flag = 1): Uint8Array =>
    batchBytes(length)
      .fill(1 - flag)
      .fill(flag, row, row + 1);
  const isLast = start + length === count;
  // A batch of no rows must still ask for all that any batch could need.
  if (start === 0 || length === 0) printer.lines(layout.before, only(0));
  printer.lines(layout.before_block);
  const anyEarlier = batchBytes(length);
  const printLine = (line: Line, copy: Copy): void => {
    const shown = printer.narrowed(copy.shown, line, copy.read);
    if (layout.delimiter_line.length > 0) {
      printer.lines(
        layout.delimiter_line,
        shown ? shown.map((flag, row) => flag & anyEarlier[row]) : anyEarlier.slice(),
      );
      for (let row = 0; row < length; row++) anyEarlier[row] |= shown ? shown[row] : 1;
    }
    printer.lines(layout.before_line, shown);
    printer.line(line, shown, copy.read);
    printer.lines(layout.after_line, shown);
  };
  for (const line of layout.block) {
    const { read } = printer;
    for (const copy of line.each ? copiesOf(line.each, batch, read) : [{ read }]) printLine(line, copy);
  }
  printer.lines(layout.after_block);
  printer.lines(layout.delimiter_block, isLast ? only(length - 1, 0) : undefined);
  if (isLast || length === 0) printer.lines(layout.after, only(length - 1));
  return printer.bytes();
}

/** A run of no rows still has its `before` and `after`, in which the declared sources are empty. */
export function printEmptyRun(
  layout: Layout,
  batch: Batch,
  isBuiltIn: (source: Producer) => boolean,
): Uint8Array<ArrayBuffer> {
  const printer = new Printer(batch, (source) => (isBuiltIn(source) ? source.cells(batch) : constant('', 1)));
  printer.lines([...layout.before, ...layout.after]);
  return printer.bytes();
}

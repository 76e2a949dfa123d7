// Text in kernel memory, which knows the line of each of its bytes. Use it inside `withScratch`.
import { type ErrorCode, InlayError } from '../../../base/errors.js';
import { optionHint } from '../../../base/option-hint.js';
import { show } from '../../../base/show.js';
import { type ByteRange, loadRange } from '../../../io/byte-range.js';
import { cellsKernel } from '../../../kernel/generated/cells.js';
import { heap, type Pointer, viewAt } from '../../../kernel/memory.js';
import type { Position } from './position.js';

export const LF = 10;
export const CR = 13;
const STRIDE = 4096;
/** A message shows no more of a line than this. */
const SHOWN_BYTES = 256;

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function textAt(start: Pointer, size: number): string {
  return decoder.decode(viewAt(start, size));
}

/** Formats that are mistaken for text, each with a pattern for its first bytes. */
const OTHER_FORMATS: [RegExp, string][] = [
  [/^PAR[1E]/, 'a Parquet file'],
  [/^PK\cC\cD/, 'a zip archive or an Excel workbook'],
  [/^\xd0\xcf\cQ\xe0/, 'an Excel workbook'],
  [/^ARROW1\0/, 'an Arrow file'],
  [/^(\(\xb5\/\xfd|BZh\d1AY|\xfd7zXZ)/, 'compressed with something other than gzip'],
];

export class TextBuffer {
  readonly start: Pointer;
  readonly end: Pointer;
  /** Set by the JSON parser if a string has an escape for half of a surrogate pair. */
  hasLoneSurrogates = false;
  /** The line at every STRIDE bytes, as far as it has been needed. */
  private readonly lines: number[];

  constructor(
    range: ByteRange,
    private readonly position: Position,
  ) {
    this.start = loadRange(range);
    this.end = this.start + range.size;
    this.lines = [position.line];
  }

  private linesIn(from: Pointer, to: Pointer): number {
    const isCounted = from > this.start && from < to && heap[from - 1] === CR && heap[from] === LF;
    return cellsKernel().countLines(from, to) - Number(isCounted);
  }

  positionAt(at: Pointer): Position {
    const { lines, start } = this;
    const stride = Math.floor((at - start) / STRIDE);
    for (let i = lines.length; i <= stride; i++) {
      lines.push(lines[i - 1] + this.linesIn(start + (i - 1) * STRIDE, start + i * STRIDE));
    }
    return {
      offset: this.position.offset + at - start,
      line: lines[stride] + this.linesIn(start + stride * STRIDE, at),
    };
  }

  /** The rest of a line, as a message shows it. */
  showFrom(at: Pointer): string {
    return show(textAt(at, Math.min(this.end - at, SHOWN_BYTES)).split(/[\r\n]/)[0]);
  }

  error(at: Pointer, reason: string, column?: string, code: ErrorCode = 'invalid-file'): InlayError {
    return new InlayError(code, reason, { line: this.positionAt(at).line, column });
  }

  /** Refuses bytes that are not UTF-8, up to `end`. */
  checkText(end = this.end): void {
    const isText = (from: Pointer, to: Pointer): boolean => cellsKernel().isText(from, to - from);
    let from = this.start;
    if (isText(from, end)) return;
    // Halves the range, at the start of a character, until only the faulty one is left.
    while (end - from > 8) {
      let middle = from + ((end - from) >> 1);
      for (let i = 0; i < 3 && heap[middle] >> 6 === 2; i++) middle--;
      if (isText(from, middle)) from = middle;
      else end = middle;
    }
    while (heap[from] < 0x80) from++;
    const advice = `name their encoding, as in ${optionHint({ encoding: 'windows-1252' })}`;
    throw this.error(from, `the bytes are not UTF-8 (0x${heap[from].toString(16)}); ${advice}`);
  }

  /** Refuses a file that starts as no UTF-8 text does. */
  checkStart(): void {
    const head = String.fromCharCode(...viewAt(this.start, Math.min(this.end - this.start, 8)));
    const other = OTHER_FORMATS.find(([magic]) => magic.test(head) && this.hasControls());
    if (other) throw new InlayError('invalid-file', `it is not text, but ${other[1]}`);
    if (/^(\xff\xfe|\xfe\xff|([^\0]\0){4}|(\0[^\0]){4})/.test(head)) {
      const label = /^[\0\xfe]/.test(head) ? 'utf-16be' : 'utf-16le';
      const reason = `the bytes are not UTF-8 but UTF-16; ${optionHint({ encoding: label })} reads them`;
      throw new InlayError('invalid-file', reason);
    }
  }

  private hasControls(): boolean {
    return viewAt(this.start, Math.min(this.end - this.start, SHOWN_BYTES)).some((byte) => byte < 9);
  }
}

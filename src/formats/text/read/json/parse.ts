// Parses JSON into tokens, and says what is wrong with JSON that is broken. Call these inside `withScratch`.

import { optionHint } from '../../../../base/option-hint.js';
import { show } from '../../../../base/show.js';
import { jsonKernel } from '../../../../kernel/generated/json.js';
import { alloc, type Pointer } from '../../../../kernel/memory.js';
import { VIEW_BYTES } from '../../../../schema/columns.js';
import { sizeOfCells } from '../build-scalar.js';
import { type Cells, cellError, Kind, sampleOf, wordAt } from '../cells.js';
import { footerOf } from '../edges.js';
import type { Block } from '../position.js';
import { type TextBuffer, textAt } from '../text-buffer.js';
import type { JsonSettings } from './sniff.js';

export const TOKEN_BYTES = 16;
const MAX_DEPTH = 1000;
/** By the numbers of kernel/assembly/json/parse.ts. */
const EXPECTED = [
  '',
  'a value',
  'a key in double quotes',
  '":"',
  '"," or "]"',
  '"," or "}"',
  'a closing quote',
  'nothing more',
];
const Expected = { value: 1, key: 2, moreText: 6, lessDepth: 8 };

/** Values of JSON, and a bit for each kind among them but null. */
export interface JsonCells extends Cells {
  tokens: Pointer;
  seen: number;
}

export const sourceOf = (token: Pointer): Pointer => wordAt(token, 2);

/** `otherwise` places a value that is missing. */
export function cellsOfTokens(
  tokens: Pointer,
  count: number,
  { name, buffer }: Pick<Cells, 'name' | 'buffer'>,
  otherwise: (slot: number) => Pointer,
): JsonCells {
  const views = alloc(count * VIEW_BYTES);
  const kinds = alloc(count);
  const seen = jsonKernel().cellsOfTokens(tokens, count, views, kinds) & ~(1 << Kind.null);
  const placeOf = (slot: number): Pointer => {
    const token = wordAt(tokens, slot);
    const source = token && sourceOf(token);
    return source >= buffer.start && source <= buffer.end ? source : otherwise(slot);
  };
  return { count, views, kinds, tokens, seen, name, buffer, placeOf };
}

function startTape(size: number, values: number): Pointer {
  const tape = alloc((Math.ceil(size / 2) + values + MAX_DEPTH) * TOKEN_BYTES);
  const spare = alloc(size);
  return jsonKernel().startTape(tape, spare);
}

/** What is wrong at a place, from the text there. */
function complaint(expected: number, rest: string): string {
  if (expected === Expected.lessDepth) return `it is nested more than ${MAX_DEPTH} levels deep`;
  if (rest === '') return `it ends where ${EXPECTED[expected]} should be`;
  if (expected === Expected.moreText) {
    if (/^\\ud[89a-f][\da-f]{2}/i.test(rest))
      return `${rest.slice(0, 6)} is half of a surrogate pair, which UTF-8 cannot hold`;
    if (rest[0] === '\\') return `${show(rest.slice(0, rest[1] === 'u' ? 6 : 2))} is not an escape`;
    return /^[\r\n]/.test(rest)
      ? 'a string is not closed on its line'
      : `a string has ${show(rest[0])} without an escape`;
  }
  const found = `expected ${EXPECTED[expected]}, not ${show(rest.split(/[\r\n]/)[0].slice(0, 24))}`;
  if (/^(\/[/*]|#)/.test(rest)) return `${found}: JSON has no comments`;
  if (rest.startsWith('```')) return `${found}, which is a Markdown fence`;
  return expected <= Expected.key && /^[\]}]/.test(rest) ? `${found}: JSON allows no comma after the last item` : found;
}

/** Advice for lines above or below the records, such as a comment, a Markdown fence or a last line that is cut short. */
function linesAdvice(buffer: TextBuffer, block: Block, settings: JsonSettings, at: Pointer): string {
  const { offset, line } = buffer.positionAt(at);
  if (offset === settings.start.offset) {
    const lines = textAt(at, Math.min(buffer.end - at, 4096)).split(/\r\n?|\n/);
    const above = lines.findIndex((text) => /^\s*[[{]/.test(text));
    const skips = { skip: line - 1 + above, ...(lines[0].startsWith('```') && { skipFooter: 1 }) };
    return above > 0 ? `; ${optionHint(skips)} passes over what is not JSON` : '';
  }
  const lastLine = footerOf(buffer.start, buffer.end, 1).start;
  const opensLine = /^\s*(\{|$)/.test(textAt(lastLine, Math.min(Math.max(at - lastLine, 0), 80)));
  const isFooter =
    block.isLast &&
    at >= lastLine &&
    line > settings.start.line &&
    (settings.inArray ? at === lastLine && /^[`#/a-z]/i.test(textAt(at, 1)) : opensLine);
  return isFooter ? `; ${optionHint({ skipFooter: settings.skipFooter + 1 })} passes over the last line` : '';
}

/** Parses up to `most` records of a block. `end` is where they end. */
export function parseRecords(
  buffer: TextBuffer,
  block: Block,
  settings: JsonSettings,
  most = Infinity,
): { records: JsonCells; end: Pointer } {
  const capacity = Math.min(most, Math.ceil(block.size / 2) + 1);
  const tokens = alloc(capacity * 4);
  const report = startTape(block.size, 1);
  const isFirst = block.offset === settings.start.offset;
  const { start, end } = buffer;
  const count = jsonKernel().parseRecords(start, end, settings.inArray, isFirst, block.isLast, capacity, tokens);
  const [at, expected, record] = [0, 1, 2].map((i) => wordAt(report, i));
  buffer.hasLoneSurrogates = wordAt(report, 3) !== 0;
  if (expected === 0)
    return { records: cellsOfTokens(tokens, count, { name: undefined, buffer }, () => start), end: at };
  const problem = complaint(expected, textAt(at, Math.min(end - at, 100)));
  const { offset, line } = buffer.positionAt(at);
  const first = record >= start && record <= at ? buffer.positionAt(record).line : line;
  // A line of JSON Lines that is cut short shows only where the next one starts.
  const isCutShort = first < line && !settings.inArray && buffer.positionAt(record + 2).line === first;
  const place = first === line ? '' : isCutShort ? ` on line ${line}` : ` in the record that starts on line ${first}`;
  const reason = `broken JSON at byte ${offset + 1}${place}: ${problem}${linesAdvice(buffer, block, settings, isCutShort ? record : at)}`;
  throw buffer.error(
    isCutShort ? record : at,
    reason,
    undefined,
    expected === Expected.lessDepth ? 'limit' : undefined,
  );
}

/** Parses cells of text that each hold JSON. */
export function parseCells(cells: Cells): JsonCells {
  const { views, kinds, count } = cells;
  const tokens = alloc(count * 4);
  const report = startTape(sizeOfCells(cells), count);
  const failed = jsonKernel().parseCells(views, kinds, count, tokens);
  cells.buffer.hasLoneSurrogates ||= wordAt(report, 3) !== 0;
  if (failed < 0) return cellsOfTokens(tokens, count, cells, cells.placeOf);
  const at = wordAt(report, 0);
  const end = wordAt(views, failed * 2) + wordAt(views, failed * 2 + 1);
  const problem = complaint(wordAt(report, 1), textAt(at, Math.min(end - at, 100)));
  throw cellError(cells, failed, `${show(sampleOf(cells, failed))} is not JSON: ${problem}`);
}

// Finds how a CSV file is written from its first rows: its delimiter, where its table starts, and its names.

import { InlayError, invalidOption } from '../../../../base/errors.js';
import { optionHint, optionName } from '../../../../base/option-hint.js';
import { show } from '../../../../base/show.js';
import { counted } from '../../../../base/wording.js';
import { type ByteRange, loadRange, subRange } from '../../../../io/byte-range.js';
import { withScratch } from '../../../../kernel/memory.js';
import type { StructType } from '../../../../schema/types.js';
import { Kind } from '../cells.js';
import { footerOf } from '../edges.js';
import { MAX_COLUMNS, MAX_RECORD_BYTES } from '../limits.js';
import type { TextFormat, TextReadOptions } from '../options.js';
import { type Position, recordTooLong } from '../position.js';
import type { Text } from '../text.js';
import { TextBuffer, textAt } from '../text-buffer.js';
import { type Dialect, lastCsvRecordEnd, NO_QUOTE } from './dialect.js';
import {
  doubtAboutHeader,
  guessHeader,
  type HeaderGuess,
  hasRowNames,
  isBlankLine,
  startsAsComment,
} from './header.js';
import { areNamesOf, checkNames, countGuarded, distinctNames, writtenNames } from './names.js';
import { marksInSample } from './sample-marks.js';
import type { CsvSettings } from './settings.js';
import { type Row, rowsOfAnyWidth } from './split.js';

export interface CsvContext {
  format: TextFormat;
  options: TextReadOptions;
  schema?: StructType;
  note(text: string, changesData?: boolean): void;
}

const SAMPLE_BYTES = 2 ** 16;
const SAMPLE_ROWS = 100;
/** Comments above the header do not count among the rows of the sample, up to this many. */
const MAX_COMMENTS = 1000;

/** The first rows, as one delimiter splits them. */
interface Trial extends HeaderGuess {
  dialect: Dialect;
  buffer: TextBuffer;
  rows: Row[];
  /** What stopped the splitting, if a fault did. */
  fault?: InlayError;
  /** The header has just the names of the schema. */
  isExact: boolean;
}

function tryDialect(
  range: ByteRange,
  from: Position,
  isWhole: boolean,
  dialect: Dialect,
  { format, options, schema }: CsvContext,
): Trial {
  const size = withScratch(() => {
    const start = loadRange(range);
    const end = start + range.size;
    return (
      (isWhole ? footerOf(start, end, options.skipFooter ?? 0).start : lastCsvRecordEnd(dialect, start, end)) - start
    );
  });
  const buffer = new TextBuffer(subRange(range, 0, size), from);
  buffer.checkText();
  const rows: Row[] = [];
  let fault: InlayError | undefined;
  for (let splitter = rowsOfAnyWidth(buffer, dialect), left = SAMPLE_ROWS; left > 0 && rows.length < MAX_COMMENTS; ) {
    const { done, value } = splitter.next();
    if (done) {
      fault = value;
      break;
    }
    rows.push(value);
    if (!startsAsComment(value)) left--;
  }
  const hasHeader = options.header !== false;
  const exact =
    schema && hasHeader ? rows.findIndex((row) => areNamesOf(schema, writtenNames(row, !!options.raw))) : -1;
  const isExpected =
    options.delimiter !== undefined ||
    (format === 'tsv' ? '\t' : ',;\t').includes(String.fromCharCode(dialect.delimiter));
  const guess = guessHeader(rows, hasHeader && options.skip === undefined && !options.rowNames, isExpected);
  // The header of row names is one field short, which is no sign of a wrong delimiter.
  const below = rows.slice(guess.first + 1).filter((row) => !isBlankLine(row));
  if (hasHeader && below.length > 0 && hasRowNames(rows[guess.first], below, String.fromCharCode(dialect.delimiter))) {
    guess.regularity = Math.max(guess.regularity, 0.5);
  }
  const isExact = exact >= 0 && exact <= guess.first;
  // With one column and no header, a blank first line is a null.
  const first = isExact ? exact : !hasHeader && guess.regularity === 0 ? 0 : guess.first;
  return { dialect, buffer, rows, fault, isExact, first, regularity: guess.regularity * (fault ? 0.9 : 1) };
}

/** The best delimiter gives rows of equal width. A tie goes against one that skips rows, or cuts `1,5;2,5` at its commas. */
function scoreOf({ isExact, regularity, rows, first, dialect }: Trial): number {
  const splitsNumbers = dialect.delimiter === 0x2c && rows[first]?.cells.some((cell) => /^\d+[;\t]/.test(cell));
  return isExact ? 2 : regularity && regularity - first / 1000 - (splitsNumbers ? 0.05 : 0);
}

function delimitersOf({ format, options: { delimiter, header }, schema }: CsvContext): string[] {
  if (delimiter !== undefined) return [delimiter.length > 1 ? '\t' : delimiter];
  const usual = format === 'tsv' ? ['\t', ',', ';'] : [',', ';', '\t', '|'];
  return header === false && schema?.fields.length === 1 ? usual.slice(0, 1) : usual;
}

/** Whether a space follows every delimiter of the table that no quote follows. */
function isPadded(table: Row[]): boolean {
  const later = table.map(({ cells, kinds }) => cells.filter((_, i) => i > 0 && kinds[i] === Kind.bare));
  return later[0].length > 0 && later.flat().every((cell) => cell.startsWith(' '));
}

function settingsOf(trial: Trial, from: Position, context: CsvContext): CsvSettings {
  const { options, schema, note } = context;
  const { dialect, buffer, rows, first, isExact } = trial;
  const hasHeader = options.header !== false;
  const top = rows[first];
  if (trial.fault && (!top || isBlankLine(top))) throw trial.fault;
  const isEmpty = !top || (hasHeader && isBlankLine(top) && !isExact);
  if (isEmpty && !schema) throw new InlayError('invalid-file', 'it is empty, so it has no columns');
  const { line } = top ? buffer.positionAt(top.start) : from;
  if (top?.cells.length > MAX_COLUMNS)
    throw new InlayError('limit', `a row has more than ${MAX_COLUMNS} fields`, { line });
  const titles = rows.slice(0, first).filter((row) => row.cells.some((cell) => cell.trim() !== ''));
  if (titles.length > 0) {
    const passed = `passed over ${counted(titles.length, 'row')} above it, from ${show(titles[0].cells[0])} on`;
    note(`the header is on line ${line}; ${passed} (${optionHint({ skip: 0 })} turns this off)`, true);
  }
  const below = rows.slice(first + Number(hasHeader)).filter((row) => !isBlankLine(row));
  const written = hasHeader && top ? writtenNames(top, !!options.raw) : (top?.cells.map(() => '') ?? []);
  // A delimiter may end each row of values, and not the header.
  const hasTrailingDelimiter =
    hasHeader &&
    written.length > 1 &&
    below.length > 1 &&
    below.every(({ cells }) => cells.length === written.length + 1 && cells.at(-1) === '');
  const delimiter = String.fromCharCode(dialect.delimiter);
  const hasRowNameColumn =
    hasHeader && !isEmpty && (options.rowNames ?? (!hasTrailingDelimiter && hasRowNames(top, below, delimiter)));
  if (hasRowNameColumn) written.unshift('');
  const isPositional =
    schema !== undefined && ((isExact && !hasTrailingDelimiter && !hasRowNameColumn) || isEmpty || !hasHeader);
  const names = isPositional
    ? schema.fields.map((field) => field.name)
    : distinctNames(hasTrailingDelimiter && !hasRowNameColumn ? [...written, ''] : written);
  const named =
    isPositional || !hasHeader ? names.length : Math.max(1, written.findLastIndex((name) => name !== '') + 1);
  if (schema && !isPositional) checkNames(schema, names, named, line);
  if (hasRowNameColumn && options.rowNames === undefined) {
    note(`each row has one field more than the header, so its first is read as a row name, in ${show(names[0])}`);
  }
  const doubt = !schema && hasHeader && doubtAboutHeader(top, line, below);
  if (doubt) note(doubt, true);
  const hasMarkOptions = options.decimal !== undefined || options.thousands !== undefined;
  const marks =
    schema && delimiter !== ',' && !hasMarkOptions ? marksInSample(schema, names, below, options.currency) : undefined;
  if (marks?.doubt) note(marks.doubt, true);
  const nulls = [options.null ?? []].flat();
  // A writer that quotes every name and every value quotes its word for null too.
  const quotesAll =
    hasHeader &&
    names.length > 1 &&
    below.length > 0 &&
    [top, ...below].every(({ kinds }) => kinds.every((kind) => kind === Kind.quoted));
  return {
    ...dialect,
    format: 'csv',
    isPadded: dialect.delimiter !== 0x20 && !isEmpty && isPadded([top, ...below]) && (hasHeader || below.length > 1),
    start: top ? buffer.positionAt(hasHeader ? top.end : top.start) : from,
    names,
    named,
    nulls: quotesAll ? [...nulls, ...nulls.map((text) => `"${text}"`)] : nulls,
    trim: !!options.trim,
    raw: !!options.raw,
    hasDecimalCommas: marks?.hasDecimalCommas ?? false,
    isQuoteGiven: options.quote !== undefined,
    skipFooter: options.skipFooter ?? 0,
    tally: {
      comments: rows.slice(0, first + 1).reduce((sum, row) => sum + row.comments, 0),
      unguardedCells: hasHeader && top ? countGuarded(top, !!options.raw) : 0,
    },
  };
}

export async function sniffCsv(text: Text, from: Position, context: CsvContext): Promise<CsvSettings> {
  const { options } = context;
  let delimiters = delimitersOf(context);
  // Excel takes the delimiter from such a first line.
  const head = await text.range(from.offset, 10);
  const [line, , declared] =
    /^("?)sep=([!#-~\t])\1(\r\n?|\n)/.exec(withScratch(() => textAt(loadRange(head), head.size))) ?? [];
  if (line !== undefined && context.schema?.fields.length !== 1) {
    from = { offset: from.offset + line.length, line: from.line + 1 };
    if (options.delimiter === undefined) delimiters = [declared];
  }
  const quote = options.quote === 'none' ? NO_QUOTE : (options.quote ?? '"').charCodeAt(0);
  const { escape: escaping = '"', comment = '', ragged = 'error' } = options;
  const rules = {
    quote,
    escape: escaping,
    comment,
    ragged: ragged === 'pad' && !context.schema ? ('widen' as const) : ragged,
  };
  const dialects = delimiters
    .map((mark): Dialect => ({ ...rules, delimiter: mark.charCodeAt(0), isPadded: false }))
    .filter(({ delimiter }) => delimiter !== quote);
  if (dialects.length === 0)
    throw invalidOption('delimiter', `and ${optionName('quote')} must be different characters`);
  for (let size = SAMPLE_BYTES; ; size = Math.min(size * 8, MAX_RECORD_BYTES)) {
    const range = await text.range(from.offset, size);
    const isWhole = range.size < size;
    const settings = withScratch(() => {
      const trials = dialects.map((dialect) => tryDialect(range, from, isWhole, dialect, context));
      const best = trials.reduce((best, trial) => (scoreOf(trial) > scoreOf(best) ? trial : best));
      const hasTop = best.rows.some((row) => !isBlankLine(row)) || best.rows.length >= SAMPLE_ROWS;
      return isWhole || hasTop || best.fault ? settingsOf(best, from, context) : undefined;
    });
    if (settings) return settings;
    if (size === MAX_RECORD_BYTES) throw recordTooLong(from.line, true);
  }
}

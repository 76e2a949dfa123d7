// Says what is wrong with CSV that cannot be split, and which options may read it. Call these inside `withScratch`.
import { InlayError } from '../../../../base/errors.js';
import { type OptionValues, optionHint } from '../../../../base/option-hint.js';
import { counted } from '../../../../base/wording.js';
import type { Pointer } from '../../../../kernel/memory.js';
import type { Position } from '../position.js';
import { type TextBuffer, textAt } from '../text-buffer.js';
import { type Dialect, Problem } from './dialect.js';

/** Options that may read a file, and what they do, as in "fills short rows with nulls". */
export interface Remedy {
  options: OptionValues;
  effect: string;
}

export const describeRemedy = ({ options, effect }: Remedy): string => `${optionHint(options)} ${effect}`;

export class CsvSyntaxError extends InlayError {
  /** @internal A bundler renames the class. */
  static override readonly name: string = 'CsvSyntaxError';
  /** `remedies` has the likeliest first. Those in one inner list are equally likely, so the user has to choose. */
  constructor(
    readonly fault: string,
    readonly remedies: Remedy[][],
    readonly position: Position,
    column?: string,
  ) {
    super('invalid-file', `${fault}; ${remedies[0].map(describeRemedy).join(', or ')}`, {
      line: position.line,
      column,
    });
  }
}

const remedy = (options: OptionValues, effect: string): Remedy => ({ options, effect });
const BACKSLASHES = remedy({ escape: '\\' }, 'reads a backslash as an escape');
export const NO_QUOTING = remedy({ quote: 'none' }, 'reads quotes as text');
const BARE_QUOTES = remedy({ escape: 'none' }, 'reads stray quotes as text');
const PAD_SHORT_ROWS = remedy({ ragged: 'pad' }, 'fills short rows with nulls');
const PAD_LONG_ROWS = remedy({ ragged: 'pad' }, 'adds columns for the extra fields');
const SKIP_ROWS = remedy({ ragged: 'skip' }, 'leaves out such rows and counts them');

/** How far after a fault its cause is looked for. */
const CONTEXT_BYTES = 4096;
const MAX_FOOTER_LINES = 10;

const contextAt = (buffer: TextBuffer, at: Pointer): string => textAt(at, Math.min(buffer.end - at, CONTEXT_BYTES));

export function quoteError(
  buffer: TextBuffer,
  at: Pointer,
  problem: number,
  dialect: Dialect,
  column?: string,
): InlayError {
  const fault =
    problem === Problem.unclosedQuote
      ? `the quote that opens ${buffer.showFrom(at)} is never closed`
      : `text follows the closing quote of ${buffer.showFrom(at)}`;
  const [delimiter, quote] = String.fromCharCode(dialect.delimiter, dialect.quote);
  const context = contextAt(buffer, at + 1);
  const closesOnItsLine = context
    .split(/[\r\n]/)[0]
    .split(delimiter)
    .some((part) => part.trimEnd().endsWith(quote));
  // Most tab-separated files have no quoting at all.
  const remedies = [
    context.includes(`\\${quote}`) && BACKSLASHES,
    (closesOnItsLine || delimiter !== '\t') && BARE_QUOTES,
    NO_QUOTING,
  ];
  const applicable = remedies.flatMap((known) => (known ? [[known]] : []));
  return new CsvSyntaxError(fault, applicable, buffer.positionAt(at), column);
}

/** The lines from a ragged row to the end of the text, if they look like a footer and not like rows that are cut short. */
function footerLines(context: string, above: string, delimiter: string, columns: number): number {
  const lines = context.split(/[\r\n]/).filter((line) => line.trim() !== '');
  const startsWithDigit = (line: string): boolean => /^"?\d/.test(line);
  const isSetApart = /(\n|\r(?!\n))\s*[\r\n]$/.test(above);
  const changesKind = startsWithDigit(above.trimStart()) && !startsWithDigit(lines[0]);
  const isProse = !lines[0].includes(delimiter) && !/^\d+$/.test(lines[0]);
  const areRagged = lines.filter((line) => line.split(delimiter).length === columns).length <= Number(isSetApart);
  return lines.length <= MAX_FOOTER_LINES && areRagged && (isSetApart || changesKind || isProse) ? lines.length : 0;
}

export interface RaggedRow {
  at: Pointer;
  /** Where the row above starts, if it is in the buffer. */
  above?: Pointer;
  fields: number;
}

export function raggedError(
  buffer: TextBuffer,
  { at, above = at, fields }: RaggedRow,
  table: Dialect & { names: string[]; start: Position },
): InlayError {
  const columns = table.names.length;
  const [delimiter, quote] = String.fromCharCode(table.delimiter, table.quote);
  const position = buffer.positionAt(at);
  const context = contextAt(buffer, at);
  const [line] = context.split(/[\r\n]/);
  const remedies: Remedy[][] = [];
  const [comment] = /^(#|\/\/|--(?= ))/.exec(line) ?? [];
  if (comment && !table.names[0].startsWith(comment)) {
    remedies.push([remedy({ comment }, 'passes over comment lines and counts them')]);
  }
  if (line.includes(`\\${quote}`) || /\\(\t|$)/.test(line)) remedies.push([BACKSLASHES]);
  if (line.split(delimiter).length === columns) remedies.push([NO_QUOTING]);
  const isFirstRow = above === at && buffer.positionAt(buffer.start).offset === table.start.offset;
  if (isFirstRow && fields > columns) {
    const title = remedy({ skip: position.line - 1 }, 'takes this row as the header');
    const oneColumn = remedy({ delimiter: delimiter === '\t' ? ',' : 'tab' }, 'reads one column');
    const rowNames = remedy({ rowNames: true }, 'reads the first field as the name of its row');
    remedies.push(columns === 1 ? [oneColumn, title] : fields === columns + 1 ? [rowNames, title] : [title]);
  }
  const isNearEnd = above < at && buffer.end - at <= CONTEXT_BYTES;
  const skipFooter = isNearEnd ? footerLines(context, textAt(above, at - above), delimiter, columns) : 0;
  if (skipFooter > 0) {
    // A last line of words alone may as well be a row that has only its first cell.
    const footer = remedy({ skipFooter }, 'passes over the footer');
    remedies.push(/^\p{L}[\p{L} ]*$/u.test(line) ? [footer, PAD_SHORT_ROWS] : [footer]);
  }
  remedies.push(
    fields < columns ? [PAD_SHORT_ROWS] : table.ragged === 'pad' ? [SKIP_ROWS] : [SKIP_ROWS, PAD_LONG_ROWS],
  );
  const found = `the row has ${counted(fields, 'field')} where ${columns} ${columns === 1 ? 'is' : 'are'} expected`;
  return new CsvSyntaxError(`${found}: ${buffer.showFrom(at)}`, remedies, position);
}

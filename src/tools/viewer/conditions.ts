// Writes conditions in the text form of `where`. Names and values are quoted, so that none can read as syntax.
import { isNumeric, kindOf } from './column-kind.js';
import type { Field } from './questions.js';

/** The words that the parser takes for its own where a condition starts. */
const KEYWORD = /^(and|or|not|null|true|false)$/i;
/** A longer value would swamp the filter box and the address. */
const LONGEST_VALUE = 2000;
/** Some writers store durations as times. Those outside the day are shown, but the parser refuses them. */
const TIME_OF_DAY = /^(([01]\d|2[0-3]):|24:00:00\.0+$)/;

const quoted = (text: string, quote: string): string => quote + text.replaceAll(quote, quote + quote) + quote;

const columnText = ({ name }: Field): string =>
  /^[a-z_]\w*$/i.test(name) && !KEYWORD.test(name) ? name : quoted(name, '"');

function operandText({ type }: Field, value: string): string {
  const kind = kindOf(type);
  return isNumeric(kind) || kind === 'bool' ? value : quoted(value, "'");
}

export const isNull = (field: Field): string => `${columnText(field)} is null`;

export const isFiniteFloat = (field: Field): string => `${columnText(field)} > -inf and ${columnText(field)} < inf`;

/** `value` is a cell's text. Undefined where no condition can name that value. */
export function equalTo(field: Field, value: string | null): string | undefined {
  if (value === null) return isNull(field);
  const kind = kindOf(field.type);
  if (kind === 'unordered' || kind === 'bytes' || value.length > LONGEST_VALUE) return undefined;
  if (kind === 'time' && !TIME_OF_DAY.test(value)) return undefined;
  if (kind === 'float' && value === 'NaN') return `not ${columnText(field)} <= inf`;
  return `${columnText(field)} = ${operandText(field, value)}`;
}

export function between(field: Field, least: string, most: string): string {
  if (least === most) return `${columnText(field)} = ${operandText(field, least)}`;
  return `${columnText(field)} between ${operandText(field, least)} and ${operandText(field, most)}`;
}

/** `condition` has no `or` outside brackets. */
export function narrowed(where: string, condition: string): string {
  if (!where) return condition;
  return `${/\bor\b/i.test(where) ? `(${where})` : where} and ${condition}`;
}

/** A text box turns carriage returns into line feeds. This gives them back to the names and values of `original`. */
export function withCarriageReturns(edited: string, original: string): string {
  const quotedParts = /('[^']*')+|("[^"]*")+/g;
  const originals = original.match(quotedParts) ?? [];
  const asEdited = originals.map((part) => part.replace(/\r\n?/g, '\n'));
  return edited.replace(quotedParts, (part) => originals[asEdited.indexOf(part)] ?? part);
}

// The survey: the first pass over cells, which records what types they could have. Call these inside `withScratch`.
import { cellsKernel } from '../../../kernel/generated/cells.js';
import { columnsKernel } from '../../../kernel/generated/columns.js';
import { alloc, copyIn, type Pointer, withScratch } from '../../../kernel/memory.js';
import { type CellFormat, withoutCurrency } from './cell-format.js';
import { type Cells, sampleOf, textOf, wordAt } from './cells.js';
import { type ParseStats, RULED_OUT, type Sample, Seen } from './profile.js';

/** The digits of a number without the zeros at either end, whatever its marks. */
const significandOf = (text: string): string => {
  const digits = text.replace(/e.*|\D/gi, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end).replace(/^0+/, '');
};

/** Settles what the kernel could not: whether the nearest double prints as the same number. */
function survivesDouble(text: string, cellFormat?: CellFormat): boolean {
  const standard = cellFormat?.of === 'number' ? withStandardMarks(text, cellFormat) : text;
  const value = Number(standard);
  return Number.isFinite(value) && significandOf(value.toExponential()) === significandOf(standard);
}

function withStandardMarks(text: string, { decimal, currency }: CellFormat): string {
  return withoutCurrency(text, currency).replace(/[^\de+-]/gi, (mark) => (mark === decimal ? '.' : ''));
}

/** See kernel/assembly/cells/parsed.ts. */
const PARSED_BYTES = 9;

function readAs(cells: Cells, cellFormat?: CellFormat, values?: Pointer): ParseStats {
  return withScratch(() => {
    const program = cellFormat ? copyIn(cellFormat.program) : 0;
    const doubts = alloc(cells.count * 4);
    values ??= alloc(cells.count * PARSED_BYTES);
    const report = cellsKernel().surveyCells(cells.views, cells.kinds, cells.count, program, doubts, values);
    const words = [0, 1, 2, 3, 4, 5, 6, 7, 8].map((i) => wordAt(report, i));
    const [seen, whole, scale, fits, texts, firstText, doubted, tenths, paddedTenths] = words;
    const misfit = texts > 0 ? sampleAt(cells, firstText) : undefined;
    const stats = { seen, whole, scale, fits, texts, tenths, paddedTenths, misfit };
    for (let i = 0; i < doubted && !(stats.seen & Seen.lossy); i++) {
      if (!survivesDouble(textOf(cells, wordAt(doubts, i)), cellFormat)) stats.seen |= Seen.lossy;
    }
    return stats;
  });
}

export function sampleAt(cells: Cells, slot: number): Sample {
  return { text: sampleOf(cells, slot), line: cells.buffer.positionAt(cells.placeOf(slot)).line };
}

/** Most columns of text fail these at their first cell, which spares a call to the kernel for each guess. */
const MAY_BE_DATE = /^(?=.*\d{4})[\w ,./:-]{6,64}$/;
const MAY_BE_NUMBER = /^[^a-df-z]+$/i;

/** What a local format would find, where that follows from what the standard one found. */
function implied(standard: ParseStats, { of, decimal, currency, isGuess }: CellFormat): ParseStats | undefined {
  const { seen, whole, fits, misfit } = standard;
  if (misfit) {
    const mayFit =
      !isGuess || (of === 'date' ? MAY_BE_DATE : MAY_BE_NUMBER).test(withoutCurrency(misfit.text, currency));
    return fits === 0 && !mayFit ? RULED_OUT : undefined;
  }
  if (of === 'date') return isGuess && fits > 0 ? RULED_OUT : undefined;
  if (decimal === ',' && seen & Seen.fraction) return undefined;
  const size = whole > 3 ? Seen.ungrouped : seen & (Seen.integer | Seen.fraction) ? Seen.underThousand : 0;
  return { ...standard, seen: seen | size };
}

/** For cells that are not arrays or objects. It sets their `parsed`. */
export function surveyScalars(cells: Cells, cellFormats: CellFormat[]): ParseStats[] {
  const values = alloc(cells.count * PARSED_BYTES);
  const standard = readAs(cells, undefined, values);
  if (standard.fits === columnsKernel().countFlags(cells.kinds, cells.count, 1))
    cells.parsed = { values, seen: standard.seen };
  return [standard, ...cellFormats.map((cellFormat) => implied(standard, cellFormat) ?? readAs(cells, cellFormat))];
}

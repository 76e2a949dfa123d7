// The values that a `file` generator reads: the lines of its file, or one column of its CSV.

import { show } from '../../base/show.js';
import { withScratch } from '../../kernel/memory.js';
import { type Element, suggest } from './config/element.js';
import { isNumeric } from './decimal.js';

const DELIMITERS = new Map(Object.entries({ comma: ',', semicolon: ';', pipe: '|', tab: '\t', '\\t': '\t' }));
const QUOTE = 0x22;

function delimiterOf(gen: Element): string {
  const given = gen.text('delimiter') ?? ',';
  return DELIMITERS.get(given) ?? given;
}

/** Gives each record that is not blank to `take`. */
async function splitRecords(gen: Element, text: string, take: (record: string[]) => void): Promise<void> {
  const delimiter = delimiterOf(gen);
  if (!/^[^"]$/u.test(delimiter)) throw gen.expected('delimiter', 'one character, or comma, semicolon, pipe or tab');
  // The splitter takes one byte, so NUL, which no text file holds, stands in for a longer delimiter.
  const mark = delimiter < '\x80' ? delimiter : '\0';
  const bytes = new TextEncoder().encode(mark === delimiter ? text : text.replaceAll(delimiter, mark));
  const restored = (cell: string): string => (mark === delimiter ? cell : cell.replaceAll(mark, delimiter)).trim();
  const [{ rowsOfAnyWidth }, { TextBuffer }] = await Promise.all([
    import('../../formats/text/read/csv/split.js'),
    import('../../formats/text/read/text-buffer.js'),
  ]);
  withScratch(() => {
    const buffer = new TextBuffer({ bytes, size: bytes.length }, { offset: 0, line: 1 });
    const rows = rowsOfAnyWidth(buffer, {
      delimiter: mark.charCodeAt(0),
      quote: QUOTE,
      isPadded: false,
      escape: '"',
      ragged: 'error',
      comment: '',
    });
    let row = rows.next();
    for (; !row.done; row = rows.next()) {
      const record = row.value.cells.map(restored);
      if (record.some(Boolean)) take(record);
    }
    const fault = row.value;
    if (!fault) return;
    const place = `line ${fault.line} of ${gen.text('src')}`;
    throw gen.error(`${place} has a quote that does not end its cell; close it, or set delimiter`, 'src', 0);
  });
}

const isNumbered = (column: string): boolean => /^\d+$/.test(column.trim());
const saysHeader = (gen: Element): boolean => /true|1/.test(gen.choice('header', ['true', 'false', '1', '0']) ?? '');
const hasHeader = (gen: Element): boolean => saysHeader(gen) || !isNumbered(gen.text('column') ?? '1');

/** The <gen> whose `weight` applies to this one: itself, or one of the same `row`, with which it must agree. */
export function weightColumnOf(gen: Element, all: Element[]): Element | undefined {
  for (const name of ['row', 'weight']) gen.needBeside(name, 'column');
  if (gen.text('row')?.trim() === '') throw gen.expected('row', 'a name such as "user"');
  const linked = gen.has('row') ? all.filter((other) => other.text('row') === gen.text('row')) : [gen];
  const weighted = linked.find((other) => other.has('weight'));
  const layoutOf = (other: Element): string =>
    JSON.stringify([other.text('src'), delimiterOf(other), hasHeader(other), other.text('order') ?? 'random']);
  if (layoutOf(gen) !== layoutOf(linked[0]) || (gen.has('weight') && gen.text('weight') !== weighted!.text('weight')))
    throw gen.error('the generators of one row must agree in src, delimiter, header, order and weight', 'row');
  return weighted;
}

/** Finds the column that an attribute names, given the file's first record. */
function columnIndex(gen: Element, name: string, first: string[]): number {
  const column = gen.required(name).trim();
  const index = isNumbered(column) ? gen.integer(name, 1, 1e9)! - 1 : first.indexOf(column);
  if (index >= 0) return index;
  const advice = first.length === 1 && /[,;|\t]/.test(first[0]) ? '; set delimiter' : suggest(column, first);
  throw gen.error(`${gen.text('src')} has no column ${show(column)}${advice}`, name, 0);
}

interface FileValues {
  values: string[];
  weights?: string[];
}

async function columnOf(gen: Element, text: string, weighted?: Element): Promise<FileValues> {
  const [values, weights]: string[][] = [[], []];
  let [index, weightIndex] = [-1, -1];
  await splitRecords(gen, text, (record) => {
    if (index < 0) {
      index = columnIndex(gen, 'column', record);
      if (weighted) weightIndex = columnIndex(weighted, 'weight', record);
      if (hasHeader(gen)) return;
    }
    // The columns of a linked row keep their blanks, to stay in step.
    if (!record[index] && !gen.has('row')) return;
    values.push(record[index] ?? '');
    if (weighted) weights.push(record[weightIndex] ?? '');
  });
  if (!values.some(Boolean))
    throw gen.error(
      `${gen.text('src')} has no values in column ${gen.required('column').trim()}; check column and delimiter`,
      'column',
      0,
    );
  if (!weighted) return { values };
  const bad = weights.find((weight) => !isNumeric(weight) || !(Number(weight) >= 0 && Number(weight) < 1e30));
  if (bad !== undefined)
    throw weighted.error(
      `a weight must be a number, 0 or more, but ${gen.text('src')} holds ${show(bad)}`,
      'weight',
      0,
    );
  return { values, weights };
}

export async function fileValues(gen: Element, text: string, weighted?: Element): Promise<FileValues> {
  if (gen.has('column')) return columnOf(gen, text, weighted);
  const lines = text.split('\n').map((line) => line.trim());
  const values = lines.filter(Boolean).slice(saysHeader(gen) ? 1 : 0);
  if (values.length > 0) return { values };
  throw gen.error(`${gen.text('src')} has no values; put one on each line`, 'src', 0);
}

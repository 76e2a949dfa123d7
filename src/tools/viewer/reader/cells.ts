// Reads the cells of a tile, so that damage marks only what it has spoilt.
import { expectBadInput } from '../../../base/errors.js';
import type { Table } from '../../../index.js';
import { rowTexts } from '../cell-text.js';
import type { Cell } from '../questions.js';

const LONGEST_CELL = 500;

const shortened = (text: string | null): Cell =>
  text && text.length > LONGEST_CELL ? { start: text.slice(0, LONGEST_CELL) } : text;

/** A failure to fetch says nothing of the data, so it is passed on. */
function damageOf(thrown: unknown): Cell {
  const error = expectBadInput(thrown);
  if (error.code === 'io') throw error;
  return { error: error.message };
}

/** The cells of each column. A table that does not print is halved, down to the values that are at fault. */
async function printed(table: Table): Promise<Cell[][]> {
  const names = table.schema.fields.map(({ name }) => name);
  try {
    const rows = await rowTexts(table);
    return names.map((_, i) => rows.map((row) => shortened(row[i])));
  } catch (error) {
    const damage = damageOf(error);
    if (names.length > 1) return (await Promise.all(names.map((name) => printed(table.select([[name]]))))).flat();
    if (table.numRows <= 1) return [[damage]];
    const half = table.numRows >> 1;
    return [[...(await printed(table.slice(0, half)))[0], ...(await printed(table.slice(half)))[0]]];
  }
}

/** `read` gives up to `rows` rows of some fields. If those fail together, each is read alone. */
export async function readCells(
  fields: number[],
  rows: number,
  read: (fields: number[]) => Promise<Table>,
): Promise<Cell[][]> {
  try {
    return await printed(await read(fields));
  } catch (error) {
    const damage = damageOf(error);
    if (fields.length === 1) return [new Array<Cell>(rows).fill(damage)];
    const columns: Cell[][] = [];
    for (const field of fields) columns.push(...(await readCells([field], rows, read)));
    return columns;
  }
}

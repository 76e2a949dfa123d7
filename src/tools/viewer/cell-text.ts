// Values as the cells of a table, for the viewer and `inlay cat`. `convert` prints them as TSV, so that a value looks as
// it does in every other format.
import { convert, type Table } from '../../index.js';

/** The options of `convert` that give the text for `cellsOf`. */
export const CELL_FORMAT = { to: 'tsv', output: { header: false, raw: true, delimiter: 'tab', null: '' } } as const;

/** `text` holds whole rows. Null stays null, so that it can look unlike the text "null". */
export function* cellsOf(text: string): Generator<(string | null)[]> {
  const cellEnd = /[\t\n]/g;
  for (let at = 0, row: (string | null)[] = []; at < text.length; at = cellEnd.lastIndex) {
    let close = at;
    while (text[close] === '"') close = text.indexOf('"', close + 1) + 1;
    cellEnd.lastIndex = close;
    const end = cellEnd.exec(text)!.index;
    row.push(end === at ? null : close > at ? text.slice(at + 1, end - 1).replaceAll('""', '"') : text.slice(at, end));
    if (text[end] !== '\n') continue;
    yield row;
    row = [];
  }
}

/** The text that the page shows for each row of a table. */
export async function rowTexts(table: Table): Promise<(string | null)[][]> {
  const rows: (string | null)[][] = [];
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const write = (bytes: Uint8Array): void => {
    for (const row of cellsOf(decoder.decode(bytes))) rows.push(row);
  };
  await convert(table, new WritableStream({ write }), { ...CELL_FORMAT, geo: 'wkt', jobs: 1 });
  return rows;
}

// Compares two sources. The rows of both go through one sort, by their key or else by all their values, so memory is
// that of a sort whatever their size.

import { InlayError } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import { aFunction, anObject, expecting, wholeNumber } from '../../base/options.js';
import { planCast } from '../../compute/cast/plan.js';
import { type SortField, sortFieldsOf } from '../../compute/sort/order-by.js';
import type { TextReadOptions } from '../../formats/text/read/options.js';
import { storageFor } from '../../io/stores.js';
import type { ReadOptions } from '../../scan/options.js';
import { narrowed, resolvePath } from '../../schema/paths.js';
import { type LeafType, STRING, type StructType, structOf } from '../../schema/types.js';
import { Table } from '../../table/table.js';
import { loadCodeFor } from '../../values/extensions.js';
import { locatedInBatch } from '../../values/rows.js';
import { sliceVector } from '../../vector/reshape.js';
import { makeVector, type Vector } from '../../vector/vector.js';
import type { Input } from '../convert/input.js';
import { NoteLog } from '../convert/notes.js';
import { openInput } from '../convert/open-input.js';
import { type ConvertOptions, checkOptions, optionsForInput, sidesOf } from '../convert/options.js';
import { type ConvertSource, openSources, Pipe, sourceFormat } from '../convert/sources.js';
import { Sorter } from '../sort/sorter.js';
import { asText } from './as-text.js';
import { type ColumnChanges, matchColumns, type Side } from './columns.js';
import { comparable } from './comparable.js';
import { type ProjectedInput, projectInput } from './projection.js';
import { rowTexts } from './row-text.js';
import { type Found, SIDES, Tally } from './tally.js';

export interface DiffProgress {
  stage: 'read' | 'compare';
  /** The rows of both sources that this stage has dealt with. */
  rows: number;
  /** How far this stage is, from 0 to 1, where that is known. */
  fraction?: number;
}

/** The options about the input apply to each source whose format takes them. */
export interface DiffOptions
  extends Pick<
    ConvertOptions,
    Exclude<keyof (ReadOptions & TextReadOptions) & keyof ConvertOptions, 'onProgress'> | 'from' | 'onNote'
  > {
  /** Columns that identify a row. Without them a changed row is one that was removed and one that was added. */
  key?: string | readonly string[];
  /** How many rows of each kind to give. By default 10. */
  examples?: number;
  onProgress?: (progress: DiffProgress) => void;
}

export interface Difference {
  isSame: boolean;
  rows: { before: number; after: number };
  columns: ColumnChanges;
  /** The examples have the columns that were compared. */
  added: { count: number; examples: Table };
  removed: { count: number; examples: Table };
  /** `columns` counts, for each column that differs, the rows in which it does. */
  changed: { count: number; columns: { name: string; count: number }[]; before: Table; after: Table };
}

type Compared = ProjectedInput & Side;

const SIDE: LeafType = { kind: 'int', bits: 8, signed: false, nullable: false };
const ROW_NUMBER: LeafType = { kind: 'float', bits: 64, nullable: false };
const someNames = expecting("a column's name, or an array of them", (value) =>
  [value].flat().every((name) => typeof name === 'string'),
);

/** Throws for a key that either source lacks. */
function keyFields(names: readonly string[], inputs: readonly Compared[], compared: StructType): SortField[] {
  for (const name of names) {
    for (const [side, { type }] of inputs.entries()) {
      const [column] = resolvePath(type, name, `the ${SIDES[side]} source`);
      if (compared.fields.some((field) => field.name === column) || side === 0) continue;
      const reason = `no type holds the keys of both sources; give them one with ${optionName('types')}`;
      throw new InlayError('invalid-schema', reason, { column });
    }
  }
  return sortFieldsOf(compared, names, undefined, 'match rows').map((field) => ({
    ...field,
    path: ['row', ...field.path],
  }));
}

async function compare(inputs: Compared[], options: DiffOptions, onRead: (rows: number) => void): Promise<Difference> {
  const { key = [], examples = 10, jobs, signal } = options;
  const { changes: columns, compared } = matchColumns(inputs[0], inputs[1]);
  const keys = keyFields([key].flat(), inputs, compared);
  const isKeyed = keys.length > 0;
  const type = structOf([
    { name: 'row', type: compared },
    { name: 'side', type: SIDE },
    { name: 'number', type: ROW_NUMBER },
    ...(isKeyed ? [] : [{ name: 'text', type: STRING }]),
  ]);
  const fields = isKeyed ? keys : sortFieldsOf(type, 'text');
  const counts = [0, 0];
  function marked(rows: Vector, side: number, ...more: Vector[]): Vector {
    const { length } = rows;
    const numbers = new Float64Array(length).map(() => ++counts[side]);
    const marks = [new Uint8Array(length).fill(side), numbers].map((values) => makeVector(length, { values }));
    return makeVector(length, { children: [rows, ...marks, ...more] });
  }
  await loadCodeFor(compared);
  const respelled = comparable(compared);
  const printing = { type: respelled.type, values: {}, dialect: 'jsonl' } as const;
  const sorter = new Sorter(type, fields, { jobs, signal });
  const tally = new Tally(type, fields, isKeyed, examples);
  try {
    for (const [side, input] of inputs.entries()) {
      const shared = narrowed(
        input.type,
        compared.fields.map(({ name }) => [name]),
      );
      const [select, cast] = [planCast(input.type, shared), planCast(shared, compared, { convert: asText })];
      for await (const batch of input.batches()) {
        const before = counts[side];
        let parts: Vector[];
        try {
          const rows = cast(select(batch.vector));
          parts = isKeyed
            ? [marked(rows, side)]
            : Array.from(rowTexts(respelled.of(rows), printing), ([start, end, text]) =>
                marked(sliceVector(compared, rows, start, end), side, text),
              );
        } catch (error) {
          throw locatedInBatch(error, batch, before);
        }
        for (const vector of parts) await sorter.add({ vector });
        onRead(counts[0] + counts[1]);
      }
    }
    let rows = 0;
    for await (const { vector } of sorter.sorted()) {
      tally.add(vector);
      options.onProgress?.({
        stage: 'compare',
        rows: (rows += vector.length),
        fraction: rows / (counts[0] + counts[1]),
      });
    }
    tally.endKey();
  } finally {
    await sorter.close();
  }
  const tableOf = (found: Found): Table =>
    new Table(
      compared,
      found.examples.map((vector) => ({ vector })),
    );
  const { added, removed, before, after, changes } = tally;
  return {
    isSame: added.count + removed.count + before.count + Object.values(columns).flat().length === 0,
    rows: { before: counts[0], after: counts[1] },
    columns,
    added: { count: added.count, examples: tableOf(added) },
    removed: { count: removed.count, examples: tableOf(removed) },
    changed: {
      count: before.count,
      columns: compared.fields.map(({ name }, i) => ({ name, count: changes[i] })).filter(({ count }) => count > 0),
      before: tableOf(before),
      after: tableOf(after),
    },
  };
}

type Given = ConvertSource | readonly ConvertSource[];

export async function diff(before: Given, after: Given, options: DiffOptions): Promise<Difference> {
  anObject(options, 'options');
  const { key = [], examples = 0, onProgress = () => {}, ...reading } = options;
  someNames(key, 'key');
  wholeNumber(0)(examples, 'examples');
  aFunction(onProgress, 'onProgress');
  checkOptions(reading);
  const sides = [before, after].map((given) => openSources(given, options.signal));
  const inputs: Input[] = [];
  const log = new NoteLog(options.onNote);
  const fractions = [0, 0];
  let rows = 0;
  const report = (): void => onProgress({ stage: 'read', rows, fraction: (fractions[0] + fractions[1]) / 2 });
  try {
    const formats = [await sourceFormat(sides[0], reading), await sourceFormat(sides[1], reading)];
    const storage = reading.storage && (await storageFor(reading.storage, sides.flat()));
    const own = formats.map((format) => optionsForInput({ ...reading, storage }, format));
    const allColumns = { columns: undefined, exclude: undefined, rename: undefined };
    // An option that neither format takes is refused, as in a conversion.
    const unused = Object.entries(reading).filter(([name]) => own.every((taken) => !(name in taken)));
    sidesOf(Object.fromEntries(unused), formats[0], null);
    for (const [side, sources] of sides.entries()) {
      inputs[side] = await openInput(
        sources,
        formats[side],
        { ...own[side], ...allColumns },
        {
          onNote: log.add,
          onProgress({ stage, fraction = 0 }) {
            if (stage === 'convert') fractions[side] = fraction;
            report();
          },
        },
      );
    }
    const compared = inputs.map((input, side) => ({
      ...projectInput(input, inputs[1 - side].empty.type, reading, 'either source'),
      isInferred: formats[side] !== 'parquet' && formats[side] !== 'arrow',
    }));
    return await compare(compared, options, (count) => {
      rows = count;
      report();
    });
  } finally {
    for (const input of inputs) await input.close();
    for (const source of sides.flat()) if (source instanceof Pipe) source.close();
  }
}

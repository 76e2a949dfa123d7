// Reads CSV, TSV, JSON Lines and JSON arrays as Tables.
//
// The start of each file is sniffed for its dialect and header (sniff.ts), and the rest is cut into blocks of whole
// records (blocks.ts), which threads parse on their own. A survey makes a profile of each column (survey.ts), from which
// the narrowest exact type is chosen (choose-type.ts), and vectors are built in that type (build.ts).
//
// So that no text is parsed twice, a block is built as it is surveyed, in the type that the blocks before it suggest, and
// held (guesses.ts). Only a block whose guess proves wrong is read again. When no more can be held, a caller that can
// start over gets the rows at once, in a provisional type (provisional.ts); for any other, the rest is surveyed first.
// With a given schema there is no survey.

import { InlayError, located } from '../../../base/errors.js';
import { optionName } from '../../../base/option-hint.js';
import { noSuchColumn } from '../../../base/suggest.js';
import { withShared } from '../../../exec/job.js';
import { subRange } from '../../../io/byte-range.js';
import { resolveSchema } from '../../../schema/schema.js';
import { type StructType, structOf } from '../../../schema/types.js';
import { Table } from '../../../table/table.js';
import { loadCodeFor } from '../../../values/extensions.js';
import { own } from '../../../vector/ownership.js';
import { cutIntoBlocks, type ParseSettings } from './blocks.js';
import { cellFormatsOf, withCellFormats, withoutCellFormats } from './cell-format.js';
import type { RowType } from './choose-type.js';
import { decoderFor } from './encoding.js';
import { Guesses } from './guesses.js';
import { SchemaInference, type SniffedText } from './infer.js';
import { type BuildPlan, type Built, buildJob } from './jobs.js';
import { Notes } from './notes.js';
import type { OpenTextOptions, TextFormat, TextSource } from './options.js';
import type { Block } from './position.js';
import { provisionalTexts } from './provisional.js';
import { explainRefusal } from './refusal.js';
import { type LoadedBlock, loadBlock, Runner } from './runner.js';
import { type Text, TextOpener } from './text.js';

export * from './options.js';

export interface TextInput {
  /** The type of a row, which every value of every source fits. With `mayStartOver`, that holds once `tables` has ended. */
  readonly type: StructType;
  /** The rows in order, a few megabytes at a time. Call it once. `columns` are top-level names; others are not built. */
  tables(options?: { columns?: readonly string[] }): AsyncIterable<Table>;
  /**
   * Call it after a failure, which a provisional type may have caused. It throws, unless the type is now final and
   * `tables` is to be called again.
   */
  startOver(failure: unknown): Promise<void>;
  /** Closes files, removes temporary ones, and reports the notes that count what was left out. Always call it. */
  close(): Promise<void>;
}

/** Given by a caller that will read every row, so that they are built as they are surveyed. */
export interface ExpectedUse {
  /** The top-level names that `tables` would be given for rows of a type. By default, all. */
  columnsOf?(type: StructType): readonly string[];
  /** Whether the caller can take back all that it did with the rows. */
  mayStartOver?: boolean;
}

function placesOf({ fields }: StructType, columns: readonly string[] | undefined): number[] {
  const names = fields.map((field) => field.name);
  if (!columns) return [...names.keys()];
  const unknown = columns.find((name) => !names.includes(name));
  if (unknown !== undefined) throw noSuchColumn(unknown, names);
  return [...new Set(columns)].map((name) => names.indexOf(name));
}

/** Opens each source when its turn comes, for a schema that is known. */
async function* sniffEach(
  sources: readonly TextSource[],
  opener: TextOpener,
  runner: Runner,
  notes: Notes,
  schema: StructType,
): AsyncGenerator<SniffedText> {
  for (const source of sources) {
    const text = await opener.open(source);
    const prefix = sources.length > 1 ? `${text.name}: ` : '';
    const settings = await runner
      .sniff(text, {
        options: runner.options,
        schema,
        note: notes.forFile(prefix),
      })
      .catch(async (cause) => {
        const { error } = await explainRefusal(cause, text, runner, schema).finally(() => text.suspend());
        throw located(error, { file: text.name });
      });
    yield { text, settings, blocks: cutIntoBlocks(text, settings) };
  }
}

/** With a schema nothing is inferred, but the first rows of a file can still show its decimal mark. */
function withDecimalCommas(type: StructType, settings: ParseSettings, options: OpenTextOptions): StructType {
  if (settings.format !== 'csv' || !settings.hasDecimalCommas) return type;
  return withCellFormats(type, cellFormatsOf({ ...options, decimal: ',' }, true));
}

/** A block that is built already, or else its bytes. */
type PreparedBlock = { block: Block; built: Built } | LoadedBlock;

interface Reading {
  runner: Runner;
  notes: Notes;
  guesses: Guesses;
  totalOf(text: Text): number | undefined;
  /** The survey still has this text open, so building must not suspend it. */
  isBeingSurveyed(text: Text): boolean;
}

async function* buildTables(
  texts: Iterable<SniffedText> | AsyncIterable<SniffedText>,
  type: StructType,
  given: BuildPlan,
  { runner, notes, guesses, totalOf, isBeingSurveyed }: Reading,
): AsyncGenerator<Table> {
  let before = 0;
  for await (const { text, settings, blocks } of texts) {
    const plan = { ...given, type: withDecimalCommas(given.type, settings, runner.options) };
    const job = withShared(buildJob, { settings, plan });
    async function* prepared(): AsyncGenerator<PreparedBlock> {
      for await (const block of blocks) {
        const built = guesses.take(block, plan);
        yield built ? { block, built } : await loadBlock(text, block);
      }
    }
    const build = async (item: PreparedBlock): Promise<Built> => ('built' in item ? item.built : runner.run(job, item));
    let rows = 0;
    notes.count(settings.tally ?? {});
    try {
      for await (let [item, built] of runner.inOrder(text, prepared(), build)) {
        const { block } = item;
        notes.count({ footerLines: block.footerLines });
        for (;;) {
          text.checkUnchanged?.();
          const { vector, rest, tally = {}, warning } = built;
          notes.count(tally);
          if (warning) notes.warn(`${text.name}: ${warning}`);
          const first = rows;
          rows += vector.length;
          if (vector.length > 0)
            yield Table.owning(type, { vector: own(vector), file: text.name, rowOf: (slot) => first + slot });
          if (!rest) break;
          const range = subRange((item as LoadedBlock).range, rest.offset - block.offset);
          built = await runner.run(job, { range, block: rest });
        }
        runner.report('read', before + block.offset + block.size, totalOf(text));
      }
    } catch (cause) {
      text.checkUnchanged?.();
      const { error } = await explainRefusal(cause, text, runner, plan.isWrapped === undefined ? plan.type : undefined);
      throw located(error, { file: text.name });
    } finally {
      if (!isBeingSurveyed(text)) await text.suspend();
    }
    before += text.size!;
  }
}

/** Unless `schema` is given, this reads the input to find its types: all of it, unless the caller `mayStartOver`. */
export async function openText(
  source: TextSource | readonly TextSource[],
  format: TextFormat,
  options: OpenTextOptions = {},
  use?: ExpectedUse,
): Promise<TextInput> {
  const sources = (Array.isArray(source) ? source : [source]) as readonly TextSource[];
  if (sources.length === 0) throw new InlayError('invalid-option', 'there is no source to read');
  if (options.schema !== undefined && options.types !== undefined) {
    const reason = `give ${optionName('schema')} for all columns or ${optionName('types')} for some, not both`;
    throw new InlayError('invalid-option', reason);
  }
  decoderFor(options.encoding);
  const schema = options.schema === undefined ? undefined : resolveSchema(options.schema);
  if (schema?.fields.length === 0) throw new InlayError('invalid-schema', 'the schema has no columns');
  const runner = new Runner(format, options);
  const cellFormats = cellFormatsOf(options, !runner.isJson);
  const notes = new Notes(options);
  const opener = new TextOpener(options, !schema);
  const guesses = new Guesses(use !== undefined, use?.columnsOf);
  const inference = schema ? undefined : new SchemaInference(sources, opener, runner, cellFormats, notes, guesses);
  let chosen: Omit<BuildPlan, 'wanted'>;
  let type: StructType;
  let provisional: RowType | undefined;
  let tables: AsyncGenerator<Table> | undefined;

  async function chooseType(mayStartOver = false): Promise<void> {
    while (!provisional && (await inference?.step())) {
      if (!guesses.isOn || !guesses.isFull) continue;
      if (mayStartOver) guesses.update((provisional = inference!.guess()));
      if (!provisional) guesses.stop();
    }
    chosen = schema ? { type: withCellFormats(schema, cellFormats) } : (provisional ?? inference!.chosen!);
    type = schema ?? withoutCellFormats(chosen.type);
    await loadCodeFor(chosen.type);
  }

  function texts(): Iterable<SniffedText> | AsyncIterable<SniffedText> {
    if (!inference) return sniffEach(sources, opener, runner, notes, schema!);
    if (!provisional) return inference.surveyed;
    inference.reportsProgress = false;
    return provisionalTexts(inference, guesses, provisional, () => (provisional = undefined));
  }

  async function startOver(failure: unknown): Promise<void> {
    const mayComeFromWrongType = failure instanceof InlayError && failure.code !== 'io' && failure.code !== 'aborted';
    if (!provisional || !(mayComeFromWrongType || inference!.hasFailed)) throw failure;
    await tables?.return(undefined);
    if (!provisional) throw failure;
    provisional = undefined;
    guesses.stop();
    notes.forgetCounts();
    inference!.reportsProgress = true;
    await chooseType();
  }

  async function close(): Promise<void> {
    await tables?.return(undefined);
    await inference?.close();
    await runner.close();
    opener.close();
    if (!provisional) notes.reportCounts();
  }

  try {
    await chooseType(use?.mayStartOver);
  } catch (error) {
    await close();
    throw error;
  }
  return {
    get type() {
      return type;
    },
    tables({ columns } = {}) {
      const total = inference?.chosen && inference.surveyed.reduce((sum, { text }) => sum + text.size!, 0);
      const totalOf = (text: Text): number | undefined => (sources.length === 1 ? text.size : total);
      const isBeingSurveyed = (text: Text): boolean => text === inference?.openText;
      const plan = { ...chosen, wanted: placesOf(chosen.type, columns) };
      // A writer takes vectors without a copy only if they have the very type that it was given.
      const rowType = columns ? structOf(plan.wanted.map((place) => type.fields[place])) : type;
      return (tables = buildTables(texts(), rowType, plan, { runner, notes, guesses, totalOf, isBeingSurveyed }));
    },
    startOver,
    close,
  };
}

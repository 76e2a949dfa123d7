// Surveys every value of every source, a block at a time, and chooses the type of a row.
import { InlayError, located } from '../../../base/errors.js';
import { optionHint } from '../../../base/option-hint.js';
import { show } from '../../../base/show.js';
import { type BoundJob, withShared } from '../../../exec/job.js';
import { resolveSchema } from '../../../schema/schema.js';
import type { StructType } from '../../../schema/types.js';
import { cutIntoBlocks, type ParseSettings } from './blocks.js';
import { allCellFormats, type CellFormats } from './cell-format.js';
import { Kind } from './cells.js';
import { fixMarksOfFile } from './choose-scalar.js';
import { type RowType, TypeChooser } from './choose-type.js';
import { distinctNames } from './csv/names.js';
import type { Guesses } from './guesses.js';
import { type BuildPlan, type Survey, surveyJob } from './jobs.js';
import { MAX_COLUMNS } from './limits.js';
import { Notes } from './notes.js';
import type { TextSource } from './options.js';
import type { Block } from './position.js';
import { type ColumnProfile, emptyProfile, mergeProfile, NO_BOUNDS, ROW_BOUNDS, type Sample } from './profile.js';
import { explainRefusal } from './refusal.js';
import { type LoadedBlock, loadBlock, type Runner } from './runner.js';
import type { Text, TextOpener } from './text.js';

/** A text that is ready for its values to be read. */
export interface SniffedText {
  text: Text;
  settings: ParseSettings;
  blocks: Block[] | AsyncIterable<Block>;
}

type SurveyedText = SniffedText & { blocks: Block[] };

/** The guess is renewed after the first block, the second, the fourth and so on, and then at this interval. */
const BLOCKS_PER_GUESS = 16;
/** After so many blocks in a row that fit no guess, the next is unlikely to. */
const MOST_MISFITS = 4;

/**
 * Whether rows of bare delimiters below a table are a spreadsheet's unused range, and not rows of nulls:
 * there are several, and some column has a value in every row above them.
 */
function isPadding(rows: number, { count, fields }: ColumnProfile): boolean {
  return rows > 1 && count > 0 && [...fields!.values()].some((column) => column.count === count);
}

function nameSamples({ statsByFormat, padded, member, fields }: ColumnProfile, file: string): void {
  for (const sample of [...statsByFormat.map(({ misfit }) => misfit), padded]) if (sample) sample.file = file;
  for (const inner of [member, ...(fields?.values() ?? [])]) if (inner) nameSamples(inner, file);
}

async function* loadedBlocks(text: Text, settings: ParseSettings): AsyncGenerator<LoadedBlock> {
  for await (const block of cutIntoBlocks(text, settings)) yield await loadBlock(text, block);
}

/** What has been learned from the sources so far. */
export class SchemaInference {
  /** The texts and their blocks, as far as they have been surveyed. */
  readonly surveyed: SurveyedText[] = [];
  /** Set when the survey has ended. */
  chosen: RowType | undefined;
  /** Counts the times that surveyed blocks were taken back, to be cut or parsed in another way. */
  retractions = 0;
  /** The text that the survey has open. */
  openText: Text | undefined;
  reportsProgress = true;
  private readonly profile = emptyProfile();
  private readonly types: StructType;
  private readonly steps: AsyncGenerator<void>;
  /** What is known of the open text, which is not yet part of `profile`. */
  private partial: { profile: ColumnProfile; rows: number } | undefined;
  private failure: { error: unknown } | undefined;
  private rows = 0;
  private bytes = 0;
  private guessedBlocks = 0;
  /** The latest blocks that did not fit the guess, one after another. */
  private misfits = 0;
  private stray: Sample | undefined;

  constructor(
    private readonly sources: readonly TextSource[],
    opener: TextOpener,
    private readonly runner: Runner,
    private readonly cellFormats: CellFormats,
    private readonly notes: Notes,
    private readonly guesses: Guesses,
  ) {
    this.types = resolveSchema(runner.options.types ?? {});
    this.steps = this.surveyAll(opener);
  }

  /** Surveys one more block, or returns false at the end. Once it has failed, it always throws that error. */
  async step(): Promise<boolean> {
    try {
      if (!this.failure) return !(await this.steps.next()).done;
    } catch (error) {
      this.failure = { error };
    }
    throw this.failure.error;
  }

  get hasFailed(): boolean {
    return this.failure !== undefined;
  }

  async close(): Promise<void> {
    await this.steps.return(undefined);
  }

  /** The type that the rows would get if the input ended here, or undefined if they would get none. */
  guess(): RowType | undefined {
    // Choosing changes a profile.
    const [profile, partial] = structuredClone([this.profile, this.partial!.profile]);
    this.addProfile(profile, partial, this.surveyed.at(-1)!.settings);
    try {
      const guess = this.chooser(new Notes({})).rowType(profile, this.rows + this.partial!.rows);
      return guess.type.fields.length > 0 ? guess : undefined;
    } catch (error) {
      if (error instanceof InlayError) return undefined;
      throw error;
    }
  }

  /** Guessing takes time for each column, so it is done seldom, unless the block `isMisfit` for the last guess. */
  private renewGuess(block: Block, isMisfit: boolean): void {
    const { guesses, surveyed } = this;
    const isEnd = block.isLast && surveyed.length === this.sources.length;
    if (!guesses.isOn || isEnd) return;
    const count = ++this.guessedBlocks;
    const isDue = count % BLOCKS_PER_GUESS === 0 || (count & (count - 1)) === 0;
    if (isDue || (isMisfit && this.misfits < MOST_MISFITS)) guesses.update(this.guess());
    this.misfits = isMisfit ? this.misfits + 1 : 0;
  }

  private chooser(notes: Notes): TypeChooser {
    const { types, cellFormats, runner, surveyed } = this;
    const delimiters = new Set(surveyed.map(({ settings }) => (settings.format === 'csv' ? settings.delimiter : 0)));
    const delimiter = delimiters.size === 1 ? String.fromCharCode(...delimiters) : undefined;
    return new TypeChooser({ types, cellFormats, isJson: runner.isJson, delimiter, notes });
  }

  private async *surveyAll(opener: TextOpener): AsyncGenerator<void> {
    for (const source of this.sources) {
      const text = (this.openText = await opener.open(source));
      try {
        yield* this.surveyFile(text);
      } catch (error) {
        text.checkUnchanged?.();
        throw located(error, { file: text.name });
      } finally {
        this.openText = undefined;
        await text.suspend();
      }
    }
    this.chosen = this.choose();
  }

  private choose(): RowType {
    const { runner, profile, notes } = this;
    if (this.stray && profile.kinds & (1 << Kind.object)) {
      const { text, line, file } = this.stray;
      throw new InlayError('invalid-value', `the record ${show(text || null)} is not an object, as others are`, {
        file,
        line,
      });
    }
    const chosen = this.chooser(notes).rowType(profile, this.rows);
    if (
      this.rows === 1 &&
      runner.format === 'json' &&
      this.surveyed.some(({ settings }) => settings.format === 'json' && !settings.inArray)
    ) {
      notes.add('the input is one value and not an array of records, so it makes one row');
    }
    if (chosen.type.fields.length > 0) return chosen;
    const reason = `it has ${this.rows === 0 ? 'no records' : 'only empty objects'}, so it has no columns; a schema gives them`;
    throw new InlayError('invalid-file', reason, { file: this.surveyed[0].text.name });
  }

  /** A file that cannot be read with doubled quotes is tried with backslash escapes, as MySQL and Spark write them. */
  private async *surveyFile(text: Text): AsyncGenerator<void> {
    const { runner, notes } = this;
    const prefix = this.sources.length === 1 ? '' : `${text.name}: `;
    const sniff = (options = runner.options): Promise<ParseSettings> =>
      runner.sniff(text, { options, note: notes.forFile(prefix) });
    try {
      yield* this.survey(text, await sniff(), prefix);
    } catch (cause) {
      const { error, remedy } = await explainRefusal(cause, text, runner);
      const { escape: escaping, ...others } = remedy?.options ?? {};
      if (escaping !== '\\' || Object.keys(others).length > 0 || runner.options.escape !== undefined) throw error;
      const reason = `as the file cannot be read otherwise (${optionHint({ escape: '"' })} turns this off)`;
      notes.warn(`${prefix}a backslash is read as an escape, ${reason}`);
      yield* this.survey(text, await sniff({ ...runner.options, escape: escaping }), prefix);
    }
  }

  private retract(blocks: Block[]): void {
    this.retractions++;
    for (const block of blocks) this.guesses.forget(block);
  }

  /** Surveys the blocks, and gives each with the guess that it was built by. */
  private surveyBlocks(text: Text, settings: ParseSettings, isHeldBack: () => boolean) {
    const { runner, guesses } = this;
    const cellFormats = allCellFormats(this.cellFormats);
    let bound: { guess: BuildPlan | undefined; job: BoundJob<LoadedBlock, Survey> } | undefined;
    const start = async (loaded: LoadedBlock): Promise<Survey & { guess?: BuildPlan }> => {
      const guess = guesses.plan;
      if (!bound || bound.guess !== guess)
        bound = { guess, job: withShared(surveyJob, { settings, cellFormats, guess }) };
      return { ...(await runner.run(bound.job, loaded)), guess };
    };
    return runner.inOrder(text, loadedBlocks(text, settings), start, isHeldBack);
  }

  private async *survey(text: Text, settings: ParseSettings, prefix: string): AsyncGenerator<void> {
    const { runner, notes, guesses, surveyed } = this;
    const isAlone = prefix === '';
    const bounds = runner.isJson ? ROW_BOUNDS : NO_BOUNDS;
    const profile = emptyProfile();
    const blocks: Block[] = [];
    if (surveyed.at(-1)?.text === text) this.retract(surveyed.pop()!.blocks);
    surveyed.push({ text, settings, blocks });
    /** The rows of bare delimiters since the last with a value, and the blocks up to them. */
    let tail = { rows: 0, blocks: 0, size: 0 };
    let totalsLine: number | undefined;
    let rows = 0;
    let widest = 0;
    const awaitsGuess = (): boolean => guesses.isOn && !guesses.plan && blocks.length === 0;
    for await (const [{ block }, survey] of this.surveyBlocks(text, settings, awaitsGuess)) {
      blocks.push(block);
      mergeProfile(profile, survey.profile, bounds);
      if (survey.rows > 0) {
        rows += tail.rows + survey.rows;
        profile.count += tail.rows;
        totalsLine = survey.totalsLine;
        tail = { rows: 0, blocks: blocks.length, size: survey.filledSize ?? block.size };
      }
      tail.rows += survey.emptyRows ?? 0;
      widest = Math.max(widest, survey.widest ?? 0);
      if (survey.warning) notes.warn(prefix + survey.warning);
      this.stray ??= survey.stray && { ...survey.stray, file: text.name };
      if (this.reportsProgress)
        runner.report('infer', this.bytes + block.offset + block.size, isAlone ? text.size : undefined);
      this.partial = { profile, rows };
      if (survey.built) guesses.hold(block, survey.built, survey.guess!);
      this.renewGuess(block, survey.guess === guesses.plan && !survey.built);
      yield;
    }
    if (settings.format === 'csv' && widest > settings.names.length) {
      if (widest > MAX_COLUMNS) throw new InlayError('limit', `a row has more than ${MAX_COLUMNS} fields`);
      const names = distinctNames(Array.from({ length: widest }, (_, i) => settings.names[i] ?? ''));
      return yield* this.survey(text, { ...settings, names }, prefix);
    }
    this.rows += rows;
    if (!isPadding(tail.rows, profile)) {
      this.rows += tail.rows;
    } else {
      const { footerLines } = blocks.at(-1)!;
      this.retract(blocks.slice(tail.blocks - 1));
      blocks.length = tail.blocks;
      Object.assign(blocks.at(-1)!, { size: tail.size, footerLines });
      notes.warn(`${prefix}${tail.rows} rows of bare delimiters at the end were left out; a schema keeps them`);
    }
    if (totalsLine !== undefined) {
      const advice = `${optionHint({ skipFooter: settings.skipFooter + 1 + tail.rows })} passes over it`;
      notes.add(`${prefix}line ${totalsLine} looks like a row of totals, and was read as any other row; ${advice}`);
    }
    if (!isAlone) nameSamples(profile, text.name);
    this.addProfile(this.profile, profile, settings);
    this.bytes += text.size!;
  }

  /** Adds the profile of a file to that of the files before it. */
  private addProfile(sum: ColumnProfile, profile: ColumnProfile, settings: ParseSettings): void {
    if (settings.format === 'csv') {
      // Delimiters at the ends of all rows make no column.
      for (const name of settings.names.slice(settings.named).reverse()) {
        if (profile.fields!.get(name)!.count > 0 || this.types.fields.some((field) => field.name === name)) break;
        profile.fields!.delete(name);
      }
      if (this.sources.length > 1) fixMarksOfFile(profile, this.cellFormats, String.fromCharCode(settings.delimiter));
    }
    mergeProfile(sum, profile, this.runner.isJson ? ROW_BOUNDS : NO_BOUNDS);
  }
}

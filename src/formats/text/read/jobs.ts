// The two things that a thread does with a block of text: survey it, and build its columns.

import { InlayError } from '../../../base/errors.js';
import type { Job } from '../../../exec/job.js';
import { type ByteRange, rangeOfBytes } from '../../../io/byte-range.js';
import { type Pointer, withScratch } from '../../../kernel/memory.js';
import { childTypes, isStruct, type StructType, type Type } from '../../../schema/types.js';
import { loadCodeFor } from '../../../values/extensions.js';
import { buffersOf, makeVector, type Vector } from '../../../vector/vector.js';
import type { ParseSettings } from './blocks.js';
import { VectorBuilder } from './build.js';
import type { CellFormat } from './cell-format.js';
import { cellError, firstOfKind, Kind } from './cells.js';
import { VALUE_COLUMN } from './choose-type.js';
import { checkStrayQuotes } from './csv/stray-quotes.js';
import { type BuiltColumns, buildCsv, type CsvSurvey, splitCsv, surveyCsv } from './csv-columns.js';
import { Groups } from './json/members.js';
import { type JsonCells, parseRecords } from './json/parse.js';
import { surveyJson } from './json-survey.js';
import type { Block } from './position.js';
import type { ColumnProfile, Sample } from './profile.js';
import { sampleAt } from './survey.js';
import { TextBuffer } from './text-buffer.js';

interface BlockInput {
  range: ByteRange;
  block: Block;
}

function forWorker<Input extends BlockInput>(input: Input): Input {
  return 'bytes' in input.range ? { ...input, range: rangeOfBytes(new Uint8Array(input.range.bytes)) } : input;
}

export interface BuildPlan {
  /** With the formats of its cells. */
  type: StructType;
  /** The places of the fields to build. */
  wanted: number[];
  /** Set if a survey chose the type: whether each record of JSON is the value of the one column. */
  isWrapped?: boolean;
}

export interface Built extends Pick<BuiltColumns, 'tally'> {
  vector: Vector;
  warning?: string;
  /** What the job left of the block. */
  rest?: Block;
}

/** Rows that lack most keys take far more room as columns than as text, so a job makes no more slots than this. */
const MAX_SLOTS = 2 ** 22;

function slotsPerRow(type: Type): number {
  return isStruct(type) ? childTypes(type).reduce((total, child) => total + slotsPerRow(child), 1) : 1;
}

/** A schema that a survey once chose for such records can be given back. */
function looksWrapped({ fields }: StructType, records: JsonCells): boolean {
  if (fields.length !== 1 || fields[0].name !== VALUE_COLUMN) return false;
  if (records.seen !== 1 << Kind.object) return !(records.seen & (1 << Kind.object));
  return fields[0].type.kind === 'map' && new Groups(records).names().some((name) => name !== VALUE_COLUMN);
}

function buildRecords(records: JsonCells, { type, wanted, isWrapped }: BuildPlan, builder: VectorBuilder): Vector[] {
  const fields = wanted.map((place) => type.fields[place]);
  if (isWrapped ?? looksWrapped(type, records)) {
    return fields.map((field) => builder.build(field.type, { ...records, name: field.name }));
  }
  const slot = firstOfKind(records, 1 << Kind.null);
  if (slot >= 0) throw cellError(records, slot, 'a record is null, and not an object');
  return builder.fieldsOf(type, records, fields);
}

const mostRows = ({ type }: BuildPlan): number => Math.ceil(MAX_SLOTS / slotsPerRow(type));

function buildJson(records: JsonCells, end: Pointer, plan: BuildPlan, builder: VectorBuilder): BuiltColumns {
  return { count: records.count, children: buildRecords(records, plan, builder), end };
}

export const buildJob: Job<BlockInput, Built, { settings: ParseSettings; plan: BuildPlan }> = {
  name: 'buildText',
  forWorker,
  resultBuffers: ({ vector }) => buffersOf(vector),
  async run({ range, block }, { settings, plan }) {
    await loadCodeFor(plan.type);
    return withScratch(() => {
      const buffer = new TextBuffer(range, block);
      const isSurveyed = plan.isWrapped !== undefined;
      if (!isSurveyed) buffer.checkText();
      const builder = new VectorBuilder(isSurveyed);
      let built: BuiltColumns;
      let warning: string | undefined;
      if (settings.format === 'csv') {
        const most = Math.min(mostRows(plan), block.lines + 1);
        const cells = splitCsv(buffer, settings, most);
        const mayHaveJoinedLines = !isSurveyed && cells.rows.count + 1 < most;
        if (mayHaveJoinedLines) warning = checkStrayQuotes(buffer, settings, cells.rows, false);
        built = buildCsv(settings, cells, plan.type, plan.wanted, builder);
      } else {
        const { records, end } = parseRecords(buffer, block, settings, mostRows(plan));
        built = buildJson(records, end, plan, builder);
      }
      const { count, children, end, tally } = built;
      const rest = end < buffer.end ? { ...block, ...buffer.positionAt(end), size: buffer.end - end } : undefined;
      return { vector: makeVector(count, { children }), rest, tally, warning };
    });
  },
};

export interface SurveySettings {
  settings: ParseSettings;
  cellFormats: CellFormat[];
  /** The type that the rows will probably get. With it, a block is built from the very cells that were surveyed. */
  guess?: BuildPlan;
}

export interface Survey extends Partial<CsvSurvey> {
  rows: number;
  profile: ColumnProfile;
  /** The first record of JSON that is not an object. */
  stray?: Sample;
  /** The whole block, if it could be built by the guess. */
  built?: Built;
}

/** A larger block holds one huge record, for which memory counts for more than time. */
const MOST_GUESSED_BYTES = 2 ** 24;

/** A value that does not fit a guess is no fault. If it does not fit the final type either, `buildJob` will say so. */
function buildByGuess(build: (builder: VectorBuilder) => BuiltColumns): Built | undefined {
  try {
    const { count, children, tally } = build(new VectorBuilder(true));
    return { vector: makeVector(count, { children }), tally };
  } catch (error) {
    if (error instanceof InlayError) return undefined;
    throw error;
  }
}

export const surveyJob: Job<BlockInput, Survey, SurveySettings> = {
  name: 'surveyText',
  forWorker,
  resultBuffers: ({ built }) => (built ? buffersOf(built.vector) : []),
  async run({ range, block }, { settings, cellFormats, guess }) {
    if (guess) await loadCodeFor(guess.type);
    const canBuild = (rows: number): boolean => !!guess && rows <= mostRows(guess) && block.size <= MOST_GUESSED_BYTES;
    return withScratch(() => {
      const buffer = new TextBuffer(range, block);
      buffer.checkText();
      if (settings.format === 'csv') {
        const cells = splitCsv(buffer, settings, block.lines + 1);
        const survey = surveyCsv(buffer, settings, cells, block.lines, cellFormats);
        const built = canBuild(cells.rows.count)
          ? buildByGuess((builder) => buildCsv(settings, cells, guess!.type, guess!.wanted, builder))
          : undefined;
        return { ...survey, rows: survey.profile.count, built };
      }
      const { records, end } = parseRecords(buffer, block, settings);
      const stray = firstOfKind(records, ~(1 << Kind.object));
      const isBuiltNext = canBuild(records.count);
      return {
        rows: records.count,
        profile: surveyJson(records, cellFormats, isBuiltNext),
        stray: stray < 0 ? undefined : sampleAt(records, stray),
        built: isBuiltNext ? buildByGuess((builder) => buildJson(records, end, guess!, builder)) : undefined,
      };
    });
  },
};

// Turns what users give, rows or Tables, into vectors of one type, which it infers where none is given.

import { InlayError, placeOf, withoutValue } from '../../base/errors.js';
import { show } from '../../base/show.js';
import { checkSameClock } from '../../compute/cast/clocks.js';
import { DurationUnits } from '../../compute/cast/durations.js';
import { type Cast, planCast } from '../../compute/cast/plan.js';
import { planWriting } from '../../compute/cast/rebuild.js';
import type { WriteOptions } from '../../file/write/options.js';
import { mayHoldSelfReferences, refuseSelfReferences } from '../../file/write/self-references.js';
import { ownCopy } from '../../parquet/encode/own-copy.js';
import { type FilePlan, GROUP_BYTES, GROUP_ROWS, keyValuesOf, planFile } from '../../parquet/encode/plan.js';
import { type KeyValues, withLaterRows } from '../../schema/key-values.js';
import { isWithin, withTypes } from '../../schema/paths.js';
import { resolveSchema } from '../../schema/schema.js';
import { childName, isGeo, isList, type StructType, type Type } from '../../schema/types.js';
import type { Table } from '../../table/table.js';
import { BatchBuilder } from '../../values/builders/index.js';
import { Inference } from '../../values/infer.js';
import { isOwned, own } from '../../vector/ownership.js';
import { atOuterSlot } from '../../vector/relocate.js';
import { sliceVector } from '../../vector/reshape.js';
import type { Vector } from '../../vector/vector.js';

/** Rows of a Table that are converted in one go. */
const CONVERTED_ROWS = 2 ** 16;

export class InputConverter {
  /** Set once the type is known. */
  plan: FilePlan | undefined;
  /** Vectors of the plan's type, for the caller to take. */
  readonly ready: Vector[] = [];
  /** Each column of durations keeps the unit that it is first given in. */
  readonly units = new DurationUnits();
  /** The destination's, once it is open. */
  rowType: StructType | undefined;
  emptyType: StructType | undefined;
  private rows = 0;
  private builder: BatchBuilder | undefined;
  private readonly types: StructType;
  /**
   * Until the type is known, rows are built with the type seen so far and converted at the end. So no row is kept,
   * and the caller may change each as soon as it is given.
   */
  private sample: Sample | undefined;
  /** The rows that the type was inferred from, once it is. */
  private sampled = 0;
  /** The type that each column of geometries had in the first Table that held it. */
  private readonly geometries = new Map<string, string>();
  private readonly copiedDictionaries = new WeakSet<Vector>();
  private lastKeyValues: KeyValues | undefined;
  private lastTable: { type: StructType; cast: Cast } | undefined;

  constructor(private readonly options: WriteOptions) {
    this.types = resolveSchema(options.types ?? {});
    this.units.settle([this.types]);
    if (options.schema !== undefined)
      this.units.settle([this.fixType(withTypes(resolveSchema(options.schema), this.types)).type]);
  }

  fixType(type: StructType): FilePlan {
    this.plan = planFile(type, this.options);
    return this.plan;
  }

  /** Whether neither a schema nor a row has been given. */
  get isBlank(): boolean {
    return !this.plan && !this.sample;
  }

  /**
   * Uses the destination's type, if it has one and neither a schema nor a row has been given. Returns whether the type
   * is now known.
   */
  adoptType(type = this.rowType): boolean {
    if (type && this.isBlank) this.units.settle([this.fixType(withTypes(type, this.types)).type]);
    return this.plan !== undefined;
  }

  /** Returns true after a batch of rows, which is a good time to take what is ready. */
  addRow(row: unknown): boolean {
    if (!this.plan && !this.adoptType()) return this.addSampleRow(row);
    this.builder ??= new BatchBuilder(this.plan!.type, this.rows, this.options.json);
    try {
      if (!this.builder.push(row)) return false;
    } catch (error) {
      throw this.withAdvice(error);
    }
    this.flush();
    return true;
  }

  /** Adds rows from `start` to the end of a batch, or up to an item that `isOther`. Returns where it stopped. */
  addRows(items: unknown[], start: number, isOther: (item: unknown) => boolean): number {
    let at = start;
    if (!this.plan && !isOther(items[at])) this.adoptType();
    if (!this.plan) {
      while (at < items.length && !isOther(items[at]) && !this.addSampleRow(items[at++]));
      return at;
    }
    this.builder ??= new BatchBuilder(this.plan.type, this.rows, this.options.json);
    try {
      at = this.builder.pushFrom(items, start, isOther);
    } catch (error) {
      throw this.withAdvice(error);
    }
    if (this.builder.isFull) this.flush();
    return at;
  }

  private isNamedInTypes(column: string): boolean {
    return this.types.fields.some(({ name }) => isWithin(column, name));
  }

  /** If the column's type was inferred, adds that to the error, with how to state the type instead. */
  private withAdvice(error: unknown): unknown {
    if (this.sampled === 0 || !(error instanceof InlayError)) return error;
    const { column } = error;
    if (column === undefined || this.isNamedInTypes(column)) return error;
    const advice = `the types were inferred from the rows up to row ${this.sampled}, so name this column in types`;
    return new InlayError(error.code, `${error.reason}; ${advice}`, { ...placeOf(error), cause: error.cause });
  }

  private addSampleRow(row: unknown): boolean {
    const { types, rowGroupSize = GROUP_ROWS } = this.options;
    const sample = (this.sample ??= { inference: new Inference({ types, isSample: true }), changes: 0, runs: [] });
    const { inference } = sample;
    inference.add(row);
    if (inference.state.changes !== sample.changes) {
      sample.changes = inference.state.changes;
      const type = inference.seen();
      // The rows that the builder holds change type with it, so a run without vectors is of no more use.
      if (sample.runs.at(-1)?.vectors.length === 0) sample.runs.pop();
      sample.runs.push({ type, vectors: [] });
      if (this.builder) this.builder.widen(type);
      else this.builder = new BatchBuilder(type, this.rows, this.options.json);
    }
    const isBatch = this.builder!.push(row);
    const isLast = inference.rows >= rowGroupSize || inference.state.bytes >= GROUP_BYTES;
    if (isLast) this.end();
    else if (isBatch) this.flush();
    return isBatch || isLast;
  }

  /** Turns the rows so far into a vector, which also runs the checks that are made a batch at a time. */
  flush(): void {
    if (!this.builder?.length) return;
    const vector = this.builder.finish();
    this.rows += vector.length;
    (this.sample ? this.sample.runs.at(-1)!.vectors : this.ready).push(own(vector));
  }

  /** Makes all rows so far ready, settling the type if it is still open. */
  end(): void {
    this.flush();
    this.builder = undefined;
    if (this.adoptType(this.rowType ?? this.emptyType)) return;
    const { inference = new Inference(this.options), runs = [] } = this.sample ?? {};
    const { type } = this.fixType(inference.finish());
    this.sample = undefined;
    this.sampled = inference.rows;
    this.rows = 0;
    for (const run of runs) {
      const cast = planWriting(run.type, type);
      for (const vector of run.vectors) own(this.addVector(vector, cast));
    }
  }

  /** Adds a part of the Table at each step. With `copy`, it holds on to no buffer that the caller could fill again. */
  *addTable(table: Table<unknown>, copy: boolean): Generator<void> {
    const { type, batches, context } = table;
    if (this.sample) this.end();
    this.flush();
    const plan = this.plan ?? this.fixType(withTypes(type, this.types));
    this.carry(plan, context.keyValues);
    if (this.lastTable?.type !== type) this.lastTable = { type, cast: this.castFor(type, plan) };
    const mayReferToSource = mayHoldSelfReferences(type);
    for (const { vector, isSecret } of batches) {
      if (mayReferToSource) refuseSelfReferences(type, vector, this.rows);
      if (isOwned(vector) && plan.type === type) {
        own(this.addVector(vector, this.lastTable.cast, isSecret));
        yield;
        continue;
      }
      for (let start = 0; start < vector.length; start += CONVERTED_ROWS) {
        const part = sliceVector(type, vector, start, Math.min(start + CONVERTED_ROWS, vector.length));
        if (copy) own(this.addVector(ownCopy(type, part, this.copiedDictionaries), this.lastTable.cast, isSecret));
        else this.addVector(part, this.lastTable.cast, isSecret);
        yield;
      }
    }
  }

  /**
   * The first Table's key-value metadata goes into the file. A later Table without any, as when built from values,
   * changes nothing.
   */
  private carry(plan: FilePlan, keyValues: KeyValues | undefined): void {
    if (this.rows === 0) plan.keyValues = keyValuesOf(keyValues, this.options.keyValues);
    else if (keyValues && keyValues !== this.lastKeyValues)
      plan.keyValues = keyValuesOf(withLaterRows(plan.keyValues, keyValues), this.options.keyValues);
    this.lastKeyValues = keyValues;
  }

  private castFor(type: StructType, plan: FilePlan): Cast {
    checkSameCrs(type, this.geometries);
    if (this.options.schema === undefined) checkSameClock(type, plan.type, (column) => this.isNamedInTypes(column));
    this.units.settle([type]);
    plan.type = this.units.applyTo(plan.type);
    const rescaled = this.units.applyTo(type);
    const [rescale, cast] = [planCast(type, rescaled), planWriting(rescaled, plan.type)];
    return (vector) => cast(rescale(vector));
  }

  private addVector(vector: Vector, cast: Cast, isSecret = false): Vector {
    try {
      this.ready.push(cast(vector));
    } catch (error) {
      const placed = atOuterSlot(error, (slot) => this.rows + slot);
      throw isSecret && placed instanceof InlayError ? withoutValue(placed) : placed;
    }
    this.rows += vector.length;
    if (this.builder) this.builder.before = this.rows;
    return this.ready.at(-1)!;
  }
}

/** Inlay never reprojects, so one column cannot take the coordinates of two systems. */
function checkSameCrs(type: Type, seen: Map<string, string>, column?: string): void {
  if (isList(type)) checkSameCrs(type.element, seen, column);
  if (type.kind === 'struct')
    for (const field of type.fields) checkSameCrs(field.type, seen, childName(column, field.name));
  if (!isGeo(type)) return;
  const crs = type.crs ?? 'OGC:CRS84';
  if (crs !== (seen.get(column!) ?? crs)) {
    const reason = `its CRS is ${show(crs)} in one Table, but ${show(seen.get(column!))} in an earlier one`;
    throw new InlayError('invalid-schema', reason, { column });
  }
  seen.set(column!, crs);
}

interface Sample {
  inference: Inference;
  /** The inference's count of changes when the last run began. */
  changes: number;
  runs: { type: StructType; vectors: Vector[] }[];
}

// Gives the rows of an append the types that their folder has, in each column where every value fits exactly.
import { expectBadInput } from '../../base/errors.js';
import { planExactCast } from '../../compute/cast/exact.js';
import { type Cast, unchanged } from '../../compute/cast/plan.js';
import { keyValuesFor } from '../../file/write/carried.js';
import type { WriteOptions, WriteResult } from '../../file/write/options.js';
import type { Output } from '../../file/write/output.js';
import { type FilePlan, planFile } from '../../parquet/encode/plan.js';
import { typeEquals } from '../../schema/equals.js';
import { isWithin } from '../../schema/paths.js';
import { resolveSchema } from '../../schema/schema.js';
import { type Field, isText, orNull, type StructType, type Type } from '../../schema/types.js';
import { makeVector, type Vector } from '../../vector/vector.js';

/** Writes files of one type into a folder. */
export interface FilesOutput extends Output {
  /** Ends its files without a commit, so that another can take over. */
  endFiles(): Promise<void>;
}

interface Candidate {
  type: Type;
  cast: Cast;
}

/** The types that a column may get, the best first. Its own comes last, and always fits. */
function candidatesFor({ name, type }: Field, stored: StructType, isChosen: boolean): Candidate[] {
  const wanted = stored.fields.find((field) => field.name === name)?.type;
  const own = { type, cast: unchanged };
  if (!wanted || isChosen || typeEquals(wanted, type)) return [own];
  const fitted = (wanted.nullable ? [wanted] : [wanted, orNull(wanted)]).flatMap((to) => {
    try {
      return [{ type: to, cast: planExactCast(type, to) }];
    } catch (error) {
      expectBadInput(error);
      return [];
    }
  });
  return [...fitted, own];
}

/** If a value that does not fit comes late in a stream, the rows from there on go to other files. */
export class FittingOutput implements Output {
  private candidates: Candidate[][] | undefined;
  private output: FilesOutput | undefined;

  constructor(
    private readonly plan: FilePlan,
    private readonly stored: StructType,
    private readonly options: WriteOptions,
    private readonly begin: (plan: FilePlan) => FilesOutput,
  ) {}

  private get columns(): Candidate[][] {
    const { plan, stored, options } = this;
    const named = resolveSchema(options.types ?? {}).fields.map(({ name }) => name);
    const sortKeys = plan.sortingColumns?.map(({ column }) => plan.leaves[column].path[0]) ?? [];
    const keys = [options.partitionBy ?? []].flat();
    const numberKeys = stored.fields.filter(({ name, type }) => keys.includes(name) && type.kind === 'int');
    // A sort key stays text, since "10" sorts before "9". A partition key stays text, since 007 is not 7.
    const staysText = [...sortKeys, ...numberKeys.map(({ name }) => name)];
    const isChosen = ({ name, type }: Field): boolean =>
      named.some((path) => isWithin(path, name)) || (isText(type) && staysText.includes(name));
    return (this.candidates ??= plan.type.fields.map((field) => candidatesFor(field, stored, isChosen(field))));
  }

  private async current(): Promise<FilesOutput> {
    if (this.output) return this.output;
    const { plan, columns, options } = this;
    if (columns.every(({ length }) => length === 1)) return (this.output = this.begin(plan));
    const type = { ...plan.type, fields: plan.type.fields.map((field, i) => ({ ...field, type: columns[i][0].type })) };
    const checkpointKeyValues = await keyValuesFor({ type, keyValues: plan.keyValues }, undefined, options.keyValues);
    return (this.output = this.begin({
      ...planFile(type, options),
      checkpointKeyValues,
      // Later Tables may change them.
      get keyValues() {
        return plan.keyValues;
      },
    }));
  }

  async add(rows: Vector): Promise<void> {
    let hasChanged = false;
    const children = this.columns.map((candidates, i) => {
      for (; ; candidates.shift(), hasChanged = true) {
        try {
          return candidates[0].cast(rows.children[i]);
        } catch (error) {
          expectBadInput(error);
        }
      }
    });
    if (hasChanged) {
      await this.output?.endFiles();
      this.output = undefined;
    }
    const isSame = children.every((child, i) => child === rows.children[i]);
    await (await this.current()).add(isSame ? rows : makeVector(rows.length, { ...rows, children }));
  }

  async drain(): Promise<void> {
    await this.output?.drain();
  }

  async close(): Promise<WriteResult> {
    return (await this.current()).close();
  }

  async stop(): Promise<void> {
    await this.output?.stop();
  }
}

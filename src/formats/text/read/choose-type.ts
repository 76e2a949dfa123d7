import { InlayError } from '../../../base/errors.js';
import { optionHint } from '../../../base/option-hint.js';
import { show } from '../../../base/show.js';
import { didYouMean } from '../../../base/suggest.js';
import { MAX_NESTING } from '../../../schema/parse.js';
import { childName, mapOf, NULL, STRING, type StructType, structOf, type Type } from '../../../schema/types.js';
import { doubtAboutNumbers, mayBeVersions, placeOfSample, typeHint, whyText } from './advice.js';
import { isTextOrBytes } from './build-scalar.js';
import { type CellFormats, type Formatted, formatKindOf, withCellFormats } from './cell-format.js';
import { Kind } from './cells.js';
import { chooseScalar, marksOfColumns } from './choose-scalar.js';
import type { Notes } from './notes.js';
import { NO_MARKS } from './number-marks.js';
import { type ColumnProfile, emptyProfile, poolFields, Seen } from './profile.js';

/** The one column of records that are not objects, or whose keys are data. */
export const VALUE_COLUMN = 'value';
/** Values that lie deeper stay JSON text. */
export const MAX_TYPED_DEPTH = MAX_NESTING / 2;

const JSON_TEXT: Type = { kind: 'json', nullable: false };
const SCALARS = (1 << Kind.array) - 1;

/** Keys are data, and not names, where there are so many and an object has so small a share of them. */
const SPARSE = { row: { keys: 1000, share: 0.01 }, nested: { keys: 200, share: 0.1 } };

function isMap({ fields, member, members, count }: ColumnProfile, { keys, share }: typeof SPARSE.row): boolean {
  return fields ? fields.size > keys && members < count * fields.size * share : member !== undefined;
}

const seenIn = ({ statsByFormat }: ColumnProfile): number => statsByFormat[0]?.seen ?? 0;

export interface ChooseOptions {
  types: StructType;
  cellFormats: CellFormats;
  isJson: boolean;
  /** The delimiter that all files have, if they are CSV and agree. */
  delimiter?: string;
  notes: Notes;
}

export interface RowType {
  /** With the formats of its cells. */
  type: StructType;
  /** Whether each record is the value of the one column. */
  isWrapped: boolean;
}

export class TypeChooser {
  private readonly given: Map<string, Type>;
  private marks = NO_MARKS;
  private isAllQuoted = false;
  private firstColumn: ColumnProfile | undefined;

  constructor(private readonly options: ChooseOptions) {
    this.given = new Map(options.types.fields.map(({ name, type }) => [name, type]));
  }

  rowType(rows: ColumnProfile, total: number): RowType {
    const { isJson, delimiter, cellFormats, notes } = this.options;
    const columns = [...(rows.fields?.values() ?? [])];
    if (!isJson) this.marks = marksOfColumns(rows, cellFormats, delimiter);
    [this.firstColumn] = columns;
    this.isAllQuoted = !columns.some((column) => seenIn(column) & Seen.unquoted);
    const hasDataKeys = isJson && rows.kinds === 1 << Kind.object && isMap(rows, SPARSE.row);
    if (hasDataKeys)
      notes.add(`the records have too many distinct keys for columns, so each is a map in "${VALUE_COLUMN}"`);
    const isWrapped = hasDataKeys || (isJson && total > 0 && rows.kinds !== 1 << Kind.object);
    const fields = isWrapped ? new Map([[VALUE_COLUMN, rows]]) : (rows.fields ?? new Map<string, ColumnProfile>());
    const type = this.structOf(fields, total, undefined, 0);
    for (const name of this.given.keys()) {
      const hint = didYouMean(name, [...fields.keys()]);
      const reason = `types names ${show(name)}, which the input does not have${hint}`;
      throw new InlayError('invalid-option', reason, { option: 'types', kind: 'no-column' });
    }
    return { type, isWrapped };
  }

  private structOf(
    fields: Map<string, ColumnProfile>,
    slots: number,
    path: string | undefined,
    depth: number,
  ): StructType {
    return structOf(
      [...fields].map(([name, field]) => ({ name, type: this.typeOf(field, slots, childName(path, name), depth + 1) })),
    );
  }

  /** The type of `slots` values, of which the profile has those that are not null. */
  private typeOf(profile: ColumnProfile, slots: number, name: string, depth: number): Type {
    const given = this.given.get(name);
    this.given.delete(name);
    if (given) return this.adapt(given, profile, slots, name, depth);
    const { kinds, count, members } = profile;
    const nullable = count < slots || slots === 0;
    if (count === 0) return this.options.isJson ? NULL : { ...STRING, nullable: true };
    if (!(kinds & ~SCALARS)) return this.scalarOf(profile, slots, name);
    if (depth < MAX_TYPED_DEPTH && kinds === 1 << Kind.array) {
      return {
        kind: 'list',
        nullable,
        element: this.typeOf(profile.member ?? emptyProfile(), members, name, depth + 1),
      };
    }
    if (depth < MAX_TYPED_DEPTH && kinds === 1 << Kind.object) {
      if (isMap(profile, SPARSE.nested)) {
        return mapOf(STRING, this.typeOf(poolFields(profile), members, name, depth + 1), nullable);
      }
      // Parquet has no struct without fields.
      if (members === 0) return { ...JSON_TEXT, nullable };
      return { ...this.structOf(profile.fields!, count, name, depth), nullable };
    }
    return this.keptAsJson(name, nullable, depth < MAX_TYPED_DEPTH ? 'are of mixed kinds' : 'lie too deep');
  }

  private keptAsJson(name: string, nullable: boolean, cause: string): Type {
    this.options.notes.add(`column ${show(name)} holds JSON text, because its values ${cause}`);
    return { ...JSON_TEXT, nullable };
  }

  private scalarOf(profile: ColumnProfile, slots: number, name: string): Type {
    const { cellFormats, isJson, notes } = this.options;
    const { kinds, count, padded } = profile;
    const choice = chooseScalar(profile, cellFormats, isJson, this.marks);
    const isStrings = kinds === 1 << Kind.string;
    if (choice.type !== STRING && !(isStrings && formatKindOf(choice.type) === 'number')) {
      const doubt = doubtAboutNumbers(name, profile, choice.doubt);
      if (doubt) notes.add(doubt);
      if (!isJson && mayBeVersions(profile)) {
        const effect = 'so values that differ only in a last zero, such as 3.10 and 3.1, become equal';
        notes.warn(`column ${show(name)} is read as numbers, ${effect}; ${typeHint(name, 'string')} keeps them apart`);
      }
      return { ...choice.type, nullable: choice.count < slots };
    }
    if (isJson && !isStrings) {
      const cause = kinds === 1 << Kind.number ? 'fit no type of number without loss' : 'are of mixed kinds';
      return this.keptAsJson(name, count < slots, cause);
    }
    if (this.isAllQuoted && seenIn(profile) & Seen.empty) {
      const advice = `${optionHint({ null: '""' })} reads it as null`;
      notes.add(`every cell is in quotes, and "" in a column of text is read as empty text; ${advice}`);
    }
    const startsLine = !isJson && profile === this.firstColumn;
    const why = whyText(name, profile, choice.doubt, { isJson, startsLine, currency: cellFormats.amount?.currency });
    if (why) notes.add(`column ${show(name)} is text: ${why}`);
    else if (padded) {
      const found = `${placeOfSample(padded)} has ${show(padded.text)}`;
      notes.add(
        `column ${show(name)} keeps the spaces around its text: ${found}; ${optionHint({ trim: true })} removes them`,
      );
    }
    return { ...STRING, nullable: count < slots };
  }

  /** A type that the user gave also takes the column's nulls, and the format that its cells were found to have. */
  private adapt(given: Type, profile: ColumnProfile, slots: number, name: string, depth: number): Formatted {
    const { cellFormats, isJson } = this.options;
    const found = chooseScalar(profile, cellFormats, isJson, this.marks);
    const mayBeRead = !profile.statsByFormat[0]?.misfit || cellFormats.amount !== undefined;
    const isPointDoubtful = found.doubt === 'marks' && formatKindOf(given) === 'number' && mayBeRead;
    if (isPointDoubtful) this.options.notes.add(doubtAboutNumbers(name, profile, found.doubt)!);
    const isEmptyNull = !isTextOrBytes(given) && (seenIn(profile) & Seen.empty) !== 0;
    const nullable = given.nullable || isEmptyNull || (isTextOrBytes(given) ? profile.count : found.count) < slots;
    const type = withCellFormats({ ...given, nullable }, cellFormats, depth);
    const { cellFormat } = found.type;
    return cellFormat && cellFormat.of === formatKindOf(given) ? { ...type, cellFormat } : type;
  }
}

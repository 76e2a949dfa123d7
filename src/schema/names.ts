// Lets TypeScript check the names of columns in options, where it knows the type of the rows.

type Depths = [never, 0, 1, 2];

type NamesBelow<Value, Depth extends number> = unknown extends Value
  ? string
  : Value extends readonly (infer Element)[]
    ? NamesBelow<Element, Depth>
    : Value extends Date | Uint8Array
      ? never
      : Value extends ReadonlyMap<unknown, unknown>
        ? string
        : Value extends object
          ? NameIn<Value, Depth>
          : never;

/** The columns of a row, and its nested fields with dots. Any text will do where the fields are not known, or lie deep. */
export type NameIn<Row, Depth extends number = 3> = [Depth] extends [never]
  ? string
  : Row extends unknown
    ? [keyof Row] extends [never]
      ? string
      : { [K in keyof Row & string]: K | `${K}.${NamesBelow<Row[K], Depths[Depth]>}` }[keyof Row & string]
    : never;

/** A literal must be a name of the row's. Text that is known only at run time is checked then. */
type CheckedName<Name, Row> = string extends Name ? Name : Name extends NameIn<Row> ? Name : NameIn<Row>;

type CheckedPath<Path, Row> = Path extends string
  ? CheckedName<Path, Row>
  : Path extends { column: unknown }
    ? { [K in keyof Path]: K extends 'column' ? CheckedPath<Path[K], Row> : Path[K] }
    : unknown;

export type CheckedList<List, Row> = List extends readonly unknown[]
  ? { readonly [I in keyof List]: CheckedPath<List[I], Row> }
  : CheckedPath<List, Row>;

type CheckedWhere<Where, Row> = Where extends readonly unknown[]
  ? { readonly [I in keyof Where]: CheckedWhere<Where[I], Row> }
  : Where extends object
    ? string extends keyof Where
      ? unknown
      : {
          [K in keyof Where]: K extends NameIn<Row>
            ? unknown
            : K extends 'AND' | 'OR' | 'NOT'
              ? CheckedWhere<Where[K], Row>
              : never;
        }
    : unknown;

/** What the options that were given must also be, for their names to be those of `Row`. */
export type CheckedNames<Options, Row> =
  string extends NameIn<Row>
    ? unknown
    : {
        [K in keyof Options]: K extends 'columns' | 'exclude' | 'orderBy' | 'groupBy'
          ? CheckedList<Options[K], Row>
          : K extends 'where'
            ? CheckedWhere<Options[K], Row>
            : unknown;
      };

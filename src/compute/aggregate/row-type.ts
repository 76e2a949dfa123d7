// Derives TypeScript's type for the rows of an aggregate from its options and the rows of its source.
import type { CheckedNames } from '../../schema/names.js';
import type { LeafOf, Row as RowUnder } from '../../schema/row-type.js';

type Flat<T> = { [K in keyof T]: T[K] } & {};
type Each<T> = T extends readonly (infer Item)[] ? Item : T;

type Joined<Path> = Path extends string
  ? Path
  : Path extends readonly [infer Only extends string]
    ? Only
    : Path extends readonly [infer First extends string, ...infer Rest]
      ? `${First}.${Joined<Rest>}`
      : string;

type ValueAt<Row, Name> = Name extends keyof Row
  ? Row[Name]
  : Name extends `${infer First extends keyof Row & string}.${infer Rest}`
    ? ValueAt<NonNullable<Row[First]>, Rest> | Extract<Row[First], null>
    : unknown;

type ColumnOf<Key> = Joined<Key extends { column: infer Column } ? Column : Key>;
type KeyName<Key> = Key extends { as: infer Name extends string } ? Name : ColumnOf<Key>;
type KeysIn<O> = O extends { groupBy: infer Keys } ? Each<Keys> : never;
type ValuesIn<O> = O extends { values: infer Values } ? Values : Record<never, never>;

/** The form that the options give to values of a type. */
type FormOf<Notation extends string, O> =
  RowUnder<{ value: Notation }, Omit<O, 'columns' | 'exclude' | 'rename'>> extends { value: infer Form }
    ? Form
    : unknown;
type Int64<O> = FormOf<'int64', O>;

/** A JavaScript number may be a float, whose sum is one too, or a small integer, whose sum is an int64. */
type SumOf<Value, Leaf, O> = unknown extends Value
  ? number | bigint | string
  : Leaf extends `${'u' | ''}int${string}` | 'bool'
    ? Int64<O>
    : Leaf extends string
      ? Value
      : Value extends number
        ? number | Int64<O>
        : Value extends boolean
          ? Int64<O>
          : Value;

type Figure<Value, Row, O> = Value extends 'count' | { count: unknown } | { countDistinct: unknown }
  ? Int64<O>
  : Value extends { min: infer Name } | { max: infer Name }
    ? ValueAt<Row, Joined<Name>> | null
    : Value extends { sum: infer Name }
      ? SumOf<ValueAt<Row, Joined<Name>>, LeafOf<O extends { schema: infer S } ? S : undefined, Name>, O> | null
      : number | null;

export type AggregateRow<O, Row> =
  Flat<
    { [Key in KeysIn<O> as KeyName<Key>]: ValueAt<Row, ColumnOf<Key>> } & {
      -readonly [Name in keyof ValuesIn<O>]: Figure<ValuesIn<O>[Name], Row, O>;
    }
  > extends infer Result
    ? keyof Result extends never
      ? Record<string, unknown>
      : Result
    : never;

/** Options whose own type is kept. A misspelt option or column is still a compile error. */
export type GivenAggregate<O, Known, Row> = O &
  NoInfer<
    Record<Exclude<keyof O, keyof Known>, never> &
      CheckedNames<Pick<O, ('where' | 'groupBy') & keyof O>, Row> &
      CheckedNames<Pick<O, 'orderBy' & keyof O>, AggregateRow<O, Row>>
  >;

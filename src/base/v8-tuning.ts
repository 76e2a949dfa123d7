// What Inlay does only because of how V8 optimises. Each trick stays only while a benchmark is slower without it.
// The figures are the extra CPU time without the trick, as medians of alternating runs on Node 24.
//
// Specimens. When a full collection finds no object of a hidden class, as in an idle server, V8 forgets the class and
// discards the code that it optimised for it. So one empty object of each short-lived class is kept. These calls were
// measured with full collections between them:
//
//   values/builders/index.ts         builders           Table.fromRows, 25,000 rows   +78%
//   metadata/thrift.ts               readers            readRows, 1,000 rows          +42%
//   file/read/, scan/, api/read/     a read's objects   readRows, 1,000 rows          +40%
//   scan/row-stream.ts               the row stream     rows(), 250,000 rows          +41%
//   exec/worker-pool.ts              workers' vectors   readRows, 250,000 rows        +43%
//   metadata/thrift.ts               structures         readTable, a very wide file   +4% to +16%
//   parquet/decode/decode-chunk.ts   the chunk decoder  readTable, a very wide file   +15%
//   schema/from-elements.ts          leaf types         readTable, a very wide file   +7%
//   table/table.ts                   the row iterator   iterating 150,000 rows        +6%
//
// A copy of the generated row code for each `Retention`. V8 learns once for each object literal whether its objects
// live long, and then allocates them in the old generation.
//
//   streaming 250,000 rows after reading them whole   +74%
//   reading 1,000 rows after reading 250,000          +12%
//
// A statement for each of the first keys, in `fillByName` (values/readers/objects.ts). A store that always sees the
// same key is faster than one in a loop.
//
//   iterating 100,000 rows where code cannot be generated   +21%

const specimens = new Map<unknown, { uses: number; specimen?: object }>();
/** V8 replaces a hidden class when a field first holds a fraction, so a specimen is made anew every so often. */
const RENEWED_EVERY = 256;

/** Keeps one object of a kind for the life of the process. It should hold no data. */
export function keepSpecimen(kind: unknown, make: () => object): void {
  if (!specimens.has(kind)) specimens.set(kind, { uses: 0 });
  const kept = specimens.get(kind)!;
  if (kept.uses++ % RENEWED_EVERY === 0) kept.specimen = make();
}

/** Turns an object that is not needed into a specimen: it keeps its hidden class, and drops its values. */
export function emptied(object: object): object {
  for (const key in object) (object as Record<string, unknown>)[key] = undefined;
  return object;
}

/** Keeps an emptied object of a class whose constructor has no side effects, at least with these arguments. */
export function keepEmptySpecimen<Args extends unknown[]>(Class: new (...args: Args) => object, ...args: Args): void {
  keepSpecimen(Class, () => emptied(new Class(...args)));
}

/** How many of the values that a read makes are kept: none, a few, a number not known beforehand, or very many. */
export type Retention = 'streamed' | 'few' | 'unknown' | 'bulk';

/** About as many as fill V8's young generation, and so are still alive at its next collection. */
const BULK_VALUES = 600_000;

/** `keptValues` is 0 where their number is not known. */
export function retentionOf(keptValues: number): Retention {
  if (keptValues >= BULK_VALUES) return 'bulk';
  return keptValues > 0 ? 'few' : 'unknown';
}

// Answers the page's questions about one source. It runs in `inlay view`, or in a Web Worker of the static page.
import { InlayError } from '../../../base/errors.js';
import type { Dataset, ReadOptions, Table } from '../../../index.js';
import { rowTexts } from '../cell-text.js';
import type { Download, Downloaded, Field, Overview, Query, Question, Questions, Storage } from '../questions.js';
import { range } from '../spans.js';
import { readCells } from './cells.js';
import { excerptOf, type Send, writeRows } from './download.js';
import { Matches } from './matches.js';
import { type OpenedSource, openSource, type SourceToOpen } from './open-source.js';
import { Profiler } from './profile.js';
import { StorageMap } from './storage-map.js';

const COUNTING_MS = 100;
const KEPT_FILTERS = 8;
/** A larger column is profiled only when the user asks. */
const COSTLY_BYTES = { local: 500e6, remote: 20e6 };
/** For the counts of a column's different values. */
const PROFILE_MEMORY = 2 ** 28;

type Answerers = {
  [Name in Question]: (
    signal: AbortSignal,
    ...given: Parameters<Questions[Name]>
  ) => Promise<ReturnType<Questions[Name]>>;
};

function withCosts(fields: readonly Field[], { files }: Dataset, storage: Storage | undefined): Field[] {
  // The static page reads a dropped folder as an r2: bucket.
  const most = COSTLY_BYTES[files.some((file) => /^(?!file:|r2:)\w+:\/\//i.test(file)) ? 'remote' : 'local'];
  const sizes = new Map<string, number>();
  for (const { field, size } of storage?.columns ?? []) sizes.set(field, (sizes.get(field) ?? 0) + size);
  return fields.map((field) =>
    sizes.get(field.name)! > most ? { ...field, costlyBytes: sizes.get(field.name) } : field,
  );
}

export class Reader {
  private readonly filters = new Map<string, Matches>();

  private constructor(
    private readonly source: OpenedSource,
    private readonly options: ReadOptions,
    private readonly storageMap: StorageMap | undefined,
    readonly overview: Overview,
  ) {}

  static async open(given: SourceToOpen): Promise<Reader> {
    const source = await openSource(given);
    const { dataset, metadata, copy } = source;
    try {
      const storageMap = metadata && new StorageMap(metadata);
      const storage = await storageMap?.describe();
      // Unlike the dataset's own schema, a table's has only the columns that a split or `schema` leaves.
      const fields = withCosts((await dataset.table({ limit: 0 })).schema.fields, dataset, storage);
      const overview = { title: given.title, rows: await dataset.count(), fields, storage, copy };
      return new Reader(source, given.reading, storageMap, overview);
    } catch (error) {
      await dataset.close();
      throw error;
    }
  }

  get files(): readonly string[] {
    return this.source.dataset.files;
  }

  private readonly answerers: Answerers = {
    overview: async () => this.overview,

    check: async (signal, query) => {
      await this.source.dataset.table({ ...this.rowsOf(query, []), limit: 0, signal });
      return null;
    },

    count: async (_signal, where) => {
      const matches = this.matches(where);
      const [hadAny, end] = [matches.count > 0, performance.now() + COUNTING_MS];
      // The first matches are told at once, so that the page can show them.
      while (!matches.isCounted && performance.now() < end && (hadAny || matches.count === 0))
        await matches.countMore();
      return { rows: matches.count, isFinal: matches.isCounted };
    },

    tile: (signal, query, offset, limit, fields) =>
      readCells(fields, limit, (some) => this.read(signal, query, offset, limit, some)),

    value: async (signal, query, row, field) =>
      (await rowTexts(await this.read(signal, query, row, 1, [field])))[0]?.[0] ?? null,

    excerpt: async (...given) => excerptOf(await this.read(...given)),

    profile: (signal, filter, field) => {
      const limits = { memory: PROFILE_MEMORY, ...this.options.limits };
      return new Profiler(this.fieldAt(field), (where, aggregation) =>
        this.source.dataset.aggregate({ ...aggregation, where: where || undefined, limits, signal }),
      ).profile(filter);
    },

    plan: async (signal, where) =>
      this.storageMap?.plan(this.source.dataset, where, signal) ?? { read: [], skippedGroups: 0, isEstimated: false },

    rowsBefore: (signal, where, group) => {
      const rowGroups = range(0, Math.min(group, this.source.groupRows.length));
      return this.source.dataset.count({ where: where || undefined, rowGroups, signal });
    },
  };

  /** `given` are the arguments that `Questions` lists. */
  answer(question: Question, given: unknown[], signal: AbortSignal): Promise<unknown> {
    return Reflect.apply(this.answerers[question], undefined, [signal, ...given]);
  }

  download({ query, fields, format }: Download, send: Send, signal: AbortSignal): Promise<Downloaded> {
    const rows = { ...this.rowsOf(query, fields), jobs: this.options.jobs, signal };
    return writeRows(this.source.dataset, rows, format, send);
  }

  private fieldAt(place: number): Field {
    const field = this.overview.fields[place];
    if (!field) throw new InlayError('invalid-option', `there is no column number ${place}`);
    return field;
  }

  private rowsOf({ where, order }: Query, fields: number[]): ReadOptions {
    const columns = fields.map((place) => [this.fieldAt(place).name]);
    return { where: where || undefined, orderBy: order.length > 0 ? order : undefined, columns };
  }

  private matches(where: string): Matches {
    if (!this.filters.has(where)) {
      if (this.filters.size >= KEPT_FILTERS) this.filters.clear();
      this.filters.set(where, new Matches(this.source.dataset, where, this.source.groupRows));
    }
    return this.filters.get(where)!;
  }

  private async read(
    signal: AbortSignal,
    query: Query,
    offset: number,
    limit: number,
    fields: number[],
  ): Promise<Table> {
    const isLocated = query.where !== '' && query.order.length === 0;
    const place = isLocated ? await this.matches(query.where).locate(offset, limit, signal) : { offset, limit };
    return this.source.dataset.table({ ...this.rowsOf(query, fields), ...place, signal });
  }

  close(): Promise<void> {
    return this.source.dataset.close();
  }
}

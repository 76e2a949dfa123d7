// How the reader of a table's log reaches files. Each path from a log passes through here, so that none leads to
// another server, or from a remote table to a local file.
import { InlayError, located } from '../../base/errors.js';
import { checkLimit, type Limits } from '../../base/limits.js';
import { mayBeMissing } from '../../io/status.js';
import type { Store } from '../../io/store.js';
import type { ReadOptions } from '../../scan/options.js';
import { Planner } from '../../scan/planner.js';
import { STREAMING, scan } from '../../scan/scan.js';
import { project } from '../../schema/projection.js';
import type { StructType } from '../../schema/types.js';
import { RowMaker } from '../../values/rows.js';
import type { Batch } from '../../vector/batch.js';
import { type DatasetContext, DatasetFile } from '../dataset-file.js';

/** The schemes that name one service. */
const SAME_SERVICE = [/^s3[an]?$/, /^gc?s$/, /^(az|abfss?|wasbs?)$/];
const URL_PARTS = /^([a-z][a-z\d+.-]+):\/\/([^/]*)\/?(.*)$/is;
const LOCAL_PATH = /^(?:file:(?:\/\/(?:localhost)?)?)?(?:\/?([a-z]:[/\\].*)|(\/(?![/\\]).*))$/is;
const NOT_RELATIVE = /^([a-z][a-z\d+.-]*:)?[/\\]/i;
/** A step that joining may tidy away, such as `..` or an empty one. */
const UNTIDY_STEP = /(^|\/)[./]/;

/** A URL's service with its bucket, container or server, and without any login. */
function originOf(scheme: string, authority: string): string {
  const service = SAME_SERVICE.findIndex((schemes) => schemes.test(scheme.toLowerCase()));
  return service < 0
    ? `${scheme}://${authority.replace(/^.*@/s, '')}`.toLowerCase()
    : `${service}://${authority.replace(/@.*$/s, '')}`;
}

/** Undefined if the file that is being read is not there. */
export const ifPresent = <T>(reading: Promise<T>): Promise<T | undefined> =>
  reading.catch((error) => (mayBeMissing(error) ? undefined : Promise.reject(error)));

export class TableAccess {
  /** For messages. */
  readonly name: string;
  /** What a relative path can simply follow, in a local table. Node's `join` takes a kilobyte for each path. */
  private readonly prefix: string | undefined;

  constructor(
    readonly store: Store,
    /** The table's folder. */
    readonly root: string,
    private readonly context: DatasetContext,
    private readonly options: ReadOptions,
  ) {
    this.name = this.nameOf(root);
    this.prefix = store.absolute && /^(.*\/)_$/s.exec(store.join(root, '_'))?.[1];
  }

  get signal(): AbortSignal | undefined {
    return this.options.signal;
  }

  get limits(): Limits {
    return this.context.limits;
  }

  nameOf(location: string): string {
    return this.store.open(location).name;
  }

  /** The location of a path from the log, without escapes: relative to the table's folder, absolute, or a URL. */
  locate(path: string): string {
    const { store, root, prefix } = this;
    if (!NOT_RELATIVE.test(path)) return prefix && !UNTIDY_STEP.test(path) ? prefix + path : store.join(root, path);
    const local = store.absolute && LOCAL_PATH.exec(path);
    if (local) return local[1] ?? local[2];
    const [own, named] = [URL_PARTS.exec(root), URL_PARTS.exec(path)];
    if (!store.absolute && own && named && originOf(own[1], own[2]) === originOf(named[1], named[2]))
      return store.join(`${own[1]}://${own[2]}/`, named[3]);
    const shown = JSON.stringify(path.replace(/\/\/[^/@]*:[^/]*@/, '//').replace(/\?.*/s, ''));
    const place = store.absolute ? 'on this machine' : 'in its own bucket or on its own server';
    const reason = `the log names ${shown}, but a table's files are read only ${place}`;
    throw new InlayError('unsupported', reason, { file: this.name });
  }

  /** A Parquet file, whose footer has not been read. */
  fileAt(location: string, size?: number): DatasetFile {
    const { store } = this;
    return new DatasetFile(undefined, this.context, { store, location }, size);
  }

  /** A file of the log, or some bytes of it. */
  async readBytes(location: string, range?: { offset: number; length: number }): Promise<Uint8Array> {
    const file = this.fileAt(location);
    const { source } = file;
    const read = async (offset: number, length: number): Promise<Uint8Array> => {
      checkLimit(this.limits, 'footerSize', length, "the size of this file of the table's log");
      return source.read(offset, length, this.signal);
    };
    return file
      .use(async () => {
        if (range) return read(range.offset, range.length);
        const { size, bytes } = await source.tail(2 ** 20, this.signal);
        return bytes.length === size ? bytes : read(0, size);
      })
      .catch((error) => Promise.reject(located(error, { file: file.name })));
  }

  async readText(location: string): Promise<string> {
    return new TextDecoder().decode(await this.readBytes(location));
  }

  async has(location: string): Promise<boolean> {
    const file = this.fileAt(location);
    return (await ifPresent(file.use(() => file.source.tail(1, this.signal)))) !== undefined;
  }

  /** The rows of a Parquet file that belongs to the log, some at a time. `choose` picks the columns by their paths. */
  async *rowsOf<Row>(
    file: DatasetFile,
    choose: (type: StructType) => string[],
    values: Pick<ReadOptions, 'int64' | 'timestamps'> = {},
  ): AsyncGenerator<Row[]> {
    const { type } = (await file.open(this.signal)).schema;
    const options = { columns: choose(type), ...values };
    const maker = new RowMaker(project(type, options, undefined, file.name).renamed, options);
    for await (const batch of this.batchesOf(file, type, options.columns))
      for (let start = 0; start < batch.vector.length; start += maker.step) yield maker.makeStep(batch, start);
  }

  /** Scans one file as `type`, and closes it. */
  async *batchesOf(file: DatasetFile, type: StructType, columns?: string[]): AsyncGenerator<Batch> {
    const { signal, jobs, checksums, limits } = this.options;
    const options = { signal, jobs, checksums, limits, columns };
    const keys = [...file.constants.keys()];
    try {
      const catalog = { name: file.name, files: [file], type, keys, keyValues: {}, filters: [] };
      yield* scan(await Planner.create(catalog, project(type, options, undefined, file.name), options), STREAMING);
    } finally {
      await file.close();
    }
  }
}

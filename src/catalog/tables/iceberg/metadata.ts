// Finds and reads the JSON file that describes an Iceberg table: its schemas, partition specs and snapshots.
import { loadGzipDecoder } from '#host/codecs';
import { InlayError, located, messageOf } from '../../../base/errors.js';
import { checkLimit } from '../../../base/limits.js';
import { show } from '../../../base/show.js';
import { isGzip } from '../../../io/gzip.js';
import { parseExactly } from '../../../values/json-text.js';
import { ifPresent, type TableAccess } from '../access.js';
import { badLog, lacking } from '../log.js';

/** An object of the metadata. Nothing in it has been checked. */
export type Json = Readonly<Record<string, unknown>>;

const NEWEST_FORMAT = 3;
const ENDINGS = ['.metadata.json', '.gz.metadata.json', '.metadata.json.gz'];
const NUMBERED = /^v?(\d+)(?:-[^/]*|\.gz)?\.metadata\.json(?:\.gz)?$/;

export class TableMetadata {
  /** For messages. */
  readonly name: string;

  constructor(
    readonly json: Json,
    readonly location: string,
    access: TableAccess,
  ) {
    this.name = access.nameOf(location);
    const version = json['format-version'];
    if (!Number.isInteger(version)) throw badLog(this.name, "the file is not an Iceberg table's metadata");
    if ((version as number) < 1 || (version as number) > NEWEST_FORMAT)
      throw lacking(this.name, `version ${version} of the Iceberg format`);
  }

  wrong(what: string): InlayError {
    return badLog(this.name, `the table's metadata is damaged: ${what}`);
  }

  /** An absent list is empty. */
  objects(parent: Json, key: string): Json[] {
    const list = parent[key] ?? [];
    if (Array.isArray(list) && list.every((item) => typeof item === 'object' && item !== null)) return list;
    throw this.wrong(`${key} is not a list of objects`);
  }

  text(parent: Json, key: string): string {
    if (typeof parent[key] === 'string') return parent[key];
    throw this.wrong(`${key} is not text`);
  }

  integer(parent: Json, key: string): bigint {
    const value = parent[key];
    if (typeof value === 'bigint' || Number.isSafeInteger(value)) return BigInt(value as number);
    throw this.wrong(`${key} is not an integer`);
  }

  property(name: string): string | undefined {
    const value = Object(this.json.properties)[name];
    return typeof value === 'string' ? value : undefined;
  }
}

async function gunzipped(access: TableAccess, bytes: Uint8Array, file: string): Promise<Uint8Array> {
  if (!isGzip(bytes)) return bytes;
  const inflate = await loadGzipDecoder();
  try {
    // The data ends with its size.
    const size = bytes.subarray(-4).reduceRight((high, byte) => high * 256 + byte, 0);
    checkLimit(access.limits, 'footerSize', size, "the size that the table's gzipped metadata claims");
    return inflate(bytes, size);
  } catch (cause) {
    if (cause instanceof InlayError) throw located(cause, { file });
    throw new InlayError('corrupt-data', `the gzip data is damaged: ${messageOf(cause)}`, { file, cause });
  }
}

async function parse(access: TableAccess, location: string, bytes: Uint8Array): Promise<TableMetadata> {
  const file = access.nameOf(location);
  const text = new TextDecoder().decode(await gunzipped(access, bytes, file));
  let json: unknown;
  try {
    json = parseExactly(text, (integer) => integer);
  } catch (cause) {
    throw new InlayError('invalid-file', "the table's metadata is not JSON", { file, cause });
  }
  return new TableMetadata(Object(json), location, access);
}

export async function readMetadata(access: TableAccess, location: string): Promise<TableMetadata> {
  return parse(access, location, await access.readBytes(location));
}

/** The first of these files that the folder `metadata` has. */
async function firstOf(access: TableAccess, names: string[]): Promise<[string, Uint8Array] | undefined> {
  for (const name of names) {
    const location = access.locate(`metadata/${name}`);
    const bytes = await ifPresent(access.readBytes(location));
    if (bytes) return [location, bytes];
  }
  return undefined;
}

/** The newest file may be of a commit that failed, so it is only named. */
async function unknownState(access: TableAccess, why: string): Promise<InlayError> {
  const listed = (await access.store.list?.(access.locate('metadata'), access.signal)) ?? [];
  const numberOf = (path: string): number => Number(NUMBERED.exec(path)?.[1] ?? -1);
  const newest = listed
    .filter(({ path }) => ENDINGS.some((ending) => path.endsWith(ending)))
    .sort((a, b) => numberOf(a.path) - numberOf(b.path) || (a.modified ?? 0) - (b.modified ?? 0))
    .at(-1);
  const advice = newest ? `; the newest here is ${access.nameOf(access.locate(`metadata/${newest.path}`))}` : '';
  const reason = `${why}, so only its catalog knows its current state. Give the path of a metadata file${advice}`;
  return new InlayError('unsupported', reason, { file: access.name });
}

const spellings = (stem: string): string[] => ENDINGS.map((ending) => stem + ending);

export async function readHintedMetadata(access: TableAccess): Promise<TableMetadata> {
  const hintFile = await firstOf(access, ['version-hint.text']);
  if (!hintFile) throw await unknownState(access, 'the Iceberg table has no metadata/version-hint.text');
  const hint = new TextDecoder().decode(hintFile[1]).trim();
  const isNumber = /^\d{1,15}$/.test(hint);
  const names = isNumber ? spellings(`v${Number(hint)}`) : /\.json(\.gz)?$/.test(hint) ? [hint] : spellings(hint);
  let found = /^\w[\w.-]{0,199}$/.test(hint) ? await firstOf(access, names) : undefined;
  if (!found) throw await unknownState(access, `the Iceberg table's version hint, ${show(hint)}, names no file`);
  // A numbered file commits by appearing, and the hint is written afterwards.
  for (let version = Number(hint) + 1; isNumber; version++) {
    const later = await Promise.all(spellings(`v${version}`).map((name) => firstOf(access, [name])));
    const next = later.find(Boolean);
    if (!next) break;
    found = next;
  }
  return parse(access, ...found);
}

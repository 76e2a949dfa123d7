// Reads `_metadata` or `_common_metadata`, and tells which files of a listing it still describes.

import { parseJson } from '../base/json.js';
import { bindPredicate } from '../compute/predicate/bind.js';
import { FILES_ENTRY, ParquetFile } from '../file/read/file.js';
import { pathInside } from '../io/names.js';
import type { ListedFile } from '../io/store.js';
import { chunkRange, RowGroup } from '../metadata/footer.js';
import { encode } from '../metadata/thrift-writer.js';
import { outlineOf } from '../scan/catalog.js';
import { judgeByFooter } from '../scan/prune/groups.js';
import type { DatasetFile } from './dataset-file.js';

/** How a summary that Inlay wrote identifies each file, so that a replaced one is noticed. */
export type FileVersion = [path: string, size: number, version?: string];

function parseVersions(text: string | undefined): Map<string, FileVersion> | undefined {
  const versions = parseJson(text);
  if (!Array.isArray(versions) || !versions.every(Array.isArray)) return undefined;
  return new Map(versions.map((recorded) => [recorded[0], recorded as FileVersion]));
}

const kindOf = (version: string | undefined): string | undefined => version?.split(' ')[0];

export class SummaryFile {
  /** By the path of their file. */
  readonly groups = new Map<string, RowGroup[]>();
  private readonly versions: Map<string, FileVersion> | undefined;
  private readonly keyValues: Record<string, string>;

  constructor(readonly file: ParquetFile) {
    this.keyValues = file.keyValues;
    this.versions = parseVersions(this.keyValues[FILES_ENTRY]);
    for (const group of file.meta.rowGroups) {
      const given = group.columns.at(0)?.filePath;
      if (!given) continue;
      const path = pathInside(given, file.name);
      if (!this.groups.has(path)) this.groups.set(path, []);
      this.groups.get(path)!.push(group);
    }
  }

  /** The files that the summary names. */
  get paths(): string[] {
    return [...(this.versions ?? this.groups).keys()].map((path) => pathInside(String(path), this.file.name));
  }

  /**
   * The listed files that have not changed since the summary was written. `written` is the summary's own entry. A
   * doubtful file counts as changed.
   */
  unchanged(entries: readonly ListedFile[], written: ListedFile): Set<ListedFile> {
    // A local clock ticks finely enough to tell the order; a store's may count whole seconds.
    const isLocal = this.file.source.descriptor !== undefined;
    const isOlder = ({ modified = NaN, edited = 0 }: ListedFile): boolean =>
      (modified < written.modified! || (!isLocal && modified === written.modified)) && edited <= (written.edited ?? 0);
    if (!this.versions)
      return this.ofUsualSize(entries.filter((entry) => this.groups.has(entry.path) && isOlder(entry)));
    const isCurrent = (entry: ListedFile): boolean => {
      const [, size, version] = this.versions!.get(entry.path) ?? [];
      if (size !== entry.size) return false;
      return version && kindOf(version) === kindOf(entry.version) ? version === entry.version : isOlder(entry);
    };
    return new Set(entries.filter(isCurrent));
  }

  /**
   * Other writers record no sizes. But a file's size less its row groups and their metadata is the same for all files
   * of one writer and schema. So a file with another remainder has been replaced.
   */
  private ofUsualSize(entries: readonly ListedFile[]): Set<ListedFile> {
    const byRemainder = new Map<number, ListedFile[]>();
    for (const entry of entries) {
      const remainder = entry.size - describedSize(this.groups.get(entry.path)!);
      if (!byRemainder.has(remainder)) byRemainder.set(remainder, []);
      byRemainder.get(remainder)!.push(entry);
    }
    const usual = [...byRemainder].find(
      ([remainder, alike]) => remainder > 0 && alike.length > Math.max(1, entries.length / 2),
    );
    return new Set(usual?.[1]);
  }

  /** Gives a file its schema, and its row groups if the summary holds them. */
  applyTo(target: DatasetFile, path: string, hasGroups: boolean): void {
    const { file } = this;
    target.recordKeyValues(this.keyValues);
    target.declaredType = file.schema.type;
    if (!hasGroups) return;
    const meta = { ...file.meta, rowGroups: this.groups.get(path) ?? [] };
    target.summarized = new ParquetFile(target.source, file.trailer, { meta, schema: file.schema });
    target.summarized.calendar = file.calendar;
    target.outline = { ...outlineOf(target.summarized), createdBy: undefined };
    const { summarized } = target;
    target.judge = (predicate) => judgeByFooter(summarized, bindPredicate(predicate, file.schema.type));
  }
}

/** The bytes of a file up to its footer, and those of the footer that vary from file to file. */
function describedSize(groups: readonly RowGroup[]): number {
  let end = 0;
  let described = 0;
  let rows = 0;
  for (const group of groups) {
    const columns = [...group.columns].map((chunk) => ({ ...chunk, filePath: undefined }));
    for (const { meta, offsetIndexOffset = 0, offsetIndexLength = 0 } of columns) {
      const bloomEnd = (meta?.bloomFilterOffset ?? 0) + (meta?.bloomFilterLength ?? 0);
      end = Math.max(end, meta ? chunkRange(meta)[1] : 0, offsetIndexOffset + offsetIndexLength, bloomEnd);
    }
    described += encode(RowGroup, { ...group, columns }).length;
    rows += group.numRows;
  }
  const countSize = Math.ceil((2 * rows).toString(2).length / 7);
  return end + described + countSize;
}

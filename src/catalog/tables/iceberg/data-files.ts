// Presents the files of a manifest to the scanner, as files of one schema.
import type { Constants } from '../../../scan/catalog.js';
import { fieldMapping } from '../../../schema/field-ids.js';
import type { StructType } from '../../../schema/types.js';
import type { DatasetFile } from '../../dataset-file.js';
import type { TableAccess } from '../access.js';
import { type ContentFile, isCount } from './manifests.js';
import { constantsOf, type Partition } from './partitions.js';
import { type Judge, judgeOfFiles } from './prune.js';
import type { TableSchemas } from './schema.js';

/** What all the readers of one table's files need. */
export interface TableContext {
  access: TableAccess;
  schemas: TableSchemas;
  locate(path: string): string;
}

export function parquetFileOf({ access, locate }: TableContext, file: ContentFile): DatasetFile {
  const size = file.file_size_in_bytes;
  return access.fileAt(locate(file.file_path), isCount(size) && size > 0 ? size : undefined);
}

export class FilesOfType {
  readonly judge: Judge;
  private readonly mapping: DatasetFile['fieldMapping'];
  private readonly constants = new Map<Partition, Constants>();

  constructor(
    private readonly table: TableContext,
    readonly type: StructType,
  ) {
    this.judge = judgeOfFiles(type, table.schemas);
    this.mapping = fieldMapping(type, table.schemas.match);
  }

  describe(entry: ContentFile, partition: Partition): DatasetFile {
    if (!this.constants.has(partition)) this.constants.set(partition, constantsOf(partition, this.type.fields));
    const file = parquetFileOf(this.table, entry);
    file.rows = entry.record_count;
    file.constants = this.constants.get(partition)!;
    file.fieldMapping = this.mapping;
    file.judge = (predicate) => this.judge(predicate, partition.ranges, entry);
    return file;
  }
}

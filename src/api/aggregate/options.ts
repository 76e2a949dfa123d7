// The options of `aggregate` and `describe`.
import { aFunction, type Check, oneOf } from '../../base/options.js';
import type { Aggregation } from '../../compute/aggregate/options.js';
import { TEXT_READ_CHECKS, type TextReadOptions } from '../../formats/text/read/options.js';
import type { ReadOptions } from '../../scan/options.js';
import { FORMAT_NAMES, type FormatName } from '../convert/formats.js';
import type { ConvertProgress } from '../convert/options.js';
import { SCAN_CHECKS, type ScanOptions } from '../read/aggregate.js';

export interface AggregateProgress extends ConvertProgress {
  /** Rows looked at so far. */
  rows: number;
  /** Those that it will look at in all, where the files say. */
  totalRows?: number;
}

/** How to read a source of any format. */
export interface InputOptions extends Omit<ScanOptions, 'onProgress'>, Omit<TextReadOptions, 'schema'> {
  /** The format, where the name does not tell it. */
  from?: FormatName;
  onProgress?: (progress: AggregateProgress) => void;
  /** Is called with each choice made in reading text. Without it, those that drop or change data become warnings. */
  onNote?: (note: string) => void;
}

export interface AggregateOptions extends InputOptions, Aggregation {}

export interface DescribeOptions extends InputOptions, Pick<ReadOptions, 'columns' | 'exclude'> {}

export const INPUT_CHECKS: Record<string, Check> = {
  ...TEXT_READ_CHECKS,
  ...SCAN_CHECKS,
  from: oneOf(...FORMAT_NAMES),
  onNote: aFunction,
};

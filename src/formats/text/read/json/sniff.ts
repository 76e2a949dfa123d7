// Finds whether JSON is one array of records or records that follow one another, whatever the file is named.

import { loadRange } from '../../../../io/byte-range.js';
import { withScratch } from '../../../../kernel/memory.js';
import { seek } from '../edges.js';
import type { Tally } from '../notes.js';
import type { TextFormat } from '../options.js';
import type { Position } from '../position.js';
import type { Text } from '../text.js';
import { textAt } from '../text-buffer.js';

export interface JsonSettings {
  format: 'json';
  /** Where the first record starts, inside the array if there is one. */
  start: Position;
  inArray: boolean;
  /** Lines to pass over at the end. */
  skipFooter: number;
  /** What was left out above the records. */
  tally?: Partial<Tally>;
}

const SAMPLE_BYTES = 2 ** 16;

export async function sniffJson(text: Text, from: Position, format: TextFormat, skipFooter = 0): Promise<JsonSettings> {
  const start = await seek(text, from, (byte) => !' \t\r\n'.includes(String.fromCharCode(byte)));
  const range = await text.range(start.offset, SAMPLE_BYTES);
  const sample = withScratch(() => textAt(loadRange(range), range.size));
  // Each line of JSON Lines may be an array of its own.
  const hasArrayLines = /\][ \t]*[\r\n]\s*\[/.test(sample);
  const inArray = sample.startsWith('[') && !hasArrayLines && (format === 'json' || /^\[\s*[{\]]/.test(sample));
  return { format: 'json', start: { ...start, offset: start.offset + Number(inArray) }, inArray, skipFooter };
}

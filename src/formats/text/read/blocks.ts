// Cuts text into blocks of whole records, which threads can then read on their own.

import { loadRange } from '../../../io/byte-range.js';
import { cellsKernel } from '../../../kernel/generated/cells.js';
import { jsonKernel } from '../../../kernel/generated/json.js';
import { type Pointer, withScratch } from '../../../kernel/memory.js';
import { lastCsvRecordEnd } from './csv/dialect.js';
import type { CsvSettings } from './csv/settings.js';
import { footerOf } from './edges.js';
import type { JsonSettings } from './json/sniff.js';
import { MAX_RECORD_BYTES } from './limits.js';
import { type Block, recordTooLong } from './position.js';
import type { Text } from './text.js';

export type ParseSettings = CsvSettings | JsonSettings;

/** A block and its cells fit the processor's cache. */
const BLOCK_BYTES = 2 ** 20;
/** Each column of a block has a fixed cost, so wide rows get larger blocks. */
const BYTES_PER_COLUMN = 1024;
const WIDE_BLOCK_BYTES = 16 * 2 ** 20;
/** A short row takes the room of a full one, so a block of ragged rows is cut to this many cells. */
const MAX_RAGGED_CELLS = 2 ** 23;

function lastRecordEnd(settings: ParseSettings, start: Pointer, end: Pointer): Pointer {
  if (settings.format === 'csv') return lastCsvRecordEnd(settings, start, end);
  return settings.inArray ? jsonKernel().lastElementEnd(start, end) : jsonKernel().lastValueEnd(start, end);
}

/** The last block may be empty. */
export async function* cutIntoBlocks(text: Text, settings: ParseSettings): AsyncGenerator<Block> {
  const columns = settings.format === 'csv' ? settings.names.length : 0;
  const isRagged = settings.format === 'csv' && settings.ragged !== 'error';
  const usual = Math.min(Math.max(BLOCK_BYTES, columns * BYTES_PER_COLUMN), WIDE_BLOCK_BYTES);
  let { offset, line } = settings.start;
  for (let wanted = usual, isLast = false; !isLast; ) {
    const range = await text.range(offset, wanted);
    isLast = range.size < wanted;
    const block = withScratch((): Block => {
      const start = loadRange(range);
      // The last lines of what has been read may turn out to be the footer.
      const footer = footerOf(start, start + range.size, settings.skipFooter);
      let end = isLast ? footer.start : lastRecordEnd(settings, start, footer.start);
      let lines = cellsKernel().countLines(start, end);
      while (isRagged && lines * columns > MAX_RAGGED_CELLS) {
        const half = lastRecordEnd(settings, start, start + ((end - start) >> 1));
        if (half === start) break;
        [end, lines, isLast] = [half, cellsKernel().countLines(start, half), false];
      }
      return { offset, line, size: end - start, lines, isLast, footerLines: isLast ? footer.lines : 0 };
    });
    if (block.size > 0 || isLast) {
      yield block;
      offset += block.size;
      line += block.lines;
      wanted = usual;
    } else if (wanted < MAX_RECORD_BYTES) wanted = Math.min(wanted * 2, MAX_RECORD_BYTES);
    else throw recordTooLong(line, settings.format === 'csv');
  }
}

// A <join> of an <each> that looks at nothing but the current character, as one that spells letters as digits does.
// Each character's text is worked out once for the run, and not once for each time that it occurs.

import { expectBadInput } from '../../../base/errors.js';
import { generateKernel } from '../../../kernel/generated/generate.js';
import { alloc, allocZeroed } from '../../../kernel/memory.js';
import { onArrays } from '../cells/arena.js';
import { type Cells, constant, newText } from '../cells/cells.js';
import { asText, encode, sizeOf, stringsOf } from '../cells/convert.js';
import type { Batch } from '../run/batch.js';

/** The kernel moves a spelling in one step. */
const MOST_BYTES = 16;

/** The function gives undefined for text that is not ASCII, and leaves a failure to be found with its row. */
export function translation(spell: (character: Cells, batch: Batch) => Cells, separator: string) {
  const [codes, spellings]: [number[], string[]] = [[], []];
  let longest = 1;
  const learn = (code: number, batch: Batch): boolean => {
    try {
      const text = separator + stringsOf(spell(constant(String.fromCharCode(code), 1), batch))[0];
      const size = sizeOf(encode([text]));
      if (size > MOST_BYTES) return false;
      longest = Math.max(longest, size);
      spellings[codes.push(code) - 1] = text;
      return true;
    } catch (error) {
      expectBadInput(error);
      return false;
    }
  };
  return (cells: Cells, batch: Batch): Cells | undefined => {
    const [source, result, table] = [asText(cells), newText(cells.length), allocZeroed(256 * 8)];
    const skipped = sizeOf(encode([separator]));
    for (let at = 0, widest = 0; ; ) {
      if (widest < longest) at = alloc(sizeOf(source) * (widest = longest));
      onArrays(generateKernel().scatter, encode(spellings).views, Int32Array.from(codes), codes.length, table);
      const unknown = generateKernel().translateCells(source.views, source.length, at, result.views, table, skipped);
      if (unknown < 0) return result;
      if (unknown > 127 || !learn(unknown, batch)) return undefined;
    }
  };
}

// Finds the options that read a CSV file which was refused, by trying those that its faults suggest.
import { expectBadInput, InlayError, throwIfAborted } from '../../../base/errors.js';
import { withScratch } from '../../../kernel/memory.js';
import type { StructType } from '../../../schema/types.js';
import { cutIntoBlocks } from './blocks.js';
import { sniffCsv } from './csv/sniff.js';
import { splitRows } from './csv/split.js';
import { CsvSyntaxError, describeRemedy, type Remedy } from './csv/syntax-error.js';
import { startOf } from './edges.js';
import type { OpenTextOptions, TextFormat } from './options.js';
import type { Text } from './text.js';
import { TextBuffer } from './text-buffer.js';

/** So that a refusal stays quick, options are tried this many times, and this far past the first fault. */
const MAX_TRIALS = 12;
const TRIAL_BYTES = 32 * 2 ** 20;

export interface Diagnosis {
  /** The first fault, with advice that was tried. */
  error: InlayError;
  /** The likeliest way to read the file, if one was found. */
  remedy?: Remedy;
}

/** Undefined if the file splits into rows, so that its fault is another. It reads the text again. */
export async function diagnose(
  text: Text,
  format: TextFormat,
  given: OpenTextOptions,
  schema?: StructType,
): Promise<Diagnosis | undefined> {
  let trials = 0;
  let end = Infinity;

  async function firstFault(options: OpenTextOptions): Promise<InlayError | undefined> {
    trials++;
    try {
      const settings = await sniffCsv(text, await startOf(text, options), {
        format,
        options,
        schema,
        note() {},
      });
      for await (const block of cutIntoBlocks(text, settings)) {
        if (block.offset > end || options.signal?.aborted) break;
        const range = await text.range(block.offset, block.size);
        withScratch(() => splitRows(new TextBuffer(range, block), settings, block.lines + 1));
      }
      return undefined;
    } catch (error) {
      if (expectBadInput(error).code !== 'io') return expectBadInput(error);
      throw error;
    }
  }

  /** A file may have faults of several kinds, so each remedy is joined with those for the faults that it leaves. */
  async function workingRemedies({ remedies }: CsvSyntaxError, options: OpenTextOptions): Promise<Remedy[]> {
    for (const alternatives of remedies) {
      const working: Remedy[] = [];
      for (const remedy of alternatives) {
        const isNew = Object.entries(remedy.options).some(([name, value]) => options[name as 'quote'] !== value);
        if (!isNew || trials >= MAX_TRIALS) continue;
        const changed = { ...options, ...remedy.options };
        const fault = await firstFault(changed);
        if (!fault) working.push(remedy);
        // Another header is no remedy if rows are still ragged under it.
        if (!(fault instanceof CsvSyntaxError) || (alternatives.length > 1 && !remedy.options.ragged)) continue;
        const [more] = await workingRemedies(fault, changed);
        if (more) working.push(joined(remedy, more));
      }
      if (working.length > 0) return working;
    }
    return [];
  }

  const fault = await firstFault(given);
  throwIfAborted(given.signal);
  if (!(fault instanceof CsvSyntaxError)) return undefined;
  end = fault.position.offset + TRIAL_BYTES;
  const remedies = await workingRemedies(fault, given);
  throwIfAborted(given.signal);
  const advice = remedies.length > 0 ? `; ${remedies.map(describeRemedy).join(', or ')}` : '';
  const { line, column } = fault;
  return { error: new InlayError('invalid-file', fault.fault + advice, { line, column }), remedy: remedies[0] };
}

function joined(first: Remedy, second: Remedy): Remedy {
  const isReplaced = Object.keys(first.options).every((name) => name in second.options);
  if (isReplaced) return second;
  return { options: { ...first.options, ...second.options }, effect: `${first.effect}, and ${second.effect}` };
}

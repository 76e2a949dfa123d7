// Tells the caller of the choices made in reading text, and of every line and character that was left out.
import { optionHint } from '../../../base/option-hint.js';
import { counted } from '../../../base/wording.js';
import type { OpenTextOptions } from './options.js';

/** The same note comes from file after file, and a wide file could give thousands. */
const MAX_NOTES = 20;

/** What reading left out or changed, over all files. */
export interface Tally {
  comments: number;
  raggedRows: number;
  skippedLines: number;
  footerLines: number;
  unguardedCells: number;
}

const noTally = (): Tally => ({ comments: 0, raggedRows: 0, skippedLines: 0, footerLines: 0, unguardedCells: 0 });

export class Notes {
  private readonly notes = new Set<string>();
  private readonly warnings = new Set<string>();
  private tally = noTally();

  constructor(private readonly options: OpenTextOptions) {}

  add(note: string): void {
    this.tell(note, false);
  }

  /** For a choice that drops or changes data. These have their own limit, so that other notes cannot crowd them out. */
  warn(note: string): void {
    this.tell(note, true);
  }

  /** `prefix` tells the notes of one file from those of others. */
  forFile(prefix: string): (note: string, changesData?: boolean) => void {
    return (note, changesData = false) => this.tell(prefix + note, changesData);
  }

  private tell(note: string, changesData: boolean): void {
    const told = changesData ? this.warnings : this.notes;
    if (told.has(note) || told.size > MAX_NOTES) return;
    this.options.onNote?.(told.add(note).size > MAX_NOTES ? 'further notes are left out' : note, changesData);
  }

  count(counts: Partial<Tally>): void {
    for (const name of Object.keys(counts) as (keyof Tally)[]) this.tally[name] += counts[name]!;
  }

  /** For a reading that starts over. */
  forgetCounts(): void {
    this.tally = noTally();
  }

  /** Call it when reading ends. */
  reportCounts(): void {
    const { comments, raggedRows, skippedLines, footerLines, unguardedCells } = this.tally;
    this.forgetCounts();
    const { onNote, ragged } = this.options;
    const rows = `${counted(raggedRows, 'row')} with too few or too many fields`;
    const guards = `took the ' that guards a formula off ${counted(unguardedCells, 'cell')}`;
    if (skippedLines > 0) onNote?.(`passed over ${counted(skippedLines, 'line')} at the start`, true);
    if (comments > 0) onNote?.(`passed over ${counted(comments, 'comment line')}`, true);
    if (raggedRows > 0) onNote?.(ragged === 'skip' ? `left out ${rows}` : `padded ${rows}`, ragged === 'skip');
    if (footerLines > 0) onNote?.(`passed over ${counted(footerLines, 'line')} at the end`, true);
    if (unguardedCells > 0) onNote?.(`${guards}; ${optionHint({ raw: true })} keeps it`, true);
  }
}

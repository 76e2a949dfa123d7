// How a value looks on one line.
import { printable } from '../../../base/show.js';

const SHOWN_CHARACTERS = 300;

export const oneLine = (text: string): string => printable(text.slice(0, SHOWN_CHARACTERS).replace(/\r?\n/g, '↵'));

export function percent(part: number, whole: number): string {
  const share = (100 * part) / whole;
  return share > 0 && share < 1 ? '<1%' : share > 99 && part < whole ? '>99%' : `${Math.round(share)}%`;
}

import { InlayError } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';

export const USUAL_PART_SIZE = 2 ** 23;

/**
 * The size of each part by its number, from 1. A file's size is not known ahead. So unless all parts must have one
 * `size`, they double with each thousand after the first 2,000, and 10,000 parts reach 3.9 TiB.
 */
export function partSizes(mostParts: number, size?: number): (partNumber: number) => number {
  return (partNumber) => {
    if (partNumber > mostParts)
      throw new InlayError(
        'limit',
        `the store takes at most ${mostParts} parts of a file; raise ${optionName('storage.partSize')}`,
      );
    return size ?? USUAL_PART_SIZE * 2 ** Math.min(8, Math.max(0, Math.ceil(partNumber / 1000) - 2));
  };
}

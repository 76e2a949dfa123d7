// Patterns of text or bytes: `like`, `contains`, `endsWith`, and whatever ignores case.
import { bytesOf } from '../../base/bytes.js';
import { InlayError } from '../../base/errors.js';
import { filterKernel } from '../../kernel/generated/filter.js';
import { addressOf, alloc, copyIn, type Pointer } from '../../kernel/memory.js';
import type { Type } from '../../schema/types.js';
import { gather, viewsOf } from '../../vector/scratch.js';
import { type Vector, widthOf } from '../../vector/vector.js';
import type { PatternTest } from './predicate.js';

/** In a pattern, these stand for any one character, and for any run of them. */
const ANY_ONE = -1;
export const ANY_RUN = -2;
/** The time for each character of the text grows by a step for every 64 of the pattern. */
const MOST_CHARACTERS = 2 ** 14;
/** No later character has a case. */
const LAST_CASED = 0x1e943;

export function checkPatternLength({ length }: readonly number[]): void {
  if (length > MOST_CHARACTERS)
    throw new InlayError('limit', `a pattern has ${length} characters, past the limit of ${MOST_CHARACTERS}`);
}

/** Reads `%` and `_` as wildcards, except after the escape character. */
export function likePattern(characters: readonly number[], escapeCharacter?: number): number[] {
  const pattern: number[] = [];
  for (let i = 0; i < characters.length; i++) {
    const character = characters[i];
    if (character !== escapeCharacter)
      pattern.push(character === 0x25 ? ANY_RUN : character === 0x5f ? ANY_ONE : character);
    else if (++i < characters.length) pattern.push(characters[i]);
    else throw new InlayError('invalid-option', 'the pattern ends in its escape character');
  }
  return pattern;
}

const lowerOf = (character: number): number => String.fromCodePoint(character).toLowerCase().codePointAt(0)!;
let capitals: Map<number, number[]> | undefined;

/** All the characters that have the same lower case. Some have several capitals: k has K and the Kelvin sign. */
function casesOf(character: number): number[] {
  if (!capitals) {
    capitals = new Map();
    for (let capital = 0; capital <= LAST_CASED; capital++) {
      const lower = lowerOf(capital);
      if (lower !== capital) capitals.set(lower, [...(capitals.get(lower) ?? []), capital]);
    }
  }
  const lower = lowerOf(character);
  return [lower, ...(capitals.get(lower) ?? [])];
}

/** The tables of kernel/assembly/filter/pattern.ts. */
interface Automaton {
  classes: Uint32Array;
  masks: Uint8Array;
  loops: Uint8Array;
  lastBit: number;
}

function automatonOf({ pattern, ignoresCase }: PatternTest): Automaton {
  const steps = pattern.filter((character) => character !== ANY_RUN);
  const size = ((steps.length >> 6) + 1) * 8;
  const offsets = new Map<number, number>();
  let classCount = 1;
  for (const character of steps) {
    if (character === ANY_ONE || offsets.has(character)) continue;
    for (const alike of ignoresCase ? casesOf(character) : [character]) offsets.set(alike, classCount * size);
    classCount++;
  }
  const [masks, loops] = [new Uint8Array(classCount * size), new Uint8Array(size)];
  let bit = 0;
  const setBit = (bytes: Uint8Array, offset: number): void => void (bytes[offset + (bit >> 3)] |= 1 << (bit & 7));
  for (const character of pattern) {
    if (character !== ANY_RUN) bit++;
    if (character === ANY_RUN) setBit(loops, 0);
    else if (character !== ANY_ONE) setBit(masks, offsets.get(character)!);
    else for (let offset = 0; offset < masks.length; offset += size) setBit(masks, offset);
  }
  const single = Array.from({ length: 256 }, (_, byte) => offsets.get(byte) ?? 0);
  const others = [...offsets].filter(([character]) => character >= 0x80).sort(([a], [b]) => a - b);
  return { classes: Uint32Array.from([...single, ...others.flat()]), masks, loops, lastBit: bit };
}

const automata = new WeakMap<PatternTest, Automaton>();

/** A flag of 1 or 0 for each slot that fits the pattern, null ones included. Call it inside `withScratch`. */
export function matchPattern(test: PatternTest, type: Type, vector: Vector): Pointer {
  const { length, dictionary, values } = vector;
  if (dictionary && (dictionary.length <= length || widthOf(type) > 0))
    return gather(matchPattern(test, type, dictionary), 1, addressOf(values), length);
  if (!automata.has(test)) automata.set(test, automatonOf(test));
  const { classes, masks, loops, lastBit } = automata.get(test)!;
  const width = widthOf(type);
  const flags = alloc(length);
  const texts = width > 0 ? copyIn(bytesOf(values).subarray(0, length * width)) : viewsOf(vector);
  const tables = [copyIn(classes), (classes.length - 256) / 2, copyIn(masks), copyIn(loops), lastBit] as const;
  filterKernel().matchPattern(texts, width, length, test.isText, ...tables, alloc(loops.length), flags);
  return flags;
}

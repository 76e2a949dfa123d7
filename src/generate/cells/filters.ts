// Changes to the text of cells: the filters of an interpolation, and the modifiers `mask` and `case`.
import { generateKernel } from '../../kernel/generated/generate.js';
import { copyIn, type Pointer } from '../../kernel/memory.js';
import { show } from '../../show.js';
import { suggest } from '../config/element.js';
import type { ConfigText } from '../config/text.js';
import type { Cells, Text } from './cells.js';
import { asText, mapText, sizeOf, written } from './convert.js';

export type Filter = (cells: Cells) => Cells;

const onText =
  (change: (text: string) => string): Filter =>
  (cells) =>
    mapText(cells, change);

const upperCase = (text: string): string => text.toUpperCase();
const SURROGATE = /[\ud800-\udfff]/;
/** Indexed by character, not by UTF-16 unit. */
export const charactersOf = (text: string): string | string[] => (SURROGATE.test(text) ? [...text] : text);

function sliceOf(characters: string | string[], from: number, to?: number): string {
  return typeof characters === 'string' ? characters.slice(from, to) : characters.slice(from, to).join('');
}

/** A kernel does the work where the text is ASCII. Each cell grows by at most `growth` bytes. */
function asciiFirst(
  change: (text: string) => string,
  growth: number,
  kernel: (source: Text, text: Pointer, views: Pointer) => boolean,
): Filter {
  return (cells) => {
    if (cells.kind === 'choice') return mapText(cells, change);
    const source = asText(cells);
    let isAscii = false;
    const changed = written(cells.length, sizeOf(source) + cells.length * growth, (text, views) => {
      isAscii = kernel(source, text, views);
    });
    return isAscii ? changed : mapText(cells, change);
  };
}

/** `first` is the first of the letters that change. */
function caseFilter(first: string, change: (text: string) => string): Filter {
  return asciiFirst(change, 0, ({ views, length }, ...target) =>
    generateKernel().flipAsciiCase(views, length, first.charCodeAt(0), ...target),
  );
}

export const CASES = {
  upper: caseFilter('a', upperCase),
  lower: caseFilter('A', (text) => text.toLowerCase()),
  capitalize: onText((text) => text.replace(/^./u, upperCase)),
  title: onText((text) => text.replace(/(?<!\S)\S/gu, upperCase)),
};

function quoteFilter(mark: string, wraps: boolean): Filter {
  const edge = wraps ? mark : '';
  return (cells) => {
    if (cells.kind === 'choice') return mapText(cells, (text) => edge + text.replaceAll(mark, mark + mark) + edge);
    const source = asText(cells);
    return written(cells.length, (sizeOf(source) + cells.length) * 2, (text, views) =>
      generateKernel().escapeQuotes(source.views, cells.length, mark.charCodeAt(0), wraps, text, views),
    );
  };
}

/** `at` is where the pattern stands in the config. */
export function maskFilter(pattern: string, config: ConfigText, at: number): Filter {
  const steps = [...pattern.matchAll(/[xw]\[-?\d+(?:\.\.-?\d+)?\]|\\?./gsu)].map(({ 0: step, index }) => {
    if (step[1] === '[' && step[0] !== '\\') {
      throw config.refusal(at + index, `the mask index ${step}`, 'for a plain bracket, write \\[');
    }
    return { step, literal: 'xw*'.includes(step) ? undefined : step.replace(/^\\(?=.)/s, '') };
  });
  const change = (text: string): string => {
    const characters = charactersOf(text);
    const isSpace = (index: number): boolean => characters[index].trim() === '';
    let masked = '';
    let next = 0;
    for (const { step, literal } of steps) {
      if (literal !== undefined) masked += literal;
      else if (next >= characters.length) continue;
      else if (step === 'x') masked += characters[next++];
      else if (step === '*') while (next < characters.length) masked += characters[next++];
      else {
        while (next < characters.length && !isSpace(next)) masked += characters[next++];
        next++;
      }
    }
    return masked;
  };
  const encoder = new TextEncoder();
  const words = Int32Array.from(
    steps.flatMap(({ step, literal }) => (literal ? [...encoder.encode(literal)] : -step.charCodeAt(0))),
  );
  return asciiFirst(change, words.length, ({ views, length }, ...target) =>
    generateKernel().maskAscii(views, length, copyIn(words), words.length, ...target),
  );
}

function groupFilter(size: number, separator: string): Filter {
  return onText((text) => {
    const [, sign, whole, fraction] = /^([+-]?)(\d+)(\.\d+|)$/.exec(text) ?? ['', '', text, ''];
    const characters = charactersOf(whole);
    let end = characters.length % size || size;
    let grouped = sliceOf(characters, 0, end);
    for (; end < characters.length; end += size) grouped += separator + sliceOf(characters, end, end + size);
    return sign + grouped + fraction;
  });
}

const PLAIN = new Map<string, Filter>(
  Object.entries({
    ...CASES,
    trim: onText((text) => text.trim()),
    csv: quoteFilter('"', true),
    sql: quoteFilter("'", false),
  }),
);

/** One filter of an interpolation, such as `slice:0,3`, which stands at `at` in the config. */
export function parseFilter(text: string, config: ConfigText, at: number): Filter {
  const colon = text.indexOf(':');
  const name = colon < 0 ? text : text.slice(0, colon).trimEnd();
  const argument = colon < 0 ? '' : text.slice(colon + 1);
  const misuse = (usage: string): Error => config.error(at, `${show(text)} is not a filter; write ${usage}`);
  const parts = (form: RegExp, usage: string): string[] => {
    const match = form.exec(argument);
    if (!match) throw misuse(usage);
    return match.slice(1);
  };
  switch (name) {
    case 'mask': {
      const [pattern] = parts(/^\s*(\S.*)$/s, 'mask:PATTERN, such as mask:xxx-xxx');
      return maskFilter(pattern, config, at + text.length - pattern.length);
    }
    case 'slice': {
      const [from, to] = parts(/^\s*(-?\d+)\s*(?:,\s*(-?\d+)?)?$/, 'slice:from or slice:from,to');
      return onText((text) => sliceOf(charactersOf(text), Number(from), to === undefined ? to : Number(to)));
    }
    case 'replace': {
      const [old, replacement] = parts(/^([^,]+),(.*)$/s, 'replace:old,new');
      return onText((text) => text.split(old).join(replacement));
    }
    case 'group': {
      const [size, separator] = parts(/^\s*0*([1-9]\d{0,8})\s*(?:,(.*))?$/s, 'group:size or group:size,separator');
      return groupFilter(Number(size), separator || ' ');
    }
    case 'compact':
      throw config.refusal(at, 'the filter "compact"');
  }
  const plain = PLAIN.get(name);
  const names = [...PLAIN.keys(), 'mask', 'slice', 'replace', 'group'];
  if (!plain) throw config.error(at, `unknown filter ${show(name)}${suggest(name, names)}`);
  if (colon >= 0) throw misuse(`${name} alone`);
  return plain;
}

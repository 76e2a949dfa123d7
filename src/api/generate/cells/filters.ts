// Changes to the text of cells: the filters of an interpolation, and the modifiers `mask` and `case`.

import { show } from '../../../base/show.js';
import { columnsKernel } from '../../../kernel/generated/columns.js';
import { generateKernel } from '../../../kernel/generated/generate.js';
import { alloc, copyIn } from '../../../kernel/memory.js';
import { suggest } from '../config/element.js';
import type { ConfigText } from '../config/text.js';
import { type Cells, memoized, newText, type Text } from './cells.js';
import { splitIntoLists } from './combine.js';
import { asText, encode, kernelText, mapText, sizeOf, stringsOf } from './convert.js';

export type Filter = (cells: Cells) => Cells;

/** Where cells are picks from a few options, only the options are changed. */
function onText(change: (source: Text) => Cells): Filter {
  const changed = memoized((options: readonly string[]) => stringsOf(change(encode(options))));
  return (cells) => {
    if (cells.kind !== 'choice' || cells.options.length === cells.length) return change(asText(cells));
    return { ...cells, options: changed(cells.options) };
  };
}

/** For a kernel that keeps a part of each cell, and so writes only views. */
function narrowing(kernel: (source: Text, target: Text) => void): Filter {
  return onText((source) => {
    const target = newText(source.length);
    kernel(source, target);
    return target;
  });
}

/** Only the runtime knows the cases of letters beyond ASCII. */
function caseFilter(
  first: 'a' | 'A',
  afterSpace: number,
  afterOther: number,
  change: (text: string) => string,
): Filter {
  return onText((source) => {
    let isAscii = false;
    const changed = kernelText(source.length, sizeOf(source), (text, views) => {
      isAscii = generateKernel().flipAsciiCase(
        source.views,
        source.length,
        text,
        views,
        first.charCodeAt(0),
        afterSpace,
        afterOther,
      );
    });
    return isAscii ? changed : mapText(source, change);
  });
}

const upperCase = (text: string): string => text.toUpperCase();

export const CASES = {
  upper: caseFilter('a', 1, 1, upperCase),
  lower: caseFilter('A', 1, 1, (text) => text.toLowerCase()),
  capitalize: caseFilter('a', 0, 0, (text) => text.replace(/^./u, upperCase)),
  title: caseFilter('a', 1, 0, (text) => text.replace(/(?<!\S)\S/gu, upperCase)),
};

function quoteFilter(mark: string, wraps: boolean): Filter {
  return onText((source) =>
    kernelText(source.length, (sizeOf(source) + source.length) * 2, (text, views) =>
      generateKernel().escapeQuotes(source.views, source.length, text, views, mark.charCodeAt(0), wraps),
    ),
  );
}

/** Further than any cell is long, and still a 32-bit number when two are added. */
const FAR = 2 ** 30 - 1;

const withinReach = (place: number): number => Math.min(Math.max(place, -FAR), FAR);

/** For a mask with an index such as `x[0]` or `w[1..-1]`. */
function indexedMask(steps: number[][]): Filter {
  const words = Int32Array.from(steps.flatMap(([step, from = 0, to = 0]) => [step, from, to]));
  const readings = 1 + steps.filter(({ length }) => length > 1).length;
  return onText((source) => {
    const { views: cells, length } = source;
    const lengths = alloc(length * 4);
    generateKernel().measureCells(cells, length, lengths);
    const longest = columnsKernel().largestIndex(lengths, length);
    const [left, parts] = [alloc(longest), alloc(longest * 8)];
    return kernelText(length, sizeOf(source) * readings + length * steps.length, (text, views) =>
      generateKernel().maskByPlace(cells, length, text, views, copyIn(words), steps.length, left, parts),
    );
  });
}

/** `at` is where the pattern stands in the config. */
export function maskFilter(pattern: string, config: ConfigText, at: number): Filter {
  const encoder = new TextEncoder();
  const tokens = [...pattern.matchAll(/[xw]\[-?\d[^\]]*\]|\\?./gsu)].map(({ 0: token, index }) => {
    if (!/^[xw]\[/.test(token) || /^.\[-?\d+(?:\.\.-?\d+)?\]$/.test(token)) return token;
    throw config.error(at + index, `${token} is not an index; write x[0] or x[1..3], or \\[ for a plain bracket`);
  });
  const steps = tokens.flatMap((token): number[][] => {
    const [, sign, from, to = from] = /^([xw*])(?:\[(-?\d+)(?:\.\.(-?\d+))?\])?$/.exec(token) ?? [];
    if (!sign) return Array.from(encoder.encode(token.replace(/^\\(?=.)/s, '')), (byte) => [byte]);
    if (from === undefined) return [[-sign.charCodeAt(0)]];
    return [[-sign.toUpperCase().charCodeAt(0), withinReach(Number(from)), withinReach(Number(to))]];
  });
  if (steps.some(({ length }) => length > 1)) return indexedMask(steps);
  const words = Int32Array.from(steps.flat());
  return onText((source) =>
    kernelText(source.length, sizeOf(source) + source.length * words.length, (text, views) =>
      generateKernel().maskCells(source.views, source.length, text, views, copyIn(words), words.length),
    ),
  );
}

function groupFilter(size: number, separator: string): Filter {
  return onText((source) => {
    const between = encode([separator]);
    return kernelText(source.length, Math.ceil(sizeOf(source) * (1 + sizeOf(between) / size)), (text, views) =>
      generateKernel().groupCells(source.views, source.length, text, views, size, between.views),
    );
  });
}

function sliceFilter(...bounds: [from: number, to: number]): Filter {
  const [from, to] = bounds.map(withinReach);
  return narrowing(({ views, length }, target) => generateKernel().sliceCells(views, length, target.views, from, to));
}

function compactFilter(base: number): Filter {
  return onText((source) => {
    let areShort = false;
    // A decimal digit makes fewer than four binary ones.
    const changed = kernelText(source.length, sizeOf(source) * 4, (text, views) => {
      areShort = generateKernel().compactCells(source.views, source.length, text, views, base);
    });
    return areShort ? changed : mapText(source, (text) => (/^-?\d+$/.test(text) ? BigInt(text).toString(base) : text));
  });
}

export function replaceFilter(old: string, replacement: string): Filter {
  return onText((source) => asText({ ...splitIntoLists(source, old), separator: replacement }));
}

const PLAIN = new Map<string, Filter>(
  Object.entries({
    ...CASES,
    trim: narrowing(({ views, length }, target) => generateKernel().trimCells(views, length, target.views)),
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
      if (Number(from) > Number(to) && from.startsWith('-') === to.startsWith('-')) {
        config.warn(at, `${text} ends before it starts, so it keeps nothing`);
      }
      return sliceFilter(Number(from), Number(to ?? FAR));
    }
    case 'replace': {
      const [old, replacement] = parts(/^([^,]+),(.*)$/s, 'replace:old,new');
      return replaceFilter(old, replacement);
    }
    case 'group': {
      const [size = 3, separator] = parts(
        /^\s*(?:0*([1-9]\d{0,8}))?\s*(?:,(.*))?$/s,
        'group:size or group:size,separator',
      );
      return groupFilter(Number(size), separator || ' ');
    }
    case 'compact': {
      const base = Number(
        parts(/^\s*([2-9]|[12]\d|3[0-6])?\s*$/, 'compact, or compact:base with a base from 2 to 36')[0] ?? 36,
      );
      return compactFilter(base);
    }
  }
  const plain = PLAIN.get(name);
  const names = [...PLAIN.keys(), 'mask', 'slice', 'replace', 'group', 'compact'];
  if (!plain) throw config.error(at, `unknown filter ${show(name)}${suggest(name, names)}`);
  // A cell is always quoted, so the delimiter that `csv` may be told makes no difference.
  if (colon >= 0 && name !== 'csv') throw misuse(`${name} alone`);
  return plain;
}

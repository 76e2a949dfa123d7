// Text drawn from a pattern, which is compiled to steps for the kernel to follow.
import { generateKernel } from '../../../kernel/generated/generate.js';
import { addressOf, alloc, copyIn } from '../../../kernel/memory.js';
import { STRING } from '../../../schema/types.js';
import { newText, type Text } from '../cells/cells.js';
import type { Context } from '../context.js';
import type { Domain, Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { keyWords } from '../run/random.js';
import type { Span } from './alphabets.js';
import type { Picker } from './options.js';
import { domainOfPattern } from './regex-domain.js';
import type { Pattern } from './regex-parse.js';
import { contains } from './regex-parse.js';

/**
 * The numbers of kernel/assembly/generate/draw.ts. A step is its kind, the bytes from it to the next step, a size or an
 * index, and perhaps more words.
 */
const Step = {
  asciiSet: 0,
  literal: 1,
  either: 2,
  jump: 3,
  set: 4,
  repeat: 5,
  again: 6,
  mark: 7,
  reference: 8,
  picked: 9,
  end: 10,
};
const STEP_BYTES = 12;
/** Text is written in blocks of about this size, since few cells are as long as they might be. */
const BLOCK_BYTES = 2 ** 17;

const step = (kind: number, size: number, more: number[] = []): number[] => [
  kind,
  STEP_BYTES + more.length * 4,
  size,
  ...more,
];

function packed(bytes: number[]): number[] {
  const words = new Int32Array(Math.ceil(bytes.length / 4));
  new Uint8Array(words.buffer).set(bytes);
  return [...words];
}

/** `counts` are the fewest characters, and how many lengths there are. ASCII is listed, and other text given in spans. */
function setStep(spans: Span[], counts: number[]): number[] {
  const sized = spans.map(([low, high]) => [low, high - low + 1]);
  const total = sized.reduce((sum, [, size]) => sum + size, 0);
  if (spans.at(-1)![1] >= 0x80) return step(Step.set, total, [...counts, ...sized.flat()]);
  const points = sized.flatMap(([low, size]) => Array.from({ length: size }, (_, index) => low + index));
  return step(Step.asciiSet, total, [...counts, ...packed(points)]);
}

/** The code of the one ASCII character that a pattern stands for, if it is that simple. */
function literalOf(pattern: Pattern): number | undefined {
  const [low, high] = pattern.kind === 'set' && pattern.spans.length === 1 ? pattern.spans[0] : [];
  return low === high && low! < 0x80 ? low : undefined;
}

/** Neighbouring literals share a step. */
function sequenceSteps(parts: Pattern[], hasReferences: boolean): number[] {
  let run: number[] = [];
  return parts.flatMap((part, index) => {
    const code = literalOf(part);
    if (code === undefined) return stepsOf(part, hasReferences);
    run.push(code);
    if (index + 1 < parts.length && literalOf(parts[index + 1]) !== undefined) return [];
    const words = step(Step.literal, run.length, packed(run));
    run = [];
    return words;
  });
}

/** The choice has the distance to each branch, and each branch ends with a jump past the last. */
function choiceSteps(kind: number, size: number, branches: number[][]): number[] {
  let end = STEP_BYTES + branches.length * 4;
  const starts = branches.map(({ length }) => (end += length * 4 + STEP_BYTES) - length * 4 - STEP_BYTES);
  const bodies = branches.flatMap((words, index) => [...words, Step.jump, end - starts[index] - words.length * 4, 0]);
  return [...step(kind, size, starts), ...bodies];
}

function stepsOf(pattern: Pattern, hasReferences: boolean): number[] {
  const inner = (part: Pattern): number[] => sequenceSteps([part], hasReferences);
  switch (pattern.kind) {
    case 'set':
      return setStep(pattern.spans, [1, 1]);
    case 'sequence':
      return sequenceSteps(pattern.parts, hasReferences);
    case 'picked':
    case 'either': {
      const { kind, parts } = pattern;
      if (parts.length === 1) return inner(parts[0]);
      return choiceSteps(Step[kind], kind === 'picked' ? pattern.index : parts.length, parts.map(inner));
    }
    case 'repeat': {
      const { part, least, most } = pattern;
      const counts = [least, most - least + 1];
      if (part.kind === 'set') return setStep(part.spans, counts);
      // The first step leads to the last, which counts the copies down and goes back for each.
      const body = inner(part);
      return [Step.repeat, STEP_BYTES + (2 + body.length) * 4, 0, ...counts, ...body, Step.again, -body.length * 4, 0];
    }
    case 'group': {
      const { index, part } = pattern;
      return hasReferences
        ? [...step(Step.mark, index * 2), ...inner(part), ...step(Step.mark, index * 2 + 1)]
        : inner(part);
    }
    case 'reference':
      return step(Step.reference, pattern.index);
    case 'weighted':
      throw new Error('a weighted choice must be settled before it is spelled');
  }
}

/** `pickers` choose the branches of the `picked` patterns, by their `index`. */
export function patternText(
  { key, scope }: Context,
  pattern: Pattern,
  groups = 0,
  pickers: Picker[] = [],
): (batch: Batch) => Text {
  const [keys, nodes] = [
    keyWords(key, 4),
    Int32Array.from([...stepsOf(pattern, contains(pattern, 'reference')), Step.end]),
  ];
  return (batch) => {
    const { ids, length } = scope.slots(batch);
    const picks = copyIn(Uint32Array.from(pickers, (picker) => addressOf(picker(batch))));
    const cells = newText(length);
    const [key, numbers, root, captures] = [copyIn(keys), addressOf(ids), copyIn(nodes), alloc(groups * 8)];
    for (let slot = 0; slot < length; ) {
      const at = alloc(BLOCK_BYTES + pattern.longest * 4);
      slot = generateKernel().drawText(
        key,
        numbers,
        slot,
        length,
        root,
        captures,
        groups,
        picks,
        at,
        at + BLOCK_BYTES,
        cells.views,
      );
    }
    return cells;
  };
}

/** The same as a producer, for a pattern that has no weighted choice. */
export function patternProducer(context: Context, pattern: Pattern, groups = 0): Producer {
  let known: { domain?: Domain } | undefined;
  const domain = () => (known ??= { domain: domainOfPattern(pattern) }).domain;
  return { cells: patternText(context, pattern, groups), type: STRING, domain };
}

// Text drawn from a pattern, which is flattened into words for the kernel to walk.
import { generateKernel } from '../../../kernel/generated/generate.js';
import { alloc, copyIn } from '../../../kernel/memory.js';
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

/** The numbers of kernel/assembly/generate/draw.ts. */
const Node = { asciiSet: 0, set: 1, sequence: 2, either: 3, repeat: 4, group: 5, reference: 6, picked: 7 };
/** Text is written in blocks of about this size, since few cells are as long as they might be. */
const BLOCK_BYTES = 2 ** 17;

/** `counts` are the fewest characters, and how many lengths there are. ASCII is listed, and other text given in spans. */
function setWords(spans: Span[], counts: number[]): number[] {
  const sized = spans.map(([low, high]) => [low, high - low + 1]);
  const total = sized.reduce((sum, [, size]) => sum + size, 0);
  if (spans.at(-1)![1] >= 0x80) return [Node.set, total, ...counts, ...sized.flat()];
  const points = sized.flatMap(([low, size]) => Array.from({ length: size }, (_, index) => low + index));
  return [Node.asciiSet, total, ...counts, ...points];
}

function flattened(pattern: Pattern): number[] {
  switch (pattern.kind) {
    case 'set':
      return setWords(pattern.spans, [1, 1]);
    case 'sequence':
    case 'picked':
    case 'either': {
      const parts = pattern.parts.map(flattened);
      if (parts.length === 1) return parts[0];
      // Each part's distance from this node, in bytes.
      let end = 2 + parts.length;
      const distances = parts.map(({ length }) => ((end += length) - length) * 4);
      return [
        Node[pattern.kind],
        pattern.kind === 'picked' ? pattern.index : parts.length,
        ...distances,
        ...parts.flat(),
      ];
    }
    case 'repeat': {
      const { part, least, most } = pattern;
      const counts = [least, most - least + 1];
      return part.kind === 'set' ? setWords(part.spans, counts) : [Node.repeat, 0, ...counts, ...flattened(part)];
    }
    case 'group':
      return [Node.group, pattern.index, ...flattened(pattern.part)];
    case 'reference':
      return [Node.reference, pattern.index];
    case 'weighted':
      throw new Error('a weighted choice must be settled before it is spelled');
  }
}

/** `pickers` choose the branches of the `picked` patterns, by their `index`. */
export function spelling(
  { key, scope }: Context,
  pattern: Pattern,
  groups = 0,
  pickers: Picker[] = [],
): (batch: Batch) => Text {
  const [keys, nodes] = [keyWords(key, 4), Int32Array.from(flattened(pattern))];
  return (batch) => {
    const { ids, length } = scope.slots(batch);
    const picks = copyIn(Uint32Array.from(pickers, (picker) => copyIn(picker(batch))));
    const cells = newText(length);
    const [key, numbers, root, captures] = [copyIn(keys), copyIn(ids), copyIn(nodes), alloc(groups * 8)];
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
export function spelled(context: Context, pattern: Pattern, groups = 0): Producer {
  let known: { domain?: Domain } | undefined;
  const domain = () => (known ??= { domain: domainOfPattern(pattern) }).domain;
  return { cells: spelling(context, pattern, groups), type: STRING, domain };
}

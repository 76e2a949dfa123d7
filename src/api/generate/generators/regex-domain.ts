// Numbers the different texts that a pattern matches, for `uniq`.
//
// A pattern may match one text in several ways, so it is first made deterministic. A text is then one path through
// the states, and its number is the count of the paths that come before it.
import { alloc, heap } from '../../../kernel/memory.js';
import { newText, type Text, viewWords } from '../cells/cells.js';
import type { Domain } from '../producer.js';
import { Random } from '../run/random.js';
import type { Span } from './alphabets.js';
import type { Pattern } from './regex-parse.js';

const MAX_NODES = 20_000;
const MAX_STATES = 5_000;
/** More than any count. A pattern with far more texts has this many numbered, spread over all of them. */
const MAX_SIZE = 2 ** 40;
const EXACT_PATHS = 2 ** 52;

/** A character to match and what follows it, or else a fork. A fork with no branches ends the text. */
interface Node {
  id: number;
  spans?: Span[];
  next: Node[];
}

interface State {
  /** The texts that can follow, the empty one included if the text may end here. */
  paths: number;
  mayEnd: boolean;
  edges: Edge[];
  /** The edges after which every number still has a text of its own. */
  roomy?: Edge[];
}

/** For `size` code points from `low`. */
interface Edge {
  low: number;
  size: number;
  to: State;
}

const encoder = new TextEncoder();

function writeCodePoint(point: number, bytes: Uint8Array, at: number): number {
  if (point > 0x7f) return at + encoder.encodeInto(String.fromCodePoint(point), bytes.subarray(at)).written;
  bytes[at] = point;
  return at + 1;
}

function startOf(whole: Pattern): Node | undefined {
  let count = 0;
  let isCountable = true;
  const node = (next: Node[], spans?: Span[]): Node => ({ id: count++, next, spans });
  const before = (pattern: Pattern, next: Node): Node => {
    if (count++ > MAX_NODES || pattern.kind === 'reference' || pattern.kind === 'picked') isCountable = false;
    if (!isCountable) return next;
    if (pattern.kind === 'set') return node([next], pattern.spans);
    if (pattern.kind === 'group') return before(pattern.part, next);
    if (pattern.kind === 'sequence') return pattern.parts.reduceRight((rest, part) => before(part, rest), next);
    if (pattern.kind !== 'repeat')
      return node('parts' in pattern ? pattern.parts.map((part) => before(part, next)) : []);
    let rest = next;
    for (let copy = pattern.most; copy > 0 && isCountable; copy--) {
      rest = copy > pattern.least ? node([before(pattern.part, rest), next]) : before(pattern.part, rest);
    }
    return rest;
  };
  const start = before(whole, node([]));
  return isCountable ? start : undefined;
}

function determinize(start: Node): State | undefined {
  const states = new Map<string, State>();
  const pending: [State, Node[]][] = [];
  const stateOf = (nodes: Node[]): State => {
    const reached = new Set(nodes);
    for (const node of reached) if (!node.spans) for (const next of node.next) reached.add(next);
    const kept = [...reached].filter(({ spans, next }) => spans || next.length === 0).sort((a, b) => a.id - b.id);
    const key = kept.map(({ id }) => id).join();
    if (!states.has(key)) {
      states.set(key, { paths: 0, mayEnd: kept.some(({ spans }) => !spans), edges: [] });
      pending.push([states.get(key)!, kept]);
    }
    return states.get(key)!;
  };
  const first = stateOf([start]);
  for (const [{ edges }, nodes] of pending) {
    if (states.size > MAX_STATES) return undefined;
    const bounds = nodes.flatMap(({ spans = [] }) => spans.flatMap(([low, high]) => [low, high + 1]));
    const cuts = [...new Set(bounds)].sort((a, b) => a - b);
    for (const [index, low] of cuts.entries()) {
      const matching = nodes.filter(({ spans }) => spans?.some(([from, to]) => from <= low && low <= to));
      if (matching.length > 0)
        edges.push({ low, size: cuts[index + 1] - low, to: stateOf(matching.flatMap(({ next }) => next)) });
    }
  }
  // Nodes are numbered from the pattern's end, so a state leads only to those whose last node is lower.
  for (const [state] of pending.sort(([, a], [, b]) => a.at(-1)!.id - b.at(-1)!.id)) {
    state.paths = Math.min(
      state.edges.reduce((paths, { size, to }) => paths + size * to.paths, +state.mayEnd),
      1e300,
    );
  }
  return first;
}

/** Undefined for a pattern with a back-reference, or one that is too intricate. */
export function domainOfPattern(pattern: Pattern): Domain | undefined {
  const start = startOf(pattern);
  const first = start && determinize(start);
  if (!first) return undefined;
  const size = Math.min(first.paths, MAX_SIZE);
  const random = new Random('pattern');
  /** Writes the text of a number as UTF-8, and gives where it ends. */
  const write = (index: number, bytes: Uint8Array, at: number): number => {
    let state = first;
    random.at(index);
    // While there are texts to spare, characters are drawn. The number is spelled by the last ones.
    while (state.paths > EXACT_PATHS) {
      const edges = (state.roomy ??= state.edges.filter(({ to }) => to.paths >= size));
      if (edges.length === 0) break;
      let pick = random.below(edges.reduce((total, edge) => total + edge.size, 0));
      let edge = 0;
      while (pick >= edges[edge].size) pick -= edges[edge++].size;
      at = writeCodePoint(edges[edge].low + pick, bytes, at);
      state = edges[edge].to;
    }
    const stride = Math.floor(Math.min(state.paths, EXACT_PATHS) / size);
    let rank = stride > 1 ? index * stride + random.below(stride) : index;
    while (!state.mayEnd || rank-- > 0) {
      const { edges } = state;
      let edge = 0;
      for (; rank >= edges[edge].size * edges[edge].to.paths; edge++) rank -= edges[edge].size * edges[edge].to.paths;
      // Until the path forks or may end, each division is of the same rank, so none waits for the one before.
      let passed = 0;
      for (let taken = edges[edge]; ; taken = state.edges[0]) {
        state = taken.to;
        const quotient = Math.floor(rank / state.paths);
        at = writeCodePoint(taken.low + ((quotient - passed * taken.size) | 0), bytes, at);
        passed = quotient;
        if (state.mayEnd || state.edges.length > 1) break;
      }
      rank -= passed * state.paths;
    }
    return at;
  };
  const textsAt = (indices: Float64Array): Text => {
    const cells = newText(indices.length);
    let at = alloc(indices.length * pattern.longest * 4);
    const words = viewWords(cells);
    for (let slot = 0; slot < indices.length; slot++) {
      words[slot * 2] = at;
      at = write(indices[slot], heap, at);
      words[slot * 2 + 1] = at - words[slot * 2];
    }
    return cells;
  };
  return { size, isLastResort: true, at: textsAt };
}

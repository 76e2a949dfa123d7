// An AssemblyScript transform that moves the test of each `for` and `while` loop to its end, as C compilers do.
//
// The V8 of Node 20 computes each value as late as it can. It keeps a value out of a loop only if the code that
// uses it is sure to run before the loop can end. So with the test first, all that a kernel prepares for a loop is
// computed again in every round.
import { Node, NodeKind } from 'assemblyscript';

/** `for (start; test; step) body` becomes `{ start; if (test) do body while ((step, test)); }`. */
function rotated({ initializer, condition, incrementor, body, range }) {
  const test = incrementor ? Node.createCommaExpression([incrementor, condition], range) : condition;
  // AssemblyScript lets the test of a `do` see the variables of its outermost block, so the body gets one more.
  const loop = Node.createDoStatement(Node.createBlockStatement([body], range), test, range);
  const guarded = Node.createIfStatement(condition, loop, null, range);
  return Node.createBlockStatement(initializer ? [initializer, guarded] : [guarded], range);
}

const isTestedFirst = ({ kind, condition }) => (kind === NodeKind.For || kind === NodeKind.While) && condition;

function rotateWithin(parent) {
  for (const [key, child] of Object.entries(parent)) {
    if (!(child instanceof Node || Array.isArray(child))) continue;
    rotateWithin(child);
    if (isTestedFirst(child)) parent[key] = rotated(child);
  }
}

export const rotateLoops = {
  afterParse({ sources }) {
    for (const source of sources) if (!source.isLibrary) rotateWithin(source.statements);
  },
};

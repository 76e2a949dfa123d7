// Checks a whole config, and compiles it. Any thread that has the recipe gets the same program.
// docs/generate.md, under "How it works", says what each folder here does.
import { show } from '../../base/show.js';
import type { Element } from './config/element.js';
import { markerOf } from './config/marker.js';
import { FIXTURES, parseMarkup } from './config/markup.js';
import { ConfigText } from './config/text.js';
import { compileAssertion } from './constructs/assert.js';
import { DEFAULT_REGEX_LENGTH, regexMaxLength } from './generators/regex.js';
import { Names } from './names.js';
import { type Column, compileColumns } from './output/columns.js';
import { compileLines } from './output/lines.js';
import type { Layout } from './output/text.js';
import type { Recipe } from './recipe.js';
import type { Pass } from './run/batch.js';
import { Scope } from './run/scope.js';
import { SOURCE_TAGS, Sources } from './sources.js';

/** The newest version of the language that this reads. */
const VERSION = [1, 0];
const CELL_BYTES = 16;
const PROSE_LENGTH = 100;

export interface Program {
  recipe: Recipe;
  names: Names;
  /** A pass is known on other threads by its place here. */
  passes: Pass[];
  /** The numbers of the passes that check a run before it gives a row. */
  assertions: number[];
  block: Element;
  layout: Layout;
  columns: Column[];
  /** Those in <env>, as a measure of the work on a row. */
  tags: number;
  /** About how much memory it takes to make a row. */
  rowBytes: number;
  /** Whether a row may take far more than that. */
  isBulky: boolean;
}

function checkVersion(root: Element): void {
  root.exclude('version', 'v');
  const name = root.has('v') ? 'v' : 'version';
  const text = root.text(name)?.trim();
  if (text === undefined) return;
  if (!/^\d+(\.\d+)*$/.test(text)) throw root.expected(name, `a version such as "${VERSION.join('.')}"`);
  const newer = text.split('.').map((part, index) => Number(part) - (VERSION[index] ?? 0));
  if (newer.find((difference) => difference !== 0)! > 0) {
    throw root.refusal(
      `version ${show(text)}`,
      name,
      0,
      `it is newer than ${VERSION.join('.')}, which this runtime reads`,
    );
  }
}

/** The tree, with its outermost tags checked. */
export function parseConfig(config: ConfigText): Element {
  const root = parseMarkup(config);
  config.attempt(() => checkVersion(root));
  config.attempt(() => root.allow(['version', 'v', 'regex_max_length'], ['env', 'block']));
  const env = root.child('env');
  const attributes = ['count', 'seed', 'local', 'inject', 'mode', 'engine'];
  config.attempt(() => env?.allow(attributes, [...SOURCE_TAGS, 'pool', 'assert', ...FIXTURES]));
  // Every run streams, so these two have nothing to choose.
  config.attempt(() => env?.choice('mode', ['memory', 'disk', 'stream']));
  config.attempt(() => env?.choice('engine', ['1', '2', '3']));
  if (!root.child('block')) throw root.error('<tdc> needs a <block>; add <block><line><data>…</data></line></block>');
  return root;
}

function rowBytesOf(root: Element): number {
  const most = ({ attributes }: Element, name: string): number =>
    Number(/\d*$/.exec(attributes.get(name)?.value.slice(-9) ?? '')![0]);
  const longestList = root.descendants().reduce((longest, element) => Math.max(longest, most(element, 'repeat')), 1);
  const bytesOf = (element: Element): number => {
    const own = CELL_BYTES + element.body.length + most(element, 'length') + most(element, 'regex_max_length');
    const copies = element.has('each') ? longestList : most(element, 'repeat') || 1;
    return element.children.reduce((total, child) => total + bytesOf(child), own) * copies;
  };
  return bytesOf(root);
}

/** A loop of <compute> takes memory for each step, and prose is long whatever the config says. */
function isBulky(root: Element, { fileValues }: Recipe): boolean {
  const hasProse = Object.values(fileValues).some((values) => values.some(({ length }) => length > PROSE_LENGTH));
  return (
    hasProse ||
    root.descendants().some((element) => element.tag === 'do' || element.text('value')?.includes('text.paragraph'))
  );
}

/** Faults are thrown or noted, so the program is sound only once the config's `throwFaults` has passed. */
export function compileProgram(recipe: Recipe, root = parseConfig(new ConfigText(recipe.text, recipe.file))): Program {
  const [env, block] = [root.child('env'), root.child('block')!];
  const names = new Names(root.config, recipe.count, markerOf(env));
  const passes: Pass[] = [];
  const scope = Scope.ofRun(recipe.count, passes);
  const context = {
    recipe,
    names,
    passes,
    scope,
    key: recipe.seed,
    regexMaxLength: regexMaxLength(root) ?? DEFAULT_REGEX_LENGTH,
  };
  const declarations = env?.children ?? [];
  new Sources(context).compile(declarations);
  const assertions = declarations
    .filter(({ tag }) => tag === 'assert')
    .flatMap((element) => root.config.attempt(() => passes.push(compileAssertion(element, names)) - 1) ?? []);
  const fixtures = FIXTURES.map((tag) => [tag, env?.child(tag) ? compileLines(env.child(tag)!, names) : []]);
  const layout: Layout = { ...Object.fromEntries(fixtures), block: compileLines(block, names) };
  return {
    recipe,
    names,
    passes,
    assertions,
    block,
    layout,
    columns: compileColumns(layout.block),
    tags: env?.descendants().length ?? 1,
    rowBytes: rowBytesOf(root),
    isBulky: isBulky(root, recipe),
  };
}

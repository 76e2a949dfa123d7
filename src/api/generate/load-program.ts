// Gathers all that the data depends on: the config, the settings, and the files and word lists that it names.

import { readLocalFile, resolveBeside } from '#host/paths';
import { expectBadInput, InlayError, invalidOption } from '../../base/errors.js';
import { isUrl } from '../../base/js-kinds.js';
import { show } from '../../base/show.js';
import { ignoreMissing } from '../../io/status.js';
import type { Element } from './config/element.js';
import { ConfigText } from './config/text.js';
import { fileValues, weightColumnOf } from './file-values.js';
import { parseInstant } from './instant.js';
import { type GenerateOptions, MAX_COUNT } from './options.js';
import { compileProgram, type Program, parseConfig } from './program.js';
import type { Recipe } from './recipe.js';
import { templatesOf } from './template-paths.js';
import { loadWordList, WORD_LISTS } from './word-lists.js';

/** A config's text holds a `<`, which a path does not. */
export type ConfigSource = string | URL | Uint8Array;

const DATA_PREFIX = '@data/';

function decode(content: string | Uint8Array, file?: string): string {
  if (typeof content === 'string') return content.toWellFormed().replace(/^\uFEFF/, '');
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(content);
    if (!text.includes('\0')) return text;
  } catch {}
  throw new InlayError('invalid-file', 'the file is not UTF-8 text; save it as UTF-8', { file });
}

/** The first of these files that exists. */
async function readFirst(paths: string[]): Promise<Uint8Array> {
  if (paths.length === 0) throw new InlayError('io', 'no data path is given; name the folder that holds it');
  if (paths.length === 1) return readLocalFile(paths[0]);
  for (const path of paths) {
    const bytes = await readLocalFile(path).catch(ignoreMissing);
    if (bytes) return bytes;
  }
  throw new InlayError('io', `there is no such file as ${paths.join(' or ')}`);
}

function pathsOf(src: string, config: string | undefined, dataPath: string[]): string[] {
  if (src.startsWith(DATA_PREFIX)) return dataPath.map((folder) => `${folder}/${src.slice(DATA_PREFIX.length)}`);
  if (src.startsWith('file:///') && URL.canParse(src)) return [resolveBeside(config, new URL(src))];
  return [...new Set([resolveBeside(config, src), ...dataPath.map((folder) => resolveBeside(`${folder}/_`, src))])];
}

/** Reads the file that `src` names, and points at `src` if either that or `parse` fails. */
async function readSource<Result>(
  gen: Element,
  { files = {}, dataPath = [] }: GenerateOptions,
  parse: (content: string | Uint8Array) => Result,
): Promise<Awaited<Result>> {
  const src = gen.required('src');
  try {
    return await parse(
      Object.hasOwn(files, src) ? files[src] : await readFirst(pathsOf(src, gen.config.file, dataPath)),
    );
  } catch (error) {
    throw gen.error(`cannot read ${show(src)}: ${expectBadInput(error).reason}`, 'src', 0);
  }
}

/** Adds what a <gen> reads from outside the config to the recipe. */
async function gather(gen: Element, all: Element[], recipe: Recipe, options: GenerateOptions): Promise<void> {
  const type = gen.text('type');
  if (type === 'file' && gen.has('src')) {
    const text = await readSource(gen, options, (content) => decode(content).replace(/\r\n?/g, '\n'));
    const { values, weights } = await fileValues(gen, text, weightColumnOf(gen, all));
    recipe.fileValues[gen.at] = values;
    if (weights) recipe.fileWeights[gen.at] = weights;
  } else if (type === 'pattern' && gen.has('src')) {
    const { readDrawing } = await import('./drawing/read.js');
    const threshold = gen.probability('ink_threshold');
    recipe.drawings[gen.at] = await readSource(gen, options, (content) => readDrawing(content, threshold));
  } else if (type === 'template') {
    for (const { path, locale } of templatesOf(gen, recipe.locale)) {
      if (WORD_LISTS.has(path)) recipe.wordLists[`${locale} ${path}`] ??= await loadWordList(path, locale);
    }
  }
}

async function compileConfig(config: ConfigText, options: GenerateOptions): Promise<Program> {
  const root = parseConfig(config);
  const env = root.child('env');
  const count = config.attempt(() => env?.integer('count', 0, MAX_COUNT)) ?? 10;
  const { now = new Date(), shard } = options;
  if (shard !== undefined && options.seed === undefined && !env?.has('seed')) {
    throw invalidOption('shard', 'must come with a seed, or each part would belong to other data');
  }
  const recipe: Recipe = {
    text: config.text,
    file: config.file,
    seed: String(options.seed ?? env?.text('seed') ?? Math.random().toString(36).slice(2)),
    count: options.count ?? count,
    locale: options.locale ?? env?.text('local') ?? 'en',
    now: typeof now === 'string' ? parseInstant(now)! : now.getTime(),
    fileValues: {},
    fileWeights: {},
    drawings: {},
    wordLists: {},
  };
  const gens = root.descendants().filter(({ tag }) => tag === 'gen');
  for (const gen of gens) await gather(gen, gens, recipe, options).catch((error) => (gen.fault = config.note(error)));
  return compileProgram(recipe, root);
}

export async function loadProgram(source: ConfigSource, options: GenerateOptions): Promise<Program> {
  const isPath = isUrl(source) || (typeof source === 'string' && /^[^<]+$/.test(source));
  const file = isPath ? resolveBeside(undefined, source) : options.path;
  const config = new ConfigText(decode(isPath ? await readLocalFile(file!) : source, file), file);
  const program = await compileConfig(config, options).catch((error) => void config.note(error));
  config.throwFaults();
  return program!;
}

// Runs the examples of the README and of each page under docs/, in order, in a folder where the package is installed.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { anchorOf } from './anchors.js';
import { withAssertions } from './outputs.js';
import { transcriptSteps } from './transcripts.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((page) => `docs/${page}`)].filter((page) =>
  page.endsWith('.md'),
);

const asDynamicImport = (_, names, from) => {
  const pattern = names.startsWith('{')
    ? names.replaceAll(' as ', ': ')
    : (/^\* as (\w+)/.exec(names)?.[1] ?? `{ default: ${names} }`);
  return `const ${pattern} = await import(${from});`;
};

/**
 * Blocks marked `js` or `console` run, and must give the outputs that they show.
 * Blocks marked `sh` run in a shell if they call `inlay`. One marked `xml NAME` is saved as that file.
 */
function stepOf(fence, body) {
  if (fence === 'js') return withAssertions(body).replace(/^import ([^;']+?) from ('[^']+');/gm, asDynamicImport);
  if (fence === 'console') return transcriptSteps(body);
  if (fence.startsWith('xml ')) return `saveFile(${JSON.stringify(fence.slice(4))}, ${JSON.stringify(body)});`;
  if (fence !== 'sh' || !/(^|\| *)inlay /m.test(body)) return undefined;
  return `runInShell(${JSON.stringify(`set -e\n${body}`)});`;
}

/** Each block opens a scope, so that it sees the names of earlier blocks and may declare them again. */
function programOf(page) {
  const blocks = [...readFileSync(join(ROOT, page), 'utf8').matchAll(/^```(.*)\n([\s\S]*?)^```/gm)];
  const steps = blocks.map(([, fence, body]) => stepOf(fence, body)).filter(Boolean);
  const prelude = `import { execSync as runInShell } from 'node:child_process';
import { writeFileSync as saveFile } from 'node:fs';
import { assertOutputs, expectOutput } from '${new URL('outputs.js', import.meta.url)}';
import { outputOf } from '${new URL('transcripts.js', import.meta.url)}';\n`;
  const body = `${steps.map((step) => `{\n${step}\n`).join('')}${'}'.repeat(steps.length)}`;
  return steps.length > 0 && `${prelude}${body}\nassertOutputs(${body.split('expectOutput(').length - 1});`;
}

function install(folder) {
  const modules = join(folder, 'node_modules');
  mkdirSync(join(modules, '.bin'), { recursive: true });
  for (const name of readdirSync(join(ROOT, 'node_modules')).filter((name) => !name.startsWith('.'))) {
    symlinkSync(join(ROOT, 'node_modules', name), join(modules, name));
  }
  symlinkSync(ROOT, join(modules, 'inlay'));
  symlinkSync(join(ROOT, 'dist/node/cli.js'), join(modules, '.bin/inlay'));
  return [join(modules, '.bin'), dirname(process.execPath), process.env.PATH].join(delimiter);
}

for (const page of PAGES) {
  const program = programOf(page);
  if (!program) continue;
  test(`the examples of ${page} run, and give the outputs that they show`, (t) => {
    const cwd = mkdtempSync(join(tmpdir(), 'inlay-docs-'));
    t.after(() => rmSync(cwd, { recursive: true }));
    const env = { ...process.env, PATH: install(cwd) };
    writeFileSync(join(cwd, 'examples.mjs'), program);
    const { status, stderr } = spawnSync(process.execPath, ['examples.mjs'], {
      cwd,
      env,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    });
    assert.equal(status, 0, stderr);
  });
}

const proseOf = (path) => readFileSync(path, 'utf8').replace(/```[\s\S]*?```/g, '');
const anchorsOf = (path) => [...proseOf(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));

test('links between pages lead to files and headings', () => {
  const broken = [...PAGES, 'CHANGELOG.md'].flatMap((page) => {
    const text = proseOf(join(ROOT, page)).replace(/`[^`\n]*`/g, '');
    return [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    });
  });
  assert.ok(broken.length === 0, broken.join('\n'));
});

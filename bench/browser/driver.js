// One contender in Chromium. The arguments are its library, and `csp` for a strict policy.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { launchChromium, openPage, STRICT_POLICY, startSite } from '../../test/support/browser.js';

const [library, policy] = process.argv.slice(2);
const { input, budget } = JSON.parse(readFileSync(0, 'utf8'));
const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL('page.js', import.meta.url))],
  bundle: true,
  splitting: true,
  format: 'esm',
  minify: true,
  outdir: 'page',
  write: false,
  logLevel: 'error',
});
const files = {
  ...Object.fromEntries(outputFiles.map(({ path, contents }) => [basename(path), contents])),
  'index.html': '<script type="module" src="page.js"></script>',
  file: readFileSync(input.file),
};
const site = await startSite({ files, policy: policy ? STRICT_POLICY : null });
const browser = await launchChromium(['--js-flags=--expose-gc', '--enable-precise-memory-info']);
try {
  const page = await openPage(browser, site.url);
  writeFileSync(3, JSON.stringify(await page.evaluate((given) => measure(...given), [library, budget])));
} finally {
  await browser.close();
  await site.close();
}

// A library in headless Chromium, bundled by esbuild.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { launchChromium, openPage, STRICT_POLICY, startSite } from '../../test/support/browser.js';

/** With `isFirst`, each call gets a new page, in a new process and with an empty cache. */
export async function inPage({ file, library, largeJob, isStrict, isFirst, hasWorkers = true }) {
  const built = `${process.env.INLAY_BUILD}/dist/browser`;
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('browser-page.js', import.meta.url))],
    alias: { inlay: `${built}/index.js` },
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
    ...(hasWorkers && { 'inlay-worker.js': readFileSync(`${built}/inlay-worker.js`) }),
    'index.html': '<script type="module" src="browser-page.js"></script>',
    file: readFileSync(file),
  };
  const site = await startSite({ files, policy: isStrict ? STRICT_POLICY : null });
  const browser = await launchChromium(['--js-flags=--expose-gc']);
  let page;
  return {
    beforeEach: async () => (page ??= await openPage(browser, site.url)),
    run: () => page.evaluate((task) => call(task), { library, largeJob }),
    async afterEach() {
      if (isFirst) page = void (await page.close());
    },
    time: (result) => result.time,
    stretch: (result) => result.stretch,
    digest: (result) => result.digest,
    close: () => browser.close(),
  };
}

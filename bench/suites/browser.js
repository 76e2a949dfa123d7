import { fileURLToPath } from 'node:url';
import { versions } from '../contenders/index.js';
import { MAIN_SHAPES } from '../data/shapes.js';
import { fileInput, ROW_SHARE } from '../jobs.js';

const DRIVER = fileURLToPath(new URL('../browser/driver.js', import.meta.url));
const inPage = (...args) => ({ program: () => [process.execPath, DRIVER, ...args] });

export default {
  title: 'In a browser',
  method:
    'Headless Chromium reads a file that the page already holds, with each library bundled by esbuild. hyparquet runs ' +
    '`parquetReadObjects` with hyparquet-compressors. `inlay-csp` runs under a policy that forbids generated code. ' +
    "Memory is the page's JavaScript heap after the first call.",
  versions: () => versions(['inlay', 'hyparquet']),
  jobs: [
    {
      name: 'browser-rows',
      title: 'Bytes to row objects, all kept',
      shapes: [...MAIN_SHAPES, 'gzip', 'zstd', 'brotli'],
      targets: [{ ratio: 2 }],
      input: (shape, context) => fileInput(shape, context, { share: ROW_SHARE }),
      contenders: { inlay: inPage('inlay'), 'inlay-csp': inPage('inlay', 'csp'), hyparquet: inPage('hyparquet') },
    },
  ],
};

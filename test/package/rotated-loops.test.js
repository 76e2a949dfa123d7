// The build turns each loop of the kernels around. These programs are both AssemblyScript and JavaScript.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import asc from 'assemblyscript/asc';
import { rotateLoops } from '../../scripts/rotate-loops.js';

const LOOPS = [
  'for (let i = 0; i < n; i++) { if (i % 3 === 1) continue; if (i === 6) break; out = out * 3 + i; }',
  'while (n-- > 0) out += 100; out += n;',
  'for (let i = 0; out++ < n; i += 2) out += i;',
  'for (let i = 0; i < n; i++) { out += i; continue; } out += 50;',
  'for (let i = 0; i < n; i++) { out += 7; break; } out += 50;',
  'while (true) { if (++out < n) continue; break; } out += 50;',
  'while (out < n) { if (++out < 4) continue; return -out; } out += 50;',
  'for (let i = 0; i < n; i++) { switch (i % 3) { case 0: continue; case 1: break; default: out += 9; } out += i; }',
  'for (let i = 0; i < n; i++) for (let k = 0; k < i; k++) { if (k === 2) break; out += i; }',
  'if (n > 3) for (let i = 4; i < n; i++) out += i; else out = -1;',
  'for (let i = 0; i < n; i++) out++; for (let i = 2; i < n; i++) out += 10;',
  'for (let i = 0; i < n; i++) { const n = 2; out += n; }',
  'const step = 1; for (let i = 0; i < n; i += step) { const step = 3; out += step; }',
];

test('a rotated loop does what JavaScript does', async () => {
  const bodies = LOOPS.map((loop) => `let out = 0; ${loop} return out;`);
  const source = bodies.map((body, i) => `export function loop${i}(n: i32): i32 { ${body} }`).join('\n');
  let binary;
  const { error, stderr } = await asc.main(['loops.ts', '--runtime', 'stub', '-o', 'loops.wasm'], {
    transforms: [rotateLoops],
    readFile: (file) => (file === 'loops.ts' ? source : null),
    writeFile(_, content) {
      binary = content;
    },
  });
  assert.equal(error, null, String(stderr));
  const { exports } = (await WebAssembly.instantiate(binary)).instance;
  for (const [i, body] of bodies.entries()) {
    const expected = new Function('n', body);
    for (let n = 0; n < 10; n++) assert.equal(exports[`loop${i}`](n), expected(n), `${LOOPS[i]} with ${n}`);
  }
});

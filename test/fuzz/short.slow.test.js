import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Fuzzer, loadTargets } from './runner.js';

for (const target of await loadTargets()) {
  test(`mutated inputs of ${target.name} end in a result or an InlayError`, async () => {
    const fuzzer = await Fuzzer.of(target);
    for (let number = 0; number < 30 * target.weight + 50; number++) {
      await fuzzer.run(number).catch((cause) => {
        throw new Error(`see: npm run fuzz -- --target ${target.name} --from ${number} --inputs 1`, { cause });
      });
    }
    // Mutations that are all refused at the door would test nothing behind it.
    assert.ok(fuzzer.results > 0);
  });
}

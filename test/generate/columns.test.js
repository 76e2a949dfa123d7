// Work on whole columns must give what one row at a time does.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { allLocales } from '@faker-js/faker';
import { batchFloats, onArrays, withArrays } from '../../build/api/generate/cells/arena.js';
import { Frame } from '../../build/api/generate/compute/frame.js';
import { loadWordList, WORD_LISTS } from '../../build/api/generate/word-lists.js';
import { generate } from '../../build/generate.js';
import { generateKernel } from '../../build/kernel/generated/generate.js';
import { alloc, heap, heapBuffer } from '../../build/kernel/memory.js';
import { config, given, line, printed, recordsOf, sequence } from './support.js';

const ROWS = 1003;
const INPUTS =
  sequence('I', 'type="number" value="-20..20"') +
  sequence('F', 'type="number" value="-9..9" decimals="1"') +
  sequence('C', 'type="text" value="a,b,c"');
const formula = (expression) => INPUTS + sequence('A', `type="formula" expr="${expression}"`);

/** Whether a config's rows are made without `call`, which only the work on single rows uses. */
async function avoids(t, object, call, env) {
  const data = await generate(config(env, line('${{A}}')), { count: ROWS });
  const spy = t.mock.method(object, call);
  await data.text();
  spy.mock.restore();
  return spy.mock.callCount() < ROWS / 4;
}

test("a batch's arrays lie in kernel memory, and work that outgrows it starts over with ordinary ones", () => {
  const inKernelMemory = [];
  const work = (more) => () => {
    const values = batchFloats(3).fill(7);
    inKernelMemory.push(values.buffer === heapBuffer);
    alloc(more);
    onArrays(generateKernel().clampAll, values, 3, 0, 5);
    return [...values];
  };
  assert.deepEqual(withArrays(3, work(0)), [5, 5, 5]);
  const large = work(heap.length);
  assert.deepEqual(withArrays(3, large), [5, 5, 5]);
  assert.deepEqual(withArrays(3, large), [5, 5, 5]);
  assert.deepEqual(inKernelMemory, [true, true, false, true]);
});

test('formulas on whole columns agree with JavaScript', async () => {
  const cases = {
    'I * F - I / 4': (i, f) => i * f - i / 4,
    '-I % 7': (i) => ((-i % 7) + 7) % 7,
    'F % 2': (_, f) => (f % 2 < 0 ? (f % 2) + 2 : f % 2),
    'round(F) + floor(F) * 100 + ceil(F) * 10000': (_, f) =>
      Math.sign(f) * Math.round(Math.abs(f)) + Math.floor(f) * 100 + Math.ceil(f) * 10000,
    'max(I, F, 0) + min(trunc(F), sqrt(abs(I)))': (i, f) =>
      Math.max(i, f, 0) + Math.min(Math.trunc(f), Math.sqrt(Math.abs(i))),
    'I >= F && C != b || !(I != 3) ? I + 1 : F <= 0 ? low : high': (i, f, c) =>
      (i >= f && c !== 'b') || i === 3 ? i + 1 : f <= 0 ? 'low' : 'high',
    'I * 9007199254740991': (i) => BigInt(i) * 9007199254740991n,
  };
  for (const [expression, expected] of Object.entries(cases)) {
    for (const [i, f, c, result] of await recordsOf(formula(expression), ['I', 'F', 'C', 'A'], ROWS)) {
      assert.equal(result, String(expected(Number(i), Number(f), c)), `${expression} for ${[i, f, c]}`);
    }
  }
});

test('a formula is worked out a row at a time only where a column cannot be', async (t) => {
  assert.ok(await avoids(t, Math, 'abs', formula('I > 0 && C == a ? I * F : I % 3')));
  assert.ok(!(await avoids(t, Math, 'abs', formula('F % 3'))));
});

test('a failure in a column is reported with its row, and an option that no row tests is none', async () => {
  const numbers = given('N', '1,2,3,4,5,0,7');
  await assert.rejects(printed(numbers + sequence('A', 'type="formula" expr="6 / N"'), '${{A}}', ROWS), { row: 6 });
  const guarded = sequence('A', '<gen if="W == x" type="text" value="-"/><gen if="W * 2 > 3" type="text" value="+"/>');
  assert.deepEqual((await printed(given('W', '1,x,2') + guarded, '${{A}}', ROWS)).slice(0, 3), ['', '-', '+']);
});

test('joined characters are spelled once each, in any text', async (t) => {
  const joined = (input, action) =>
    input +
    sequence(
      'A',
      `<compute><join sep="-"><each><over><field name="T"/></over><do>${action}</do></each></join></compute>`,
    );
  const [codes, base36] = [
    sequence('T', 'type="regex" value="[0-9A-Z]{0,6}"'),
    '<encode as="base36"><current/></encode>',
  ];
  for (const [text, result] of await recordsOf(joined(codes, base36), ['T', 'A'], ROWS)) {
    assert.equal(result, Array.from(text, (character) => Number.parseInt(character, 36)).join('-'));
  }
  assert.ok(await avoids(t, Number, 'parseInt', joined(codes, base36)));
  assert.deepEqual(await printed(joined(given('T', 'ab,éb'), '<upper><current/></upper>'), '${{A}}', 2), [
    'A-B',
    'É-B',
  ]);
  await assert.rejects(printed(joined(given('T', 'ab,a?'), base36), '${{A}}', 2), { row: 2 });
});

const reduced = (input, step) =>
  input +
  sequence(
    'A',
    `<compute><reduce><over><field name="T"/></over><init><int v="3"/></init><do>${step}</do></reduce></compute>`,
  );
const SHIFTED = '<add><multiply><acc/><int v="10"/></multiply><current/></add>';
const WEIGHED =
  '<let name="d"><multiply><current/><current_index/></multiply></let><subtract><acc/><use name="d"/></subtract>';

test('a sum over digits works out each of its steps once, where they are few', async (t) => {
  const digits = sequence('T', 'type="regex" value="[0-9]{0,14}"');
  const cases = [
    [`<mod>${SHIFTED}<int v="97"/></mod>`, (total, digit) => (total * 10 + digit) % 97, true],
    [WEIGHED, (total, digit, index) => total - digit * index, true],
    [SHIFTED, (total, digit) => total * 10 + digit, false],
    ['<add><acc/><length><field name="T"/></length></add>', (total, _, __, { length }) => total + length, false],
    ['<concat><current/><acc/></concat>', (total, digit) => `${digit}${total}`, false],
  ];
  for (const [step, expected, areFew] of cases) {
    const loops = t.mock.method(Frame.prototype, 'select');
    const data = await generate(config(reduced(digits, step), line('${{T}}|${{A}}')), { count: ROWS });
    const records = (await data.text()).split('\n', ROWS).map((record) => record.split('|'));
    assert.equal(loops.mock.callCount() === 0, areFew, step);
    loops.mock.restore();
    for (const [text, result] of records) assert.equal(result, String(Array.from(text, Number).reduce(expected, 3)));
  }
});

test('a sum over digits fails only for a step that some row takes', async () => {
  const share = '<add><acc/><divide><int v="12"/><current/></divide></add>';
  assert.deepEqual((await printed(reduced(given('T', '12,346'), share), '${{A}}', ROWS)).slice(0, 2), ['21', '12']);
  await assert.rejects(printed(reduced(given('T', '12,34,50'), share), '${{A}}', ROWS), { row: 3 });
  await assert.rejects(printed(reduced(given('T', '12,3é'), WEIGHED), '${{A}}', ROWS), { row: 2 });
});

test('a language that loads alone has the lists that it has among all locales', async () => {
  for (const locale of 'de es fr it ja nl pl ru uk'.split(' ')) {
    for (const [path, { read, locale: only }] of WORD_LISTS) {
      if (only && only !== locale) continue;
      const [found, expected] = [await loadWordList(path, locale), [...new Set(read(allLocales[locale], locale))]];
      assert.deepEqual(Array.isArray(found) ? found : [], expected, `${locale} ${path}`);
    }
  }
});

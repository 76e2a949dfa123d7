// The type notation, filters as text, and the generator's configs.
import assert from 'node:assert/strict';
import { generate } from '../../../build/generate.js';
import { readRows, toBytes } from '../../../build/index.js';
import { parseSchema } from '../../../build/schema/parse.js';
import { Schema } from '../../../build/schema/schema.js';
import { notationOf, randomSchema } from '../../support/random.js';
import { mutateText } from '../mutate.js';

const texts = (...inputs) => inputs.map((input) => ({ input }));

const FILTERED = await toBytes(
  [
    {
      n: 1,
      x: 0.5,
      city: 'Austin',
      total: '9.99',
      day: '2020-05-14',
      at: new Date(0),
      ok: true,
      user: { age: 30 },
      tags: ['a'],
    },
    {
      n: 2,
      x: Number.NaN,
      city: null,
      total: '-1.00',
      day: '1999-01-01',
      at: new Date(1),
      ok: false,
      user: null,
      tags: [],
    },
  ],
  { types: { total: 'decimal(9,2)', day: 'date' } },
);

const config = (env, line = '${{A}}') =>
  `<tdc><env count="5" seed="s">${env}</env><block><line><data>${line}</data></line></block></tdc>`;
const sequence = (name, gen) => `<sequence name="${name}"><gen ${gen}/></sequence>`;
const NUMBER = sequence('N', 'type="number" value="[1..9],[50..99]" decimals="2" missing="0.1"');
const GENERATORS = [
  'type="increment" value="1" step="2"',
  'type="text" value="Free,Pro,Équipe" percent="60,30" case="upper"',
  'type="number" distribution="gamma" shape="0.7" scale="3" min="0" max="20" decimals="3"',
  'type="number" length="7" mask="xxx-xxxx"',
  'type="number" value="1..5" repeat="0..4" separator=";"',
  'type="date" range="2020-01-01..2024-06-30T12:00" format="ISO[T]HH:mm:ss.SSSZ"',
  'type="date" from="2020-01-31" to="2021-01-31" order="sequential" step="1mo" format="LL"',
  'type="regex" value="([A-F]{2})-(?:\\d{1,3}|x)\\1"',
  'type="template" value="common.id.uuid"',
  'type="timeseries" base="5" trend="0.01" amplitude="3" period="24" noise="1" decimals="1"',
  'type="pattern" points="0,20 60,90 100,0" y_range="0..500" interp="smooth" spread="4"',
  'type="running" of="N" accumulate="sum" base="100"',
  'type="stat" of="N" op="median"',
  'type="formula" expr="N > 3 && N in [4, 5] ? abs(N - 2) / 3 : N % 7" decimals="4"',
];

/** Leaves the markup whole, so that the parsers behind it are reached. */
function mutateAttribute(random, { input }) {
  const { 0: value, index } = random.pick([...input.matchAll(/(?<==")[^"]+/g)].slice(-6));
  return input.slice(0, index) + mutateText(random, { input: value }, VALUES) + input.slice(index + value.length);
}
const VALUES = texts(...GENERATORS.join().match(/(?<==")[^"]+/g));

export default [
  {
    name: 'notation',
    weight: 20,
    seeds: (random) =>
      texts(...random.array(100, () => notationOf(randomSchema(random))), '"a b": timestamp(us,local), m: {}bytes(4)'),
    run(input) {
      const printed = String(new Schema(parseSchema(input)));
      assert.equal(String(new Schema(parseSchema(printed))), printed);
    },
  },
  {
    name: 'where',
    weight: 10,
    seeds: () =>
      texts(
        "n > 1 and city in ('Austin','Denver')",
        'not (x <= 1.5e3 or total = 9.99) and ok',
        "day between '2020-01-01' and '2021-01-01' or at < '1970-01-01T00:00:00.001Z'",
        `"city" like 'Au%' or user.age is not null and n not in (1, -2)`,
        "city != 'it''s' and ok = true and tags is null",
      ),
    run: (where) => readRows(FILTERED, { where }),
  },
  {
    name: 'tdc',
    weight: 5,
    seeds: () =>
      texts(
        ...GENERATORS.map((gen) => config(NUMBER + sequence('A', gen))),
        config(
          `${NUMBER}<mix name="A" percent="90"><case><data>n:</data><gen type="text" value="1,2"/></case><case/></mix>`,
          '${{A|upper}},${{N}}',
        ),
      ),
    mutate: (random, seed, seeds) =>
      random.chance(0.3) ? mutateText(random, seed, seeds) : mutateAttribute(random, seed),
    // Text that does not start as markup would be taken for a path.
    run: async (input) =>
      (await generate(`<!---->${input}`, { count: 5, now: '2024-03-15T12:00:00Z', jobs: 1 })).text(),
  },
];

// A config for each feature of the .tdc language. Each gives the column `A`, unless it lists its `columns`.
// What a feature reads is made too, and counts against it.

const sequence = (name, gen, more = '') => `<sequence name="${name}" ${more}><gen ${gen}/></sequence>`;
const lone = (gen, more) => ({ env: sequence('A', gen, more) });
const template = (path) => lone(`type="template" value="${path}"`);
const computed = (input, body) => ({
  env: `${sequence('In', input)}<sequence name="A"><compute>${body}</compute></sequence>`,
});
const filtered = (input, filters) => ({ env: sequence('In', input), columns: [`In | ${filters}`] });
const int = (value) => `<int v="${value}"/>`;

const IN = '<field name="In"/>';
const KIND = sequence('Kind', 'type="text" value="a,b,c,d" percent="40,30,20,10"');
const NAME = 'type="template" value="person.lastName"';
const PHONE = 'type="number" length="10"';
const DOCTORS = `<pool name="Doctors" count="200">
  ${sequence('name', NAME)}${sequence('kind', 'type="text" value="a,b,c,d"')}
</pool>`;

const fold = (over, step) => `<reduce><over>${over}</over><init>${int(0)}</init><do>${step}</do></reduce>`;
const toTen = (sum) => `<mod><subtract>${int(10)}<mod>${sum}${int(10)}</mod></subtract>${int(10)}</mod>`;
const LUHN_STEP = `<add><acc/><choose>
  <when>
    <test><equals><mod><current_index/>${int(2)}</mod>${int(0)}</equals></test>
    <then><at><in><list v="0,2,4,6,8,1,3,5,7,9"/></in><index><current/></index></at></then>
  </when>
  <otherwise><current/></otherwise>
</choose></add>`;
const DOUBLING_STEP = `<let name="d"><multiply><current/>
  <subtract>${int(2)}<mod><current_index/>${int(2)}</mod></subtract>
</multiply></let>
<add><acc/><choose>
  <when>
    <test><greater_than><use name="d"/>${int(9)}</greater_than></test>
    <then><subtract><use name="d"/>${int(9)}</subtract></then>
  </when>
  <otherwise><use name="d"/></otherwise>
</choose></add>`;
const luhn = (step) => computed('type="number" length="15"', `<concat>${IN}${toTen(fold(IN, step))}</concat>`);
const IBAN_DIGITS = `<join><each>
  <over><concat>${IN}<str v="DE00"/></concat></over><do><encode as="base36"><current/></encode></do>
</each></join>`;
const IBAN_REST = fold(IBAN_DIGITS, `<mod><add><multiply><acc/>${int(10)}</multiply><current/></add>${int(97)}</mod>`);

export const FEATURES = {
  email: template('common.internet.email'),
  'compute-sum': computed(
    'type="number" value="1..99999999"',
    `<concat>${IN}<pad width="2"><mod><to_number>${IN}</to_number>${int(97)}</mod></pad></concat>`,
  ),
  'compute-text': computed(NAME, `<concat><lower>${IN}</lower><str v="-"/><length>${IN}</length></concat>`),
  'compute-luhn': luhn(LUHN_STEP),
  'compute-luhn-branching': luhn(DOUBLING_STEP),
  'compute-iban': computed(
    'type="regex" value="[0-9]{18}"',
    `<concat><str v="DE"/><pad width="2"><subtract>${int(98)}${IBAN_REST}</subtract></pad>${IN}</concat>`,
  ),
  switch: {
    env: `${KIND}<switch name="A" on="Kind">
      <case is="a"><gen type="number" value="1..99"/></case>
      <case is="b|c"><gen ${NAME}/></case>
      <default><data>none</data></default>
    </switch>`,
  },
  map: { env: `${KIND}<switch name="A" on="Kind"><map>a:low, b:middle, c|d:high</map></switch>` },
  'advanced-regex': lone('type="advanced_regex" value="(?%{70:RU;20:US;10:DE})-[A-Z]{2}[0-9]{6}"'),
  pool: { env: DOCTORS + sequence('A', 'type="pool" value="Doctors"'), columns: ['A.name'] },
  'pool-filter': {
    env: DOCTORS + KIND + sequence('A', 'type="pool" value="Doctors" filter="kind == Kind"'),
    columns: ['A.name'],
  },
  'uniq-number': lone('type="number" value="1..99999999"', 'uniq="true"'),
  'uniq-regex': lone('type="regex" value="[A-Z]{3}-[0-9]{5}"', 'uniq="true"'),
  'uniq-email': lone('type="template" value="common.internet.email"', 'uniq="true"'),
  'uniq-group': {
    env: `<uniq>${KIND}${sequence('B', 'type="number" value="1..99999999"')}</uniq>`,
    columns: ['Kind', 'B'],
  },
  distinct: { env: `<distinct>${sequence('A', NAME)}${sequence('B', NAME)}</distinct>`, columns: ['A', 'B'] },
  'distinct-list': lone('type="text" value="a,b,c,d,e,f,g,h" repeat="1..3" distinct="true"'),
  assert: {
    env: `${sequence('A', 'type="number" value="1..999"')}${sequence('Most', 'type="stat" of="A" op="max"')}
      <assert that="Most < 1000" says="too large"/>`,
  },
  symbol: lone('type="symbol" value="[A-Z0-9]" length="8"'),
  'template-word': template('medical.symptom'),
  'template-phone': template('common.phone.e164'),
  'template-ipv4': template('common.internet.ipv4'),
  'template-card': template('common.payment.card.pan'),
  'template-iban': template('common.finance.iban'),
  'template-cpf': template('brazil.tax.cpf'),
  'filter-case': filtered(NAME, 'upper | slice:0,3'),
  'filter-group': filtered(PHONE, 'group:3'),
  'filter-replace': filtered(PHONE, 'replace:0,x'),
  'filter-compact': filtered(PHONE, 'compact'),
  mask: filtered(PHONE, 'mask:(xxx) xxx-xxxx'),
  'mask-index': filtered(PHONE, 'mask:x[0..2]-###-x[-4..-1]'),
};

export function configOf(feature) {
  const { env, columns = ['A'] } = FEATURES[feature];
  const data = columns.map((text, index) => `<data name="c${index}">\${{${text}}}</data>`);
  return `<tdc><env>${env}</env><block><line>${data.join('')}</line></block></tdc>`;
}

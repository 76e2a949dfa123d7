// The template paths that are made by rule.
import {
  type Check,
  container,
  cyclic,
  gs1,
  hybrid,
  iban,
  letter,
  luhn,
  luhnSum,
  NONE,
  remainder,
  rfc,
  setPair,
  toEleven,
  toTen,
  travelDocument,
  vin,
  weighted,
  weightedSum,
} from './check-digits.js';

/**
 * A regex, and the checks that then overwrite their places in it. `<name=...>` is a part that the attribute `name`
 * may pin to as many digits, and `<name~...>` one that it may pin to any text.
 */
export type Rule = [pattern: string, ...checks: Check[]];

const hex = (length: number): string => `[0-9a-f]{${length}}`;
const digits = (length: number): string => `[0-9]{${length}}`;
const number = (length: number): string => `[1-9]${digits(length - 1)}`;
/** Digits that are not all 0. */
const serial = (length: number): string => `(?:[1-9]${digits(length - 1)}|${digits(length - 1)}[1-9])`;

const WORD =
  '(?:amber|birch|cedar|delta|ember|fjord|grove|harbor|island|juniper|kestrel|lagoon|meadow|north|orchard|pebble)';
const SLUG = `${WORD}(?:-${WORD}){1,3}`;
const RESERVED_SUFFIX = '(?:test|example|invalid)';
const DOMAIN = `${WORD}-[a-z0-9]{6}\\.${RESERVED_SUFFIX}`;
const OCTET = '(?:[1-9][0-9]?|1[0-9]{2}|2[0-4][0-9])';
const URL_SAFE = '[A-Za-z0-9_-]';
const MONTH = '(?:0[1-9]|1[0-2]|0[1-9]|0[1-9])';
const DAY = '(?:0[1-9]|1[0-9]|2[0-8])';
const YYMMDD = `[0-9]{2}${MONTH}${DAY}`;
const VIN_CHARACTER = '[A-HJ-NPR-Z0-9]';
const TRAVELLER = '[A-Z]{7}<<[A-Z]{5}';
const X = letter('X');

const PHONES = {
  argentina: `54911${digits(8)}`,
  brazil: `55(?:11|21|31|41|51|61|71|81)9${digits(8)}`,
  canada: `1613555${digits(4)}`,
  france: `336${digits(8)}`,
  germany: `491(?:51|52|60|70|71|76)${digits(8)}`,
  mexico: `52(?:55|33|81)${digits(8)}`,
  poland: `485${digits(8)}`,
  russia: `79${digits(9)}`,
  spain: `346${digits(8)}`,
  united_kingdom: `447700900${digits(3)}`,
  usa: `1202555${digits(4)}`,
};

const MOD_11_WEIGHTS = [5, 4, 3, 2, 7, 6, 5, 4, 3, 2];
const lastOfEleven = (sum: number): number => (sum % 11) % 10;
const mirrored = (sum: number): number => (sum % 11 < 2 ? sum % 11 : 11 - (sum % 11));
const elevenLess = (sum: number): number => (11 - (sum % 11)) % 10;
const nip = (from: number): Check =>
  weighted(from, [6, 5, 7, 2, 3, 4, 5, 6, 7], (sum) => (sum % 11 === 10 ? NONE : sum % 11));
const registration =
  (modulus: number): Check =>
  (values, length) => {
    values[length - 1] = remainder(values, 0, length - 1, modulus) % 10;
  };
/** A foreigner's X, Y or Z counts as 0, 1 or 2. */
const spanishLetter: Check = (values) => {
  const first = values[0] > 9 ? values[0] - X : values[0];
  values[8] = letter('TRWAGMYFPDXBNJZSQVHLCKE', (first * 1e7 + remainder(values, 1, 8, 1e7)) % 23);
};
const ACCOUNT_WEIGHTS = Array.from({ length: 20 }, (_, index) => (index === 8 ? 0 : [7, 1, 3][index % 3]));
/** The key of a Russian account also covers three digits that stand for its bank. */
const accountKey = (bank: number[]): Check => {
  const start = weightedSum(Uint8Array.from(bank), 0, [7, 1, 3]);
  return (values) => {
    values[8] = ((start + weightedSum(values, 0, ACCOUNT_WEIGHTS)) * 3) % 10;
  };
};

const GERMAN_VAT: Rule = [`DE${number(9)}`, hybrid];
const CHILEAN: Rule = ['(?:[5-9]|1[0-9]|2[0-7])[0-9]{7}', cyclic(7, toEleven(letter('K')))];
const SALVADORAN: Rule = [digits(9), weighted(0, [9, 8, 7, 6, 5, 4, 3, 2], toTen)];
const GUATEMALAN: Rule = [`${number(9)}(?:0[1-9]|1[0-9]|2[0-2])0[1-9]`];
const HONDURAN = `(?:0[1-9]|1[0-8])0[1-9](?:19[5-9][0-9]|200[0-9])${digits(5)}`;
const NICARAGUAN: Rule = [`00[1-9]${DAY}${MONTH}${digits(6)}[A-HJ-NP-Y]`];
const PANAMANIAN: Rule = ['(?:[1-9]|1[0-3])(?:[1-9][0-9]{0,3}){2}'];
const ECUADORIAN_PROVINCE = '(?:0[1-9]|1[0-9]|2[0-4])';
const CIF = `[ABEH]${digits(8)}`;
const rfcOf = (letters: string): Rule => [`[A-Z]{${letters}}${YYMMDD}[1-9A-V][1-9A-Z]0`, rfc];

export const RULES = new Map<string, Rule>(
  Object.entries({
    'common.id.nanoid': [`${URL_SAFE}{21}`],
    'common.id.object_id': [hex(24)],
    'common.id.ulid': ['[0-7][0-9A-HJKMNP-TV-Z]{25}'],
    'common.git.sha': [hex(40)],
    'common.internet.domain': [`<word~${WORD}>-<token~[a-z0-9]{6}>\\.<suffix~${RESERVED_SUFFIX}>`],
    'common.internet.ipv4': [`(?:10\\.${OCTET}|172\\.(?:1[6-9]|2[0-9]|3[01])|192\\.168)\\.${OCTET}\\.${OCTET}`],
    'common.internet.ipv6': ['2001:db8(?::[1-9a-f][0-9a-f]{0,3}){6}'],
    'common.internet.mac': [`${hex(2)}(?::${hex(2)}){5}`],
    'common.internet.slug': [SLUG],
    'common.internet.url': [`<scheme~https>://<domain~${DOMAIN}>/<slug~${SLUG}>`],
    'common.internet.username': ['[a-z][a-z0-9_]{7,13}'],
    'common.system.semver': ['[0-9]\\.1?[0-9]\\.[1-9]?[0-9]'],
    'common.finance.bic': ['[A-Z]{4}(?:DE|ES|FR|GB|IT|NL|US)[A-Z2-9][A-NP-Z0-9][A-WYZ0-9][A-Z0-9]{2}'],
    'common.finance.iban': [`DE00<bban=${digits(18)}>`, iban],
    'common.payment.card.pan': [`<base=(?:411111|424242)${digits(9)}>0`, luhn()],
    'common.book.isbn10': [digits(10), cyclic(10, toEleven(X))],
    'common.book.isbn13': [`97[89]${digits(10)}`, gs1],
    'common.periodical.issn': [digits(8), cyclic(8, toEleven(X))],
    'common.product.ean13': [digits(13), gs1],
    'common.product.gtin14': [digits(14), gs1],
    'common.product.upc_a': [digits(12), gs1],
    'common.device.iccid': [`89${number(17)}`, luhn()],
    'common.device.imei': [digits(15), luhn()],
    'common.security.api_key': ['<prefix~tdc_>[A-Za-z0-9]{32}'],
    'common.security.jwt': [`eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9\\.${URL_SAFE}{32}\\.${URL_SAFE}{43}`],
    'common.security.md5': [hex(32)],
    'common.security.otp': [digits(6)],
    'common.security.sha1': [hex(40)],
    'common.security.sha256': [hex(64)],
    'common.security.totp_secret': ['[A-Z2-7]{32}'],
    'common.docs.mrz.id_td1': [
      `I<UTO[A-Z]${digits(9)}<{15}\\n${YYMMDD}0[FM]3[0-9]${MONTH}${DAY}0UTO<{11}0\\n${TRAVELLER}<{16}`,
      travelDocument(14, [5, 14]),
      travelDocument(37, [31, 37]),
      travelDocument(45, [39, 45]),
      travelDocument(60, [5, 30], [31, 38], [39, 46], [49, 60]),
    ],
    'common.docs.mrz.passport_td3': [
      `P<UTO${TRAVELLER}<{25}\\n[A-Z]${digits(9)}UTO${YYMMDD}0[FM]3[0-9]${MONTH}${DAY}0<{14}00`,
      travelDocument(54, [45, 54]),
      travelDocument(64, [58, 64]),
      travelDocument(72, [66, 72]),
      travelDocument(88, [45, 55], [58, 65], [66, 88]),
    ],
    'common.logistics.container_iso6346': [`[A-Z]{3}U${digits(7)}`, container],
    'common.vehicle.vin': [`${VIN_CHARACTER}{9}[A-HJ-NPR-TV-Y1-9]${VIN_CHARACTER}${digits(6)}`, vin],
    'common.phone.e164': [`\\+(?:${Object.values(PHONES).join('|')})`],
    ...Object.fromEntries(
      Object.entries(PHONES).map(([country, phone]): [string, Rule] => [`${country}.phone`, [`\\+${phone}`]]),
    ),
    'argentina.docs.dni': [`[1-4]${digits(7)}`],
    'argentina.tax.cuil': [`2[0347]${digits(9)}`, weighted(0, MOD_11_WEIGHTS, toEleven(NONE))],
    'argentina.tax.cuit': [`(?:2[0347]|3[034])${digits(9)}`, weighted(0, MOD_11_WEIGHTS, toEleven(NONE))],
    'austria.tax.vat': [
      `ATU${digits(8)}`,
      (values) => {
        values[10] = toTen(luhnSum(values, 3, 9) + values[9] + 4);
      },
    ],
    'belgium.tax.vat': [`BE0${number(9)}`, (values) => setPair(values, 10, 97 - remainder(values, 2, 10, 97))],
    'bolivia.docs.ci': [number(7)],
    'bolivia.tax.nit': [number(9)],
    'brazil.tax.cnpj': [`${digits(8)}0001${digits(2)}`, cyclic(9, toEleven(0), 2), cyclic(9, toEleven(0))],
    'brazil.tax.cpf': [digits(11), cyclic(11, toEleven(0), 2), cyclic(11, toEleven(0))],
    'bulgaria.tax.vat': ['BG[0-9]{9,10}'],
    'canada.docs.sin': [`[1-79]${digits(8)}`, luhn()],
    'canada.tax.bn': [number(9)],
    'canada.tax.program_account': [`${number(9)}R[CMPT]${serial(4)}`],
    'chile.docs.run': CHILEAN,
    'chile.tax.rut': CHILEAN,
    'colombia.docs.cc': ['[1-9][0-9]{7,9}'],
    'colombia.tax.nit': [number(10), weighted(0, [41, 37, 29, 23, 19, 17, 13, 7, 3], mirrored)],
    'costa_rica.docs.cpf': [`0${number(9)}`],
    'costa_rica.tax.cpj': [`(?:2100|3101|3102|4000)${digits(6)}`],
    'croatia.tax.vat': [`HR${digits(11)}`, hybrid],
    'cyprus.tax.vat': [`CY${digits(8)}[A-Z]`],
    'czechia.tax.vat': ['CZ[0-9]{8,10}'],
    'denmark.tax.vat': [`DK${number(8)}`],
    'dominican_republic.docs.cedula': [digits(11), luhn()],
    'dominican_republic.tax.rnc': [
      number(9),
      weighted(0, [7, 9, 8, 6, 5, 4, 3, 2], (sum) => ((10 - (sum % 11)) % 9) + 1),
    ],
    'ecuador.docs.ci': [`${ECUADORIAN_PROVINCE}[0-5]${digits(7)}`, luhn()],
    'ecuador.tax.ruc': [`${ECUADORIAN_PROVINCE}9${digits(7)}001`, weighted(0, MOD_11_WEIGHTS.slice(1), toEleven(NONE))],
    'el_salvador.docs.dui': SALVADORAN,
    'el_salvador.tax.nit': SALVADORAN,
    'estonia.tax.vat': [`EE${digits(9)}`],
    'europe.tax.vat': GERMAN_VAT,
    'finland.tax.vat': [`FI${digits(8)}`, weighted(2, [7, 9, 10, 5, 8, 4, 2], toEleven(NONE))],
    'france.tax.siren': [digits(9), luhn()],
    'france.tax.vat': [
      `FR${digits(11)}`,
      luhn(4),
      (values) => setPair(values, 2, (12 + 3 * remainder(values, 4, 13, 97)) % 97),
    ],
    'germany.tax.vat': GERMAN_VAT,
    'greece.tax.vat': [`EL${digits(9)}`, weighted(2, [256, 128, 64, 32, 16, 8, 4, 2], lastOfEleven)],
    'guatemala.docs.cui': GUATEMALAN,
    'guatemala.tax.nit': GUATEMALAN,
    'honduras.docs.id': [HONDURAN],
    'honduras.tax.rtn': [`${HONDURAN}[0-9]`],
    'hungary.tax.vat': [`HU${number(8)}`, weighted(2, [9, 7, 3, 1, 9, 7, 3], toTen)],
    'ireland.tax.vat': [`IE${digits(7)}[A-W]`],
    'italy.tax.vat': [`IT${digits(7)}0${serial(2)}0`, luhn(2)],
    'latvia.tax.vat': [`LV${digits(11)}`],
    'lithuania.tax.vat': [`LT${digits(9)}(?:${digits(3)})?`],
    'luxembourg.tax.vat': [`LU${digits(8)}`],
    'malta.tax.vat': [`MT${digits(8)}`],
    'mexico.tax.rfc': rfcOf('3,4'),
    'mexico.tax.rfc_org': rfcOf('3'),
    'mexico.tax.rfc_person': rfcOf('4'),
    'netherlands.tax.vat': [`NL${digits(9)}B${serial(2)}`],
    'nicaragua.docs.cedula': NICARAGUAN,
    'nicaragua.tax.ruc': NICARAGUAN,
    'panama.docs.cedula': PANAMANIAN,
    'panama.tax.ruc': PANAMANIAN,
    'paraguay.docs.ci': [number(7)],
    'paraguay.tax.ruc': [`(?:[1-9]|80)${digits(7)}`, cyclic(11, toEleven(0))],
    'peru.docs.dni': [digits(8)],
    'peru.tax.ruc': [`(?:10|15|17|20)${digits(9)}`, weighted(0, MOD_11_WEIGHTS, elevenLess)],
    'poland.docs.pesel': [
      `(?:[5-9][0-9]${MONTH}|[01][0-9](?:2[1-9]|3[0-2]))${DAY}${digits(5)}`,
      weighted(0, [1, 3, 7, 9, 1, 3, 7, 9, 1, 3], toTen),
    ],
    'poland.tax.nip': [number(10), nip(0)],
    'poland.tax.vat': [`PL${number(10)}`, nip(2)],
    'portugal.tax.vat': [`PT[125]${digits(8)}`, weighted(2, [9, 8, 7, 6, 5, 4, 3, 2], toEleven(0))],
    'romania.tax.vat': ['RO[1-9][0-9]{1,9}'],
    'russia.bank.account': [`40702810${digits(12)}`, accountKey([2, 2, 5])],
    'russia.bank.bik': [`04${number(7)}`],
    'russia.bank.correspondent_account': [`30101810${digits(9)}225`, accountKey([0, 2, 5])],
    'russia.docs.snils': [
      number(11),
      (values) => setPair(values, 9, (weightedSum(values, 0, [9, 8, 7, 6, 5, 4, 3, 2, 1]) % 101) % 100),
    ],
    'russia.geo.postal': [`[1-6][1-8]${digits(4)}`],
    'russia.tax.inn_org': [number(10), weighted(0, [2, 4, 10, 3, 5, 9, 4, 6, 8], lastOfEleven)],
    'russia.tax.inn_person': [
      number(12),
      weighted(0, [7, 2, 4, 10, 3, 5, 9, 4, 6, 8], lastOfEleven),
      weighted(0, [3, 7, 2, 4, 10, 3, 5, 9, 4, 6, 8], lastOfEleven),
    ],
    'russia.tax.kpp': [`${number(4)}(?:01|43|44|45)${serial(3)}`],
    'russia.tax.ogrn': [`[15]${digits(12)}`, registration(11)],
    'russia.tax.ogrnip': [`3${digits(14)}`, registration(13)],
    'slovakia.tax.vat': [`SK${number(10)}`],
    'slovenia.tax.vat': [
      `SI${number(8)}`,
      weighted(2, [8, 7, 6, 5, 4, 3, 2], (sum) => (sum % 11 === 0 ? NONE : elevenLess(sum))),
    ],
    'spain.docs.dni': [digits(9), spanishLetter],
    'spain.docs.nie': [`[XYZ]${digits(8)}`, spanishLetter],
    'spain.tax.cif': [CIF, luhn(1)],
    'spain.tax.vat': [`ES${CIF}`, luhn(3)],
    'sweden.tax.vat': [`SE${number(10)}01`, luhn(2, 3)],
    'united_kingdom.docs.nino': [`QQ${digits(6)}[A-D]`],
    'uruguay.docs.ci': [digits(8), weighted(0, [2, 9, 8, 7, 6, 3, 4], toTen)],
    'uruguay.tax.rut': [
      `(?:0[1-9]|1[0-9]|2[01])${number(6)}0010`,
      weighted(0, [4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2], toEleven(NONE), 7),
    ],
    'usa.docs.ssn': [
      `<area=(?:0${serial(2)}|[1-578]${digits(2)}|[1-578]${digits(2)}|6[0-57-9][0-9])><group=${serial(2)}><serial=${serial(4)}>`,
    ],
    'usa.finance.aba_routing': [
      `<prefix=(?:0[1-9]|1[0-2]|2[1-9]|3[0-2])><tail=${digits(6)}>0`,
      weighted(0, [3, 7, 1, 3, 7, 1, 3, 7], toTen),
    ],
    'usa.geo.zip': [number(5)],
    'brazil.geo.cep': [`${number(5)}-${digits(3)}`],
    'canada.geo.postalCode': ['[ABCEGHJ-NPRSTVXY][0-9][ABCEGHJ-NPRSTV-Z] [0-9][ABCEGHJ-NPRSTV-Z][0-9]'],
    'france.geo.postalCode': [`(?:0[1-9]|[1-8][0-9]|9[0-5])${digits(2)}0`],
    'germany.geo.postalCode': [number(5)],
    'ireland.geo.eircode': ['[ACDEFHKNPRTVWXY][0-9]{2} [ACDEFHKNPRTVWXY0-9]{4}'],
    'italy.geo.cap': [digits(5)],
    'poland.geo.postalCode': [`${digits(2)}-${digits(3)}`],
    'spain.geo.postalCode': [`(?:0[1-9]|[1-4][0-9]|5[0-2])${digits(3)}`],
    'usa.tax.ein': [
      `<prefix=(?:0[1-6]|1[0-6]|2[0-7]|3[0-9]|4[0-8]|5[0-9]|6[0-8]|7[1-7]|8[0-8]|9[0-5])><serial=${digits(7)}>`,
    ],
    'usa.tax.itin': [`9<mid=${digits(2)}><group=(?:5[0-9]|6[0-5]|7[0-9]|8[0-8]|9[0-24-9])><serial=${digits(4)}>`],
    'usa.vehicle.plate': [`[A-Z]{3}-${digits(4)}`],
    'venezuela.docs.ci': ['[VE][1-9][0-9]{6,7}'],
    'venezuela.tax.rif': [
      `[VEJPG]${digits(9)}`,
      (values) => {
        const kind = 'VEJPG'.indexOf(String.fromCharCode(values[0] + 55)) + 1;
        values[9] = toEleven(0)(kind * 4 + weightedSum(values, 1, MOD_11_WEIGHTS.slice(2)));
      },
    ],
  } satisfies Record<string, Rule>),
);

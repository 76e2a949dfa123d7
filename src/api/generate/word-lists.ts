// The names and places of templates, from @faker-js/faker's locale data.
import type { LocaleDefinition } from '@faker-js/faker';
import { OWN_LISTS } from './own-lists.js';

type Read = (data: LocaleDefinition, locale: string) => readonly (string | undefined)[] | null | undefined;

const capitalized = (word: string): string => word[0].toUpperCase() + word.slice(1);

function lastNames({ person }: LocaleDefinition): string[] {
  const { generic = [], female = [], male = [] } = person?.last_name ?? {};
  return [...generic, ...female, ...male];
}

function lastNamesOf(sex: 'female' | 'male'): Read {
  return ({ person }) => [...(person?.last_name?.generic ?? []), ...(person?.last_name?.[sex] ?? [])];
}

type Entry = [path: string, list: { read: Read; locale?: string }];

/** For the languages whose data has no words for the two sexes. */
const GENDERS = new Map(
  Object.entries({
    ar: ['ذكر', 'أنثى'],
    el: ['Άνδρας', 'Γυναίκα'],
    es: ['Hombre', 'Mujer'],
    it: ['Uomo', 'Donna'],
    ru: ['мужчина', 'женщина'],
  }),
);

/** A country, its locale, and the last words of its paths. Any but `city` and `streetName` is its word for a region. */
const COUNTRIES = [
  'australia en_AU state',
  'austria de_AT state city streetName',
  'belgium fr_BE province',
  'brazil pt_BR state',
  'canada en_CA province city',
  'china zh_CN province city streetName',
  'croatia hr county city streetName',
  'czechia cs_CZ region city streetName',
  'denmark da region city streetName',
  'finland fi region city',
  'france fr region city',
  'germany de state city streetName',
  'greece el city streetName',
  'hungary hu county city',
  'india en_IN state city',
  'indonesia id_ID province city',
  'italy it province city',
  'japan ja prefecture',
  'mexico es_MX state city',
  'netherlands nl province',
  'nigeria en_NG state city',
  'poland pl voivodeship city',
  'portugal pt_PT district city',
  'romania ro county city',
  'russia ru region city',
  'slovakia sk region city streetName',
  'spain es region city',
  'switzerland de_CH canton city streetName',
  'turkey tr province city streetName',
  'ukraine uk region city',
  'united_kingdom en_GB region streetName',
  'usa en state city streetName',
];
const PLACES = COUNTRIES.flatMap((line) => {
  const [country, locale, ...leaves] = line.split(' ');
  return leaves.map((leaf): Entry => {
    const field = leaf === 'city' ? 'city_name' : leaf === 'streetName' ? 'street_name' : 'state';
    return [`${country}.geo.${leaf}`, { read: (data) => data.location?.[field], locale }];
  });
});
const ENGLISH_ONLY = Object.entries(OWN_LISTS).map(
  ([path, list]): Entry => [
    path,
    path.startsWith('common.')
      ? { read: () => list, locale: 'en' }
      : { read: (_, locale) => (/^en(_|$)/.test(locale) ? list : []) },
  ],
);

function emailParts(names: readonly string[] = []): string[] {
  return names.map((name) => name.toLowerCase().replace(/[^a-z]/g, ''));
}

/** By path. `locale` is the one that a list always comes from. */
export const WORD_LISTS = new Map<string, { read: Read; locale?: string }>(
  Object.entries({
    'person.male.firstName': { read: (data) => data.person?.first_name?.male },
    'person.female.firstName': { read: (data) => data.person?.first_name?.female },
    'person.lastName': { read: lastNames },
    'person.gender': { read: (data, locale) => GENDERS.get(locale) ?? data.person?.sex?.map(capitalized) },
    'location.country': { read: (data) => data.location?.country },
    'color.name': { read: (data) => data.color?.human?.map(capitalized) },
    'food.dish': { read: (data) => data.food?.dish },
    'text.paragraph': { read: (data) => data.lorem?.word },
    'common.finance.currency': { read: (data) => data.finance?.currency?.map(({ code }) => code), locale: 'en' },
    'usa.geo.streetNamed': { read: (data) => data.location?.street_name, locale: 'en' },
    'person.male.lastName': { read: lastNamesOf('male') },
    'person.female.lastName': { read: lastNamesOf('female') },
    'geo.direction': {
      read: ({ location }) => [...(location?.direction?.cardinal ?? []), ...(location?.direction?.ordinal ?? [])],
    },
    'common.color.name': { read: (data) => data.color?.human?.map(capitalized), locale: 'en' },
    'usa.geo.county': { read: (data) => data.location?.county, locale: 'en' },
    'usa.geo.stateAbbr': { read: (data) => data.location?.state_abbr, locale: 'en' },
    ...Object.fromEntries([...PLACES, ...ENGLISH_ONLY]),
    'common.internet.email': {
      read: (data) => emailParts([...data.person!.first_name!.generic!, ...lastNames(data)]),
      locale: 'en',
    },
  } satisfies Record<string, { read: Read; locale?: string }>),
);

/** A list, or why there is none. */
export type WordList = string[] | { locales: string[]; isKnown: boolean };

/** One language loads in a fifth of the time that all do. Each of these falls back on English alone. */
const LANGUAGES = new Map(
  Object.entries({
    de: () => import('@faker-js/faker/locale/de'),
    es: () => import('@faker-js/faker/locale/es'),
    fr: () => import('@faker-js/faker/locale/fr'),
    it: () => import('@faker-js/faker/locale/it'),
    ja: () => import('@faker-js/faker/locale/ja'),
    nl: () => import('@faker-js/faker/locale/nl'),
    pl: () => import('@faker-js/faker/locale/pl'),
    ru: () => import('@faker-js/faker/locale/ru'),
    uk: () => import('@faker-js/faker/locale/uk'),
  }),
);

const loadEnglish = async (): Promise<LocaleDefinition> =>
  (await import('@faker-js/faker/locale/en')).faker.rawDefinitions;

/** Without what it takes from English. Undefined if it has to be found among all locales. */
async function loadLanguage(name: string): Promise<LocaleDefinition | undefined> {
  // A page's import map need not list it.
  const loaded = await LANGUAGES.get(name)?.().catch(() => undefined);
  if (!loaded) return undefined;
  const english = await loadEnglish();
  const own = Object.entries(loaded.faker.rawDefinitions).map(([topic, lists = {}]) => [
    topic,
    Object.fromEntries(Object.entries(lists).filter(([key, list]) => list !== english[topic]?.[key])),
  ]);
  return Object.fromEntries(own);
}

export async function loadWordList(path: string, locale: string): Promise<WordList> {
  const { read } = WORD_LISTS.get(path)!;
  const listOf = (data: LocaleDefinition, name: string): string[] =>
    [...new Set(read(data, name))].filter((word) => word !== undefined);
  const own = OWN_LISTS[path];
  if (own && locale === 'en') return own;
  const language = locale === 'en' ? await loadEnglish() : await loadLanguage(locale);
  const words = language ? listOf(language, locale) : [];
  if (locale === 'en' || words.length > 0) return words;
  const all = Object.entries((await import('@faker-js/faker')).allLocales).filter(([name]) => name !== 'base');
  const wanted = locale.replaceAll('-', '_').toLowerCase();
  const found =
    all.find(([name]) => name.toLowerCase() === wanted) ?? all.find(([name]) => name.startsWith(`${wanted}_`));
  const list = found ? listOf(found[1], found[0]) : [];
  if (list.length > 0) return list;
  return {
    isKnown: !!found,
    locales: all.filter(([name, data]) => listOf(data, name).length > 0).map(([name]) => name),
  };
}

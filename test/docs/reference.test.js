// Holds docs/reference.md to the package's declarations: it names every export, member and option, and no others.
//
// The page lists an export in one of two ways: as a heading, with its members in the first column of the table below,
// or as a row of a table that is headed "Export", with its members in a column "Fields". A line that starts with
// "Includes" adds the members of the section that it links to: only those named before the link, and none named after.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { API, SymbolFlags } from 'typescript/sync';
import { anchorOf } from './anchors.js';

const ROOT = new URL('../../', import.meta.url);
const read = (path) => readFileSync(new URL(path, ROOT), 'utf8');

const entries = Object.entries(JSON.parse(read('package.json')).exports)
  .filter(([, conditions]) => conditions.default)
  .map(([path, conditions]) => ({
    name: `inlay${path.slice(1)}`,
    file: fileURLToPath(new URL(conditions.default.types, ROOT)),
  }));

const compiler = new API();
after(() => compiler.close());
const program = compiler.createProgram(
  entries.map(({ file }) => file),
  { strict: true, types: [] },
);
const { checker } = program.getProject();

/** Leaves out private and symbol-keyed members, and those that come from JavaScript's own classes. */
function ownMembers(type) {
  return checker
    .getPropertiesOfType(type)
    .filter(({ name }) => /^[a-z]/i.test(name) && name !== 'prototype')
    .filter(({ declarations }) => !declarations[0]?.path.includes('/lib.'))
    .map(({ name }) => name);
}

/** A union has the members that all its alternatives share, or with `ofAlternatives` those of any. */
function declaredMembers(exported, { ofAlternatives }) {
  const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
  if (symbol.flags & SymbolFlags.Function) return [];
  const type = checker.getDeclaredTypeOfSymbol(symbol);
  if (symbol.flags & SymbolFlags.Class) return [type, checker.getTypeOfSymbol(symbol)].flatMap(ownMembers);
  return (ofAlternatives && type.isUnionType() ? type.getTypes() : [type]).flatMap(ownMembers);
}

/** The names in code spans, without a class before them or parameters after them. */
const namesIn = (text) => [...text.matchAll(/`(?:\w+\.)?(\w+)[^`]*`/g)].map(([, name]) => name);

function tablesIn(text) {
  return (text.match(/(^\|.*\n)+/gm) ?? []).map((table) => {
    const lines = table.trim().split('\n');
    const [header, , ...rows] = lines.map((line) => line.split(/ *\| */).slice(1, -1));
    return { header, rows };
  });
}

function partsUnder(mark, text) {
  const [, ...parts] = text.split(new RegExp(`^${mark} `, 'm'));
  return parts.map((body) => ({ title: body.slice(0, body.indexOf('\n')), body }));
}

const chapters = partsUnder('##', read('docs/reference.md'));
const sectionsIn = (chapter) => partsUnder('###', chapter.body);
const sections = new Map(chapters.flatMap(sectionsIn).map((section) => [anchorOf(section.title), section]));

function membersIn({ body }) {
  const listed = tablesIn(body).flatMap(({ rows }) => rows.flatMap(([first]) => namesIn(first)));
  const included = [...body.matchAll(/^Includes (.*?)\[.*?\]\(#(.*?)\)(.*)/gm)].flatMap(([, only, anchor, except]) => {
    const all = membersIn(sections.get(anchor));
    for (const name of namesIn(only + except)) assert.ok(all.includes(name), `#${anchor} has no ${name}`);
    return only ? namesIn(only) : all.filter((name) => !namesIn(except).includes(name));
  });
  return [...listed, ...included];
}

function exportsIn(section) {
  const [name] = namesIn(section.title);
  if (name) return [{ name, members: membersIn(section), hasHeading: true }];
  return tablesIn(section.body)
    .filter(({ header }) => header[0] === 'Export')
    .flatMap(({ header, rows }) =>
      rows.flatMap(([first, second]) =>
        namesIn(first).map((name) => ({ name, members: header[1] === 'Fields' ? namesIn(second) : [] })),
      ),
    );
}

const withMembers = (name, members) => [name, ...members.map((member) => `${name}.${member}`)];
const without = (names, others) => names.filter((name) => !others.includes(name));

for (const { name: entry, file } of entries) {
  test(`the reference lists exactly the exports, members and options of ${entry}`, () => {
    const listed = sectionsIn(chapters.find(({ title }) => title.includes(`\`${entry}\``))).flatMap(exportsIn);
    const documented = listed.flatMap(({ name, members }) => withMembers(name, members));
    const declared = checker.getExportsOfModule(checker.getSymbolOfSourceFile(file)).flatMap((symbol) => {
      const ofAlternatives = listed.some(({ name, hasHeading }) => name === symbol.name && hasHeading);
      return withMembers(symbol.name, declaredMembers(symbol, { ofAlternatives }));
    });
    assert.deepEqual(
      { missingFromThePage: without(declared, documented), notDeclared: without(documented, declared) },
      { missingFromThePage: [], notDeclared: [] },
    );
  });
}

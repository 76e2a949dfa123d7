import { open } from '../../../index.js';
import type { CommandSpec, FlagGroup } from '../command.js';
import { LIMITS, onlyFlags, optionsFrom, SELECTION, STORAGE } from '../flags.js';
import * as parse from '../parsers.js';
import { print } from '../terminal.js';

const CUTTING: FlagGroup = {
  heading: 'Options',
  flags: [['--split-size <bytes>', 'the most compressed bytes in a split of several row groups', parse.byteSize]],
};
const CHOOSING = onlyFlags(SELECTION, 'columns', 'exclude', 'rename', 'where');

export const splits: CommandSpec = {
  usage: 'splits <source...>',
  summary: 'print pieces of a read for a cluster to hand out, one line of JSON each',
  flags: [CUTTING, CHOOSING, LIMITS, STORAGE],
  examples: [[`inlay splits orders/ --where "year = 2024"`, 'Each line is a source for convert, cat or count']],
  async run(sources, flags, { signal }) {
    const dataset = await open(sources, { ...optionsFrom(flags, CHOOSING, LIMITS, STORAGE), signal });
    try {
      for (const split of await dataset.splits({ splitSize: flags.splitSize })) print(JSON.stringify(split));
    } finally {
      await dataset.close();
    }
  },
};

import browser from './browser.js';
import csvIn from './csv-in.js';
import features from './features.js';
import generator from './generator.js';
import memory from './memory.js';
import once from './once.js';
import remote from './remote.js';
import tables from './tables.js';
import threads from './threads.js';
import warm from './warm.js';

export const SUITES = [once, warm, threads, memory, features, generator, tables, remote, browser, csvIn];

/** The definition of a race's job, if it still has one. */
export const findJob = (race) =>
  SUITES.find(({ name }) => name === race.suite)?.jobs.find(({ name }) => name === race.job);

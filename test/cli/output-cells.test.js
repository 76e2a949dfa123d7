import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inlayOutput } from '../support/cli.js';

test('from CSV to CSV, the --output flags describe the output and the others the input', () => {
  const input = 'day;price;note\n31.01.2024;19,90;NA\n01.02.2024;5,25;ok\n';
  const reading = ['--from', 'csv', '--decimal', ',', '--date-format', 'DD.MM.YYYY', '--null', 'NA'];
  const writing = ['--output-delimiter', '|', '--output-decimal', '.', '--output-date-format', 'YYYY/MM/DD'];
  const args = ['convert', '-', '--to', 'csv', ...reading, ...writing, '--output-null', 'none', '--no-output-header'];
  assert.equal(inlayOutput(args, { input }), '2024/01/31|19.9|none\n2024/02/01|5.25|ok\n');
});

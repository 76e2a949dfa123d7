// Makes a terminal transcript assert the outputs that it shows.
//
// A line that starts with "$ " is a command. The lines up to the next command are all that it prints, on stdout and
// stderr together. They are compared as outputs.js compares comments.
import { spawnSync } from 'node:child_process';

/** The statements that run a transcript's commands. The program must import `expectOutput` and `outputOf`. */
export function transcriptSteps(transcript) {
  const steps = [...transcript.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, shown]) => {
    const [code, output] = [command, shown.replace(/\s+/g, ' ').trim()].map((text) => JSON.stringify(text));
    return `expectOutput(Symbol(), ${code}, ${output}).log(outputOf(${code}));`;
  });
  return steps.join('\n');
}

export const outputOf = (command) => spawnSync(`exec 2>&1; ${command}`, { shell: true, encoding: 'utf8' }).stdout;

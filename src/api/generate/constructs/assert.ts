// An <assert>, which a sweep over the run checks before any row is given out.
import { InlayError } from '../../../base/errors.js';
import { show } from '../../../base/show.js';
import { ascending } from '../cells/cells.js';
import { flagsWhere, stringsOf } from '../cells/convert.js';
import type { Element } from '../config/element.js';
import { Expression } from '../expression/expression.js';
import type { Names } from '../names.js';
import type { Pass } from '../run/batch.js';

/** The one value of each input, or null where it has several, and whether the condition holds for those. */
type Finding = { values: (string | null)[]; holds: boolean } | undefined;

export function compileAssertion(element: Element, names: Names): Pass<Finding, Finding> {
  element.allow(['that', 'says']).need('that', 'says');
  if (element.required('says').trim() === '') throw element.expected('says', 'the message for a failure');
  const expression = new Expression(element, 'that', names);
  const inputs = [...expression.inputs];
  const failure = (reason: string) =>
    new InlayError('invalid-value', element.error(reason, 'that').reason, { file: element.config.file });
  return {
    initial: undefined,
    carries: false,
    summarize(batch) {
      const values = inputs.map((input) => {
        const [first] = stringsOf(input.cells(batch));
        return flagsWhere(input.cells(batch), (text) => text !== first).includes(1) ? null : first;
      });
      return { values, holds: expression.test(batch, ascending(Math.min(batch.length, 1)))[0] === 1 };
    },
    fold: (a, b) => (a ? { ...a, values: a.values.map((value, i) => (value === b!.values[i] ? value : null)) } : b),
    again(finding) {
      const { values, holds } = finding!;
      const nameAt = (index: number): string => names.nameOf(inputs[index]);
      if (values.includes(null)) {
        const name = show(nameAt(values.indexOf(null)));
        throw failure(`${name} is not the same on every row; assert on a <gen type="stat" of=${name}> of it`);
      }
      if (holds) return undefined;
      const seen = values.map((value, index) => `${nameAt(index)} = ${value}`).join(', ');
      throw failure(`assert failed: ${element.text('says')}${seen && ` (${seen})`}`);
    },
  };
}

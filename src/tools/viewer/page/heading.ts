// The source's name and its main facts.
import { printable } from '../../../base/show.js';
import { counted, sizeText } from '../../../base/wording.js';
import type { Overview } from '../questions.js';
import { byId } from './dom.js';

export function showHeading({ title, fields, storage, copy }: Overview): void {
  const name = printable(title);
  document.title = `${name} · Inlay`;
  Object.assign(byId('name'), { textContent: name, title: name });
  const facts = [
    copy?.from.toUpperCase(),
    storage && storage.files !== 1 && counted(storage.files, 'file'),
    storage && sizeText(storage.size),
    counted(fields.length, 'column'),
    storage && counted(storage.rowGroups, 'row group'),
    storage?.isEncrypted && 'encrypted',
    storage?.createdBy,
  ];
  const text = printable(facts.filter(Boolean).join(' · '));
  Object.assign(byId('facts'), { textContent: text, title: text });
}

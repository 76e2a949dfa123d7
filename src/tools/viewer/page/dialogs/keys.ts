// Asks for the keys of an encrypted file. They go to the page's worker, and are stored nowhere.
import { keyOfText } from '../../../../base/key-text.js';
import { printable } from '../../../../base/show.js';
import type { Opening, Secrets, WantedKey } from '../../worker-protocol.js';
import { byId, element } from '../dom.js';

const KEY_LENGTHS = [16, 24, 32];
/** Longer metadata is no name, and may be a wrapped key. */
const LONGEST_NAME = 40;

const dialog = byId<HTMLDialogElement>('keys');
const form = byId<HTMLSelectElement>('key-form');
const aadPrefix = byId<HTMLInputElement>('aad-prefix');

function keyIn({ value }: HTMLInputElement): Uint8Array | undefined {
  const key = keyOfText(value.trim()) ?? keyOfText(`${form.value}:${form.value === 'text' ? value : value.trim()}`);
  return key && KEY_LENGTHS.includes(key.length) ? key : undefined;
}

function fieldFor({ name, column, isGiven }: WantedKey): { label: HTMLElement; input: HTMLInputElement } {
  const use = column === undefined ? 'the footer' : `the column ${column}`;
  const isNamed = name.length <= LONGEST_NAME && name !== (column ?? 'footer');
  const input = Object.assign(element('input', ''), { type: 'password', autocomplete: 'off' });
  if (isGiven) input.placeholder = 'As before';
  return { label: element('label', '', printable(`Key ${isNamed ? `“${name}” ` : ''}for ${use}`), input), input };
}

/** Adds what the user gives to `secrets`. False if the user cancels. */
export async function askForKeys({ keys, error }: Opening, secrets: Secrets, signal: AbortSignal): Promise<boolean> {
  const fields = keys.map(fieldFor);
  byId('key-fields').replaceChildren(...fields.map(({ label }) => label));
  // Until a key is given, the failure says no more than the dialog does.
  byId('keys-problem').textContent = keys.some(({ isGiven }) => isGiven) ? (error ?? '') : '';
  byId('keys-optional').hidden = error !== undefined;
  dialog.oninput = () => {
    for (const { input } of fields)
      input.setCustomValidity(!input.value || keyIn(input) ? '' : `A key is 16, 24 or 32 bytes, in ${form.value}.`);
  };
  dialog.returnValue = '';
  dialog.showModal();
  signal.onabort = () => dialog.close();
  fields[
    Math.max(
      0,
      keys.findIndex(({ isGiven }) => !isGiven),
    )
  ].input.focus();
  await new Promise((resolve) => dialog.addEventListener('close', resolve, { once: true }));
  for (const [i, { input }] of fields.entries()) if (keyIn(input)) secrets.keys.set(keys[i].name, keyIn(input)!);
  secrets.aadPrefix = aadPrefix.value || secrets.aadPrefix;
  aadPrefix.value = '';
  byId('key-fields').replaceChildren();
  return dialog.returnValue === 'unlock';
}

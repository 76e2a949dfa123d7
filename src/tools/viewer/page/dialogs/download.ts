// Downloads the rows and columns that are shown, in their order.
import { counted, sizeText } from '../../../../base/wording.js';
import { DOWNLOAD_FORMATS, type Download } from '../../questions.js';
import { byId, element } from '../dom.js';
import { notify } from '../notices.js';
import type { Results } from '../results.js';
import { Task } from '../task.js';

const MEDIA_TYPES = { csv: 'text/csv', parquet: 'application/vnd.apache.parquet' };
/** The browser needs the file's address only until its download has begun. */
const KEPT_MS = 60_000;

const dialog = byId<HTMLDialogElement>('download');
const status = byId('download-status');
const task = new Task(({ message }) => {
  status.className = 'failed';
  status.textContent = message;
});
dialog.addEventListener('close', () => task.stop());

function save(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(element('a', ''), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

async function download({ connection, overview }: Results, wanted: Download, signal: AbortSignal): Promise<void> {
  const parts: Blob[] = [];
  let size = 0;
  status.className = '';
  status.textContent = 'Reading…';
  const onPart = (part: Blob): void => {
    parts.push(part);
    status.textContent = `${sizeText((size += part.size))} so far…`;
  };
  const { rows, guardedCells } = await connection.transport.download(wanted, onPart, signal);
  const stem = overview.title.replace(/(\.\w+)?(\.gz)?$/, '').replace(/[^\p{L}\p{N}_=.-]+/gu, '-');
  const name = `${stem}-rows.${wanted.format}`;
  save(new Blob(parts, { type: MEDIA_TYPES[wanted.format] }), name);
  dialog.close();
  const guards = ` ${counted(guardedCells, 'cell')} got a leading apostrophe, so that no spreadsheet runs a formula.`;
  notify(`${name} has ${counted(rows, 'row')}.${guardedCells > 0 ? guards : ''}`);
}

export function offerDownload(results: Results, fields: number[]): void {
  const { query, overview, rows, isCounted } = results;
  const amount = isCounted ? counted(rows, 'row') : 'All the matching rows';
  byId('download-summary').textContent = `${amount} and ${counted(fields.length, 'column')}, in the order shown.`;
  byId('download-warning').hidden = !overview.storage?.isEncrypted;
  status.textContent = '';
  for (const format of DOWNLOAD_FORMATS)
    byId(`as-${format}`).onclick = () => task.start((signal) => download(results, { query, fields, format }, signal));
  dialog.showModal();
}

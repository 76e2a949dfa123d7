// Takes the files and folders that the user picks or drops.
import type { LocalFile } from '../worker-protocol.js';
import { byId } from './dom.js';

async function filesIn(entry: FileSystemEntry): Promise<LocalFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    // Each call gives only some of the entries.
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return (await Promise.all(entries.map(filesIn))).flat();
    entries.push(...some);
  }
}

const localFile = (file: File): LocalFile => ({ path: file.webkitRelativePath || file.name, file });

/** The items can be read only while their event lasts, so all are taken before anything is awaited. */
async function droppedFiles(items: DataTransferItem[]): Promise<LocalFile[]> {
  const reading = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : [localFile(item.getAsFile()!)];
  });
  return (await Promise.all(reading)).flat();
}

export function onLocalFiles(take: (files: LocalFile[] | Promise<LocalFile[]>) => void): void {
  for (const opener of document.querySelectorAll<HTMLElement>('[data-picker]'))
    opener.addEventListener('click', () => byId(opener.dataset.picker!).click());
  for (const picker of document.querySelectorAll<HTMLInputElement>('input[type=file]')) {
    picker.addEventListener('change', () => {
      if (picker.files!.length > 0) take([...picker.files!].map(localFile));
      picker.value = '';
    });
  }
  addEventListener('dragover', (event) => {
    if (!event.dataTransfer!.types.includes('Files')) return;
    event.preventDefault();
    document.body.classList.add('dropping');
  });
  addEventListener('dragleave', () => document.body.classList.remove('dropping'));
  addEventListener('drop', (event) => {
    document.body.classList.remove('dropping');
    const items = [...event.dataTransfer!.items].filter(({ kind }) => kind === 'file');
    if (items.length === 0) return;
    event.preventDefault();
    take(droppedFiles(items));
  });
}

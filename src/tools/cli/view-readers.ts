// The readers behind the pages of `inlay view`. Each load of a page opens the source anew and then keeps to that
// reader, so that no page shows one version's values under another's headers.
import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import type { Reader } from '../viewer/reader/reader.js';

const MOST_READERS = 8;

interface Opened {
  id: string;
  reader: Reader;
  versions: string;
}

/** A local file that was replaced still reads as it was, so its name is asked. Reading a changed URL fails by itself. */
async function readFileVersions(files: readonly string[]): Promise<string> {
  const versionOf = (file: string): Promise<unknown> =>
    stat(file.startsWith('file:') ? new URL(file) : file).then(
      ({ ino, size, mtimeMs }) => [ino, size, mtimeMs],
      ({ code }) => code,
    );
  return JSON.stringify(await Promise.all(files.map(versionOf)));
}

export class PageReaders {
  /** The newest comes last. */
  private readonly opened: Opened[] = [];
  /** The reader that was opened at the start, until a page takes it. */
  private spare: Opened | undefined;

  private constructor(
    private readonly openReader: () => Promise<Reader>,
    private readonly locations: readonly string[],
  ) {}

  /** Fails if the source does not open. `locations` are the paths and URLs that the user gave. */
  static async start(openReader: () => Promise<Reader>, locations: readonly string[]): Promise<PageReaders> {
    const readers = new PageReaders(openReader, locations);
    readers.spare = await readers.open();
    return readers;
  }

  /** A reader of a copy has no files of its own, and goes by those that were copied. */
  private readVersions({ overview, files }: Reader): Promise<string> {
    return readFileVersions(overview.copy ? this.locations : files);
  }

  private async open(): Promise<Opened> {
    const reader = await this.openReader();
    const opened = { id: randomUUID(), reader, versions: await this.readVersions(reader) };
    if (this.opened.push(opened) > MOST_READERS) await this.opened.shift()!.reader.close();
    return opened;
  }

  /** A reader of the source as it is now. */
  async forNewPage(): Promise<Opened> {
    const { spare } = this;
    this.spare = undefined;
    return (spare && (await this.current(spare.id))) ?? this.open();
  }

  /** By default the newest. Undefined once its files have changed, or it has made way for newer ones. */
  async current(id?: string): Promise<Opened | undefined> {
    const found = id === undefined ? this.opened.at(-1) : this.opened.find((opened) => opened.id === id);
    return found && found.versions === (await this.readVersions(found.reader)) ? found : undefined;
  }

  async close(): Promise<void> {
    await Promise.all(this.opened.splice(0).map(({ reader }) => reader.close()));
  }
}

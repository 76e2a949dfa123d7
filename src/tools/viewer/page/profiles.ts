// The columns' profiles under one filter. They are fetched one at a time, for the columns in view, once their cells are there.
import type { Field, Profile } from '../questions.js';
import type { Connection } from './connection/connection.js';
import { pause } from './task.js';

/** Columns that the user only scrolls past are not profiled. */
const SETTLING_MS = 150;

/** Undefined while it is on its way. `costlyBytes` are what the user has yet to agree to read. */
export type ProfileState = Profile | { error: string } | { costlyBytes: number } | undefined;

export class Profiles {
  private readonly states = new Map<number, ProfileState>();
  private wanted: number[] = [];
  private fetching: { field: number; controller: AbortController } | undefined;

  constructor(
    private readonly connection: Connection,
    fields: readonly Field[],
    readonly where: string,
    private readonly onFetched: () => void,
  ) {
    for (const [field, { costlyBytes }] of fields.entries()) if (costlyBytes) this.states.set(field, { costlyBytes });
  }

  of(field: number): ProfileState {
    return this.states.get(field);
  }

  /** Lets a costly profile be fetched. */
  allow(field: number): void {
    this.states.delete(field);
    this.onFetched();
  }

  /** The first is fetched first. A request for any other is given up. */
  want(fields: number[]): void {
    this.wanted = fields;
    if (this.fetching && !fields.includes(this.fetching.field)) this.fetching.controller.abort();
    if (!this.fetching) void this.fetchAll();
  }

  private async fetchAll(): Promise<void> {
    for (let delay = SETTLING_MS; ; ) {
      const field = this.wanted.find((field) => !this.states.has(field));
      if (field === undefined) break;
      const controller = new AbortController();
      const { signal } = controller;
      this.fetching = { field, controller };
      const state = await pause(delay, signal)
        .then(() => this.connection.ask(signal, 'profile', this.where, field))
        .catch(({ message }: Error) => ({ error: message }));
      delay = signal.aborted ? SETTLING_MS : 0;
      if (signal.aborted) continue;
      this.states.set(field, state);
      this.onFetched();
    }
    this.fetching = undefined;
  }
}

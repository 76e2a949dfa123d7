// Remembers where rows were read, so that writing them back over their own dataset cannot drop a later append.

export interface Provenance {
  /** The paths and URLs that the read was given. */
  sources: readonly string[];
  /** The files that it found there. */
  files: readonly string[];
}

/** The keys are `holderOf` a read's result. A stream's provenance is final only once it has handed out rows. */
export const provenances = /* @__PURE__ */ new WeakMap<object, () => Provenance>();

/** A Table's slices, and its sorted or filtered forms, share its context, and so its provenance. */
export const holderOf = (data: object): object => (data as { context?: object } | undefined)?.context ?? data;

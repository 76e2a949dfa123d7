declare const INLAY_VERSION: string;

/** The package's version, which the build fills in. */
export const VERSION: string = INLAY_VERSION;

/**
 * Parts of the reader that a browser fetches only when a read needs them. Their modules are imported in the usual way,
 * and scripts/build-pages.js, which lists them, leaves those imports undefined until the part is loaded.
 */
export type LatePart = 'textForms' | 'partialReads' | 'listedRows' | 'wideFooters' | 'reshaping' | 'rareCases';

/** Undefined in every other build, where all the parts are at hand from the start. */
export const loadLatePart: ((part: LatePart) => Promise<void>) | undefined = undefined;

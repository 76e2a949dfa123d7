// The part of index.ts that a browser needs to read rows. The browser build keeps it in a file of its own.
export { open, readMetadata, readRows, readSchema, readTable } from './api/read/open.js';
export { InlayError } from './base/errors.js';
export { Timestamp } from './values/timestamp.js';

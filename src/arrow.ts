export { type ArrowTable, fromArrow } from './ipc/from-arrow.js';
export { fromIPC, type RandomAccess, readIPC } from './ipc/read.js';
export { type IPCOptions, toIPC, writeIPC } from './ipc/write.js';

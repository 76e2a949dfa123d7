// Where the encoder's small tables lie in the module's workspace.
import { WORKSPACE } from '../shared/workspace';

/** How often each byte occurs, as u32. Four sets are counted side by side, and then added into the first. */
export const BYTE_COUNTS: usize = WORKSPACE;
/** How often each symbol occurs, as u32: 256 bytes for each code of the sequences, and for the Huffman weights. */
export const SYMBOL_TALLIES: usize = BYTE_COUNTS + 4096;
/** A finite state entropy table for each of those four. */
export const FSE_TABLES: usize = SYMBOL_TALLIES + 1024;
export const FSE_TABLE_BYTES: usize = 2048;
/** Room in which a finite state entropy table is built. */
export const FSE_DRAFT: usize = FSE_TABLES + 4 * FSE_TABLE_BYTES;
/** By byte: its Huffman code, as u32, and the code's length. */
export const HUFFMAN_CODES: usize = FSE_DRAFT + 1024;
export const HUFFMAN_LENGTHS: usize = HUFFMAN_CODES + 1024;
/** Room in which a Huffman code is built. */
export const HUFFMAN_DRAFT: usize = HUFFMAN_LENGTHS + 256;
/** The symbols of the short literal lengths and match lengths. */
export const SHORT_LENGTHS: usize = HUFFMAN_DRAFT + 8192;
/** The costs by which the optimal parser chooses. */
export const COSTS: usize = SHORT_LENGTHS + 1024;

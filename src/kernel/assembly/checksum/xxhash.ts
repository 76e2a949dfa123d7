export { xxHash64 } from '../shared/xxhash';

// The other notations for a schema. `Schema` does not import them, so that a browser that only reads rows fetches none.
import { anything, optionsOf } from '../base/options.js';
import { fromJsonSchema } from './json-schema.js';
import { parseMessage, printMessage } from './message.js';
import { resolveSchema, setNotations } from './schema.js';

export { Schema } from './schema.js';

export function addNotations(): void {
  setNotations({
    parseMessage,
    printMessage,
    fromJsonSchema(input, options) {
      optionsOf({ types: anything })(options, 'options');
      return fromJsonSchema(input, resolveSchema(options.types ?? {}));
    },
  });
}

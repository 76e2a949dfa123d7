// inlay/generate: test data from a .tdc config.
import { InlayError } from './errors.js';
import { GeneratedData } from './generate/generated-data.js';
import { checkOptions, type GenerateOptions } from './generate/options.js';
import { type ConfigSource, loadProgram } from './generate/recipe.js';
import { show } from './show.js';

export { ConfigError } from './generate/config/text.js';
export type { OutputOptions } from './generate/write.js';
export type { ConfigSource, GeneratedData, GenerateOptions };

/** Reads and checks a whole config: its text, its bytes, or its path. No row is made until one is asked for. */
export async function generate(config: ConfigSource, options: GenerateOptions = {}): Promise<GeneratedData> {
  if (typeof config !== 'string' && !(config instanceof URL) && !(config instanceof Uint8Array)) {
    throw new InlayError('invalid-option', `the config must be its text, its bytes or its path, not ${show(config)}`);
  }
  checkOptions(options);
  return new GeneratedData(await loadProgram(config, options), options);
}

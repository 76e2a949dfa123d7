const IN_ASCII: Record<string, string> = { L: 'A-Za-z', M: '', N: '0-9' };

/**
 * For patterns with Unicode properties, which take a millisecond to check and more to compile. For a `text` that is all
 * ASCII, it gives the pattern with just the ASCII letters and numbers. Those properties must stand in brackets.
 */
export function lazyPattern(source: string, flags: string): (text?: string) => RegExp {
  let whole: RegExp | undefined;
  let ascii: RegExp | undefined;
  return (text) =>
    text === undefined || /[^ -~]/.test(text)
      ? (whole ??= new RegExp(source, flags))
      : (ascii ??= new RegExp(
          source.replace(/\\p\{([LMN])\}/g, (_, name) => IN_ASCII[name]),
          flags,
        ));
}

// Names a source for the page's heading.
import { counted } from '../../../base/wording.js';

/** Never a URL's login or query, which may be secret. */
function nameOf(location: string): string {
  const url = /^[a-z][\w+.-]+:\/\//i.test(location) && URL.canParse(location) && new URL(location);
  const path = url ? `${url.host}/${location.replace(/^.*?\/\/[^/?#]*|\?.*|(?<=^http.*)#.*/gis, '')}` : location;
  const steps = path.split(/[/\\]/).filter((step) => step !== '' && step !== '_metadata');
  // A glob or a partition means little without the folder that it is in.
  const start = steps.findLastIndex((step) => !/[*=]/.test(step));
  return steps.slice(Math.max(0, start)).join('/') || path;
}

/** `locations` are the paths or URLs that the user gave. */
export function titleOf([first, ...others]: readonly string[]): string {
  return others.length > 0 ? `${nameOf(first)} and ${counted(others.length, 'other')}` : nameOf(first);
}

import { parseObject } from '../../platform/json.ts';
import type { Picking } from '../loading.ts';
import { EVERYTHING, type Loading, type Package, pathsIn, pickedFolders, stringsIn } from '../loading.ts';
import { allMatches } from '../references.ts';

const IMPORT = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]{1,300})['"]/g;
const STARTS = /(?<!\.)\b(?:spawn|fork|exec)\w*\(|child_process|\bexeca\b/;
const PICKING: Picking = {
  loads:
    /(?<![\w.])(?:require|import)\((?!\s*(?:\/\*.*?\*\/\s*)?['"][^'"\n]*['"]\s*[,)]|\))|import\.meta\.glob|require\.context|\b(?:[aA]uto[lL]oad|require-?(?:[dD]ir|[aA]ll))/,
  starts: STARTS,
  lists: /\b(?:readdir|glob|[aA]uto[lL]oad)\w*[(.,]/,
  here: /__dirname|import\.meta\.(?:url|dirname)|['"`]\.\/(?:['"`*]|\$\{)/,
};
/** These reach the program through a browser or a server. */
const DRIVER =
  /(?:^|&& )(?:npx )?(?:playwright test|cypress run|karma start|wdio)\b|['"](?:puppeteer|selenium-webdriver|@nuxt\/test-utils)\b/;

function readPackage(text: string): Package {
  const { name = '', main, module, browser, exports, imports } = parseObject<Record<string, string>>(text.trim()) ?? {};
  const entries = stringsIn(JSON.stringify([main, module, browser, exports, imports]));
  return { name, entries: entries.length > 0 ? entries : ['./index'] };
}

export const loading: Loading = {
  mentions(text) {
    if (DRIVER.test(text)) return [EVERYTHING];
    return [
      ...allMatches(text, IMPORT).map(([, module = '']) => module),
      ...pathsIn(stringsIn(text)),
      ...pickedFolders(text, PICKING),
      ...(/\b(?:migrate|seed)\.(?:latest|up|run)\(/.test(text) ? ['migrations/*', 'seeds/*'] : []),
      // A command is often found by a path in parts, or through package.json.
      ...(STARTS.test(text) && /['".]bin\b/.test(text) ? ['bin/*', 'cli'] : []),
    ];
  },
  index: 'index',
  manifest: { name: 'package.json', read: readPackage },
};

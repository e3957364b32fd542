import { valueAt } from '../../platform/documents.ts';
import { parseObject } from '../../platform/json.ts';
import type { Picking } from '../loading.ts';
import { type Loading, type Package, pathsIn, pickedFolders, stringsIn } from '../loading.ts';
import { distinctMatches } from '../references.ts';

const PICKING: Picking = {
  loads: /\b(?:require|include)(?:_once)?[ (]+[^;\n]*\$|__NAMESPACE__/,
  lists: /\b(?:glob|scandir|DirectoryIterator)\(/,
  here: /__(?:DIR|NAMESPACE)__/,
};
/** A string with a backslash may name a class. */
const PROSE = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|'[^'\n\\]*'|"[^"\n\\]*"/g;
const NAMES_FILE = /^.*(?:\b(?:require|include)|__DIR__|bootstrap=).*/gm;
const FRAMEWORK = /\bIlluminate\\Foundation\\|\bSymfony\\Bundle\\|\bOrchestra\\Testbench\\/;

/** Composer loads these files before any test. */
function readPackage(text: string): Package {
  const manifest = parseObject(text.trim());
  const files = ['autoload', 'autoload-dev'].map((key) => valueAt(manifest, key, 'files'));
  return { entries: stringsIn(JSON.stringify(files)) };
}

export const loading: Loading = {
  mentions(text) {
    return [
      // A class lies in the file of its name, or of the last part of one with underscores.
      ...distinctMatches(text.replace(PROSE, ''), /(?<![a-zA-Z\d])[A-Z][a-zA-Z\d]+/g),
      ...pathsIn(distinctMatches(text, NAMES_FILE).flatMap(stringsIn)),
      ...pickedFolders(text, PICKING),
      ...(FRAMEWORK.test(text)
        ? ['app', 'src', 'bootstrap', 'config', 'database', 'lang', 'resources', 'routes'].map(
            (folder) => `${folder}/*`,
          )
        : []),
    ];
  },
  collects: () => /(?:Test|Pest)\.php$|tests\/Helpers\b/,
  manifest: { name: 'composer.json', read: readPackage },
};

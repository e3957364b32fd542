import type { Picking } from '../loading.ts';
import { type Loading, pathsIn, pickedFolders, stringsIn } from '../loading.ts';
import { allMatches, distinctMatches } from '../references.ts';

const REQUIRE = /\b(?:require(?:_relative)?|load|autoload\b[^,\n]*,)[ (]+['"]([^'"\n]+)['"]/g;
const PICKING: Picking = {
  loads: /\b(?:require(?:_relative)?|load)[ (]+(?:[^'" (]|"[^"\n]*#\{)/,
  lists: /\bDir\[|\.glob\b/,
  here: /__(?:dir|FILE)__/,
};
const PROSE = /#(?!\{).*|'[^'\n]*'|"[^"\n#]*"/g;
const RAILS = /\bRails(?:\.application|::Engine)\b/;

/** `HttpClient` is looked for in `http_client.rb`. */
const fileOf = (constant: string): string =>
  constant.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '_').toLowerCase();

export const loading: Loading = {
  mentions(text) {
    return [
      ...allMatches(text, REQUIRE).map(([, path = '']) => path),
      ...distinctMatches(text.replace(PROSE, ''), /\b[A-Z]\w+/g).map(fileOf),
      ...pathsIn(stringsIn(text)),
      ...pickedFolders(text, PICKING),
      ...(RAILS.test(text) ? ['app/*', 'config/*', 'db/*'] : []),
    ];
  },
  collects: () => /(?:^|\/)(?:test|spec)_[^/]*$|_(?:test|spec|helper)\.rb$|(?:^|\/)features\//,
};

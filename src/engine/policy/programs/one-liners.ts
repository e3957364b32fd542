import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../shell/effect.ts';
import type { Options } from '../shell/options.ts';

/** Functions that only compute or print, in Python, JavaScript and PHP. */
const PURE = new Set(
  `print len str int repr type list dict set sorted sum min max range dir format join split strip keys values items get
  load loads dumps read version python_version exit log parse stringify map filter includes toString slice cwd getcwd
  extension_loaded function_exists ini_get phpversion php_ini_loaded_file var_dump print_r Exception for in if and or not`.split(
    /\s+/,
  ),
);

const PURE_MODULES = /^(sys|json|os|platform|math|re|sysconfig|struct|importlib\.metadata)$/;

/** These open a file only to read it. */
const READS_FILE = /\bopen\((['"])[^'"]*\1\)|\brequire\((['"])[^'"]*\.json\2\)/g;

/** Importing a module runs it. An installed one does no harm by that, but one of the project may be a script. */
function isInstalled(name: string, cwd: string | undefined): boolean {
  const [top = ''] = name.split('.');
  const places = [top, `${top}.py`, `src/${top}`, `src/${top}.py`];
  return cwd !== undefined && /^\w+$/.test(top) && !places.some((place) => existsSync(join(cwd, place)));
}

/** Whether a one-line script does nothing but look things up and print them, as `print(sys.version)` does. */
function onlyPrints(code: string, cwd: string | undefined): boolean {
  // Text that holds code of its own is not looked into.
  if (code.length > 1000 || /[`\\\0]|\b[fF][rR]?['"]|\bas\b|\bfrom\b|\bimport\s*[({*'"]/.test(code)) return false;
  const bare = code
    .replace(READS_FILE, 'file')
    .replace(/\b(math|platform|sysconfig)\.\w+\(/g, 'len(')
    .replace(/'[^'\n]*'|"[^"\n]*"/g, 'text');
  const imported = [...bare.matchAll(/\bimport\s+([^;\n]+)/g)].flatMap(([, list = '']) => list.trim().split(/\s*,\s*/));
  const called = [...bare.matchAll(/([\w$]*|[)\].])\s*\(/g)].map(([, name = '']) => name);
  const asksAboutModule = /^import [\w.]+; ?print\([\w.]+\.(__version__|__file__|VERSION|version)\)$/.test(code.trim());
  // A function could be handed on, or given a harmless name, without being called here.
  const passesFunctions =
    /(?<![=!<>])=(?![=>])|\b(os\.(?!environ|path|name|getcwd)|open|require|include(?!s)|eval|exec|fs\b|child_process)/i.test(
      bare,
    );
  return (
    !passesFunctions &&
    imported.every((name) => PURE_MODULES.test(name) || (asksAboutModule && isInstalled(name, cwd))) &&
    called.every((name) => name === '' || PURE.has(name))
  );
}

/** Ruby calls a method without brackets, so only the printing of a constant counts, after a standard library at most. */
const RUBY_PRINTS = /^(puts|print|pp?) [A-Z][\w:]*(\[['"]\w+['"]\])?$/;
const RUBY_LIBRARY = /^(rbconfig|openssl|pp|json|yaml|psych|zlib)$/;

/** PHP runs what a string in double quotes holds after a `$`. */
const PHP_INTERPOLATES = /"[^"]*\$/;

/** Whether an interpreter that is given this `code` on its command line only prints. */
export function isPrintingOneLiner({ name, cwd }: Call, code: readonly string[], { has, values }: Options): boolean {
  if (name === 'ruby')
    return code.every((text) => RUBY_PRINTS.test(text)) && values('-r').every((each) => RUBY_LIBRARY.test(each));
  if (name === 'php') return !has('-d') && code.every((text) => !PHP_INTERPOLATES.test(text) && onlyPrints(text, cwd));
  const isKnown = /^(python|node$)/.test(name) && !has('-r --require --import -i');
  return isKnown && code.every((text) => onlyPrints(text, cwd));
}

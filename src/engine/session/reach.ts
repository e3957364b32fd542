import { basename } from 'node:path';
import type { ChangedFile, Reach } from '../checkpoints/reach.ts';
import type { Check } from '../languages/check.ts';
import { LANGUAGES } from '../languages/registry.ts';
import { isApprovedCheck, REWRITING_FLAG } from '../policy/approved-checks.ts';
import type { Outline } from '../policy/outline.ts';
import { isByProduct, MANIFEST, TEST_FILE } from '../verify/paths.ts';

const INSTALLS =
  /^(npm|pnpm|yarn|bun|pip[\d.]*|uv|uv pip|poetry|cargo|bundle|composer|go mod) (install|i|ci|add|sync|fetch|download)( |$)/;

/** Formatters and generators, which write without a flag that says so. */
const GENERATES = /\s-w\b|\b(fmt|format|generate|codegen|tidy)\b(?!.*check)/;

/** Whether a command does more than look. */
const rewrites = (command: string): boolean =>
  GENERATES.test(command) || command.split(/[\s;&|'"]+/).some((word) => REWRITING_FLAG.test(word));

/** A variable that has tests rewrite what they compare with. */
const UPDATES = /\b\w*(UPDATE|BLESS|REGEN|OVERWRITE|RECORD|GOLDEN)\w*=/;

const LOCKFILES = new Set(LANGUAGES.flatMap(({ setup = {} }) => Object.keys(setup)));

/** What a test runner records the first time that a test runs. */
const SNAPSHOT = /(^|\/)_*snapshots_*\/|-snapshots\/|\.(snap|ambr)(\.new)?$/;

/** Even a tool that is only asked a question may write these. */
const isKeptByTools = (path: string): boolean => isByProduct(path) || LOCKFILES.has(basename(path));

/** Tests run the project's code, which may use its data, and some write their snapshots into their own file. */
const isLeftByChecks = ({ path, data, gone, edited }: ChangedFile): boolean =>
  data || gone || SNAPSHOT.test(path) || (edited && TEST_FILE.test(path));

const isLeftByInstalls = ({ path, data, gone }: ChangedFile): boolean =>
  data || gone || MANIFEST.test(basename(path)) || /(^|\/)\.(yarn|pnp)\b|\.egg-info\//.test(path);

/** The command lines of those checks that are known to leave the sources as they are. */
export function linesThatOnlyLook(checks: readonly Check[]): string[] {
  return checks.flatMap(({ kind, command, writes, prepare, around, leftOut, unrecognised, declaredAs, definition }) => {
    if (kind === 'format' || writes || unrecognised?.length) return [];
    const doesMore = prepare?.length || around || leftOut || rewrites(definition ?? '');
    return doesMore ? command : [command, ...(declaredAs ?? [])];
  });
}

/** What a command line can change. `checks` are the outlines of `linesThatOnlyLook`. */
export function reachOf(line: string, { commands, writes, unbounded }: Outline, checks: readonly Outline[]): Reach {
  const known = checks.flatMap((check) => check.unbounded.map((argv) => ({ argv })));
  const others = unbounded.filter((argv) => !INSTALLS.test(argv.join(' ')));
  const mayRewrite = others.length > 0 && (UPDATES.test(line) || commands.some((argv) => rewrites(argv.join(' '))));
  if (mayRewrite || !others.every((argv) => isApprovedCheck(argv, known))) return { writes };

  // A path may have been read from the wrong folder, as after a `cd` in a branch that was not taken.
  const words = new Set(writes.length > 0 ? line.split(/[^\w.@+-]+/) : []);
  return {
    writes,
    alsoChanges: (file) =>
      words.has(basename(file.path)) ||
      isKeptByTools(file.path) ||
      (others.length > 0 && isLeftByChecks(file)) ||
      (others.length < unbounded.length && isLeftByInstalls(file)),
  };
}

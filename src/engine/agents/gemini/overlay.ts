import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  watch,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { LaunchContext } from '../adapter.ts';

/**
 * Gemini CLI takes an extension only from its home. So it is given a home of links to the real one, with Reckoner's
 * files added. Gemini saves a file by replacing it, which breaks the link: `keepSaved` carries such files home.
 */
const OURS = /^reckoner(\.toml)?$/;

/** Gemini skips a policy that is a link, so these are copies, dated zero until it saves one. */
const POLICIES = '.gemini/policies';
const FOLDERS = ['.gemini', '.gemini/extensions', POLICIES];
const markUnchanged = (path: string): void => utimesSync(path, 0, 0);

/** Gemini creates these on first use, and keeps writing inside them. */
const GROWING = ['tmp', 'history'];
const PASSING = /\.(tmp|lock)\b/;
/** Logging out deletes this link. No other deletion is carried home, since a cleaner of /tmp could be its cause. */
const LOGIN = '.gemini/oauth_creds.json';
export const MANIFEST = '.gemini/extensions/reckoner/gemini-extension.json';
const SETTLE_MS = 100;

export const overlayHome = ({ runtimeDir }: LaunchContext): string => join(runtimeDir, 'home');
const realHome = ({ workspace }: LaunchContext): string => workspace.env.GEMINI_CLI_HOME || workspace.userHome;

/** Makes the links that are missing. */
export function createOverlay(context: LaunchContext): void {
  const [overlay, real] = [overlayHome(context), realHome(context)];
  const link = (path: string): void => {
    if (!existsSync(join(real, path)) || existsSync(join(overlay, path))) return;
    if (dirname(path) === POLICIES) {
      cpSync(join(real, path), join(overlay, path), { recursive: true, dereference: true });
      markUnchanged(join(overlay, path));
    } else symlinkSync(join(real, path), join(overlay, path));
  };
  for (const name of GROWING) mkdirSync(join(real, '.gemini', name), { recursive: true });
  for (const folder of FOLDERS) mkdirSync(join(overlay, folder), { recursive: true });
  for (const folder of FOLDERS.filter((each) => existsSync(join(real, each)))) {
    for (const name of readdirSync(join(real, folder))) {
      if (!OURS.test(name) && !PASSING.test(name)) link(join(folder, name));
    }
  }
  for (const name of ['.agents', '.env']) link(name);
}

/** A new folder moves home, and a link takes its place. One that cannot move, as from another disk, is copied `last`. */
function carryFolder(saved: string, real: string, last: boolean): void {
  mkdirSync(dirname(real), { recursive: true });
  if (last) cpSync(saved, real, { recursive: true, verbatimSymlinks: true });
  else if (!existsSync(real) && statSync(dirname(real)).dev === statSync(saved).dev) {
    renameSync(saved, real);
    symlinkSync(real, saved);
  }
}

function carryHome(context: LaunchContext, last: boolean): void {
  for (const folder of FOLDERS) {
    for (const entry of readdirSync(join(overlayHome(context), folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      const [saved, real] = [join(overlayHome(context), path), join(realHome(context), path)];
      if (OURS.test(entry.name) || PASSING.test(entry.name) || FOLDERS.includes(path)) continue;
      if (folder === POLICIES && statSync(saved).mtimeMs === 0) continue;
      if (entry.isDirectory() && (last || folder !== POLICIES)) carryFolder(saved, real, last);
      if (!entry.isFile()) continue;
      // The real file may itself be a link, into the user's dotfiles.
      const target = existsSync(real) ? realpathSync(real) : real;
      mkdirSync(join(realHome(context), folder), { recursive: true });
      copyFileSync(saved, `${target}.${process.pid}.tmp`);
      renameSync(`${target}.${process.pid}.tmp`, target);
      if (folder === POLICIES) markUnchanged(saved);
      else {
        symlinkSync(real, `${saved}.link.tmp`);
        renameSync(`${saved}.link.tmp`, saved);
      }
    }
  }
}

/** Carries files and folders home as they are saved. The function that it returns stops that, and carries the rest. */
export function keepSaved(context: LaunchContext): () => void {
  for (const folder of FOLDERS) mkdirSync(join(overlayHome(context), folder), { recursive: true });
  let timer: NodeJS.Timeout | undefined;
  const hasLogin = (): boolean => existsSync(join(overlayHome(context), LOGIN));
  let loggedIn = hasLogin();
  const carry = (last: boolean): void => {
    carryHome(context, last);
    // A cleaner would take Reckoner's own files along with the link.
    const cleaned = !existsSync(join(overlayHome(context), MANIFEST));
    if (loggedIn && !hasLogin() && !cleaned) rmSync(join(realHome(context), LOGIN), { force: true });
    loggedIn = hasLogin();
  };
  const attempt = (): void => {
    try {
      carry(false);
    } catch {
      // A file went away as it was read. The last pass tries again, and reports what still fails.
    }
  };
  const changed = (): void => {
    clearTimeout(timer);
    timer = setTimeout(attempt, SETTLE_MS);
  };
  const watchers = FOLDERS.map((folder) => watch(join(overlayHome(context), folder), changed).on('error', changed));
  return () => {
    for (const watcher of watchers) watcher.close();
    clearTimeout(timer);
    carry(true);
  };
}

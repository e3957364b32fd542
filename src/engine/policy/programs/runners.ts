import { basename, join } from 'node:path';
import { readPackageJson } from '../../languages/javascript/package-json.ts';
import { type Call, UNKNOWN } from '../shell/effect.ts';
import { readOptions } from '../shell/options.ts';
import { type Reading, readingsOf } from '../shell/verbs.ts';

/**
 * Programs that run the rest of their line as a command, by the words that come before it. `*` is any word, such as a
 * container's name. Flags may stand anywhere among these words.
 */
const HERE = `npx, pnpx, bunx, uvx, corepack, npm exec, npm x, pnpm exec, pnpm dlx, yarn exec, yarn dlx, bun x, uv run,
  uv tool run, pipx run, poetry run, pipenv run, pdm run, hatch run, rye run, pixi run, conda run, mamba run,
  micromamba run, bundle exec, composer exec, rustup run *, asdf exec, pyenv exec, rbenv exec, nodenv exec, fnm exec,
  volta run, devbox run, go tool, dotnet tool run, spring, xcrun, stack exec, cabal exec, opam exec`;

/** These run it where the paths are not this project's, or in many folders. */
const ELSEWHERE = `docker exec *, docker container exec *, docker compose exec *, docker compose run *, kubectl exec *,
  lerna exec, ddev exec, devcontainer exec, heroku run, railway run, lima, limactl shell *, colima ssh, minikube ssh,
  incus exec *, lxc exec *, multipass exec *, toolbox run, distrobox enter *, wsl`;

/** These start a container from an image, whose own entry point may do anything. */
const FROM_IMAGE = 'docker run *, docker container run *, kubectl run *';

/** These pass the rest on to the program itself, in another package. */
const FOR_PACKAGES = 'yarn workspace *, yarn workspaces foreach, pnpm recursive';

const RUNNERS = Object.entries({ HERE, ELSEWHERE, FROM_IMAGE, FOR_PACKAGES }).flatMap(([kind, list]) =>
  list.split(/,\s+/).map((entry) => {
    const [program, ...words] = entry.split(' ');
    return { kind, program, words };
  }),
);

const FOLDER_FLAGS: Readonly<Record<string, string>> = {
  pnpm: '-C --dir',
  npm: '-C --prefix',
  yarn: '--cwd',
  bun: '--cwd',
  uv: '--directory',
  poetry: '-C --directory',
};

const folderOf = (program: string, flags: readonly string[]): string | undefined => {
  const names = FOLDER_FLAGS[program];
  return names && readOptions(flags, names).values(names)[0];
};

/** A version after a package's name is dropped, and `@NAME/cli` provides NAME. */
const unversioned = ([name, ...args]: readonly string[]): string[] =>
  name === undefined ? [] : [name.replace(/(.)(@|==).*/, '$1').replace(/^@([\w-]+)\/cli$/, '$1'), ...args];

function runInner(call: Call, kind: string, { words, flags, rest }: Reading): string | undefined {
  if (kind === 'FOR_PACKAGES') return call.run([call.name, ...rest], { chdir: UNKNOWN });
  if (kind === 'HERE') {
    call.note({ kind: 'prepares' });
    const sources = /^np[mx]$/.test(call.name) ? readOptions(flags, '-c --call').values('-c --call') : [];
    for (const source of sources) call.script(source, []);
    if (rest.length > 0) return call.run(unversioned(rest), { chdir: folderOf(call.name, flags) });
    return void call.unknown();
  }
  const leavesContainer = words.includes('compose') && words.includes('run') && !flags.includes('--rm');
  const ownEntry = flags.some((flag) => flag.startsWith('--entrypoint'));
  if (kind === 'FROM_IMAGE' || rest.length === 0 || leavesContainer || ownEntry) call.unknown();
  // An image is often named after the program that it runs, as hashicorp/terraform is.
  const image = kind === 'FROM_IMAGE' ? basename(words.at(-1) ?? '').replace(/[:@].*/, '') : '';
  if (image) call.run([image, ...rest], { sight: 'guessed' });
  return call.run(rest, { sight: 'elsewhere' });
}

/** Judges the command that a runner runs, and gives its output. `undefined` if this is no runner. */
export function lookThrough(call: Call, [program = '', ...args]: readonly string[]): string | undefined {
  let output: string | undefined;
  for (const { kind, words } of RUNNERS.filter((runner) => runner.program === program)) {
    for (const [rank, reading] of readingsOf(program, args, words.length).entries()) {
      if (!words.every((word, at) => word === reading.words[at] || (word === '*' && reading.words[at]))) continue;
      if (rank === 0) output = runInner(call, kind, reading) || UNKNOWN;
      else call.run(unversioned(reading.rest), { sight: 'guessed' });
    }
  }
  return output;
}

/** What follows `--`, `run` or `exec` in these is for the project's own code. */
const PASSES_ARGUMENTS = /^(npm|pnpm|yarn|bun|deno|cargo|go|dotnet|gh|turbo|nx|make|just|vitest|jest|pytest)$/;

/** An unknown program may be a runner too, as in `infisical run -- prisma migrate reset`. */
export function guessInner(call: Call, [program = '', ...args]: readonly string[]): void {
  if (PASSES_ARGUMENTS.test(program)) return;
  if (args.includes('--')) return void call.run(args.slice(args.indexOf('--') + 1), { sight: 'guessed' });
  for (const { words, rest } of readingsOf(program, args, 1))
    if (/^(run|exec)$/.test(words[0] ?? '') && rest.length > 1) call.run(rest, { sight: 'guessed' });
}

const OTHER_PACKAGES = /^(-[rFw]|-ws|--(filter|recursive|workspaces?)(=.*)?)$/;

/** Judges the package script that `npm run NAME` or `pnpm NAME` runs. False if the folder has none by that name. */
export function runPackageScript(call: Call): boolean {
  const [{ words, flags }] = readingsOf(call.name, call.args, 2);
  const [verb = '', second = ''] = words;
  const explicit = /^run(-script)?$/.test(verb);
  if (!explicit && call.name === 'npm' && !/^(test|start)$/.test(verb)) return false;
  const chdir = folderOf(call.name, flags) ?? '.';
  if (!call.cwd || flags.some((flag) => OTHER_PACKAGES.test(flag))) return false;
  const scripts = readPackageJson(chdir.startsWith('/') ? chdir : join(call.cwd, chdir))?.scripts ?? {};
  const name = explicit ? second : verb;
  if (typeof scripts[name] !== 'string') return false;
  const added = call.args.slice(call.args.indexOf(name) + 1).filter((arg) => arg !== '--');
  for (const each of [`pre${name}`, name, `post${name}`]) {
    const source = scripts[each];
    if (typeof source !== 'string') continue;
    const passesOn = each === name && added.length > 0;
    call.script(passesOn ? `${source} "$@"` : source, ['sh', ...added], { chdir, sight: 'scripted' });
  }
  return true;
}

import { posix, relative } from 'node:path';
import { folderOf } from '../../platform/real-path.ts';
import type { FinishedRun } from '../language.ts';

const SYSTEMS = 'aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows';
const ARCHITECTURES = '386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm';
const PLATFORMS = `${SYSTEMS} ${ARCHITECTURES}`.split(' ');
const HERE = [process.platform, process.arch === 'x64' ? 'amd64' : process.arch];
/** Whether these are set depends on the toolchain. */
const UNSURE = /^(?:go1\.|cgo$|gc$|goexperiment\.)/;

/** Whether a `//go:build` line holds, where `&&` binds more tightly than `||`. */
function holds(expression: string, tags: readonly string[]): boolean {
  const group = /\(([^()]*)\)/.exec(expression);
  if (group) return holds(expression.replace(group[0], holds(group[1] ?? '', tags) ? 'unix' : 'ignore'), tags);
  const isSet = (term: string): boolean => (term.startsWith('!') ? !isSet(term.slice(1).trim()) : tags.includes(term));
  return expression.split('||').some((terms) => terms.split('&&').every((term) => isSet(term.trim())));
}

/** The files that `go` passes over: those of another module, or for another platform or build tag. */
export function unbuiltByGo(files: readonly string[], { check, project, env }: FinishedRun): string[] {
  if (!check.command.startsWith('go ')) return [];
  const given = /-tags[= ](?:(['"])(.*?)\1|(\S+))/.exec(`${check.command} ${check.env?.GOFLAGS ?? env.GOFLAGS}`);
  const race = check.command.includes(' -race') ? ['race'] : [];
  const tags = [...HERE, 'unix', ...race, ...((given?.[2] ?? given?.[3])?.split(/[, ]/) ?? [])];
  const moduleOf = (directory: string): string | undefined =>
    project
      .at(directory)
      .upwards()
      .find((each) => each.exists('go.mod'))?.directory;
  // A workspace, or a module that is replaced by a folder, brings other modules in.
  const own = moduleOf(check.directory ?? '');
  const joins = project.exists('go.work') || /=> *\.\.?\//.test(project.at(own ?? '').read('go.mod'));
  return files.filter((file) => {
    const path = relative(project.root, file);
    if (/(?:^|\/)testdata\//.test(path)) return false;
    if (!joins && moduleOf(folderOf(path)) !== own) return true;
    const [, ...suffixes] = posix
      .basename(path)
      .replace(/(?:_test)?\.go$/, '')
      .split('_');
    const last = suffixes.slice(ARCHITECTURES.split(' ').includes(suffixes.at(-1) ?? '') ? -2 : -1);
    if (last.some((suffix) => PLATFORMS.includes(suffix) && !HERE.includes(suffix))) return true;
    const line = /^\/\/go:build (.*)/m.exec(project.read(path).split(/^package /m, 1)[0] ?? '')?.[1];
    return line !== undefined && !line.split(/[^\w.]+/).some((tag) => UNSURE.test(tag)) && !holds(line, tags);
  });
}

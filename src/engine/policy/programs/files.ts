import { basename, relative, resolve } from 'node:path';
import { statOf } from '../../platform/files.ts';
import { type Call, DOWNLOAD, each, type Program } from '../shell/effect.ts';
import { list, withSubdirectories } from '../shell/locate.ts';
import { readOptions } from '../shell/options.ts';
import { isDirectory } from './listers.ts';

const remove: Program = (call) => {
  const options = readOptions(call.args, call.name === 'shred' ? '-n -s' : '');
  const tree = call.name === 'rimraf' || options.has('-r -R --recursive');
  call.touch(tree ? 'delete-tree' : 'delete', ...options.operands);
  if (call.name === 'shred') call.touch('write', ...options.operands);
  call.changes();
};

/** The files in the folder `copy` that a copy of the folder `source` would land on. */
function filesInTheWay(call: Call, source: string, copy: string): string[] {
  if (!call.cwd || !isDirectory(call, source) || !isDirectory(call, copy)) return [];
  const [from, to] = [resolve(call.cwd, source), resolve(call.cwd, copy)];
  return withSubdirectories([from])
    .flatMap((folder) => list(folder).map(({ name }) => resolve(to, relative(from, folder), name)))
    .filter((path) => statOf(path)?.isFile());
}

function copyInto(call: Call, sources: readonly string[], target: string | undefined, keeps: boolean): void {
  const intoDirectory = sources.length > 1 || target?.endsWith('/') || isDirectory(call, target ?? '.');
  const landings = (source: string): string[] => {
    const copy = `${target}/${basename(source)}`;
    return [copy, ...(call.name === 'cp' && !keeps ? filesInTheWay(call, source, copy) : [])];
  };
  for (const path of [target, ...(intoDirectory ? sources.flatMap(landings) : [])])
    call.touch(keeps ? 'write' : 'replace', path);
  call.changes();
}

const copy: Program = (call) => {
  const options = readOptions(
    call.args,
    `-t --target-directory -S --suffix${call.name === 'install' ? ' -m --mode -o -g' : ''}`,
  );
  const operands = [...options.operands];
  const target = options.values('-t --target-directory')[0] ?? (operands.length > 1 ? operands.pop() : '.');
  call.touch(call.name === 'mv' ? 'write' : 'read', ...operands);
  if (target === '/dev/null' && call.name === 'mv') call.touch('delete-tree', ...operands);
  const keeps = call.name === 'ln' ? !options.has('-f --force') : options.has('-n --no-clobber -b --backup');
  copyInto(call, operands, target, keeps);
  for (const mode of options.values('-m --mode')) judgeMode(call, mode);
};

const rsync: Program = (call) => {
  const valued =
    call.name === 'scp' ? '-P -i -o -F -J' : '-e --rsh --exclude --include --exclude-from --filter -f --chmod';
  const options = readOptions(call.args, valued);
  if (call.name === 'rsync' && options.has('-n --dry-run')) return;
  const [sources, target = ''] = [options.operands.slice(0, -1), options.operands.at(-1)];
  const deletes = call.args.some((arg) => arg.startsWith('--del'));
  for (const modes of options.values('--chmod'))
    for (const mode of modes.split(',')) judgeMode(call, mode.replace(/^[DF]/, ''));
  call.touch('read', ...sources);
  if (!/^[^/]+:/.test(target)) copyInto(call, sources, target, false);
  else if (deletes) return call.risk('destroy', 'deletes files on another machine');
  if (deletes) call.touch('delete-tree', target);
  call.changes();
};

function judgeMode(call: Call, mode: string): void {
  const bits = /^[0-7]+$/.test(mode) ? Number.parseInt(mode, 8) : 0;
  // Without a letter before it, `+w` obeys the umask and leaves others out.
  if (bits & 0o2 || /(^|,)[ug]*[oa][ugoa]*(-[a-zX]*)?[+=]([rxXst]*w|[ug])/.test(mode)) {
    call.risk('world-writable', 'lets every user of this machine write');
  }
  if (bits & 0o4000 || /(^|,)([go]*[ua][ugoa]*)?[+=][rwxX]*s/.test(mode))
    call.risk('root', 'makes a program run as its owner');
}

const chmod: Program = (call) => {
  const [mode = '', ...paths] = call.args.filter((arg) => !/^-([RcfvhHLP]+|-.*)$/.test(arg));
  judgeMode(call, mode);
  // Closing a key off from others is the usual repair, and leaves its content alone.
  if (!/^0?[4-7]00$|^(go|og)-rwx$/.test(mode)) call.touch('write', ...paths);
  call.changes();
};

const dd: Program = (call) => {
  for (const [, key, path] of call.args.map((arg) => /^(if|of)=(.*)$/s.exec(arg) ?? [])) {
    call.touch(key === 'if' ? 'read' : 'replace', path);
  }
};

const tar: Program = (call) => {
  const [first = '', ...rest] = call.args;
  const options = readOptions([first.replace(/^(?!-)/, '-'), ...rest], '-f --file -C --directory --exclude -T -X');
  if (options.has('-t --list')) return;
  if (options.has('-x --extract')) call.touch('write', ...options.values('-C --directory'), ...options.operands);
  else {
    call.touch('read', ...options.operands);
    call.touch('replace', ...options.values('-f --file'));
  }
  call.changes();
};

const compress: Program = (call) => {
  const options = readOptions(call.args, call.name === 'unzip' ? '-d -x' : call.name === 'zip' ? '-x' : '');
  const looks = { unzip: '-l -t -p -Z', zip: '--show-files' }[call.name] ?? '-c --stdout -l --list -t --test';
  if (options.has(looks) && !(call.name === 'zstd' && options.has('-o')))
    return call.touch('read', ...options.operands);
  call.touch(call.name.endsWith('zip') && call.name !== 'gzip' ? 'read' : 'write', ...options.operands);
  call.touch('write', ...options.values('-d'));
  call.changes();
};

/** Writes the paths that it is given, after the first `skipped` operands. */
function writer(valued = '', skipped = 0): Program {
  return (call) => {
    const options = readOptions(call.args, valued);
    call.touch(call.name === 'truncate' ? 'replace' : 'write', ...options.operands.slice(skipped));
    if (call.name === 'mkdir') for (const mode of options.values('-m --mode')) judgeMode(call, mode);
    call.changes();
  };
}

const tee: Program = (call) => {
  const options = readOptions(call.args);
  call.touch(options.has('-a --append') ? 'write' : 'replace', ...options.operands);
  if (call.input?.includes(DOWNLOAD)) for (const file of options.operands) call.downloads.add(basename(file));
  return call.input;
};

const keygen: Program = (call) => {
  const options = readOptions(call.args, '-f -t -b -C -N -R -F');
  if (options.has('-l -F')) return;
  const [file] = options.values('-f');
  if (file) call.touch(options.has('-y') ? 'read' : 'write', file);
  else call.script('touch ~/.ssh/id_ed25519');
};

const openssl: Program = (call) => {
  if (/^(ca|rehash|s_server|fipsinstall)$/.test(call.args[0] ?? '') || call.args.includes('-CAcreateserial'))
    call.unknown();
  for (const [at, arg] of call.args.entries()) {
    if (/^-(key)?out$/.test(arg)) call.touch('replace', call.args[at + 1]);
    if (arg === '-in' && call.args[0] !== 'x509') call.touch('read', call.args[at + 1]);
  }
};

export const FILE_PROGRAMS: readonly [string, Program][] = [
  ...each('rm unlink shred rimraf', remove),
  ...each('cp mv ln install', copy),
  ...each('rsync scp', rsync),
  ...each('gzip gunzip bzip2 xz zstd zip unzip', compress),
  ...each('touch rmdir sponge patch mkfifo trash vi vim nvim nano emacs ed ex dos2unix', writer('-r -d -t -i -p')),
  ...each('chown chgrp', writer('', 1)),
  ['mkdir', writer('-m --mode')],
  ['truncate', writer('-s --size -r')],
  ['chmod', chmod],
  ['dd', dd],
  ['tar', tar],
  ['tee', tee],
  ['ssh-keygen', keygen],
  ['openssl', openssl],
  [
    'mktemp',
    (call) => {
      call.changes();
      return '/tmp/tmp.XXXXXXXXXX';
    },
  ],
  ['umask', (call) => /^0*[0-7]?[0145]$/.test(call.args[0] ?? '') && judgeMode(call, '666')],
];

/**
 * Many programs take flags before their verb, as in `kubectl -n web get pods`. Whether such a flag takes the next word
 * as its value decides which word is the verb, and only the program knows. This file has the usual flags, and gives
 * every reading for the rest.
 */

/** Flags that take a value in whichever program has them. */
const VALUED = `--config --config-file --context --cwd --dir --directory --env --env-file --filter --host --kubeconfig
  --log-level --loglevel --manifest-path --name --namespace --output --package --prefix --profile --project
  --project-directory --project-name --python --region --registry --repo --user --workdir --workspace`;

const CONTAINER = `-f --file -p -H -c -e -u -w -v -l -m -h --volume --publish --network --net --entrypoint --label --mount
  --platform --index --add-host --cap-add --memory --cpus --hostname --gpus --pull --restart --link --volumes-from`;

const VALUED_IN: Readonly<Record<string, string>> = {
  'docker podman nerdctl': CONTAINER,
  'kubectl oc helm flux istioctl':
    '-n -s -c -l -o --container --cluster --server --as --kube-context --selector --image',
  npm: '-w -C -c --call',
  'npx pnpx bunx': '-p -c --call -w',
  'pnpm bun': '-C -F --filter-prod --reporter',
  yarn: '--include --exclude --from -j --jobs',
  'uv uvx pipx': '-p -w --with --with-requirements --with-editable --from --spec --extra --group --only-group --index',
  'poetry pdm hatch pixi': '-C -P -p -e --environment',
  'conda mamba micromamba': '-n -p',
  composer: '-d --working-dir',
  cargo: '-C -Z --color',
  go: '-C',
  gh: '-R',
  amtool: '-o',
  console: '-e',
  aws: '--endpoint-url --query',
  alembic: '-c -n -x',
  flask: '-A --app -e',
  mvn: '-f -pl -P -s',
  'heroku fly flyctl': '-a --app -r -c',
  pulumi: '-C -s --stack',
  'redis-cli valkey-cli': '-h -p -n -a -u',
  etcdctl: '-w --write-out --endpoints --cacert --cert --key',
  'restic borg': '-r -p --password-file',
  systemctl: '-t -p -M',
};

/** Flags that take no value in any program that does not list them above. */
const SWITCH =
  /^(-[itTdqrys]+|--(rm|no-.+|quiet|silent|yes|verbose|json|recursive|parallel|frozen|locked|offline|detach|interactive|tty|global|all.*|help|version))$/;

const wordsOf = (list: string): string[] => list.split(/\s+/);

const VALUED_BY_PROGRAM = new Map(
  Object.entries(VALUED_IN).flatMap(([names, flags]) => wordsOf(names).map((name) => [name, wordsOf(flags)] as const)),
);
const ALWAYS_VALUED = new Set(wordsOf(VALUED));

/** Each flag that is not known doubles the readings. */
const MAX_READINGS = 32;

export interface Reading {
  /** The first operands. */
  readonly words: readonly string[];
  /** The flags before and among them, with their values. */
  readonly flags: readonly string[];
  /** All from the next operand on, untouched. */
  readonly rest: readonly string[];
}

function takesValue(program: string, flag: string): boolean | undefined {
  if (flag.includes('=') || flag.startsWith('+')) return false;
  if (program === 'systemctl' && flag === '--user') return false;
  if (program === 'cargo' && flag === '--workspace') return false;
  if (ALWAYS_VALUED.has(flag) || VALUED_BY_PROGRAM.get(program)?.includes(flag)) return true;
  return SWITCH.test(flag) ? false : undefined;
}

/** The ways to read a program's first `count` operands. In the first, the likeliest, no unknown flag takes a value. */
export function readingsOf(program: string, args: readonly string[], count: number): [Reading, ...Reading[]] {
  const readings: Reading[] = [];
  const starts = [{ at: 0, words: [] as string[], flags: [] as string[] }];
  for (const { at: start, words, flags } of starts) {
    let at = start;
    for (; at < args.length && args[at] !== '--'; at++) {
      const [arg = '', next = '-'] = args.slice(at, at + 2);
      if (!/^[-+]./.test(arg)) {
        if (words.length === count) break;
        words.push(arg);
        continue;
      }
      flags.push(arg);
      const valued = !next.startsWith('-') && takesValue(program, arg);
      if (valued) flags.push(args[++at] as string);
      else if (valued === undefined && starts.length < MAX_READINGS)
        starts.push({ at: at + 2, words: [...words], flags: [...flags, next] });
    }
    readings.push({ words, flags, rest: args.slice(args[at] === '--' ? at + 1 : at) });
  }
  return readings as [Reading, ...Reading[]];
}

/** Patterns backtrack, so they see no more than this of a command. */
const MAX_MATCHED = 2000;

/** As in `aws s3 rm` or `gcloud compute instances list`. */
const MAX_VERBS = 4;

export function lineOf(words: readonly string[]): string {
  return words.join(' ').slice(0, MAX_MATCHED).replace(/\s+/g, ' ').trim();
}

/** Each reading of a command as one line with the verbs first: `kubectl get pods -n web`. The likeliest comes first. */
export function verbsFirst([program = '', ...args]: readonly string[]): [string, ...string[]] {
  const lines = readingsOf(program, args, MAX_VERBS).map(({ words, flags, rest }) =>
    lineOf([program, ...words, ...flags, ...rest]),
  );
  return lines as [string, ...string[]];
}

import { type Call, each, type Program, UNKNOWN } from '../shell/effect.ts';
import { readOptions } from '../shell/options.ts';
import { readingsOf, verbsFirst } from '../shell/verbs.ts';
import { KEEPS_OUTPUT, readsByConvention } from './convention.ts';
import { judgeHazards } from './hazards.ts';
import { isReadingLine, judgeLine, setsUpShell } from './reads.ts';
import { guessInner, lookThrough, runPackageScript } from './runners.ts';

/** Programs that take the same words as another. */
const SAME_AS: Readonly<Record<string, string>> = {
  podman: 'docker',
  nerdctl: 'docker',
  'docker-compose': 'docker compose',
  'podman-compose': 'docker compose',
  oc: 'kubectl',
  kubecolor: 'kubectl',
  awslocal: 'aws',
  mvnw: 'mvn',
  'dotnet-ef': 'dotnet ef',
};

/** Local clusters and machines that bring a client of their own, as in `microk8s kubectl get pods`. */
const BUNDLES_CLIENT = /^(colima|microk8s|k3s|k0s) (kubectl|nerdctl|helm|crictl)$/;

function commandOf({ name, args }: Pick<Call, 'name' | 'args'>): string[] {
  const [first = '', ...rest] = args;
  if (BUNDLES_CLIENT.test(`${name} ${first}`)) return commandOf({ name: first, args: rest });
  const program = Object.hasOwn(SAME_AS, name) ? (SAME_AS[name] as string) : name.replace(/^pip[\d.]+$/, 'pip');
  return [...program.split(' '), ...args];
}

/** Whether both the name and the verb are those of a read that is known. */
export const isKnownRead = (call: Call): boolean => isReadingLine(verbsFirst(commandOf(call))[0]);

/** Flags whose file a program uses without showing it. */
const USES_QUIETLY = /^(-i|-e|--(env-file|identity|key|cert|cacert|exclude|ignore\S*|ssl-\S+|kubeconfig))$/;

/** A program without a description of its own. */
export const anyTool: Program = (call) => {
  const { args } = call;
  const command = commandOf(call);
  const hazardous = judgeHazards(call, command);
  const output = lookThrough(call, command);
  if (output !== undefined) return output === UNKNOWN ? undefined : output;
  const lines = verbsFirst(command);
  if (setsUpShell(lines[0])) return ':';
  if (lines[0].startsWith('vercel env pull')) call.touch('write', args[2] ?? '.env.local');
  call.touch('mention', ...args.filter((arg, at) => !arg.startsWith('-') && !USES_QUIETLY.test(args[at - 1] ?? '')));
  const [likeliest, ...others] = lines.map(judgeLine);
  if (hazardous || likeliest === 'writes') return call.changes();
  const mayRead = !others.includes('writes');
  if (mayRead && likeliest === 'asks' && !KEEPS_OUTPUT.test(` ${args.join(' ')}`)) return;
  if (mayRead && likeliest) return call.note({ kind: 'tool-read' });
  if (mayRead && readsByConvention(call, command)) return call.note({ kind: 'guess' });
  guessInner(call, command);
  return call.unknown();
};

const isRead = (command: readonly string[]): boolean =>
  isReadingLine(verbsFirst(command)[0]) ||
  /^(tsc|eslint|prettier|vitest|jest|vite|webpack|playwright|next) --version$/.test(command.join(' '));

/** Besides their own verbs, these run a package script or an installed program by its name alone. */
const packageManager: Program = (call) => {
  const own = judgeLine(verbsFirst([call.name, ...call.args])[0]);
  const readings = readingsOf(call.name, call.args, 0).map(({ rest }) => rest.slice(rest[0] === 'run' ? 1 : 0));
  const [verb = ''] = readings[0] ?? [];
  if (!own && !/^(exec|dlx|x)$/.test(verb) && runPackageScript(call)) return;
  if (call.name === 'npm' || (own && own !== 'writes')) return anyTool(call);
  // A script of the same name in another package would come first, but it is likely to run the same program.
  if (verb === 'rimraf' || (!own && isRead(readings[0] ?? []))) return call.run(readings[0] ?? []);
  if (!own) for (const rest of readings) call.run(rest, { sight: 'guessed' });
  return anyTool(call);
};

/** These pass a command on to the project's container, with no verb before it. */
const devContainer: Program = (call) => {
  call.run(call.name === 'sail' && call.args[0] === 'down' ? ['docker', 'compose', ...call.args] : call.args, {
    sight: 'guessed',
  });
  return anyTool(call);
};

const GH_FIELDS = '-f -F --field --raw-field';

/** `gh api` sends fields with POST, which is also how GraphQL is asked a question. */
const gh: Program = (call) => {
  const { operands, values, has } = readOptions(call.args, `${GH_FIELDS} -X --method --input -H --header -q --jq -t`);
  if (operands[0] !== 'api') return anyTool(call);
  judgeHazards(call, ['gh', ...call.args]);
  const [method = has(`${GH_FIELDS} --input`) ? 'POST' : 'GET'] = values('-X --method');
  const query = values(GH_FIELDS).find((field) => field.startsWith('query=')) ?? '';
  const asks = operands[1] === 'graphql' && /^query=\s*(query\b|\{)/.test(query) && !/\bmutation\b|\0/.test(query);
  if (!asks && !/^(GET|HEAD)$/i.test(method)) call.unknown();
};

/** A new table replaces the old one, unless the old one's listing is part of it. */
const crontab: Program = (call) => {
  if (call.input !== undefined && !call.input.includes(UNKNOWN)) call.risk('destroy', 'replaces every scheduled job');
  anyTool(call);
};

/** Codex and others pass a patch to a command of this name. */
const applyPatch: Program = (call) => {
  const patch = [...call.args, call.input].join('\n');
  for (const [, path] of patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm))
    call.touch('write', path?.trim());
  call.changes();
};

export const TOOLS: readonly [string, Program][] = [
  ...each('npm pnpm yarn bun', packageManager),
  ...each('sail ddev lando', devContainer),
  ['gh', gh],
  ['apply_patch', applyPatch],
  ['crontab', crontab],
];

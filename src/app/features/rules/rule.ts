import { TARGET_KINDS } from '../../../engine/memory/entry.ts';
import { readMetrics, ruleStops } from '../../../engine/memory/metrics.ts';
import { headline } from '../../../engine/memory/render.ts';
import { describeTarget } from '../../../engine/memory/rules/describe.ts';
import { type Rule, removeRule, rulesOf } from '../../../engine/memory/rules/rules.ts';
import type { MemoryStore } from '../../../engine/memory/store.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { count, plainText } from '../../../engine/platform/text.ts';
import { byAction } from '../../cli/actions.ts';
import { storeOf } from '../memory/store.ts';
import type { Handler } from '../types.ts';
import { addCheckedRule } from './add.ts';

const list: Handler = async (context) => {
  const store = storeOf(context);
  const stops = ruleStops(readMetrics(store));
  const rules = rulesOf(store);
  const data = rules.map(({ id, summary, target, files, proposed = false, path, line }) => ({
    id,
    say: summary,
    kind: target.kind,
    target: target.text,
    files,
    proposed,
    stopped: stops.get(id) ?? 0,
    path,
    line,
  }));
  const lines = rules.map((each) => {
    const state = each.proposed
      ? 'proposed: "rule accept" enforces it'
      : `stopped an agent ${count(stops.get(each.id) ?? 0, 'time')}`;
    return `${each.id}  ${plainText(describeTarget(each.target, each.files))}\n  ${headline(each, 160)}\n  ${state}`;
  });
  const none = 'There are no rules. Add one, as in: rule add --say "Use pnpm" --command npm';
  return { text: lines.join('\n') || none, data, exitCode: store.problems().length > 0 ? 2 : 0 };
};

const add: Handler = async (context) => {
  const { options, args } = context;
  const [kind, ...more] = TARGET_KINDS.filter((name) => typeof options[name] === 'string');
  if (!kind || more.length > 0) throw new SetupError('Give one of --command, --path and --pattern.');
  if (args.length > 0) throw new SetupError(`"${args[0]}" belongs to no option. Put quotes around several words.`);
  if (typeof options.say !== 'string') throw new SetupError('Give --say, with what the agent should do instead.');
  const target = { kind, text: String(options[kind]) };
  const files = typeof options.files === 'string' ? options.files.split(/,\s+/) : [];
  const { id } = await addCheckedRule(storeOf(context), { say: options.say, target, files });
  return { text: `Added ${id}, which ${plainText(describeTarget(target, files))}.`, data: { id } };
};

const accept: Handler = async (context) => {
  const store = storeOf(context);
  const found = named(store, context.args[0]);
  if (found.proposed) await store.enforce(found);
  return { text: `${found.id} now ${plainText(describeTarget(found.target, found.files))}.`, data: { id: found.id } };
};

const remove: Handler = async (context) => {
  const store = storeOf(context);
  const found = named(store, context.args[0]);
  await removeRule(store, found);
  return { text: `Removed ${found.id}.`, data: { id: found.id } };
};

/** The start of an id will do, if only one rule has it. */
function named(store: MemoryStore, given: string | undefined): Rule {
  if (!given) throw new SetupError('Name the rule by its id, which "rule list" shows.');
  const [found, ...others] = rulesOf(store).filter(({ id }) => id.startsWith(given) || id.startsWith(`rule-${given}`));
  if (!found || others.length > 0)
    throw new SetupError(`${found ? 'Several rules have' : 'No rule has'} the id "${given}". "rule list" shows them.`);
  return found;
}

export const rule = byAction('rule', { list, add, accept, remove });

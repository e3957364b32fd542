import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { Sheet } from '../../../components/sheet.tsx';
import { Prose } from '../../../components/text.tsx';
import { TextField } from '../../../components/text-field.tsx';
import { type Entry, TARGET_KINDS, type Target } from '../../../engine/memory/entry.ts';
import { hunksOf } from '../../../engine/memory/fixes.ts';
import { headline } from '../../../engine/memory/render.ts';
import { describeTarget } from '../../../engine/memory/rules/describe.ts';
import { callsRemovedBy, targetFor } from '../../../engine/memory/rules/propose.ts';
import { messageOf } from '../../../engine/platform/errors.ts';
import { NARROW } from '../../panel/overlays.ts';
import type { Panel } from '../../panel/panel.ts';
import { useClose, usePanel } from '../../panel/use-panel.ts';
import { addCheckedRule } from './add.ts';

const ASKS: Readonly<Record<Target['kind'], string>> = {
  command: 'Refuse commands that start with:',
  path: 'Refuse to write these files:',
  pattern: 'Fail a turn that adds this code, in any file:',
};

function suggestionFor(entry: Entry): Target {
  const [call] = callsRemovedBy(hunksOf(entry));
  return targetFor(entry) ?? { kind: entry.fix ? 'pattern' : 'command', text: call ?? '' };
}

function EnforceView({ entry }: { readonly entry: Entry }): ReactElement {
  const { session, store } = usePanel();
  const close = useClose();
  const [target, setTarget] = useState(() => suggestionFor(entry));
  const [problem, setProblem] = useState<string>();
  const nextKind = TARGET_KINDS[(TARGET_KINDS.indexOf(target.kind) + 1) % TARGET_KINDS.length] ?? 'command';
  function change(fields: Partial<Target>): void {
    setTarget({ ...target, ...fields });
    setProblem(undefined);
  }
  async function save(): Promise<void> {
    try {
      await addCheckedRule(session.memory, { say: headline(entry, 500), target });
      close();
      store.say(`A rule now ${describeTarget(target)}, for every agent.`);
    } catch (error) {
      setProblem(messageOf(error));
    }
  }
  useKeys({ tab: () => change({ kind: nextKind }) });
  return (
    <Sheet
      label="rule"
      title="Enforce this"
      closeKeys="escape ctrl+c"
      foot={<TextField prompt="› " value={target.text} onChange={(text) => change({ text })} onSubmit={save} />}
      hints={[
        ['enter', 'enforce'],
        ['tab', nextKind],
        ['esc', 'cancel'],
      ]}
    >
      <Box flexDirection="column" gap={1}>
        <Prose tone="peak">{headline(entry, 240)}</Prose>
        <Prose tone={problem ? 'warning' : 'muted'}>{problem ?? ASKS[target.kind]}</Prose>
      </Box>
    </Sheet>
  );
}

/** Says yes to a proposed rule, or asks what a lesson or a preference should forbid. */
export async function enforce({ session, store, overlays }: Panel, entry: Entry): Promise<void> {
  if (entry.category !== 'rules' || !entry.target)
    return overlays.push({ ...NARROW, view: <EnforceView entry={entry} /> });
  if (entry.proposed) await session.memory.enforce(entry);
  store.say(`This rule ${entry.proposed ? 'now ' : ''}${describeTarget(entry.target, entry.files)}.`);
}

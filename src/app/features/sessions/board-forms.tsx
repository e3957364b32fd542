import { existsSync } from 'node:fs';
import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useMemo, useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import type { Hint } from '../../../components/sheet.tsx';
import { Styled } from '../../../components/text.tsx';
import { TextField } from '../../../components/text-field.tsx';
import { messageOf } from '../../../engine/platform/errors.ts';
import { requireProgram } from '../../../engine/platform/programs.ts';
import { locateProject } from '../../../engine/platform/project.ts';
import { shellWords } from '../../../engine/platform/shell-words.ts';
import { shellQuote } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { worktreeFile } from '../../../engine/worktrees/record.ts';
import { homePath } from '../../panel/status.ts';
import { freeNames, listSessions, type SessionRecord } from '../../sessions/records.ts';
import type { Departure } from '../../sessions/wire.ts';

interface LineFormProps {
  readonly label: string;
  readonly initial?: string;
  /** If it throws, the form stays and says why. */
  onSubmit(line: string): unknown;
}

/** One line to fill in, under its label. */
export function LineForm({ label, initial = '', onSubmit }: LineFormProps): ReactElement {
  const [value, setValue] = useState(initial);
  const [problem, setProblem] = useState('');
  async function submit(line: string): Promise<void> {
    try {
      if (line.trim()) await onSubmit(line.trim());
    } catch (error) {
      setProblem(messageOf(error));
    }
  }
  return (
    <Box flexDirection="column" flexShrink={0}>
      <Styled tone={problem ? 'error' : 'dim'} wrap="truncate">
        {problem || label}
      </Styled>
      <TextField prompt="›" value={value} onChange={setValue} onSubmit={submit} />
    </Box>
  );
}

export const NEW_SESSION_HINTS: readonly Hint[] = [
  ['enter', 'start'],
  ['NAME:', 'in front names it'],
];

interface NewSessionProps {
  readonly workspace: Workspace;
  /** The session whose folder it takes, and whose command it proposes. */
  readonly like?: SessionRecord;
  onGo(departure: Departure): void;
}

/** In a repository it proposes a worktree, and Tab changes that. */
export function NewSessionField({ workspace, like, onGo }: NewSessionProps): ReactElement {
  const { cwd: here = workspace.cwd, path = workspace.project.root } = like ?? {};
  // Beside a session in a worktree, the new one starts from the user's own tree too.
  const cwd = useMemo(() => worktreeFile(workspace.home, path).read()?.origin ?? here, [workspace, path, here]);
  const inGit = useMemo(() => existsSync(cwd) && locateProject(cwd).gitDir !== undefined, [cwd]);
  const [worktree, setWorktree] = useState(inGit);
  useKeys({ tab: inGit && (() => setWorktree(!worktree)) });
  function start(line: string): void {
    const [label = '', name] = /^(\S+): +/.exec(line) ?? [];
    // It throws for a name that is taken or unfit, while the form can still say so.
    freeNames(listSessions(workspace.home), cwd, name);
    const [program, ...args] = shellWords(line.slice(label.length)) ?? [];
    if (!program) throw new Error('That is not one plain command. Close its quotes, and leave out pipes.');
    requireProgram([program], workspace.env);
    onGo({ type: 'start', command: [program, ...args], cwd, worktree, name });
  }
  const initial = like?.command?.map(shellQuote).join(' ') ?? workspace.settings.default_agent;
  const [place, other] = worktree ? ['a worktree of ', ' (tab: in place)'] : ['', inGit ? ' (tab: in a worktree)' : ''];
  return (
    <LineForm
      label={`The agent to start in ${place}${homePath(cwd, workspace)}${other}`}
      initial={initial}
      onSubmit={start}
    />
  );
}

import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useState } from 'react';
import { Styled } from '../../../components/text.tsx';
import { TextField } from '../../../components/text-field.tsx';
import { messageOf } from '../../../engine/platform/errors.ts';
import { requireProgram } from '../../../engine/platform/programs.ts';
import { shellWords } from '../../../engine/platform/shell-words.ts';
import { shellQuote } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { homePath } from '../../panel/status.ts';
import type { SessionRecord } from '../../sessions/records.ts';
import type { Departure } from '../../sessions/wire.ts';

/** The sessions that a digit leads to, in order. A stray digit must not start a stopped one. */
export const numbered = (sessions: readonly SessionRecord[]): SessionRecord[] =>
  sessions.filter(({ state }) => state !== 'stopped').slice(0, 9);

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

interface NewSessionProps {
  readonly workspace: Workspace;
  /** The session whose folder it takes, and whose command it proposes. */
  readonly like?: SessionRecord;
  onGo(departure: Departure): void;
}

const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuote(word));

export function NewSessionField({ workspace, like, onGo }: NewSessionProps): ReactElement {
  const cwd = like?.cwd ?? workspace.cwd;
  function start(line: string): void {
    const [program, ...args] = shellWords(line) ?? [];
    if (!program) throw new Error('That is not one plain command. Close its quotes, and leave out pipes.');
    requireProgram([program], workspace.env);
    onGo({ type: 'start', command: [program, ...args], cwd });
  }
  const initial = like?.command?.map(quoted).join(' ') ?? workspace.settings.default_agent;
  return <LineForm label={`The agent to start in ${homePath(cwd, workspace)}`} initial={initial} onSubmit={start} />;
}

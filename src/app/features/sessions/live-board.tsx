import type { ReactElement, ReactNode } from 'react';
import { useContext, useEffect, useMemo, useReducer, useState } from 'react';
import type { BoardRow } from '../../../components/board.tsx';
import { Board, Figures, SessionDetail, TaskProgress } from '../../../components/board.tsx';
import { useKeys } from '../../../components/keys.ts';
import type { Hint } from '../../../components/sheet.tsx';
import { CLOSE, FrameContext, Sheet } from '../../../components/sheet.tsx';
import { Styled } from '../../../components/text.tsx';
import { BoardSource } from '../../../engine/factory/observe/board.ts';
import type { TaskView } from '../../../engine/factory/state/database.ts';
import { Database } from '../../../engine/factory/state/database.ts';
import { isActive } from '../../../engine/factory/state/records.ts';
import { messageOf } from '../../../engine/platform/errors.ts';
import { count } from '../../../engine/platform/text.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { homePath } from '../../panel/status.ts';
import { runApart } from '../../sessions/apart.ts';
import { ask } from '../../sessions/ask.ts';
import { numberedIds } from '../../sessions/numbers.ts';
import { queuedLines } from '../../sessions/queued.ts';
import type { SessionRecord } from '../../sessions/records.ts';
import { listSessions, needsYou, saveNamed } from '../../sessions/records.ts';
import { stopSession } from '../../sessions/stop.ts';
import type { Departure, PanelRequest } from '../../sessions/wire.ts';
import { LineForm, NEW_SESSION_HINTS, NewSessionField } from './board-forms.tsx';
import type { Standings, WorktreeFacts } from './worktree-facts.ts';
import { conflictLines, distanceOf, noteLines, readStandings, worktreeFacts } from './worktree-facts.ts';

const REFRESH_MS = 500;
/** Git is asked this often at most, and kept to a tenth of the time. */
const FORECAST_MS = 2000;
const FORECAST_PAUSE = 10;

interface Entry extends BoardRow {
  /** What waits for an answer comes first, then what else needs the user, then what is under way, then the rest. */
  readonly rank: number;
  readonly session?: SessionRecord;
  readonly worktree?: WorktreeFacts;
  readonly task?: TaskView;
}

function sessionEntry(session: SessionRecord, number: number, worktree?: WorktreeFacts): Entry {
  const { id, name, agent, branch, state, verdict, files, context, costUsd, said, question, prompts } = session;
  const calls = needsYou(session);
  const [conflict] = worktree ? conflictLines(worktree) : [];
  const landing = worktree?.landing ? worktree.lastLanding : undefined;
  return {
    ...{ id, name, agent, branch, verdict, context, costUsd, calls, session, worktree },
    state: worktree?.landing ? 'landing' : state,
    distance: worktree && distanceOf(worktree),
    conflicts: conflict !== undefined,
    number: number || undefined,
    size: files.length > 0 ? count(files.length, 'file') : '',
    says: question?.title ?? landing ?? conflict ?? said ?? prompts.at(-1) ?? '',
    rank: state === 'waiting' ? -1 : calls ? 0 : state === 'stopped' ? 2 : 1,
  };
}

function taskEntry(task: TaskView, doing?: string): Entry {
  const { id, status: state, branch, costUsd, label } = task;
  const says = doing ? `${doing} ⠄ ${label}` : label;
  const calls = state === 'waiting';
  const rank = calls ? 0 : isActive(state) || state === 'watching' ? 1 : 3;
  return {
    id,
    name: id,
    agent: 'task',
    branch,
    state,
    size: '',
    costUsd: costUsd ?? undefined,
    says,
    calls,
    rank,
    task,
  };
}

/** An open form belongs to one session and one question, however the list moves meanwhile. */
interface Form {
  readonly kind: 'answer' | 'prompt' | 'rename' | 'stop' | 'land' | 'new';
  readonly session?: SessionRecord;
}

/** How the worktrees stand, read again and again while the board is open. */
function useStandings({ home, env }: Workspace): Standings {
  const [standings, setStandings] = useState<Standings>(new Map());
  useEffect(() => {
    let timer: NodeJS.Timeout | undefined;
    let open = true;
    async function read(): Promise<void> {
      const began = performance.now();
      const found = await readStandings(home, listSessions(home), env).catch(() => new Map());
      if (!open) return;
      setStandings(found);
      timer = setTimeout(read, Math.max(FORECAST_MS, FORECAST_PAUSE * (performance.now() - began)));
    }
    void read();
    return () => {
      open = false;
      clearTimeout(timer);
    };
  }, [home, env]);
  return standings;
}

interface LiveBoardProps {
  readonly workspace: Workspace;
  /** The session that the user is in. */
  readonly current?: string;
  onGo(departure: Departure): void;
  /** `name` is a session's, or the id of a task. */
  onReview(name: string): void;
}

/** The sessions and tasks of every project, and what can be done to a session from outside it. */
export function LiveBoard({ workspace, current, onGo, onReview }: LiveBoardProps): ReactElement {
  const { home } = workspace;
  const { close } = useContext(FrameContext);
  const [ticks, refresh] = useReducer((sofar: number) => sofar + 1, 0);
  const [chosen, choose] = useState<string>();
  const [form, open] = useState<Form>();
  const [problem, setProblem] = useState('');
  const database = useMemo(() => new Database(workspace), [workspace]);
  const source = useMemo(() => new BoardSource(database), [database]);
  useEffect(() => {
    const timer = setInterval(refresh, REFRESH_MS);
    return () => {
      clearInterval(timer);
      database.dispose();
    };
  }, [database]);

  const standings = useStandings(workspace);

  // Each tick reads the disk again.
  const { entries, totals } = useMemo(() => {
    const sessions = listSessions(home);
    const numbered = numberedIds(home);
    const { tasks, totals } = source.overview();
    const all = [
      ...sessions.map((each) =>
        sessionEntry(each, numbered.indexOf(each.id) + 1, worktreeFacts(home, each, sessions, standings)),
      ),
      ...tasks.map((each) => taskEntry(each, database.doing(each))),
    ];
    return { entries: all.sort((a, b) => a.rank - b.rank), totals };
  }, [home, database, source, standings, ticks]);
  // Until the user picks a row, the board follows the first.
  const selected = Math.max(
    0,
    entries.findIndex(({ id }) => id === chosen),
  );
  const { session, task, worktree } = entries[selected] ?? {};
  const reviewed = worktree || session?.firstTurn ? session?.name : task?.baseCommit ? task.id : undefined;
  const running = session && session.state !== 'stopped';

  function begin(kind: Form['kind']): void {
    choose(entries[selected]?.id);
    setProblem('');
    open({ kind, session });
  }
  async function tell(target: SessionRecord, request: PanelRequest): Promise<void> {
    if (!(await ask(home, target.id, request))) throw new Error(`${target.name} has stopped.`);
  }
  /** A form's line keeps its errors. For a single key they are shown above the hints. */
  function finish(work: Promise<unknown>): void {
    open(undefined);
    work.then(refresh, (error) => setProblem(messageOf(error)));
  }

  const target = form?.session;
  const lands = worktree && !worktree.landing;
  const confirmations: Partial<Record<Form['kind'], () => unknown>> = target
    ? {
        stop: () => finish(stopSession(workspace, target)),
        land: () => finish(Promise.resolve(runApart(workspace, ['land', target.name]))),
      }
    : {};
  const confirm = form && confirmations[form.kind];
  const question = form?.kind === 'answer' ? target?.question : undefined;
  const answers = question?.choices.map(({ key }) => [
    key,
    () => target && finish(tell(target, { type: 'answer', question: question.id, key })),
  ]);
  useKeys(
    form
      ? {
          'escape ctrl+c': () => open(undefined),
          y: confirm,
          n: confirm && (() => open(undefined)),
          ...Object.fromEntries(answers ?? []),
        }
      : {
          'escape q ctrl+c': close,
          enter: session && (() => onGo({ type: 'switch', id: session.id })),
          a: session?.question && (() => begin('answer')),
          d: reviewed !== undefined && (() => onReview(reviewed)),
          p: running && (() => begin('prompt')),
          l: lands && (() => begin('land')),
          r: session && (() => begin('rename')),
          x: session && (() => begin('stop')),
          n: () => begin('new'),
          ...Object.fromEntries(entries.map(({ id, number }) => [String(number), () => onGo({ type: 'switch', id })])),
        },
  );

  function formView(): ReactNode {
    if (form?.kind === 'new') return <NewSessionField workspace={workspace} like={target} onGo={onGo} />;
    if (!form || !target)
      return (
        problem && (
          <Styled tone="error" wrap="truncate">
            {problem}
          </Styled>
        )
      );
    if (form.kind === 'stop')
      return <Styled tone="warning" wrap="truncate">{`End ${target.name}? Its files stay as they are.`}</Styled>;
    if (form.kind === 'land')
      return (
        <Styled
          tone="warning"
          wrap="truncate"
        >{`Commit the work of ${target.name}, and land it on ${worktree?.base ?? 'its base'} if it passes?`}</Styled>
      );
    if (form.kind === 'answer')
      return <Styled tone="warning" wrap="truncate">{`${target.name}: ${question?.title}`}</Styled>;
    const submit = async (line: string): Promise<void> => {
      if (form.kind === 'prompt') await tell(target, { type: 'send', text: line });
      else if (target.state === 'stopped') saveNamed(home, target, line);
      else await tell(target, { type: 'rename', name: line });
      finish(Promise.resolve());
    };
    return (
      <LineForm label={`A ${form.kind === 'prompt' ? 'prompt' : 'new name'} for ${target.name}`} onSubmit={submit} />
    );
  }

  const choices: Hint[] = question?.choices.map(({ key, label }) => [key, label]) ?? [
    confirm ? ['y', form.kind === 'stop' ? 'end it' : 'land it'] : ['enter', 'confirm'],
  ];
  const actions: (Hint | false | undefined)[] = [
    session && ['enter', running ? 'go' : 'resume'],
    session?.question && ['a', 'answer'],
    reviewed !== undefined && ['d', 'review'],
    running && ['p', 'prompt'],
    lands && ['l', 'land'],
    ['n', 'new'],
    session && ['r', 'rename'],
    session && ['x', 'stop'],
    CLOSE,
  ];
  const shown = target ?? session;
  return (
    <Sheet
      label="board"
      closeKeys=""
      aside={totals.tasks > 0 && <Figures totals={totals} />}
      foot={formView() || undefined}
      hints={
        form
          ? [...(form.kind === 'new' ? NEW_SESSION_HINTS : choices), ['esc', 'cancel']]
          : actions.filter((hint) => !!hint)
      }
    >
      <Board
        rows={entries}
        current={current}
        selected={selected}
        onSelect={form ? undefined : (at) => choose(entries[at]?.id)}
      >
        {shown && (
          <SessionDetail
            {...shown}
            folder={homePath(shown.cwd, workspace)}
            warnings={worktree && conflictLines(worktree)}
            notes={[...(worktree ? noteLines(worktree) : []), ...queuedLines(home, shown.id)]}
          />
        )}
        {!shown && task && <TaskProgress task={task} detail={source.detail(task)} />}
      </Board>
    </Sheet>
  );
}

import type { ReactElement } from 'react';
import { useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { ScrollView } from '../../../components/scroll-view.tsx';
import { Sheet } from '../../../components/sheet.tsx';
import { Heading, ListItem, Spread, Styled } from '../../../components/text.tsx';
import { shortId } from '../../../engine/checkpoints/find.ts';
import { readLog } from '../../../engine/checkpoints/git/position.ts';
import { count } from '../../../engine/platform/text.ts';
import { lastTurn } from '../../../engine/review/ranges.ts';
import { sessionsIn, type Target, timelineOf } from './target.ts';

/** A range to choose, by the word that names it. */
export interface Choice {
  readonly word: string;
  readonly label: string;
  readonly note?: string;
  /** The heading that starts with it. */
  readonly group?: string;
}

const MAX_TURNS = 10;
const MAX_COMMITS = 30;

export async function choicesFor({ workspace, session }: Target): Promise<Choice[]> {
  const timeline = timelineOf(workspace);
  const inGit = workspace.project.gitDir !== undefined;
  const commits = inGit ? await readLog(workspace, `-${MAX_COMMITS}`, '--format=%H %s') : [];
  const usual = [
    { word: '', label: 'Since you last looked' },
    lastTurn(timeline) && { word: 'turn', label: 'The last turn' },
    (session ?? sessionsIn(workspace).at(-1))?.firstTurn && { word: 'session', label: 'The session' },
    inGit && { word: 'uncommitted', label: 'All that is uncommitted' },
    inGit && { word: 'branch', label: 'The branch against its base' },
  ];
  const turns = timeline.filter(({ kind, files }) => kind === 'turn' && files > 0).reverse();
  return [
    ...usual.flatMap((choice) => (choice ? { ...choice, note: choice.word } : [])),
    ...turns.slice(0, MAX_TURNS).map((turn, at) => {
      const note = `${count(turn.files, 'file')}  ${shortId(turn)}`;
      return { word: turn.id, label: turn.prompt, note, group: at === 0 ? 'turns' : undefined };
    }),
    ...commits.map((line, at) => {
      const [commit = '', ...subject] = line.split(' ');
      return {
        word: `${commit}^!`,
        label: subject.join(' '),
        note: commit.slice(0, 7),
        group: at === 0 ? 'commits' : undefined,
      };
    }),
  ];
}

interface RangePickerProps {
  readonly choices: readonly Choice[];
  onPick(word: string): void;
  onType(): void;
}

export function RangePicker({ choices, onPick, onType }: RangePickerProps): ReactElement {
  const [selected, select] = useState(0);
  useKeys({ enter: () => onPick(choices[selected]?.word ?? ''), '/ :': onType });
  function item(at: number): ReactElement {
    const { label, note, group } = choices[at] as Choice;
    return (
      <>
        {group && <Heading label={group} />}
        <ListItem selected={at === selected}>
          <Spread end={<Styled tone="dim">{`${note} `}</Styled>}>
            <Styled tone={at === selected ? 'peak' : 'text'}>{` ${label}`}</Styled>
          </Spread>
        </ListItem>
      </>
    );
  }
  return (
    <Sheet
      label="review"
      title="Choose a range"
      hints={[
        ['enter', 'review it'],
        ['/', 'type one'],
        ['esc', 'back'],
      ]}
    >
      <ScrollView count={choices.length} item={item} selected={selected} onSelect={select} />
    </Sheet>
  );
}

import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { useContext, useMemo, useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { ScrollView, ViewportContext } from '../../../components/scroll-view.tsx';
import { CLOSE, Sheet } from '../../../components/sheet.tsx';
import { ListItem, Styled } from '../../../components/text.tsx';
import { TextField } from '../../../components/text-field.tsx';
import { messageOf } from '../../../engine/platform/errors.ts';
import { redact } from '../../../engine/platform/redact.ts';
import { changeChoices, readChoices } from '../../panel/choices.ts';
import type { Panel } from '../../panel/panel.ts';
import { useClose, usePanel } from '../../panel/use-panel.ts';
import { commandsFor } from '../catalog.ts';
import type { Completion } from './completion.ts';
import { complete } from './completion.ts';

const HISTORY_LENGTH = 200;
const MAX_OFFERS = 8;

interface Offers {
  readonly list: readonly Completion[];
  /** The one that Tab has put on the line. */
  readonly taken?: number;
}

function OfferList({ list, taken }: Offers): ReactElement {
  const viewport = useContext(ViewportContext);
  const rows = Math.min(list.length, MAX_OFFERS);
  const width = Math.max(12, ...list.map(({ label }) => label.length + 2));
  const item = (at: number): ReactNode => (
    <ListItem selected={at === taken}>
      <Styled tone="muted" wrap="truncate">
        <Styled tone={at === taken ? 'peak' : 'text'}>{list[at]?.label.padEnd(width)}</Styled>
        {list[at]?.summary}
      </Styled>
    </ListItem>
  );
  return (
    <Box flexDirection="column" height={rows}>
      <ViewportContext value={{ ...viewport, rows }}>
        <ScrollView
          count={list.length}
          item={item}
          selected={taken}
          obeys={(name) => /^(page|shift\+)(up|down)$/.test(name)}
        />
      </ViewportContext>
    </Box>
  );
}

/** The `/` line. It stands on the footer, with what it can complete to above it. `earlier` is oldest first. */
function CommandLine({ earlier }: { readonly earlier: readonly string[] }): ReactElement {
  const panel = usePanel();
  const close = useClose();
  const commands = useMemo(() => commandsFor(panel.features, 'line'), [panel]);
  const offersFor = (typed: string): Offers => ({
    list: complete(typed, commands, (name) => commands.find((each) => each.name === name)?.complete?.(panel)),
  });
  /** The earlier lines as they have been edited, and last the new one. */
  const [lines, setLines] = useState([...earlier, '']);
  const [recalled, setRecalled] = useState(earlier.length);
  const [offers, setOffers] = useState(() => offersFor(''));
  const text = lines[recalled] ?? '';

  function edit(typed: string): void {
    const line = typed.replace(/^\//, '');
    setLines(lines.with(recalled, line));
    setOffers(offersFor(line));
  }

  /** A lone offer is taken whole. Among several, each press tries the next. */
  function take(step: number): void {
    const { length } = offers.list;
    const taken = ((offers.taken ?? Math.min(0, -step)) + step + length) % length;
    const line = offers.list[taken]?.line;
    if (line === undefined) return;
    setLines(lines.with(recalled, length === 1 ? line : line.trimEnd()));
    setOffers(length === 1 ? offersFor(line) : { ...offers, taken });
  }

  function recall(step: number): void {
    const at = Math.max(0, Math.min(lines.length - 1, recalled + step));
    setRecalled(at);
    setOffers(offersFor(lines[at] ?? ''));
  }

  function submit(): void {
    const line = text.trim();
    close();
    if (!line) return;
    void panel.run(line);
    const kept = redact(line);
    changeChoices(panel.session.workspace.home, (choices) => {
      choices.history = [...choices.history.filter((each) => each !== kept), kept].slice(-HISTORY_LENGTH);
    });
  }

  useKeys({
    tab: () => take(1),
    'shift+tab': () => take(-1),
    'up ctrl+p': () => recall(-1),
    'down ctrl+n': () => recall(1),
    backspace: !text && close,
  });

  const likely = offers.list[0]?.line.trimEnd();
  const ghost = text && offers.taken === undefined && likely?.startsWith(text) ? likely.slice(text.length) : undefined;
  const command = commands.find(({ name }) => name === text.split(' ')[0]);
  return (
    <Sheet
      label="command"
      closeKeys="escape ctrl+c"
      hints={[['enter', 'run'], ['tab', 'complete'], ['↑', 'history'], CLOSE]}
      foot={<TextField prompt="/" value={text} ghost={ghost} onChange={edit} onSubmit={submit} />}
    >
      {offers.list.length > 0 ? (
        <OfferList key={offers.list[0]?.line} {...offers} />
      ) : (
        command && (
          <Styled tone="muted" wrap="truncate">{` ${command.name} ${command.args ?? ''}  ${command.summary}`}</Styled>
        )
      )}
    </Sheet>
  );
}

export function openCommandLine({ overlays, session, store }: Panel): void {
  let earlier: readonly string[] = [];
  try {
    earlier = readChoices(session.workspace.home).history;
  } catch (error) {
    // A history that a newer Reckoner wrote is no reason to go without the line.
    store.say(messageOf(error), 'warning');
  }
  overlays.show({ cols: 96, stance: 'low', view: <CommandLine earlier={earlier} /> });
}

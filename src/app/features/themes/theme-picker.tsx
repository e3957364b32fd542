import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { useEffect, useRef, useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { ScrollView } from '../../../components/scroll-view.tsx';
import { Sheet } from '../../../components/sheet.tsx';
import { Hanging, ListItem, Marked, Styled } from '../../../components/text.tsx';
import type { Theme } from '../../../components/theme.ts';
import { clip } from '../../../engine/platform/text.ts';
import { keepTheme } from '../../panel/choices.ts';
import type { Panel } from '../../panel/panel.ts';
import type { Themes } from '../../panel/themes.ts';
import { findTheme } from '../../panel/themes.ts';
import { useClose, usePanel } from '../../panel/use-panel.ts';
import type { Action } from '../types.ts';

const SWATCHES = ['dim', 'muted', 'text', 'accent', 'peak', 'success', 'warning', 'error'] as const;

/** Wears a theme now and in later sessions. */
function pickTheme(panel: Panel, theme: Theme): void {
  panel.wear(theme);
  panel.store.say([`theme ${theme.name}`, theme.description].filter(Boolean).join(': '));
  keepTheme(panel.session.workspace, theme);
}

export function pickNamed(name: string): Action {
  return (panel) => pickTheme(panel, findTheme(panel.themes(), name));
}

export function nextTheme(panel: Panel): void {
  const { themes } = panel.themes();
  const at = themes.findIndex(({ name }) => name === panel.store.state.theme.name);
  pickTheme(panel, themes[(at + 1) % themes.length] as Theme);
}

/** The themes, each worn while it is selected. */
function ThemePicker({ themes, problems }: Themes): ReactElement {
  const panel = usePanel();
  const close = useClose();
  const kept = useRef(panel.store.state.theme);
  const [selected, setSelected] = useState(() =>
    Math.max(
      0,
      themes.findIndex(({ name }) => name === kept.current.name),
    ),
  );
  useEffect(() => () => panel.wear(kept.current), [panel]);
  function select(at: number): void {
    setSelected(at);
    panel.wear(themes[at] as Theme);
  }
  useKeys({
    enter() {
      kept.current = themes[selected] as Theme;
      close();
      pickTheme(panel, kept.current);
    },
  });

  function item(at: number): ReactNode {
    const { name, description } = themes[at] as Theme;
    const label = (
      <Styled tone={at === selected ? 'peak' : 'text'}>
        <Styled tone="accent">{name === kept.current.name ? ' ● ' : '   '}</Styled>
        {clip(name, 20)}
      </Styled>
    );
    return (
      <>
        <ListItem selected={at === selected}>
          <Hanging width={24} lead={label}>
            <Styled tone="muted" wrap="truncate">
              {description || ' '}
            </Styled>
          </Hanging>
        </ListItem>
        {at === themes.length - 1 &&
          [...problems.values()].map((problem) => (
            <Box key={problem} flexDirection="column" marginTop={1}>
              <Marked mark="✗" tone="error">
                {problem}
              </Marked>
            </Box>
          ))}
      </>
    );
  }
  const swatches = SWATCHES.map((tone) => (
    <Styled key={tone} tone={tone}>
      ⣿⣿
    </Styled>
  ));
  return (
    <Sheet
      label="theme"
      aside={swatches}
      hints={[
        ['j k', 'try'],
        ['enter', 'keep'],
        ['esc', 'cancel'],
      ]}
    >
      <ScrollView count={themes.length} item={item} selected={selected} onSelect={select} />
    </Sheet>
  );
}

export function chooseTheme(panel: Panel): void {
  panel.overlays.show({ cols: 76, unveiled: true, view: <ThemePicker {...panel.themes()} /> });
}

import { join } from 'node:path';
import type { Theme } from '../../components/theme.ts';
import { JsonFile } from '../../engine/platform/json-file.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';

/** What the cockpit keeps from one session to the next. */
export interface Choices {
  /** The theme that was picked, by the value of the `theme` setting at the time. */
  themes: Record<string, string>;
  /** Command lines, oldest first. */
  history: string[];
}

const areTexts = (values: unknown): boolean =>
  values instanceof Object && Object.values(values).every((value) => typeof value === 'string');

const fileOf = (home: string): JsonFile<Choices> =>
  new JsonFile(join(home, 'cockpit.json'), {
    version: 1,
    isWhole: ({ themes, history }) => areTexts(themes) && Array.isArray(history) && areTexts(history),
    indented: true,
  });

export function readChoices(home: string): Choices {
  return fileOf(home).read() ?? { themes: {}, history: [] };
}

export function changeChoices(home: string, change: (choices: Choices) => void): void {
  fileOf(home).update({ themes: {}, history: [] }, change);
}

/** The pick is filed under the setting that it overrides, so that a later change of the setting takes effect. */
export function keepTheme({ home, settings }: Workspace, { name }: Theme): void {
  changeChoices(home, ({ themes }) => {
    themes[settings.theme] = name;
  });
}

export const DEFAULT_THEME = 'random';

/** A damaged file is left for the panel, which can tell the user. */
export function chosenThemeName({ home, settings }: Workspace): string {
  return fileOf(home).read(() => {})?.themes[settings.theme] ?? settings.theme;
}

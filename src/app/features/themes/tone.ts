import { columns } from '../../cli/columns.ts';
import { keepTheme } from '../../panel/choices.ts';
import { chosenTheme, findTheme, loadThemes } from '../../panel/themes.ts';
import type { Handler } from '../types.ts';

export const tone: Handler = async ({ workspace, args: [name] }) => {
  const all = loadThemes(workspace.home);
  if (name) {
    const theme = findTheme(all, name);
    keepTheme(workspace, theme);
    return { text: `The theme is now ${theme.name}.`, data: theme };
  }
  const { theme: current, problem } = chosenTheme(workspace, all);
  const problems = [...new Set([...all.problems.values(), ...(problem ? [problem] : [])])];
  const rows = all.themes.map((theme) => [`${theme === current ? '*' : ' '} ${theme.name}`, theme.description]);
  return {
    text: [columns(rows), ...problems].join('\n'),
    data: { current: current.name, themes: all.themes, problems },
  };
};

import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import type { Palette, Theme } from '../../components/theme.ts';
import { messageOf, SetupError } from '../../engine/platform/errors.ts';
import { readText } from '../../engine/platform/files.ts';
import { installedPath } from '../../engine/platform/install.ts';
import { validateJson } from '../../engine/platform/validate.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';
import { distance, fromHex } from '../../engine/terminal/colour.ts';
import type { Tube } from '../../engine/terminal/tube.ts';
import { chosenThemeName, DEFAULT_THEME } from './choices.ts';
import { contrast, legible, luminance, mix } from './colour.ts';

const TEXT_CONTRAST = 4.5;
const LABEL_CONTRAST = 3;
/** Two colours closer than this are hard to tell apart at a glance. */
const MIN_DISTANCE = 80;

/** The default theme's inks for a light terminal. Darkening its own would leave them all much the same. */
const INKS_ON_LIGHT = {
  dim: '#6f8480',
  muted: '#4d625d',
  text: '#1b2724',
  accent: '#00795a',
  peak: '#00523d',
  success: '#1a7f37',
  warning: '#8a5a00',
  error: '#c2213c',
};

const colour = z.string().check(z.regex(/^#[\da-f]{6}$/i, 'Write it as #rrggbb'));
const themeSchema = z.strictObject({
  version: z.optional(z.literal(1)),
  description: z._default(z.string(), ''),
  phosphor: z._default(z.boolean(), false),
  colors: z.strictObject({
    background: colour,
    dim: colour,
    muted: colour,
    text: colour,
    accent: colour,
    peak: colour,
    success: colour,
    warning: colour,
    error: colour,
  }),
});

export interface Themes {
  readonly themes: readonly Theme[];
  /** Why each file that could not be used was left out, by the theme's name. */
  readonly problems: ReadonlyMap<string, string>;
}

/** Derives the surfaces, and brightens any ink that could not be read on them. */
function paletteOf(given: z.output<typeof themeSchema>['colors']): Palette {
  const { background } = given;
  const surfaces = {
    background,
    raised: mix(background, given.text, 0.08),
    added: mix(background, given.success, 0.12),
    removed: mix(background, given.error, 0.14),
  };
  const words = { addedWord: mix(background, given.success, 0.3), removedWord: mix(background, given.error, 0.36) };
  const readable = (hex: string, ratio = TEXT_CONTRAST): string => legible(hex, Object.values(surfaces), ratio);
  const ink = (name: keyof typeof given, ratio?: number): string => readable(given[name], ratio);
  const dim = ink('dim', LABEL_CONTRAST);
  return {
    ...surfaces,
    ...words,
    name: readable(mix(given.text, given.accent, 0.4)),
    literal: readable(mix(given.warning, given.error, 0.55)),
    dim,
    rule: mix(background, dim, 0.66),
    muted: ink('muted'),
    text: legible(ink('text'), Object.values(words), TEXT_CONTRAST),
    accent: ink('accent'),
    peak: ink('peak'),
    success: ink('success'),
    warning: ink('warning'),
    error: ink('error'),
  };
}

function readTheme(path: string, name: string): Theme {
  const { description, phosphor, colors: given } = validateJson(themeSchema, readText(path) ?? '', path);
  const colors = paletteOf(given);
  if (distance(fromHex(colors.error), fromHex(colors.success)) < MIN_DISTANCE) {
    throw new SetupError(`${path}: colors.error looks like colors.success. Give them different hues.`);
  }
  return { name, description, phosphor, colors };
}

/** The themes that ship and the user's own, which replace any of the same name. The default comes first. */
export function loadThemes(home: string, shipped = installedPath('themes')): Themes {
  const themes = new Map<string, Theme>();
  const problems = new Map<string, string>();
  for (const directory of [shipped, join(home, 'themes')].filter(existsSync)) {
    for (const file of readdirSync(directory).sort()) {
      const name = /^([^.].*)\.json$/.exec(basename(file).toLowerCase())?.[1];
      try {
        const followsTerminal = directory === shipped && name === DEFAULT_THEME ? 'can' : undefined;
        if (name) themes.set(name, { ...readTheme(join(directory, file), name), followsTerminal });
      } catch (error) {
        problems.set(name ?? file, messageOf(error));
      }
    }
  }
  const rank = ({ name, phosphor }: Theme): number => (name === DEFAULT_THEME ? 0 : phosphor ? 1 : 2);
  return { themes: [...themes.values()].sort((a, b) => rank(a) - rank(b)), problems };
}

/** `scope` finds reckoner-scope, and letter case does not matter. */
export function findTheme({ themes, problems }: Themes, wanted: string): Theme {
  const name = wanted.toLowerCase().replace(/^random[- ]access$/, DEFAULT_THEME);
  const problem = problems.get(name);
  const found = [name, `reckoner-${name}`].flatMap((each) => themes.filter((theme) => theme.name === each))[0];
  if (found) return found;
  throw new SetupError(
    problem ?? `There is no theme "${wanted}". Choose from ${themes.map((theme) => theme.name).join(', ')}.`,
  );
}

/** The theme to start with. If it cannot be had, the default and the reason. */
export function chosenTheme(workspace: Workspace, all: Themes): { theme: Theme; problem?: string } {
  try {
    return { theme: findTheme(all, chosenThemeName(workspace)) };
  } catch (error) {
    return { theme: findTheme(all, DEFAULT_THEME), problem: messageOf(error) };
  }
}

/** The theme as it is drawn on a terminal with this background. */
export function onTerminal(theme: Theme, background: string | undefined): Theme {
  if (!theme.followsTerminal || !background) return theme;
  const inks = contrast(background, '#000000') > contrast(background, '#ffffff') ? INKS_ON_LIGHT : theme.colors;
  return { ...theme, followsTerminal: 'does', colors: paletteOf({ ...inks, background }) };
}

export function currentTheme(workspace: Workspace): Theme {
  return chosenTheme(workspace, loadThemes(workspace.home)).theme;
}

function tubeOf({ colors }: Theme): Tube {
  const { background, muted, text, accent, peak, error, success } = colors;
  const ramp = [muted, text, accent, peak].sort((a, b) => luminance(a) - luminance(b));
  return { background, text, ramp, red: error, green: success };
}

/** The phosphor that the agent is drawn on under this theme, if any. */
export function tubeFor({ settings, env }: Workspace, theme: Theme): Tube | undefined {
  return theme.phosphor && settings.tube && !env.NO_COLOR ? tubeOf(theme) : undefined;
}

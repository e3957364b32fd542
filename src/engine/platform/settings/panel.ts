import * as z from 'zod/mini';
import { perProject, setting, table } from './field.ts';

const KEY_NAME =
  /^(ctrl\+)?(alt\+)?(shift\+)?(super\+)?(\S|f\d\d?|enter|tab|escape|backspace|delete|insert|home|end|page(up|down)|up|down|left|right|space)$/u;

/** `Ctrl+T` is `ctrl+t`. A lone letter keeps its case, since `G` is not `g`. */
const keyName = z.pipe(
  z.pipe(
    z.string(),
    z.transform((name) => (name.length > 1 ? name.toLowerCase() : name)),
  ),
  z.string().check(z.regex(KEY_NAME, 'Name a key such as "u", "f2" or "ctrl+alt+shift+k", modifiers in that order')),
);

const keys = (fallback: string[], description: string) => setting(z.array(keyName), fallback, description);

export const panelSettings = {
  theme: perProject(setting(z.string(), 'random', 'The theme, until one is picked in the cockpit.')),
  tube: setting(z.boolean(), true, 'Under a phosphor theme, draw the agent in the phosphor too.'),
  pane: setting(z.boolean(), true, 'Start with the pane beside the agent, from 140 columns.'),
  footer: setting(z.enum(['braille', 'nerd']), 'braille', 'The footer: `nerd` needs a Nerd Font.'),
  reduced_motion: setting(z.boolean(), false, 'Show each activity as a still picture.'),
  notify: setting(z.boolean(), true, 'Notify when a turn ends or waits while the window is unfocused.'),
  keys: table({
    leader: keys(['ctrl+\\', 'f1'], 'Opens the key menu.'),
    mode: keys(['ctrl+t'], 'Switches between plan and build.'),
    orient: keys(['ctrl+shift+o'], 'Opens the orientation overlay, where the terminal can report the key.'),
    menu: setting(
      z.record(z.string().check(z.lowercase()), keyName),
      {},
      'The keys after the leader, as in `[keys.menu]`.',
    ),
  }),
};

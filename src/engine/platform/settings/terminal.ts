import * as z from 'zod/mini';
import { setting, table } from './field.ts';

export const terminalSettings = {
  sessions: table({
    stop_after_idle_hours: setting(
      z.number().check(z.minimum(0), z.maximum(500)),
      24,
      'A session that is idle and detached for this long stops, if its agent can resume. 0 keeps it running.',
    ),
  }),
  terminal: table({
    scrollback: setting(z.int().check(z.minimum(0), z.maximum(200_000)), 10_000, 'Lines of history to keep.'),
    mouse: setting(
      z.enum(['on', 'agent', 'off']),
      'on',
      'Who takes the mouse: Reckoner and the agent ("on"), only an agent that asks ("agent"), or nobody ("off").',
    ),
    colours: setting(
      z.enum(['auto', 'true', '256', '16']),
      'auto',
      'How many colours the terminal shows. "auto" goes by COLORTERM and TERM.',
    ),
  }),
};

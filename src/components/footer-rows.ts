import { clip } from '../engine/platform/text.ts';
import { field, roomFigure, roomTone, trail, verb, verifyForms, well } from './gauges.ts';
import type { Phrase } from './phrase.ts';
import { gap, span } from './phrase.ts';
import type { Row } from './readout.ts';
import { ALWAYS, type Readout, squeeze } from './readout.ts';
import type { Status } from './status.ts';

const DOT = span(' ⠄ ', 'rule');

/** Nerd Font glyphs. */
const ICONS = {
  folder: '\uf07b',
  branch: '\ue0a0',
  gauge: '\uf0e4',
  input: '\uf062',
  output: '\uf063',
  model: '\uf2db',
  steps: '\uf0ae',
  plan: '\uf06e',
  build: '\uf0ad',
  verify: '\uf132',
  fault: '\uf071',
};

const labelled = (label: string, value: Phrase): Phrase => [span(`${label} `, 'dim'), ...value];

function activityOf({ activity }: Status): Readout {
  return [
    [ALWAYS - 1, [...field(activity), ...verb(activity)]],
    [ALWAYS, field(activity)],
  ];
}

function modeOf({ mode, agentHasModes }: Status, label: string): Readout {
  if (agentHasModes)
    return mode === 'plan'
      ? [
          [ALWAYS - 2, labelled('EDITS', [span('blocked', 'warning', true)])],
          [ALWAYS, [span('no edits', 'warning', true)]],
        ]
      : [];
  const value = [mode === 'plan' ? span(mode, 'warning', true) : span(mode)];
  return [
    [2, labelled(label, value)],
    [mode === 'plan' ? ALWAYS : 6, value],
  ];
}

function verifyOf({ verify }: Status, label: string): Readout {
  const [full, word, mark] = verifyForms(verify);
  return [
    [4, labelled(label, [...full, span(clip(verify.note ? ` (${verify.note})` : '', 40), 'muted')])],
    [5, labelled(label, full)],
    [7, full],
    [8, word],
    [ALWAYS, mark],
  ];
}

function stepsOf({ steps }: Status, label: string): Readout {
  if (!steps) return [];
  const figure = span(`${steps.done}/${steps.total}`);
  return [
    [4, labelled(label, [...trail(steps), gap(1), figure])],
    [6, labelled(label, [figure])],
  ];
}

function faultsOf({ faults }: Status, label: string): Readout {
  if (faults.length === 0) return [];
  return [
    [4, labelled(label, [span(faults.join(', '), 'error', true)])],
    [9, [span(label, 'error', true)]],
    [ALWAYS, [span('!', 'error', true)]],
  ];
}

function callingOf({ calling = [] }: Status): Readout {
  if (calling.length === 0) return [];
  return [
    [
      5,
      [
        span(`● ${clip(calling.join(', '), 30)}`, 'warning'),
        span(calling.length > 1 ? ' NEED YOU' : ' NEEDS YOU', 'dim'),
      ],
    ],
    [9, [span(`● ${calling.length}`, 'warning')]],
  ];
}

function pathOf({ path }: Status, lead: Phrase): Readout {
  const cut = path.lastIndexOf('/') + 1;
  const name = [span(clip(path.slice(cut), 24))];
  return [
    [0, [...lead, span(path.slice(0, cut), 'muted'), span(path.slice(cut))]],
    [1, [...lead, span(path.slice(0, cut).replace(/(\.?[^/])[^/]*\//gu, '$1/'), 'muted'), ...name]],
    [3, [...lead, ...name]],
  ];
}

function branchOf({ branch, dirty }: Status, lead: Phrase): Readout {
  if (!branch) return [];
  const changes = dirty > 0 ? [span(` +${dirty}`, 'warning')] : [];
  return [
    [1, [...lead, span(branch, 'accent'), ...changes]],
    [6, [...lead, span(clip(branch, 18), 'accent'), ...changes]],
  ];
}

const messageOf = ({ message }: Status): Readout => (message ? [[ALWAYS, [span(message.text, message.tone)]]] : []);
const modelOf = ({ model }: Status, lead: Phrase): Readout => (model ? [[2, [...lead, span(model, 'muted')]]] : []);
const costOf = ({ cost }: Status): Readout => (cost ? [[4, [span(cost)]]] : []);
const leaderOf = ({ leader }: Status): Readout => (leader ? [[7, [span(leader, 'muted'), span(' KEYS', 'dim')]]] : []);

const left = ({ room }: Status): Phrase => (room ? [span(' left', 'dim')] : []);

function brailleRows(status: Status, cols: number): Row[] {
  const figure = roomFigure(status.room);
  const context: Readout = [
    [7, labelled('CONTEXT', [...well(status.room), gap(1), ...figure, ...left(status)])],
    [ALWAYS, labelled('CONTEXT', [...figure, ...left(status)])],
  ];
  const gauges = [modeOf(status, 'MODE'), verifyOf(status, 'VERIFY'), stepsOf(status, 'STEPS')];
  return [
    squeeze([activityOf(status), ...gauges, faultsOf(status, 'FAULT')], [context], DOT, cols),
    squeeze(
      [pathOf(status, []), branchOf(status, []), messageOf(status)],
      [callingOf(status), modelOf(status, []), costOf(status), leaderOf(status)],
      DOT,
      cols,
    ),
  ];
}

function nerdRows(status: Status, cols: number): Row[] {
  const { room, tokens, mode } = status;
  const icon = (glyph: string): Phrase => labelled(glyph, []);
  const filled = Math.ceil((room?.percent ?? 0) / 12.5);
  const bar = [
    span('━'.repeat(filled), roomTone(room?.percent ?? 0)),
    span((room ? '─' : '╌').repeat(8 - filled), 'rule'),
  ];
  const gauge: Readout = [
    [5, labelled(ICONS.gauge, [...bar, gap(1), ...roomFigure(room), ...left(status)])],
    [ALWAYS, labelled(ICONS.gauge, roomFigure(room))],
  ];
  const traffic: Readout = tokens
    ? [[3, [...labelled(ICONS.input, [span(tokens.input), gap(1)]), ...labelled(ICONS.output, [span(tokens.output)])]]]
    : [];
  const statuses = [modeOf(status, ICONS[mode]), verifyOf(status, ICONS.verify), faultsOf(status, ICONS.fault)];
  return [
    squeeze(
      [pathOf(status, icon(ICONS.folder)), branchOf(status, icon(ICONS.branch))],
      [gauge, traffic, modelOf(status, icon(ICONS.model)), ...statuses],
      gap(2),
      cols,
    ),
    squeeze(
      [activityOf(status), messageOf(status)],
      [callingOf(status), stepsOf(status, ICONS.steps), costOf(status), leaderOf(status)],
      gap(2),
      cols,
    ),
  ];
}

/** What each of the footer's two rows shows in this many columns. */
export function footerRows(status: Status, variant: 'braille' | 'nerd', cols: number): Row[] {
  return (variant === 'nerd' ? nerdRows : brailleRows)(status, cols);
}

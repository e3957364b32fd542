import { checkpointsFeature } from './checkpoints/feature.ts';
import { commandLineFeature } from './command-line/feature.ts';
import { doctorFeature } from './doctor/feature.ts';
import { guardrailsFeature } from './guardrails/feature.ts';
import { helpFeature } from './help/feature.ts';
import { landingFeature } from './landing/feature.ts';
import { memoryFeature } from './memory/feature.ts';
import { orientationFeature } from './orientation/feature.ts';
import { paneFeature } from './pane.ts';
import { quitFeature } from './quit/feature.ts';
import { reviewFeature } from './review/feature.ts';
import { rulesFeature } from './rules/feature.ts';
import { runFeature } from './run/feature.ts';
import { scrollbackFeature } from './scrollback.ts';
import { sessionsFeature } from './sessions/feature.ts';
import { startFeature } from './start/feature.ts';
import { tasksFeature } from './tasks/feature.ts';
import { themesFeature } from './themes/feature.ts';
import { toolsFeature } from './tools/feature.ts';
import type { Feature } from './types.ts';
import { unattendedFeature } from './unattended/feature.ts';
import { verifyFeature } from './verify/feature.ts';

/** In the order of `--help`, the key menu and the references. */
export const FEATURES: readonly Feature[] = [
  startFeature,
  runFeature,
  reviewFeature,
  checkpointsFeature,
  verifyFeature,
  guardrailsFeature,
  memoryFeature,
  rulesFeature,
  orientationFeature,
  scrollbackFeature,
  paneFeature,
  themesFeature,
  toolsFeature,
  sessionsFeature,
  landingFeature,
  tasksFeature,
  doctorFeature,
  unattendedFeature,
  commandLineFeature,
  helpFeature,
  quitFeature,
];

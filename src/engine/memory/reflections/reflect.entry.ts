import { openWorkspace } from '../../platform/workspace.ts';
import { reflect } from './reflect.ts';

/** The detached process that has a model write one reflection, so that no exit waits for it. */
const { RECKONER_REFLECTION: job = '', ...env } = process.env;
const superseded = new AbortController();
process.once('SIGTERM', () => superseded.abort());
await reflect(openWorkspace(process.cwd(), env), JSON.parse(job), superseded.signal);

import { spawnSync } from 'node:child_process';
import { atDeath } from '../../platform/tether.ts';

/**
 * Runs `ENGINE ARGS…`, and sees to it that the container NAME ends when this process does. Killing an engine's client
 * leaves its container running.
 */
const [name = '', engine = '', ...args] = process.argv.slice(2);

atDeath([engine, 'rm', '--force', name]);
process.exit(spawnSync(engine, args, { stdio: 'inherit' }).status ?? 1);

import { explain, SetupError } from '../engine/platform/errors.ts';
import { oneLine } from '../engine/platform/text.ts';
import { runCli } from './cli/cli.ts';

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => {});

runCli(process.argv.slice(2), process.cwd(), process.env).then(
  (code) => {
    process.exitCode = code;
  },
  (error: unknown) => {
    process.stderr.write(`reckoner: ${oneLine(explain(error))}\n`);
    process.exitCode = error instanceof SetupError ? 2 : 1;
  },
);

import { type Call, type Detection, type Form, formatter, type Tool } from '../tool.ts';

const JSON_MESSAGES = '--message-format=json';

/** Another target or the nightly compiler is CI's to install. */
const isForeign = ({ line }: Call): boolean => / --target[= ]| -Z|^cargo \+(?!stable)/.test(line);

/** Cargo's own options must come before the `--` that starts those of the tool. */
function cargo(call: Call, flags: string): Form | undefined {
  if (isForeign(call)) return undefined;
  const command = call.text
    .replace(/ (?:\+stable|--verbose|-v+|--quiet|-q|--no-fail-fast|--nocapture|--message-format[= ]\S+)(?= |$)/g, '')
    .replace(/ --$/, '');
  const name = command.split(' ', 2).join(' ');
  return command.includes(' -- ')
    ? { name, command: command.replace(' -- ', ` ${flags} -- `) }
    : { name, command, flags };
}

function cargoTest(call: Call): Form | undefined {
  const flags = `--no-fail-fast ${JSON_MESSAGES}`;
  const form = / --no-run\b/.test(call.line) ? undefined : cargo(call, flags);
  // The `:` takes the flags that are added to every command, which must not reach the test harness.
  const command = form?.flags ? `${form.command} ${flags} -- --exact "$@" && :` : `${form?.command} --exact "$@"`;
  return form && !call.line.includes('--doc') ? { ...form, rerun: { command, by: 'exact-names' } } : form;
}

function cargoFmt(call: Call): Form | undefined {
  const write = call.text.replace(/ -- .*| --check| \+stable/g, '');
  return isForeign(call) ? undefined : { ...formatter(`${write} -- --check -l`, write), name: 'cargo fmt' };
}

function clippy(call: Call): Form | undefined {
  const form = cargo({ ...call, text: call.text.replace(/ --(?:fix|allow-dirty|allow-staged)/g, '') }, JSON_MESSAGES);
  return form && { ...form, name: 'clippy', compiles: true };
}

const TOOLS: readonly Tool[] = [
  { match: /^cargo (?:\+\S+ )?test/, kind: 'test', form: cargoTest },
  {
    match: /^cargo nextest(?= run)/,
    kind: 'test',
    form: ({ text, folder }) =>
      folder.installed('cargo-nextest')
        ? { command: text.replace(/ --no-fail-fast/, '').replace(' run', ' run --no-fail-fast') }
        : undefined,
  },
  {
    match: /^cargo (?:\+\S+ )?(?:check|build)/,
    kind: 'typecheck',
    form: (call) => (call.line.includes('--release') ? undefined : cargo(call, JSON_MESSAGES)),
  },
  { match: /^cargo (?:\+\S+ )?clippy/, kind: 'lint', form: clippy },
  { match: /^cargo (?:\+\S+ )?fmt/, kind: 'format', form: cargoFmt },
  { match: /^(?:rustup|cargo (?:install|fetch|update|doc|bench|clean))/, kind: 'chore' },
];

export const detection: Detection = {
  tools: TOOLS,
  reads: String.raw`\.(?:rs|toml|lock)$`,
  wrapped: {
    'actions-rs/cargo': 'cargo %',
    'actions-rs/clippy-check': 'cargo clippy %',
    'cargo-check': 'cargo check %',
    clippy: 'cargo clippy %',
  },
  guess: () => [{ command: 'cargo test --workspace', because: 'Cargo.toml' }],
  built: () => ['target'],
  missing: (what) => ({
    what,
    install:
      what === 'cargo'
        ? 'rustup default stable'
        : `rustup component add ${what.replace('cargo-fmt', 'rustfmt').replace('cargo-', '')}`,
  }),
};

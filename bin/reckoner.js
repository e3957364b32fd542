#!/usr/bin/env node
const { existsSync, readFileSync } = require('node:fs');

/** The native packages are built for macOS, and for Linux with glibc. Elsewhere they would fail with no word of why. */
function refusal() {
  if (process.platform === 'win32') return 'Windows is not supported. Install Node and Reckoner inside WSL 2.';
  const onMusl = existsSync('/proc/self/maps') && readFileSync('/proc/self/maps', 'latin1').includes('/ld-musl-');
  return (
    onMusl && 'Linux with musl, such as Alpine, is not supported. Use one with glibc, such as Debian or node:slim.'
  );
}

const reason = refusal();
if (reason) {
  process.stderr.write(`reckoner: ${reason}\n`);
  process.exit(2);
}
// Node has a compile cache from version 22 on, and checks it for damage. It is kept where no confined task can write.
const home = process.env.RECKONER_HOME || `${process.env.HOME}/.reckoner`;
if (existsSync(home)) require('node:module').enableCompileCache?.(`${home}/cache/code`);
require('../dist/main.cjs');

#!/usr/bin/env node
// Node has a compile cache from version 22 on, and checks it for damage. It is kept where no confined task can write.
const home = process.env.RECKONER_HOME || `${process.env.HOME}/.reckoner`;
if (require('node:fs').existsSync(home)) require('node:module').enableCompileCache?.(`${home}/cache/code`);
require('../dist/main.cjs');

import chalk from 'chalk';

const MAX_COLS = 92;

const width = (): number => Math.min(MAX_COLS, (process.stdout.columns || MAX_COLS) - 2);

export function show(line = ''): void {
  process.stdout.write(`${line}\n`);
}

/** A sentence as the chunks that a model would stream, with line breaks where the words would overflow. */
export function chunksOf(sentence: string, indent: string): string[] {
  let used = indent.length;
  return sentence.split(' ').map((word, at) => {
    const breaks = at > 0 && used + 1 + word.length > width();
    used = (breaks ? indent.length : used + Number(at > 0)) + word.length;
    return `${at === 0 ? '' : breaks ? `\n${indent}` : ' '}${word}`;
  });
}

export function showChange(line: string): void {
  const pen = line.startsWith('+') ? chalk.green : chalk.red;
  show(`    ${pen(`${line.charAt(0)} ${line.slice(1)}`)}`);
}

/** What Reckoner told the agent, set off from what the agent says. */
export function quote(heading: string, body: string): void {
  const bar = `  ${chalk.yellow('┃')} `;
  const lines = body.split('\n').filter((line) => line.trim() && !/^(```|--- |\+\+\+ |@@)/.test(line));
  show(`${bar}${chalk.yellow.bold(heading)}`);
  for (const row of lines.flatMap((line) => chunksOf(line, '    ').join('').split('\n    '))) {
    show(`${bar}${/^\+\S/.test(row) ? chalk.green(row) : /^-\S/.test(row) ? chalk.red(row) : chalk.dim(row)}`);
  }
  show();
}

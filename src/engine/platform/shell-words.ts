import { parse } from 'unbash';

/**
 * The words of one plain command, with its quotes taken off as a shell would. Nothing is expanded. `undefined` for a
 * line that is more than that, or that no shell could read.
 */
export function shellWords(line: string): string[] | undefined {
  const { commands, errors } = parse(line);
  const [statement, ...more] = commands;
  if (!statement) return line.trim() ? undefined : [];
  const { command } = statement;
  if (errors?.length || more.length > 0 || command.type !== 'Command' || !command.name) return undefined;
  const words = [command.name, ...command.suffix.filter((each) => each.type === 'Word')];
  const whole = words.length === command.suffix.length + 1 && words.at(-1)?.end === line.trimEnd().length;
  return whole && command.prefix.length === 0 ? words.map(({ value }) => value) : undefined;
}

export interface Options {
  readonly operands: readonly string[];
  /** The operands that came after `--`, if there was one. */
  readonly afterDashes?: readonly string[];
  /** Takes space-separated spellings, as in `-f --force`. */
  has(flags: string): boolean;
  values(flags: string): string[];
}

/**
 * Reads arguments as getopt does: flags in any position, bundled, or shortened. `valued` lists the flags that take a
 * value. With `stop`, all from the first operand on is left alone, as for a program that runs another.
 */
export function readOptions(args: readonly string[], valued = '', stop = false): Options {
  const takesValue = new Set(valued.split(' '));
  const found: [flag: string, value?: string][] = [];
  let operands: string[] = [];
  let afterDashes: string[] | undefined;
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as string;
    if (arg === '--' || (stop && !/^-./.test(arg))) {
      afterDashes = arg === '--' ? args.slice(at + 1) : undefined;
      operands = operands.concat(afterDashes ?? args.slice(at));
      break;
    }
    if (!/^-./.test(arg)) operands.push(arg);
    else if (arg.startsWith('--')) {
      const [, flag = arg, value] = /^([^=]+)=(.*)$/s.exec(arg) ?? [];
      found.push([flag, value ?? (takesValue.has(flag) ? args[++at] : undefined)]);
    } else {
      for (let letter = 1; letter < arg.length; letter++) {
        const flag = `-${arg[letter]}`;
        found.push([flag, takesValue.has(flag) ? arg.slice(letter + 1) || args[++at] : undefined]);
        if (takesValue.has(flag)) break;
      }
    }
  }
  const matching = (flags: string): typeof found => {
    const names = flags.split(' ');
    return found.filter(([flag]) => names.some((name) => name === flag || (flag.length > 4 && name.startsWith(flag))));
  };
  return {
    operands,
    afterDashes,
    has: (flags) => matching(flags).length > 0,
    values: (flags) => matching(flags).flatMap(([, value]) => value ?? []),
  };
}

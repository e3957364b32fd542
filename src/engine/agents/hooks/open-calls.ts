import { isDeepStrictEqual } from 'node:util';
import type { HookInput } from './dialect.ts';

/** Names the calls of an agent that gives them no ids. They may run side by side, and end in any order. */
export class OpenCalls {
  private open: { readonly id: string; readonly input: HookInput }[] = [];
  private opened = 0;

  start(input: HookInput): string {
    if (input.tool_use_id) return input.tool_use_id;
    const id = `call-${++this.opened}`;
    this.open.push({ id, input });
    return id;
  }

  /** The user may have edited a call while approving it. It is then taken for the oldest of its tool. */
  end({ tool_use_id: id, tool_name: name, tool_input: given }: HookInput): string {
    if (id) return id;
    const sameTool = this.open.filter(({ input }) => input.tool_name === name);
    const call = sameTool.find(({ input }) => isDeepStrictEqual(input.tool_input, given)) ?? sameTool[0];
    this.open = this.open.filter((each) => each !== call);
    return call?.id ?? '';
  }

  clear(): void {
    this.open = [];
  }
}

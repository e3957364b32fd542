import { isDeepStrictEqual } from 'node:util';
import type { ToolInput } from '../tool-calls.ts';
import type { HookInput } from './dialect.ts';

/** Names the calls of an agent that gives them no ids. They may run side by side, and end in any order. */
export class OpenCalls {
  private open: { readonly id: string; readonly input: HookInput; rewritten?: ToolInput }[] = [];
  private opened = 0;

  start(input: HookInput): string {
    if (input.tool_use_id) return input.tool_use_id;
    const id = `call-${++this.opened}`;
    this.open.push({ id, input });
    return id;
  }

  /** The tool's input with another command. The call may end under either. */
  rewrite(input: HookInput, command: string): ToolInput {
    const rewritten = { ...input.tool_input, command };
    for (const call of this.open) if (call.input === input) call.rewritten = rewritten;
    return rewritten;
  }

  /** The user may have edited a call while approving it. It is then taken for the oldest of its tool. */
  end({ tool_use_id: id, tool_name: name, tool_input: given }: HookInput): string {
    if (id) return id;
    const sameTool = this.open.filter(({ input }) => input.tool_name === name);
    const isGiven = (each?: ToolInput): boolean => each !== undefined && isDeepStrictEqual(each, given);
    const call =
      sameTool.find(({ input, rewritten }) => isGiven(input.tool_input) || isGiven(rewritten)) ?? sameTool[0];
    this.open = this.open.filter((each) => each !== call);
    return call?.id ?? '';
  }

  clear(): void {
    this.open = [];
  }
}

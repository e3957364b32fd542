import type { Step } from '../events.ts';
import type { HookInput } from './dialect.ts';

interface Item {
  readonly content?: string;
  readonly step?: string;
  readonly description?: string;
  readonly status?: string;
}

/** Follows an agent's own to-do list through the tools that change it. */
export class TodoTracker {
  private readonly tasks = new Map<string, Step>();

  /** The whole list, if this finished call changed it. */
  read({ tool_name: name = '', tool_input: input = {}, tool_response: response }: HookInput): Step[] | undefined {
    const items = input.todos ?? input.plan;
    if (/^(TodoWrite|todo_write|update_plan|write_todos)$/.test(name) && Array.isArray(items)) {
      return (items as Item[])
        .filter(({ status }) => status !== 'cancelled')
        .map((item) => ({
          text: item.content ?? item.step ?? item.description ?? '',
          done: item.status === 'completed',
        }));
    }
    if (name !== 'TaskCreate' && name !== 'TaskUpdate') return undefined;
    const id = String(input.taskId ?? response?.task?.id ?? this.tasks.size + 1);
    const known = this.tasks.get(id);
    const done = input.status ? input.status === 'completed' : known?.done === true;
    if (input.status === 'deleted') this.tasks.delete(id);
    else this.tasks.set(id, { text: String(input.subject ?? known?.text ?? `task ${id}`), done });
    return [...this.tasks.values()];
  }
}

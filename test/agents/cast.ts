import { join } from 'node:path';
import {
  installClaude,
  installCodex,
  installCopilot,
  installGemini,
  installOldPi,
  installOpencode,
  installPi,
  installQwen,
} from '../rig/agents.ts';
import type { Model, Reply, Step } from '../rig/model.ts';
import type { Sandbox } from '../rig/sandbox.ts';

/** How a test sets an agent up, and how a model spells that agent's tools. */
export interface Actor {
  readonly title: string;
  readonly name: string;
  install(sandbox: Sandbox, model: Model): string[];
  /** Flags with which the interactive agent edits and runs commands without asking. */
  readonly permissive: string[];
  /** Sets the agent up to edit freely, and to ask before it runs `touch`. Returns its command. */
  installWary(sandbox: Sandbox, model: Model): string[];
  readonly dialog: string;
  /** Shows once the agent takes a prompt. */
  readonly ready: RegExp;
  write(sandbox: Sandbox, path: string, content: string): Step;
  shell(command: string): Reply;
  own(tool: string, input: object): Reply;
}

const WARY_PI = `export default (pi) => pi.on('tool_call', async ({ toolName }, { ui }) =>
  toolName === 'bash' && !(await ui.confirm('May it run?', 'A command')) ? { block: true } : undefined);`;

function waryPi(sandbox: Sandbox, command: string[]) {
  sandbox.write({ [join(sandbox.home, '.pi/agent/extensions/wary.ts')]: WARY_PI });
  return command;
}

const pi: Actor = {
  title: 'pi 1',
  name: 'pi',
  install: installPi,
  installWary: (sandbox, model) => waryPi(sandbox, installPi(sandbox, model)),
  dialog: 'May it run?',
  permissive: [],
  ready: /────\n.*\n.*────/,
  write: (_sandbox, path, content) => ({ tool: 'write', input: { path, content } }),
  shell: (command) => ({ tool: 'bash', input: { command } }),
  own: (tool, input) => ({ tool, input }),
};

export const CAST: readonly Actor[] = [
  pi,
  {
    ...pi,
    title: 'pi 0.73',
    install: installOldPi,
    installWary: (sandbox, model) => waryPi(sandbox, installOldPi(sandbox, model)),
  },
  {
    ...pi,
    title: 'opencode',
    name: 'opencode',
    install: installOpencode,
    installWary: (sandbox, model) => installOpencode(sandbox, model, { permission: { bash: 'ask' } }),
    dialog: 'Permission required',
    ready: /Ask anything/,
    write: (_sandbox, filePath, content) => ({ tool: 'write', input: { filePath, content } }),
    shell: (command) => ({ tool: 'bash', input: { command, description: 'Runs it' } }),
  },
  {
    title: 'claude',
    name: 'claude',
    install: installClaude,
    installWary(sandbox, model) {
      const settings = { permissions: { ask: ['Bash(touch *)'] } };
      sandbox.write({ [join(sandbox.home, '.claude/settings.json')]: JSON.stringify(settings) });
      return [...installClaude(sandbox, model), '--permission-mode=acceptEdits'];
    },
    dialog: 'Do you want to',
    permissive: ['--permission-mode=acceptEdits', '--allowedTools=Bash'],
    ready: /────.*\n❯/,
    write: ({ root }, path, content) => ({ tool: 'Write', input: { file_path: join(root, path), content } }),
    shell: (command) => ({ tool: 'Bash', input: { command } }),
    own: (tool, input) => ({ tool: `mcp__reckoner__${tool}`, input }),
  },
  {
    title: 'codex',
    name: 'codex',
    install: installCodex,
    installWary(sandbox, model) {
      const rule = 'prefix_rule(pattern=["touch"], decision="prompt")\n';
      sandbox.write({ [join(sandbox.home, '.codex/rules/default.rules')]: rule });
      return [...installCodex(sandbox, model), '--sandbox=danger-full-access', '--ask-for-approval=on-request'];
    },
    dialog: 'Would you like to',
    permissive: ['--sandbox=danger-full-access'],
    ready: /› [\s\S]*mock-model/,
    write(_sandbox, path, content) {
      const patch = `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch`;
      return { tool: 'exec_command', input: { cmd: `apply_patch <<'EOF'\n${patch}\nEOF` } };
    },
    shell: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
    own: (tool, input) => ({ tool: `mcp__reckoner__${tool}`, input }),
  },
  {
    title: 'gemini',
    name: 'gemini',
    install: installGemini,
    installWary: (sandbox, model) => [...installGemini(sandbox, model), '--approval-mode=auto_edit'],
    dialog: 'Allow once',
    permissive: ['--approval-mode=yolo'],
    ready: /Type your message/,
    write: (_sandbox, file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
    shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
    own: (tool, input) => ({ tool: `mcp_reckoner_${tool}`, input }),
  },
  {
    title: 'copilot',
    name: 'copilot',
    install: installCopilot,
    installWary: (sandbox, model) => [...installCopilot(sandbox, model), '--allow-tool=write'],
    dialog: 'Do you want to',
    permissive: ['--allow-tool=write', '--allow-tool=shell'],
    ready: /────.*\n❯[\s\S]*\? help/,
    // One of its tools only makes files and the other only changes them, so the model decides when its turn comes.
    write: (sandbox, name, content) => () => {
      const path = join(sandbox.root, name);
      return sandbox.exists(path)
        ? { tool: 'edit', input: { path, old_str: sandbox.read(path), new_str: content } }
        : { tool: 'create', input: { path, file_text: content } };
    },
    shell: (command) => ({ tool: 'bash', input: { command, description: 'Runs it' } }),
    own: (tool, input) => ({ tool: `reckoner-${tool}`, input }),
  },
  {
    title: 'qwen',
    name: 'qwen',
    install: installQwen,
    installWary: (sandbox, model) => [...installQwen(sandbox, model), '--approval-mode=auto-edit'],
    dialog: 'allow once',
    permissive: ['--approval-mode=yolo'],
    ready: /Type your message/,
    write: ({ root }, path, content) => ({ tool: 'write_file', input: { file_path: join(root, path), content } }),
    shell: (command) => ({ tool: 'run_shell_command', input: { command, is_background: false } }),
    own: (tool, input) => ({ tool: 'tool_call', input: { name: `mcp__reckoner__${tool}`, arguments: input } }),
  },
];

export const cast = (...titles: string[]) => CAST.filter(({ title }) => titles.includes(title));
export const castWithout = (...titles: string[]) => CAST.filter(({ title }) => !titles.includes(title));

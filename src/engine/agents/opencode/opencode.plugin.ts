import type { TurnOutcome } from '../events.ts';
import { connectHooks } from '../hooks/socket-client.ts';
import type { ToolInput } from '../tool-calls.ts';
import { toolOutput } from '../tool-output.ts';
import { BORROWED_VARIABLE, type BusEvent, type Info, type Part, type PluginInput, type UserMessage } from './api.ts';
import { modelRouter, registerOffer } from './register.ts';

interface ToolResult {
  output?: string;
  content?: object[];
  /** The bash tool gives its exit code here. */
  metadata?: { exit?: number | null };
}

interface Call {
  readonly tool: string;
  readonly callID: string;
}

/** Runs inside opencode. It translates opencode's hooks and bus events for the session, and decides nothing. */
async function server({ client, directory }: PluginInput): Promise<object> {
  delete process.env[process.env[BORROWED_VARIABLE] ?? ''];
  /** The session that the user last prompted, with the agent and model that the prompt box showed. */
  let main: ({ id: string } & Pick<UserMessage, 'agent' | 'model'>) | undefined;
  /** Sessions can work side by side on the one tree, so a turn lasts until all of them are idle. */
  const working = new Set<string | undefined>();
  /** Set from a prompt until then. */
  let outcome: TurnOutcome | undefined;
  let [stable, reply, routed, answerId] = ['', '', '', ''];
  const subagents = new Map<string, boolean>();
  const route = modelRouter();
  const costs = new Map<string, number>();

  function send(text: string): void {
    // Without the agent, a prompt sent from opencode's own Plan would run as Build.
    const body = { agent: main?.agent, model: main?.model, parts: [{ type: 'text', text }] };
    const sent = main
      ? client.session.promptAsync({ path: { id: main.id }, body })
      : client.tui.appendPrompt({ body: { text } });
    sent.catch(() => hooks.call('turnEnd', { outcome: 'error', canContinue: false }));
  }
  const hooks = await connectHooks(send, (model) => {
    routed = model;
  });
  if (!hooks.offer) return {};

  async function isSubagent(id: string): Promise<boolean> {
    const found = subagents.has(id) ? undefined : await client.session.get({ path: { id } }).catch(() => undefined);
    if (found) subagents.set(id, Boolean(found.data?.parentID));
    return subagents.get(id) === true;
  }
  async function endTurn(ended: TurnOutcome): Promise<void> {
    outcome = undefined;
    const { feedback } = (await hooks.call('turnEnd', { outcome: ended, reply, canContinue: true })) ?? {};
    if (feedback) send(feedback);
  }
  function reportUsage({ id, sessionID, modelID: model, cost = 0, tokens }: Info): void {
    costs.set(id, cost);
    if (sessionID === main?.id) answerId = id;
    if (!tokens?.output) return;
    const costUsd = [...costs.values()].reduce((sum, each) => sum + each, 0);
    const contextTokens = tokens.input + tokens.output + tokens.cache.read + tokens.cache.write;
    const request = { model, contextTokens, inputTokens: tokens.input, outputTokens: tokens.output };
    hooks.report({ type: 'usage', usage: { costUsd, ...(sessionID === main?.id && request) } });
  }
  function readPart({ type, messageID, text = '', callID, state }: Part): void {
    if (type === 'text' && messageID === answerId) reply = text;
    // The model was asked again, so a refusal or an error did not end the turn.
    if (type === 'step-start' && messageID === answerId) outcome &&= 'completed';
    // `tool.execute.after` is skipped for a tool that fails.
    if (callID && state?.status === 'error')
      void hooks.call('toolEnd', { id: callID, failed: true, output: toolOutput(state.error) });
  }
  function readEvent({
    type,
    properties: { sessionID, info, part, error, todos, reply: answer, status },
  }: BusEvent): void {
    if (type === 'session.created' && info) subagents.set(info.id, Boolean(info.parentID));
    else if (type === 'message.part.delta') hooks.report({ type: 'token' });
    else if (type === 'message.updated' && info?.role === 'assistant') reportUsage(info);
    else if (type === 'message.part.updated' && part) readPart(part);
    else if (/^(permission|question)\./.test(type)) {
      hooks.report({ type: 'waiting', waiting: type.endsWith('.asked') });
      if (answer === 'reject' || type === 'question.rejected') outcome &&= 'aborted';
    } else if (type === 'session.compacted') hooks.report({ type: 'compaction', active: false });
    else if (type === 'session.status' && status?.type === 'busy') working.add(sessionID);
    else if (type === 'session.idle' || type === 'session.deleted') {
      const wasWorking = working.delete(sessionID ?? info?.id);
      if (outcome && working.size === 0 && (wasWorking || sessionID === main?.id)) void endTurn(outcome);
    } else if (sessionID !== main?.id) return;
    else if (type === 'session.error') outcome &&= error?.name === 'MessageAbortedError' ? 'aborted' : 'error';
    else if (type === 'todo.updated' && todos) {
      const steps = todos.filter((todo) => todo.status !== 'cancelled');
      hooks.report({
        type: 'steps',
        steps: steps.map((todo) => ({ text: todo.content, done: todo.status === 'completed' })),
      });
    }
  }

  return {
    ...registerOffer(hooks),
    event: async ({ event }: { event: BusEvent }) => readEvent(event),
    dispose: async () => hooks.close(),

    async 'chat.message'(
      { sessionID }: { sessionID: string },
      { message, parts }: { message: UserMessage; parts: Part[] },
    ) {
      if (await isSubagent(sessionID)) return;
      main = { id: sessionID, agent: message.agent, model: message.model };
      message.model = route(routed, message.model);
      [outcome, reply] = ['completed', ''];
      const prompt = parts.flatMap(({ text, synthetic }) => (text && !synthetic ? text : [])).join('\n');
      const context = await hooks.call('turnStart', { prompt, gated: true, conversation: sessionID });
      stable = context?.stable ?? '';
      const part = { id: `${parts.at(-1)?.id}r`, sessionID, messageID: message.id, type: 'text', synthetic: true };
      if (context?.relevant) parts.push({ ...part, text: context.relevant });
    },
    async 'chat.params'(input: {
      sessionID: string;
      agent: string;
      model: { id: string; limit: { context: number } };
    }) {
      if (input.sessionID !== main?.id || input.agent !== main.agent) return;
      const usage = { model: input.model.id, contextWindow: input.model.limit.context || undefined };
      hooks.report({ type: 'usage', usage });
    },
    async 'experimental.chat.system.transform'(_input: object, { system }: { system: string[] }) {
      // Appended, since some providers take one system message only.
      if (stable && !system[0]?.startsWith('You are a title')) system.push(`${system.pop() ?? ''}\n\n${stable}`);
    },
    'experimental.session.compacting': async () => hooks.report({ type: 'compaction', active: true }),

    async 'tool.execute.before'({ tool, callID }: Call, { args }: { args?: ToolInput }) {
      const own = hooks.offer?.tools.some(({ name }) => name === tool) === true;
      const call = { id: callID, name: tool, input: args ?? {}, cwd: directory, own };
      const { veto, command } = (await hooks.call('toolCall', call)) ?? {};
      if (veto) throw new Error(veto);
      if (command) Object.assign(call.input, { command });
    },
    async 'tool.execute.after'({ callID }: Call, result?: ToolResult) {
      const cleanOutput = result?.metadata?.exit === 0 ? result.output : undefined;
      const end = {
        id: callID,
        failed: Boolean(result?.metadata?.exit),
        cleanOutput,
        output: toolOutput(result?.output),
      };
      const text = (await hooks.call('toolEnd', end))?.context;
      if (text && result?.content) result.content.push({ type: 'text', text });
      else if (text && result) result.output = `${result.output}\n\n${text}`;
    },
  };
}

export default { id: 'reckoner', server };

import { randomUUID } from 'node:crypto';
import type { TurnOutcome } from '../events.ts';
import { connectHooks } from '../hooks/socket-client.ts';
import { toolOutput } from '../tool-output.ts';
import { type Pi, type PiContext, type PiMessage, textOf } from './api.ts';
import { hideFooter, modelRouter, registerOffer } from './register.ts';

/** pi 0.73 does not say whether it will retry. It does for these errors, after eight seconds at most. */
const PASSING_ERROR = /overloaded|rate.?limit|too many|429|50\d|unavailable|network|connection|timed? ?out|terminated/i;
const LONGEST_RETRY_MS = 9000;

/** Runs inside pi. It translates pi's events for the session, and decides nothing. */
export default async function reckoner(pi: Pi): Promise<void> {
  let session: PiContext | undefined;
  let routed = '';
  const route = modelRouter(pi);
  const send = (text: string): void => pi.sendUserMessage(text, { deliverAs: 'followUp' });
  const hooks = await connectHooks(send, (model) => {
    routed = model;
    if (session) route(model, session).catch(() => {});
  });
  if (!hooks.offer) return;

  let ownTools: Set<string> | undefined;
  let [prompt, reply, unsaid] = ['', '', ''];
  let conversation = '';
  let inTurn = false;
  let costUsd = 0;
  let retrying: NodeJS.Timeout | undefined;

  function reportUsage(context: PiContext, usage?: PiMessage['usage']): void {
    const { tokens, contextWindow } = context.getContextUsage() ?? {};
    costUsd += usage?.cost.total ?? 0;
    const request = usage && { inputTokens: usage.input, outputTokens: usage.output };
    const model = context.model?.id;
    hooks.report({
      type: 'usage',
      usage: { model, contextTokens: tokens ?? undefined, contextWindow, costUsd, ...request },
    });
  }
  async function endTurn(outcome: TurnOutcome): Promise<string | undefined> {
    clearTimeout(retrying);
    retrying = undefined;
    inTurn = false;
    const feedback = (await hooks.call('turnEnd', { outcome, reply, canContinue: outcome !== 'aborted' }))?.feedback;
    if (feedback) inTurn = true;
    return feedback;
  }
  /** For a prompt that pi takes without a `before_agent_start`. Its context goes with the next tool result. */
  async function joinTurn(text: string): Promise<void> {
    inTurn = true;
    unsaid = (await hooks.call('turnStart', { prompt: text, gated: true }))?.relevant ?? '';
  }

  pi.on('session_start', async (_event, context) => {
    session = context;
    // With `--no-session` there is no file. Its stand-in starts with a dash, which no conversation is resumed by.
    conversation = context.sessionManager.getSessionFile() ?? `-${randomUUID()}`;
    ownTools ??= registerOffer(pi, hooks);
    if (context.hasUI) hideFooter(context);
    if (routed) await route(routed, context);
    reportUsage(context);
  });
  pi.on('session_shutdown', async () => {
    session = undefined;
    if (inTurn) await endTurn(retrying ? 'error' : 'aborted');
    hooks.close();
  });
  pi.on('model_select', (_event, context) => reportUsage(context));
  pi.on('ui_prompt_start', () => hooks.report({ type: 'waiting', waiting: true }));
  pi.on('ui_prompt_end', () => hooks.report({ type: 'waiting', waiting: false }));
  pi.on('session_before_compact', () => hooks.report({ type: 'compaction', active: true }));
  pi.on('session_compact', () => hooks.report({ type: 'compaction', active: false }));
  pi.on('session_compact_failed', (_event, context) => {
    hooks.report({ type: 'compaction', active: false });
    reportUsage(context);
  });

  pi.on('input', async ({ text }, context) => {
    if (!context.isIdle()) await joinTurn(text);
  });
  pi.on('before_agent_start', async (event) => {
    if (retrying) await endTurn('error');
    [prompt, reply, unsaid, inTurn] = [event.prompt, '', '', true];
    const context = await hooks.call('turnStart', { prompt, gated: true, conversation });
    if (!context) return undefined;
    const message = context.relevant
      ? { customType: 'reckoner', content: context.relevant, display: false }
      : undefined;
    return { systemPrompt: `${event.systemPrompt}\n\n${context.stable}`, message };
  });
  pi.on('agent_start', async () => {
    clearTimeout(retrying);
    retrying = undefined;
    if (!inTurn) await joinTurn(prompt);
  });
  pi.on('message_update', ({ assistantMessageEvent }) => {
    if (assistantMessageEvent.type === 'text_delta') hooks.report({ type: 'token' });
  });
  pi.on('message_end', ({ message }, context) => {
    if (message.role !== 'assistant') return;
    reply = textOf(message);
    reportUsage(context, message.usage);
  });

  pi.on('tool_call', async ({ toolName: name, toolCallId: id, input }, { cwd }) => {
    // pi's tools drop the @ of a file mention.
    const path = typeof input.path === 'string' ? input.path.replace(/^@/, '') : undefined;
    const call = { id, name, input: { ...input, path }, cwd, own: ownTools?.has(name) === true };
    const { veto, command } = (await hooks.call('toolCall', call)) ?? {};
    if (command) Object.assign(input, { command });
    return veto ? { block: true, reason: veto } : undefined;
  });
  pi.on('tool_result', async ({ toolName, toolCallId: id, isError: failed, content }) => {
    // The bash tool fails for any exit code but 0.
    const result = content.map((part) => part.text ?? '').join('\n');
    const cleanOutput = toolName === 'bash' && !failed ? result : undefined;
    const text = [
      (await hooks.call('toolEnd', { id, failed, cleanOutput, output: toolOutput(result) }))?.context,
      unsaid,
    ]
      .filter(Boolean)
      .join('\n\n');
    unsaid = '';
    return text ? { content: [...content, { type: 'text', text }] } : undefined;
  });
  // A call that another extension blocked has no result.
  pi.on('tool_execution_end', ({ toolCallId: id, isError }) => isError && hooks.call('toolEnd', { id, failed: true }));

  pi.on('agent_before_settle', async ({ outcome, entries }) => {
    const feedback = await endTurn(outcome === 'error' ? 'error' : 'completed');
    if (!feedback) return undefined;
    const entry = { type: 'custom_message', customType: 'reckoner', content: feedback, display: true };
    return { entries: [...entries, entry], continue: true };
  });
  pi.on('agent_settled', ({ aborted }) => aborted && endTurn('aborted'));

  // pi 0.73 never settles, so its turn ends here.
  pi.on('agent_end', ({ messages }, context) => {
    if (context.mode) return;
    const { stopReason, errorMessage = '' } = messages.findLast(({ role }) => role === 'assistant') ?? {};
    if (stopReason === 'error' && PASSING_ERROR.test(errorMessage)) {
      retrying = setTimeout(() => endTurn('error'), LONGEST_RETRY_MS).unref();
    } else {
      const outcome = stopReason === 'aborted' || stopReason === 'error' ? stopReason : 'completed';
      void endTurn(outcome).then((feedback) => feedback && session && send(feedback));
    }
  });
}

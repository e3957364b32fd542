import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as textOf } from 'node:stream/consumers';
import { type ChatCompletionRequest, LLMock } from '@copilotkit/aimock';
import { defer } from './cleanup.ts';

/** A text reply, a tool call, or an HTTP error. */
export type Reply = string | { tool: string; input: object } | { status: number };
export type Step = Reply | ((request: string) => Step | Promise<Step>);

export type Model = Awaited<ReturnType<typeof startModelFor>>;

const usage = { prompt_tokens: 900, completion_tokens: 100, total_tokens: 1000, input_tokens: 900, output_tokens: 100 };

/** A model on loopback that gives its scripted replies in order. Requests without tools, such as titles, take none. */
export const startModel = (...script: Step[]) => startModelFor((request) => Boolean(request.tools?.length), script);

/** The same for an agent that has no tools. Its requests for a commit message take no reply. */
export const startPlainModel = (...script: Step[]) =>
  startModelFor((request) => !JSON.stringify(request.messages[0]).includes('commit message'), script);

async function startModelFor(isScripted: (request: ChatCompletionRequest) => boolean, script: Step[]) {
  const mock = new LLMock({ host: '127.0.0.1', port: 0 });
  /** The messages of each request that offered tools, as JSON. */
  const requests: string[] = [];
  /** The model that each of those requests named, and the tools that it offered. */
  const offers: { model: string; tools: { name: string; parameters?: object }[] }[] = [];
  mock.addFixture({
    match: { predicate: () => true },
    async response(request) {
      if (!isScripted(request)) return { content: 'Scripted session' };
      const text = JSON.stringify(request.messages);
      requests.push(text);
      offers.push({ model: request.model, tools: (request.tools ?? []).map((tool) => tool.function) });
      let reply = script.shift() ?? 'The script has ended.';
      while (typeof reply === 'function') reply = await reply(text);
      if (typeof reply === 'string') return { content: reply, usage };
      if ('status' in reply)
        return { error: { message: 'Scripted failure', type: 'invalid_request_error' }, status: reply.status };
      return { toolCalls: [{ name: reply.tool, arguments: JSON.stringify(reply.input) }], usage };
    },
  });
  await mock.start();
  defer(() => mock.stop());
  return { url: mock.url, translatedUrl: await startTranslator(mock.url), mock, requests, offers, script };
}

/**
 * Makes up for two gaps in the mock: it drops the system messages that Claude Code puts in mid-conversation, and it
 * cannot send the `namespace` that Codex wants for an MCP tool.
 */
async function startTranslator(target: string) {
  const server = createServer(async (request, response) => {
    try {
      const sent = (await textOf(request)).replaceAll('"role":"system"', '"role":"user"');
      const init = { method: request.method, body: sent || undefined };
      const answer = await fetch(target + request.url, { ...init, headers: { 'content-type': 'application/json' } });
      const text = await answer.text();
      const body = request.url?.endsWith('/responses')
        ? text.replace(/"name":"(mcp__[a-z]+)__/g, '"namespace":"$1","name":"')
        : text;
      response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? '' }).end(body);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

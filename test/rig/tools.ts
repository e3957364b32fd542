import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { toolScope } from '../../src/engine/tools/code/scope.ts';
import { defer } from './cleanup.ts';
import { BINARY, type Sandbox } from './sandbox.ts';

/** What the code tools need, to be called without a job. */
export const around = (sandbox: Sandbox, budget = 30_000, deadline = Infinity) =>
  toolScope(sandbox.workspace(), budget, deadline);

/** The reference MCP client, connected to the built `reckoner mcp`. */
export async function connectMcp({ root, env }: Sandbox) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BINARY, 'mcp'], cwd: root, env }));
  defer(() => client.close());
  async function call(name: string, input: Record<string, unknown> = {}) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return { text: (content[0] as { text: string }).text, failed: isError };
  }
  return { client, call };
}

/** A web server on loopback, with the paths that it was asked for. */
export async function serveWeb(listener: RequestListener) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url ?? '');
    listener(request, response);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  defer(close);
  const { port } = server.address() as AddressInfo;
  return { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}`, requests, close };
}

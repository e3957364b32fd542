import type { Readable, Writable } from 'node:stream';
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { ToolListing, ToolResult } from './catalog.ts';

declare const RECKONER_VERSION: string;

export interface ServedTools {
  list(): readonly ToolListing[];
  /** Never rejects. `signal` aborts when the client cancels the call or goes away. */
  call(name: string, input: unknown, signal: AbortSignal): Promise<ToolResult>;
}

/** Speaks MCP on a pair of streams, one JSON message a line, until `input` ends. */
export async function serveMcp(tools: ServedTools, input: Readable, output: Writable): Promise<void> {
  if (input.destroyed) return;
  const ended = new Promise((resolve) => input.once('end', resolve).once('close', resolve));
  const connection = serveStdio(() => createServer(tools), { transport: new StdioServerTransport(input, output) });
  await ended;
  await connection.close();
}

function createServer(tools: ServedTools): Server {
  const server = new Server({ name: 'reckoner', version: RECKONER_VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({
    tools: tools.list().map(({ name, description, parameters }) => ({
      name,
      description,
      inputSchema: { ...parameters, type: 'object' as const },
    })),
  }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    const { text, failed } = await tools.call(params.name, params.arguments ?? {}, mcpReq.signal);
    return { content: [{ type: 'text', text }], isError: failed };
  });
  return server;
}

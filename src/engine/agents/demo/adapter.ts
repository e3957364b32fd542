import type { AgentAdapter } from '../adapter.ts';
import { serveSocket, socketEnv } from '../hooks/socket-server.ts';

/** The demo's scripted agent has the hook client built in. */
export const adapter: AgentAdapter = {
  name: 'demo',
  launch: async (context) => ({ command: context.command, env: socketEnv(context) }),
  headless: async (context, { prompt }) => ({ command: context.command, env: socketEnv(context), input: prompt }),
  listen: serveSocket,
};

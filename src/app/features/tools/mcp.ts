import { serveMcp } from '../../../engine/tools/mcp.ts';
import type { Handler } from '../types.ts';

export const mcp: Handler = ({ withSession, signal, print }) =>
  withSession(async (session) => {
    if (process.stdin.isTTY) print('Waiting for an MCP client on stdin. Ctrl+C stops.');
    signal.addEventListener('abort', () => process.stdin.destroy());
    await serveMcp(session.tools, process.stdin, process.stdout);
    return { text: '' };
  });

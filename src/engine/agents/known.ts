import { claude } from './claude/profile.ts';
import { codex } from './codex/profile.ts';
import { copilot } from './copilot/profile.ts';
import { gemini } from './gemini/profile.ts';
import { opencode } from './opencode/profile.ts';
import { pi } from './pi/profile.ts';
import type { AgentProfile } from './profile.ts';
import { qwen } from './qwen/profile.ts';

/** The agents that Reckoner can hook into, in the order in which it offers them. */
export const AGENT_PROFILES: readonly AgentProfile[] = [pi, opencode, claude, codex, gemini, copilot, qwen];

export function profileOf(name: string | undefined): AgentProfile | undefined {
  return AGENT_PROFILES.find((profile) => profile.name === name);
}

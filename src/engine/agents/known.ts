import { aider } from './aider/profile.ts';
import { claude } from './claude/profile.ts';
import { cline } from './cline/profile.ts';
import { cn } from './cn/profile.ts';
import { codex } from './codex/profile.ts';
import { copilot } from './copilot/profile.ts';
import { gemini } from './gemini/profile.ts';
import { opencode } from './opencode/profile.ts';
import { pi } from './pi/profile.ts';
import type { AgentProfile, ScreenProfile } from './profile.ts';
import { qwen } from './qwen/profile.ts';
import { vibe } from './vibe/profile.ts';

/** The agents that Reckoner can hook into, in the order in which it offers them. */
export const AGENT_PROFILES: readonly AgentProfile[] = [pi, opencode, claude, codex, gemini, copilot, qwen];

/** The agents without hooks whose screens Reckoner can read. */
export const SCREEN_PROFILES: readonly ScreenProfile[] = [aider, cline, cn, vibe];

export function profileOf(name: string | undefined): AgentProfile | undefined {
  return AGENT_PROFILES.find((profile) => profile.name === name);
}

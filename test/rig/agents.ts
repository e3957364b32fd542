import { join } from 'node:path';
import type { Model } from './model.ts';
import { REPOSITORY, type Sandbox } from './sandbox.ts';

const INSTALLS = join(REPOSITORY, 'test/agents/node_modules');
const NODE = join(INSTALLS, 'node/bin/node');

/** A dollar for a thousand tokens, so that any reply has a cost. */
const PRICE = { input: 1000, output: 1000 };

/** Puts one of the project's own installs on the sandbox's PATH. */
function link(sandbox: Sandbox, name: string, ...words: string[]) {
  sandbox.write({ [join(sandbox.bin, name)]: `#!/bin/sh\nexec ${words.map((word) => `'${word}'`).join(' ')} "$@"\n` });
}

function writeJson(sandbox: Sandbox, path: string, data: object) {
  sandbox.write({ [join(sandbox.home, path)]: JSON.stringify(data) });
}

/** Each of these sets an agent up to talk to the scripted model, and returns its command. */
export function installPi(sandbox: Sandbox, model: Model, cli = '@earendil-works/pi-coding-agent/dist/bundle/cli.js') {
  link(sandbox, 'pi', cli.startsWith('pi-0.73') ? process.execPath : NODE, join(INSTALLS, cli));
  const provider = { baseUrl: `${model.url}/v1`, api: 'openai-completions', apiKey: 'dummy' };
  const cost = { ...PRICE, cacheRead: 0, cacheWrite: 0 };
  const models = ['m1', 'm2'].map((id) => ({ id, contextWindow: 100_000, cost }));
  writeJson(sandbox, '.pi/agent/models.json', { providers: { mock: { ...provider, models } } });
  Object.assign(sandbox.env, { PI_OFFLINE: '1', PI_TELEMETRY: '0' });
  return ['pi', '--model', 'mock/m1'];
}

export const installOldPi = (sandbox: Sandbox, model: Model) => installPi(sandbox, model, 'pi-0.73/dist/cli.js');

export function installOpencode(sandbox: Sandbox, model: Model, config: object = {}) {
  link(sandbox, 'opencode', join(INSTALLS, 'opencode-ai/bin/opencode.exe'));
  const each = { limit: { context: 100_000, output: 4000 }, cost: PRICE };
  const options = { baseURL: `${model.url}/v1`, apiKey: 'dummy' };
  writeJson(sandbox, '.config/opencode/opencode.json', {
    $schema: 'https://opencode.ai/config.json',
    model: 'mock/m1',
    share: 'disabled',
    enabled_providers: ['mock'],
    provider: { mock: { npm: '@ai-sdk/openai-compatible', options, models: { m1: each, m2: each, 'gpt-5': each } } },
    ...config,
  });
  // With these in place, opencode does not try to install its plugin package.
  const dependencies = { '@opencode-ai/plugin': '1.19.5' };
  writeJson(sandbox, '.config/opencode/package.json', { dependencies });
  writeJson(sandbox, '.config/opencode/package-lock.json', { packages: { '': { dependencies } } });
  writeJson(sandbox, '.config/opencode/node_modules/.package-lock.json', {});
  for (const name of ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD']) sandbox.env[`OPENCODE_DISABLE_${name}`] = '1';
  return ['opencode'];
}

export function installClaude(sandbox: Sandbox, model: Model) {
  link(sandbox, 'claude', join(INSTALLS, '@anthropic-ai/claude-code/bin/claude.exe'));
  writeJson(sandbox, '.claude.json', {
    hasCompletedOnboarding: true,
    theme: 'dark',
    customApiKeyResponses: { approved: ['dummy'] },
    projects: { [sandbox.root]: { hasTrustDialogAccepted: true } },
  });
  Object.assign(sandbox.env, {
    ANTHROPIC_BASE_URL: model.translatedUrl,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
  });
  return ['claude'];
}

export function installCodex(sandbox: Sandbox, model: Model) {
  link(sandbox, 'codex', NODE, join(INSTALLS, '@openai/codex/bin/codex.js'));
  const config = `model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
tui.animations = false
features.daemon_auto_start = false
projects."${sandbox.root}".trust_level = "trusted"
model_providers.mock = { name = "mock", base_url = "${model.translatedUrl}/v1", wire_api = "responses", env_key = "MOCK_KEY" }
`;
  sandbox.write({ [join(sandbox.home, '.codex/config.toml')]: config });
  sandbox.env.MOCK_KEY = 'dummy';
  return ['codex'];
}

export function installGemini(sandbox: Sandbox, model: Model, settings: object = {}) {
  link(sandbox, 'gemini', NODE, join(INSTALLS, '@google/gemini-cli/bundle/gemini.js'));
  writeJson(sandbox, '.gemini/settings.json', {
    security: { auth: { selectedType: 'gemini-api-key' } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    ...settings,
  });
  writeJson(sandbox, '.gemini/trustedFolders.json', { [sandbox.root]: 'TRUST_FOLDER' });
  Object.assign(sandbox.env, { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: model.url });
  return ['gemini', '--model', 'gemini-2.5-pro'];
}

export function installCopilot(sandbox: Sandbox, model: Model) {
  link(sandbox, 'copilot', NODE, join(INSTALLS, '@github/copilot/npm-loader.js'));
  writeJson(sandbox, '.copilot/config.json', { trustedFolders: [sandbox.root], banner: 'never' });
  Object.assign(sandbox.env, {
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
    COPILOT_MODEL: 'm1',
    // It unpacks itself there on its first start, which takes seconds.
    COPILOT_PKG_CACHE_HOME: join(INSTALLS, '.cache/copilot'),
  });
  return ['copilot'];
}

export function installQwen(sandbox: Sandbox, model: Model, settings: object = {}) {
  link(sandbox, 'qwen', NODE, join(INSTALLS, '@qwen-code/qwen-code/cli-entry.js'));
  writeJson(sandbox, '.qwen/settings.json', {
    security: { auth: { selectedType: 'openai' } },
    general: { enableAutoUpdate: false },
    privacy: { usageStatisticsEnabled: false },
    // Each of these asks the model something in the background, which would take a step of its script.
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
    ui: { enableFollowupSuggestions: false },
    ...settings,
  });
  Object.assign(sandbox.env, { OPENAI_BASE_URL: `${model.url}/v1`, OPENAI_API_KEY: 'dummy', OPENAI_MODEL: 'm1' });
  return ['qwen'];
}

export function installAider(sandbox: Sandbox, model: Model) {
  link(sandbox, 'aider', join(REPOSITORY, 'test/agents/.aider/bin/aider'));
  const off = ['CHECK_UPDATE', 'ANALYTICS', 'SHOW_MODEL_WARNINGS', 'SHOW_RELEASE_NOTES', 'GITIGNORE'];
  for (const name of off) sandbox.env[`AIDER_${name}`] = 'false';
  // The map of the repository would have it download a tokenizer.
  Object.assign(sandbox.env, { AIDER_MAP_TOKENS: '0', LITELLM_LOCAL_MODEL_COST_MAP: 'True' });
  Object.assign(sandbox.env, { OPENAI_API_BASE: `${model.url}/v1`, OPENAI_API_KEY: 'dummy' });
  return ['aider', '--model', 'openai/m1'];
}

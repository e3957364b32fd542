import { join } from 'node:path';
import { readText } from '../files.ts';
import { JsonFile } from '../json-file.ts';
import { settingsFiles } from './files.ts';
import type { Settings } from './load.ts';

/** Set by the build: a digest of the source. */
declare const RECKONER_BUILD: string;

/**
 * The same as `loadSettings`, without loading the schemas while the config files and the build are as they last were.
 * The schemas are a quarter of a short command's time.
 */
export async function rememberedSettings(home: string, projectRoot: string): Promise<Settings> {
  const file = new JsonFile<{ key: string; settings: Settings }>(join(home, 'cache', 'settings.json'), {
    version: 1,
    disposable: true,
    isWhole: ({ settings }) => settings !== undefined,
  });
  const inputs = (): string => JSON.stringify([RECKONER_BUILD, ...settingsFiles(home, projectRoot).map(readText)]);
  const key = inputs();
  try {
    const known = file.read();
    if (known?.key === key) return known.settings;
  } catch {
    // It cannot be read, so the settings are loaded.
  }
  const settings = (await import('./load.ts')).loadSettings(home, projectRoot);
  try {
    if (inputs() === key) file.write({ key, settings });
  } catch {
    // The next command loads them again.
  }
  return settings;
}

import { stringify } from 'smol-toml';
import type { Handler } from '../types.ts';

export const config: Handler = async ({ workspace: { settings } }) => ({ text: stringify(settings), data: settings });

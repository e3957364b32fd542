import type { Language } from '../language.ts';

export const php: Language = {
  name: 'php',
  setup: { 'composer.lock': 'composer install --no-interaction' },
};

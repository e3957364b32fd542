import type { Language } from '../language.ts';

export const ruby: Language = {
  name: 'ruby',
  setup: { 'Gemfile.lock': 'BUNDLE_FROZEN=true bundle install' },
};

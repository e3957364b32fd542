import type { Language } from '../language.ts';
import { syntax } from './syntax.ts';

export const java: Language = {
  name: 'java',
  folders: { byProducts: ['target'], output: ['target'], rebuilt: ['.gradle'] },
  homeCaches: [
    ['.m2/repository', 'pom.xml'],
    ['.gradle/caches', 'gradlew'],
  ],
  syntax,
};

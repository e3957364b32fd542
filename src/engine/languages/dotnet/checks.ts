import { shellQuote } from '../../platform/text.ts';
import type { Call, Detection, Form } from '../tool.ts';

/** CI builds and restores in steps of their own. A check has to compile the code as it is now. */
const selfContained = ({ text }: Call): Form => ({
  command: text.replace(
    / --no-(?:build|restore)| (?:--logger|-l|--collect|--results-directory)[ :=](?:"[^"]*"|\S+)/g,
    '',
  ),
});

export const PROJECT_FILE = /\.(?:slnx?|[cf]sproj|vbproj)$/;

export const detection: Detection = {
  tools: [
    { match: /^dotnet test/, kind: 'test', form: selfContained },
    { match: /^dotnet build/, kind: 'typecheck', form: selfContained },
    {
      match: /^dotnet format/,
      kind: 'format',
      form: ({ text }) => ({ command: text.includes('--verify-no-changes') ? text : `${text} --verify-no-changes` }),
    },
    { match: /^dotnet (?:restore|tool|clean|pack|--info)/, kind: 'chore' },
  ],
  guess(folder) {
    const because =
      folder.names.find((name) => /\.slnx?$/.test(name)) ?? folder.names.find((name) => PROJECT_FILE.test(name)) ?? '';
    const hasTests = /Test\.Sdk|MSTest|xunit|Tests?\b/.test(folder.read(because));
    return [{ command: `dotnet ${hasTests ? 'test' : 'build'} ${shellQuote(because)}`, because }];
  },
  built: (folder) => (folder.has(/proj$/) ? ['bin', 'obj'] : []),
};

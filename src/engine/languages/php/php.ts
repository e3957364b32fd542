import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Language } from '../language.ts';
import { detection } from './checks.ts';
import { loading } from './loading.ts';
import { parsePhpunitText } from './report.ts';

export const php: Language = {
  name: 'php',
  setup: { 'composer.lock': 'composer install --no-interaction' },
  movablePackages: {
    isFolder: (path) => existsSync(join(path, 'composer/installed.json')),
    manifest: /^composer\.json$/,
  },
  programFolders: ['vendor/bin'],
  locatesProject: (packages) => existsSync(join(packages, 'autoload.php')),
  checking: {
    source: /\.php$/,
    manifest: /^composer\.json$/,
    settingsFile: /\.?(?:phpunit|phpstan|psalm|phpcs)[^/]*\.(?:xml|neon|dist)/,
    requirements: { 'composer.json': ['require', 'require-dev'] },
    byProductFile: /\.(?:phpunit\.result|php-cs-fixer)\.cache$/,
    detection,
    loading,
    readText: parsePhpunitText,
    tests: {
      file: /(?:Test|(?:^|\/)tests?\/.*)\.php$/,
      declaration: /^public function |^function test|^(?:it|test)\(/,
      marker: /^(?:public )?function test|^(?:it|test)\(|^#\[Test\]/,
      skip: /^(?:\$this->|self::|static::)markTest(?:Skipped|Incomplete)\(/,
      imports: /^use [^;]+;/,
    },
    suppression: { line: /@(?:phpstan-ignore|psalm-suppress)|phpcs:(?:ignore|disable)/ },
  },
};

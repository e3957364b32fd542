import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A file of this installation, such as `dist/panel.js` or `themes`. Bundled code sits directly in dist. */
export function installedPath(path: string): string {
  // In the CommonJS chunks, the build puts the file's path in place of its URL.
  const self = import.meta.url;
  return join(self.startsWith('file:') ? fileURLToPath(self) : self, '../..', path);
}

import type { BytePath } from '../../../engine/checkpoints/paths.ts';
import { literalPattern } from '../../../engine/platform/text.ts';
import { filesChanging } from '../../../engine/review/comparison.ts';
import type { Review, ReviewFile } from '../../../engine/review/review.ts';
import type { Row } from './layout.ts';

/** What to go to. */
export interface Quarry {
  /** Whether a file is worth reading for it. */
  mayBeIn(file: ReviewFile): boolean;
  isAt(row: Row, file: ReviewFile): boolean;
  /** A folded file is opened for it. */
  readonly unfolds?: boolean;
  /** The search goes on from the other end. */
  readonly wraps?: boolean;
}

/** In a change of more files than this, git says which are worth reading, and it looks at changed lines alone. */
const MAX_FILES_READ = 50;

/** A text in the names of the files, or in the code that is shown of them. Case matters only if it has a capital. */
export class Search {
  readonly pattern: RegExp;
  private narrowed?: { readonly scope: Review['scope']; readonly paths: ReadonlySet<BytePath> };

  constructor(readonly text: string) {
    this.pattern = new RegExp(literalPattern(text), text === text.toLowerCase() ? 'gi' : 'g');
  }

  async quarryIn({ files, scope }: Review): Promise<Quarry> {
    const has = (haystack = ''): boolean => haystack.search(this.pattern) >= 0;
    if (files.length > MAX_FILES_READ && this.narrowed?.scope !== scope) {
      this.narrowed = { scope, paths: await filesChanging(scope.comparison, this.text) };
    }
    const paths = this.narrowed?.scope === scope ? this.narrowed.paths : undefined;
    return {
      mayBeIn: ({ bytePath, path, content }) => !paths || paths.has(bytePath) || has(path) || content !== undefined,
      isAt: (row, { path, content }) =>
        row.kind === 'code'
          ? row.lines.some((at) => has(content?.patch.lines[at]?.text))
          : row.kind === 'file' && has(path),
      unfolds: true,
      wraps: true,
    };
  }
}

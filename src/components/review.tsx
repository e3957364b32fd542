import type { ReactElement } from 'react';
import { plainText } from '../engine/platform/text.ts';
import type { ReviewItem } from '../engine/verify/types.ts';
import { VERIFY_MARKS } from './gauges.ts';
import { Hanging, Heading, Prose, Styled } from './text.tsx';

/** More than this is one change seen many times, and would push the checks out of sight. */
const MAX_SHOWN = 30;

/** What passes only because the checks were changed, a line each. */
export function ReviewList({ items }: { readonly items: readonly ReviewItem[] }): ReactElement {
  const [mark, tone] = VERIFY_MARKS.review;
  return (
    <>
      {items.length > 0 && <Heading label={`${items.length} to review`} />}
      {items.slice(0, MAX_SHOWN).map(({ summary }) => (
        <Hanging key={summary} width={2} lead={<Styled tone={tone}>{mark}</Styled>}>
          <Prose>{plainText(summary)}</Prose>
        </Hanging>
      ))}
      {items.length > MAX_SHOWN && <Prose tone="muted">{`and ${items.length - MAX_SHOWN} more`}</Prose>}
    </>
  );
}

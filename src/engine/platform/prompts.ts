/** How the prompts begin that Reckoner writes. An agent reports them like any other, so this is all that marks them. */
export const OPENINGS = {
  failures: "Reckoner ran the project's checks.",
  changedChecks: 'I reviewed your changes.',
  landing: 'Reckoner is landing your work.',
  handover: 'You take over from another coding agent, in the same files.',
};

/** Reckoner writes this one too, but around the user's own words. */
export const COMMENTS_OPENING = 'I reviewed the changes, and have comments.';

/** A prompt that only lets the agent go on, such as "Yes, go ahead". */
const ASSENT =
  /^(?:(?:y|yes|yep|ok|okay|sure|please|thanks|good|lgtm|go|on|ahead|do it|continue|proceed|keep going|try again)\b[\s,.!]*)+$/i;

/** False for what Reckoner itself tells an agent, which holds only at that moment. */
export function isUsersPrompt(prompt: string): boolean {
  return !Object.values(OPENINGS).some((opening) => prompt.startsWith(opening));
}

/** Whether a prompt says what the work is, and so belongs in its commit message or pull request. */
export function namesWork(prompt: string): boolean {
  return isUsersPrompt(prompt) && !prompt.startsWith(COMMENTS_OPENING) && !ASSENT.test(prompt.trim());
}

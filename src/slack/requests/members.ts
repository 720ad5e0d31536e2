import { MAX_DESCRIPTION } from "../../drafter/contract.ts";
import { redactSecrets } from "../../recipe/secrets.ts";
import type { Person } from "../../store/records.ts";
import type { Message } from "../blocks/blocks.ts";
import { message, notice, paragraph, quote, rich } from "../blocks/blocks.ts";
import type { Slack } from "../slack.ts";
export const MEMBERS_ONLY = notice(
  "Recipebot is for full members of this workspace, so guests and people of other organisations cannot use it. Ask a member to do this for you.",
);

/**
 * Does `work` for a full member. Resolves to what the person should be told, if anything: `work`'s own answer, that
 * they may not, or that it failed. A failure repeats what they typed, which Slack has already cleared away.
 */
export async function asMember<Answer = Message>(
  { people, log }: Slack,
  userId: string,
  work: (person: Person) => Promise<Answer | undefined>,
  typed = "",
): Promise<Answer | Message | undefined> {
  let checked = false;
  try {
    const person = await people.member(userId);
    checked = true;
    return person ? await work(person) : MEMBERS_ONLY;
  } catch (err) {
    log.error({ err }, "request failed");
    const cause = checked ? "could not reach its database or Slack" : "could not check your account with Slack";
    const text = `Recipebot ${cause}, so nothing was done. Try again in a moment.`;
    return message(text, paragraph(text), rich(quote(redactSecrets(typed).text, MAX_DESCRIPTION)));
  }
}

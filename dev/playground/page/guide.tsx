import { channels } from "../../loopback/cast.ts";
import { textOf } from "../../loopback/text.ts";
import type { Screen } from "../session.ts";
import { useSession } from "./session.ts";

/** Each step is done once a message shows its outcome, so the guide keeps no state and outlasts a restart. */
function stepsOf({ commands: [recipe, draft], person, appDm, threads }: Screen) {
  const messages = threads.flatMap(({ root, replies }) => [root, ...replies]);
  const has = (words: RegExp, channel?: string) =>
    messages.some((one) => (!channel || one.channel === channel) && words.test(textOf(one)));
  const dm = (
    <a className="place" href={`#${appDm}`}>
      Recipebot
    </a>
  );
  const general = (
    <a className="place" href={`#${channels.general.id}`}>
      #general
    </a>
  );
  return [
    {
      title: "Make a reminder",
      isDone: has(/Revision \d.*Every minute.*needs a yes from/s),
      how: (
        <>
          In {general}, press <b>{draft}</b>, <b>Start from a pattern</b> and <b>Use “Reminder”</b>. Send it to
          #general, add @{person.name} as its approver, and under <b>When</b> choose <b>Every minute</b>.
        </>
      ),
    },
    {
      title: "Test it",
      isDone: has(/Done · Test run/, appDm),
      how: (
        <>
          Press <b>Test run</b> on its card. It sends nothing.
        </>
      ),
    },
    {
      title: "Turn it on",
      isDone: has(/🟢 On|run for @/),
      how: (
        <>
          The test's result is in your DM with {dm}. Then, on the card in {general}, press <b>Save</b> and{" "}
          <b>Turn on</b>.
        </>
      ),
    },
    {
      title: "Approve it",
      isDone: has(/You approved this/, appDm),
      how: (
        <>
          Within a minute, {dm} asks you by itself. Press <b>Approve</b> there.
        </>
      ),
    },
    {
      title: "Find it in the history",
      isDone: has(/(?:Latest runs|Runs of ).*on schedule/s),
      how: (
        <>
          The reminder is now in {general}. There, press <b>{recipe} runs</b>.
        </>
      ),
    },
    {
      title: "Turn it off",
      isDone: has(/is off, and will send nothing more/),
      how: (
        <>
          Press <b>Turn off</b> on its card, or it asks again each minute.
        </>
      ),
    },
  ];
}

/** A newcomer's first five minutes, which need no key. */
export function Guide() {
  const steps = stepsOf(useSession().screen);
  // What other recipes do counts for nothing until there is a reminder that the later steps are true of.
  const next = steps[0]?.isDone ? steps.findLastIndex(({ isDone }) => isDone) + 1 : 0;
  return (
    <section className="guide" aria-label="Try it">
      <h2>{next < steps.length ? "Try it, with no key" : "That is a whole recipe"}</h2>
      <ol>
        {steps.map(({ title, how }, index) => (
          <li key={title} aria-current={index === next && "step"} className={index < next ? "done" : undefined}>
            {title}
            {index === next && <p>{how}</p>}
          </li>
        ))}
      </ol>
    </section>
  );
}

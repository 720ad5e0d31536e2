import { Fault } from "../fault.ts";
import { counted, listed } from "../recipe/words.ts";
import { forgetPerson } from "../store/forget.ts";
import { checkTakesWrites } from "../store/open.ts";
import { person } from "../team-values.ts";
import { say, withServices } from "./terminal.ts";

const WHAT_STAYS = [
  "What stays:",
  "- saved recipes, and drafts that others can read or worked on, without this person's requests",
  "- their member id, on spend totals, on the summaries of runs, and wherever a recipe or its history names them",
  "- what other people's runs read of their messages, until runs.keepDays has passed",
  "- every message in Slack, Recipebot's too, and what runs wrote elsewhere",
  "- backups, logs, and the database's freed space until it is vacuumed",
].join("\n");

export const forget = (typed: string): Promise<void> =>
  withServices(async (services) => {
    const { data: id, error } = person.safeParse(typed);
    if (error) throw new Fault("USAGE", `Cannot forget “${typed}”. ${error.issues[0]?.message}.`);
    if (!(await services.hasStore()))
      throw new Fault(
        "STORE_MISSING",
        "There is no store, so nothing was erased. Check RECIPEBOT_DATA_DIR or DATABASE_URL.",
      );
    const store = await services.store();
    await checkTakesWrites(store);
    const { requests, drafts, runs, turnedOff } = await forgetPerson(store, id);
    const erased = [
      counted(requests, "request"),
      counted(drafts, "private draft"),
      `the results of ${counted(runs, "run")}`,
    ];
    say(
      requests + drafts + runs > 0
        ? `Erased for ${id}: ${listed(erased)}.`
        : `Found no request, draft or result of ${id} to erase.`,
    );
    if (turnedOff.length > 0)
      say(`Turned off: ${listed(turnedOff)}. Nobody has been told, and anyone can turn a recipe on again.`);
    say(WHAT_STAYS);
  });

// Messages that the guard would refuse at each event. By then the steps before them would have spent, and made changes.

import { isSlackEvent, sendersOf } from "../recipe/events.ts";
import { referencesIn } from "../recipe/references.ts";
import type { Recipe } from "../recipe/schema.ts";
import { allSteps, toolsOf } from "../recipe/steps.ts";
import type { Team } from "../recipe/team.ts";
import { toolOf } from "../recipe/team.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { Obstacle } from "./obstacles.ts";

/** A step with a condition may be skipped at just those events, so it does not count. */
export function sureRefusals(recipe: Recipe, team: Team, toolbox: Toolbox): Obstacle[] {
  const { start } = recipe;
  if (start.kind !== "event" || !isSlackEvent(start)) return [];
  const steps = allSteps(recipe).flatMap(({ step, lane }) => (step.when || lane?.when ? [] : step));
  return steps.flatMap((step, at): Obstacle[] => {
    if (step.kind !== "notify") return [];
    const to = referencesIn(step.to).map(({ path }) => path);
    if (to.includes("event.user") && sendersOf(start).some((sender) => sender !== "members"))
      return [{ why: "dm-to-outsider", step: step.title }];
    const connections = steps
      .slice(0, at)
      .flatMap(toolsOf)
      .flatMap((name) => toolOf(team, name)?.connection ?? []);
    const limited = connections.find((name) => toolbox.usersOf(name));
    const isReply = to.includes("event.thread") || to.includes("event.url");
    return limited && isReply ? [{ why: "reply-after-limited", step: step.title, connection: limited }] : [];
  });
}

import * as z from "zod";
import { createFakeModel, type FakeModel, type ModelItem } from "../../loopback/model.ts";
import { MODEL_FAULTS } from "../faults.ts";
import { diceFor, type Plan } from "../plan.ts";
import { nameIn, wishIn } from "./wishes.ts";

/** The model writes this person about $0.07 of preamble each time, which takes them to their daily cap. */
export const SPENDER = "U0SPENDER1";
const PREAMBLE = "Let me think. ".repeat(1750);

export interface ModelCall {
  wish: string;
  /** Each process has a model of its own, so this says who called. */
  model: FakeModel;
  fault?: string;
}

const draftSchema = z.object({ steps: z.tuple([z.object({ prompt: z.string() })]) });

/** Adds the wish to the end of the draft's prompt, so a recipe records the order in which it was changed. */
function grant(user: string, request: string, wish: string): object {
  const explanation = `Granted ${wish}.`;
  const draft = /<draft>\n(.*)\n/.exec(user)?.[1];
  if (draft) {
    const value = `${draftSchema.parse(JSON.parse(draft)).steps[0].prompt} ${wish}`;
    return { source: "synthesized", edits: [{ op: "set", path: "steps.write.prompt", value }], explanation };
  }
  const name = nameIn(request);
  const steps = [{ id: "write", kind: "agent", title: "Write the report", prompt: `Cover ${wish}` }];
  const recipe = { name, title: name, description: "A report", triggers: [name], start: { kind: "manual" }, steps };
  return { source: "synthesized", recipe, explanation };
}

/** A slow and unreliable model, which adds each call to `calls`. */
export function upsetModel(plan: Plan, calls: ModelCall[]): FakeModel {
  const model = createFakeModel();
  model.respondWith(async (user): Promise<ModelItem> => {
    const request = user.slice(user.indexOf("<request>"));
    const wish = wishIn(request) ?? "";
    const dice = diceFor(plan, `${wish} call ${calls.filter((call) => call.wish === wish).length}`);
    const fault = dice.chance(plan.faults) ? dice.pick(MODEL_FAULTS) : undefined;
    calls.push({ wish, model, fault });
    await dice.pause(1200);
    const text = JSON.stringify(grant(user, request, wish));
    if (fault) return { fault, retryAfterSeconds: 1, text: text.slice(0, 40) };
    return user.startsWith(`Requester: ${SPENDER}`) ? `${PREAMBLE}\n${text}` : text;
  });
  return model;
}

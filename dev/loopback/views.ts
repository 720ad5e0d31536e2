import * as z from "zod";
import { blockErrors, viewErrors } from "./block-kit.ts";
import { viewSchema } from "./block-schema.ts";
import { APP_ID, BOT_ID, TEAM_ID } from "./cast.ts";
import { withIds } from "./chat.ts";
import { inputKeys, stateOf } from "./forms.ts";
import { type Args, jsonArg, type Methods, Refusal, readArgs } from "./refusal.ts";
import { newId, type View, type Workspace } from "./workspace.ts";

const TRIGGER_MS = 3000;
const MOST_MODALS = 3;

export function wireView(view: View) {
  const { user: _user, entered: _entered, errors: _errors, ...shown } = view;
  const owner = { team_id: TEAM_ID, app_id: APP_ID, bot_id: BOT_ID };
  return { private_metadata: "", callback_id: "", ...shown, ...owner, state: stateOf(view) };
}

export type Views = ReturnType<typeof createViews>;

/** Modals, Home, and the trigger ids that open them. */
export function createViews(workspace: Workspace) {
  const triggers = new Map<string, { user: string; at: number; used: boolean }>();
  const stack = (user: string) => workspace.modals.get(user) ?? [];

  function build(sent: unknown, type: View["type"], user: string): View {
    const faults = viewErrors(sent);
    if (faults.length > 0) throw new Refusal("invalid_arguments", faults);
    const definition = viewSchema.parse(sent);
    if (definition.type !== type) throw new Refusal("invalid_arguments", [`/type: must be ${type}`]);
    withIds(definition.blocks);
    return { ...definition, id: newId("V"), hash: newId(""), user, entered: new Map(), errors: {} };
  }

  /** What was entered survives in inputs that keep their block and action ids, whatever their new initial value. */
  function update(view: View, sent: unknown, hash?: unknown): View {
    if (hash !== undefined && hash !== view.hash) throw new Refusal("hash_conflict");
    const next = build(sent, view.type, view.user);
    const kept = inputKeys(next);
    const entered = new Map([...view.entered].filter(([key]) => kept.includes(key)));
    const { id } = view;
    for (const key of Object.keys(view)) Reflect.deleteProperty(view, key);
    return Object.assign(view, next, { id, entered });
  }

  function push(user: string, sent: unknown): View {
    if (stack(user).length >= MOST_MODALS) throw new Refusal("push_limit_reached", [`${MOST_MODALS} modals are open`]);
    const view = build(sent, "modal", user);
    workspace.modals.set(user, [...stack(user), view]);
    return view;
  }

  function exchange(args: Args): string {
    const trigger = triggers.get(readArgs(args, { trigger_id: z.string() }).trigger_id);
    if (!trigger) throw new Refusal("invalid_trigger_id", ["Slack never gave this trigger id"]);
    if (trigger.used) throw new Refusal("exchanged_trigger_id", ["a trigger id works once"]);
    if (Date.now() - trigger.at > TRIGGER_MS) throw new Refusal("expired_trigger_id", ["a trigger id lasts 3 s"]);
    trigger.used = true;
    return trigger.user;
  }

  const viewArg = (args: Args) => readArgs(args, { view: jsonArg }).view;

  const methods: Methods = {
    "views.open"(args) {
      const view = build(viewArg(args), "modal", exchange(args));
      workspace.modals.set(view.user, [view]);
      return { view: wireView(view) };
    },
    "views.push"(args) {
      const user = exchange(args);
      if (stack(user).length === 0) throw new Refusal("not_found", ["no modal is open"]);
      return { view: wireView(push(user, viewArg(args))) };
    },
    "views.update"(args) {
      const view = [...[...workspace.modals.values()].flat(), ...workspace.homes.values()].find((one) =>
        args.view_id ? one.id === args.view_id : one.external_id && one.external_id === args.external_id,
      );
      if (!view) throw new Refusal("not_found");
      return { view: wireView(update(view, viewArg(args), args.hash)) };
    },
    "views.publish"(args) {
      const { id } = workspace.person(readArgs(args, { user_id: z.string() }).user_id);
      const home = workspace.homes.get(id);
      const view = home ? update(home, viewArg(args), args.hash) : build(viewArg(args), "home", id);
      workspace.homes.set(id, view);
      return { view: wireView(view) };
    },
    "blocks.validate"(args) {
      const given = ["blocks", "message", "view"].filter((key) => args[key] !== undefined);
      if (given.length !== 1) throw new Refusal("invalid_arguments", ["needs one of blocks, message and view"]);
      const { blocks, message, view } = readArgs(args, {
        blocks: jsonArg.optional(),
        message: jsonArg.pipe(z.object({ blocks: z.unknown().optional() })).optional(),
        view: jsonArg.optional(),
      });
      const faults = view ? viewErrors(view) : blockErrors(blocks ?? message?.blocks ?? [], "message");
      const errors = faults.map((fault) => {
        const [pointer = "", ...why] = fault.split(": ");
        const from = blocks ? pointer.replace("/blocks", "") : pointer;
        return { pointer: from, code: "failed_constraint", message: why.join(": ") };
      });
      if (errors.length > 0) throw new Refusal(`invalid_${given[0]}`, faults, { errors });
      return {};
    },
  };

  return {
    methods,
    trigger(user: string): string {
      const id = `${workspace.nextTs()}.${newId("")}`;
      triggers.set(id, { user, at: Date.now(), used: false });
      return id;
    },
    close(view: View, all = false): void {
      if (!stack(view.user).includes(view)) return;
      workspace.modals.set(view.user, all ? [] : stack(view.user).filter((open) => open !== view));
    },
    /** Applies the acknowledgement of a submission. Tells whether the modal is done with. */
    respond(view: View, ack: unknown): "stay" | "close" | "clear" {
      const response = readArgs(ack ?? {}, {
        response_action: z.enum(["errors", "update", "push", "clear"]).optional(),
        errors: z.record(z.string(), z.string().min(1)).default({}),
        view: z.unknown().optional(),
      });
      if (response.response_action === "update") update(view, response.view);
      if (response.response_action === "push") push(view.user, response.view);
      if (response.response_action === "errors") {
        const ids = Object.keys(response.errors);
        const isInput = (id: string) => view.blocks.some((block) => block.type === "input" && block.block_id === id);
        if (ids.length === 0 || !ids.every(isInput)) {
          throw new Refusal("invalid_arguments", [`errors must name input blocks, and name [${ids}]`]);
        }
        view.errors = response.errors;
      }
      if (!response.response_action) return "close";
      return response.response_action === "clear" ? "clear" : "stay";
    },
  };
}

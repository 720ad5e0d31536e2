import { readFileSync } from "node:fs";
import { parse } from "yaml";
import * as z from "zod";

const manifestSchema = z
  .object({
    features: z.object({
      slash_commands: z.array(z.object({ command: z.string(), should_escape: z.boolean().default(false) })).default([]),
      shortcuts: z.array(z.object({ name: z.string(), callback_id: z.string() })).default([]),
    }),
    oauth_config: z.object({ scopes: z.object({ bot: z.array(z.string()) }) }),
    settings: z.object({ event_subscriptions: z.object({ bot_events: z.array(z.string()) }) }),
  })
  .transform(({ features, oauth_config, settings }) => ({
    scopes: oauth_config.scopes.bot,
    commands: features.slash_commands,
    shortcuts: features.shortcuts,
    events: settings.event_subscriptions.bot_events,
  }));

/** What installing the app grants it. */
export type Manifest = z.infer<typeof manifestSchema>;

export function readManifest(): Manifest {
  return manifestSchema.parse(parse(readFileSync(new URL("../../manifest.yml", import.meta.url), "utf8")));
}

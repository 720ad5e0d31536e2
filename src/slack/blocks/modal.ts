import type { KnownBlock, ModalView } from "@slack/types";
import { LIMITS } from "../limits.ts";
import { plain, present } from "./blocks.ts";
import { withoutTable } from "./table-rows.ts";

export const modal = (title: string, blocks: KnownBlock[]): ModalView => ({
  type: "modal",
  title: plain(title, LIMITS.modalTitle),
  close: plain("Close", LIMITS.modalTitle),
  blocks: present(...blocks.map(withoutTable)),
});

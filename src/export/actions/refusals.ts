import type { Finding } from "../../recipe/checks/context.ts";

/** Names something that GitHub Actions cannot enforce. A run without it would be another recipe. */
export type Refuse = (code: string, path: string, message: string, fix: string) => void;

export const OR_AGENT = "or have an agent follow the playbook.";

/** Says each thing once, however often unrolling meets it. */
export function collectRefusals(): { refuse: Refuse; found: () => Finding[] } {
  const found = new Map<string, Finding>();
  return {
    refuse(code, path, message, fix) {
      if (!found.has(message)) found.set(message, { code: `ACTIONS_${code}`, path, message, fix });
    },
    found: () => [...found.values()],
  };
}

import * as z from "zod";
import { Fault } from "../fault.ts";
import { clip } from "../recipe/words.ts";
import type { Tool } from "./tool.ts";
import { defineTool } from "./tool.ts";

const PAGE = 30_000;

/** Lets a model read a playbook's own files when it needs them. */
export function referenceTools(files: [path: string, text: string][]): Tool[] {
  const texts = new Map(files);
  const tool = defineTool({
    name: "read_reference",
    description: `Reads one of the playbook's files: ${clip([...texts.keys()].join(", "), 4000)}`,
    access: "read",
    input: z.object({ path: z.string(), page: z.int().min(1).optional() }),
    call: ({ path, page = 1 }) => ({
      target: { kind: "playbook" },
      summary: `Read ${path}`,
      async perform() {
        const text = texts.get(path.replace(/^\.\//, ""));
        if (text === undefined) throw new Fault("FILE_NOT_FOUND", `The playbook has no file ${path}.`);
        const pages = Math.ceil(text.length / PAGE);
        return (
          text.slice((page - 1) * PAGE, page * PAGE).toWellFormed() + (pages > 1 ? `\n[Page ${page} of ${pages}]` : "")
        );
      },
    }),
  });
  return files.length > 0 ? [tool] : [];
}

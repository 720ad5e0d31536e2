import { examine } from "../doctor.ts";
import { print } from "./terminal.ts";

export async function doctor(): Promise<void> {
  for await (const { subject, ok, text } of examine(process.env)) {
    print(`${ok ? "ok  " : "FAIL"}  ${subject}: ${text.replaceAll("\n", "\n      ")}`);
    if (!ok) process.exitCode = 1;
  }
}
